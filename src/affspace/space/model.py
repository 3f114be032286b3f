"""AffectiveSpace: concepts as vectors, with their affect read from where they lie."""

import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affspace.knowledge.names import normalize
from affspace.space import affect as affect_axes
from affspace.space import file, storage
from affspace.space.affect import Floats
from affspace.space.concept import Concept
from affspace.space.hourglass import EMOTIONS, POLES
from affspace.space.neighbours import Search

if TYPE_CHECKING:
    from scipy import sparse

    from affspace.knowledge.affectnet import AffectNet
    from affspace.space.seeds import SeedSource

_BUILT_IN = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data", "english.space")
_FAMILIARITY = 0.025  # what e times as many links are worth, beside a cosine or a like spelling


class AffectiveSpace:
    """A vector space of concepts, in which those of like meaning and feeling lie together.

    Get one from `load` or `build`. It never changes, so threads can share it. ``name in space``,
    ``space[name]``, ``len(space)`` and iteration over the names work as for a dict, and names are
    matched whatever their case, underscores or spacing.

    Examples
    --------
    >>> space = AffectiveSpace.load()
    >>> "Birthday_Party" in space
    True
    >>> space["birthday party"].polarity > 0 > space["feel guilty"].polarity
    True
    """

    def __init__(self, arrays: storage.Arrays) -> None:
        self._arrays = arrays

    @classmethod
    def build(
        cls,
        net: "AffectNet",
        method: str = "srht",
        n_components: int = 100,
        refine: int = 1,
        random_state: int | None = 0,
        *,
        seeds: "SeedSource | None" = None,
        embeddings: ArrayLike | None = None,
    ) -> "AffectiveSpace":
        """Build a space from common-sense knowledge, in time linear in its size.

        Parameters
        ----------
        net : AffectNet
        method : {"srht", "gaussian", "sparse", "svd"}, default "srht"
            The projection. "sparse" is Achlioptas', and "svd" gives the first AffectiveSpace.
        n_components : int, default 100
            From 12 to 4096.
        refine : int, default 1
            Steps that turn a random projection toward the SVD, which itself needs none.
            0 is the paper's method.
        random_state : int or None, default 0
        seeds : mapping or path, optional
            Ratings to use instead of the default English ones. A rating is a polarity in
            [-1, 1], an emotion's name, or a mapping with some of "polarity", "opinion", "emotion"
            and the eight poles. A file has a name and such ratings on each row.
        embeddings : array of shape (len(net.concepts), n_features), optional
            Word vectors to blend in beside the assertions.

        Raises
        ------
        ValueError
            If no concept of `net` is a seed.

        Examples
        --------
        >>> from affspace import AffectNet
        >>> net = AffectNet.from_triples([("regalo", "Causes", "alegría")])
        >>> space = AffectiveSpace.build(net, seeds={"alegría": "joy"})
        >>> space["regalo"].emotion
        'joy'
        """
        from affspace.space.build import build_arrays

        return cls(build_arrays(net, method, n_components, refine, seeds, embeddings, random_state))

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "AffectiveSpace":
        """Load a saved space, or by default the built-in English model. No code is run.

        Raises
        ------
        ValueError
            If the file is truncated, altered, not a model file, or from a newer release.
        """
        return _built_in() if path is None else cls(dict(file.ModelFile(path)))

    def save(self, path: str | os.PathLike[str], *, compact: bool = False) -> None:
        """Write the space to one file, whole or not at all.

        Parameters
        ----------
        path : path
        compact : bool, default False
            Round the vectors to one byte a number. Their affect is kept as it was read.
        """
        file.write(path, storage.compacted(self._arrays) if compact else self._arrays)

    @cached_property
    def names(self) -> bytes:
        """The concepts' names in UTF-8, joined by newlines."""
        return self._arrays["names"].tobytes()

    @cached_property
    def concepts(self) -> list[str]:
        """The name of each row."""
        return self.names.decode().split("\n")

    @cached_property
    def vectors(self) -> Floats:
        """The concepts' places, of shape (n, n_components)."""
        return _frozen(storage.vectors_of(self._arrays, slice(None)))

    @cached_property
    def topics(self) -> Floats:
        """The vectors without their affect, at length 1: "tasty" and "stale" both lie by "food"."""
        return _frozen(
            affect_axes.topical_part(storage.vectors_of(self._arrays, slice(None)), self.readout)
        )

    @cached_property
    def affect(self) -> Floats:
        """Polarity, opinion and the eight poles, as read from each vector: shape (n, 10)."""
        return _frozen(storage.affect_of(self._arrays, slice(None)))

    @property
    def readout(self) -> Floats:
        """The matrix, of shape (n_components, 10), that takes a vector to its affect."""
        return _frozen(self._arrays["readout"])

    @property
    def medoids(self) -> dict[str, str]:
        """The sentic medoid of each of the 24 emotions that some concept has."""
        rows = zip(EMOTIONS, self._arrays["medoids"].tolist(), strict=True)
        return {emotion: self.concepts[row] for emotion, row in rows if row >= 0}

    def clusters(self) -> dict[str, list[str]]:
        """The emotional concepts around each sentic medoid, the nearest to it first.

        Examples
        --------
        >>> "furious" in AffectiveSpace.load().clusters()["rage"]
        True
        """
        medoids = self.medoids
        if not medoids:
            return {}
        rows = self._emotional_rows
        centres = affect_axes.unit(
            storage.vectors_of(self._arrays, [self._index[m] for m in medoids.values()])
        )
        cosines = affect_axes.unit(self._arrays["vectors"][rows].astype(np.float32)) @ centres.T
        labels = cosines.argmax(axis=1)
        order = np.argsort(-cosines[np.arange(len(rows)), labels], kind="stable")
        rows, labels, name_of = rows[order], labels[order], self.concepts.__getitem__
        return {
            emotion: list(map(name_of, rows[labels == label].tolist()))
            for label, emotion in enumerate(medoids)
        }

    def similar(self, name: str, k: int = 10) -> list[tuple[str, float]]:
        """The `k` concepts nearest to a concept or an expression, each with its cosine.

        Examples
        --------
        >>> "puppy" in dict(AffectiveSpace.load().similar("dog"))
        True
        """
        concept = self.infer(name)
        return self._nearest(concept.vector, k, lambda other: other != concept.name)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> list[tuple[str, float]]:
        """The `k` best answers to "a is to b as c is to what?", each with its score.

        A score is the cosine with b - a + c, a little less for an obscure concept: one with few
        links. Where all three are single words, so are the answers.

        Examples
        --------
        >>> "kitten" in dict(AffectiveSpace.load().analogy("dog", "puppy", "cat", k=3))
        True
        """
        concepts = [self.infer(name) for name in (a, b, c)]
        first, second, third = affect_axes.unit(np.array([each.vector for each in concepts]))
        given = {each.name for each in concepts}
        has_phrase = " " in "".join(given)
        return self._nearest(
            second - first + third,
            k,
            lambda name: name not in given and (has_phrase or " " not in name),
            self._familiarity,
        )

    def infer(self, expression: str) -> Concept:
        """Place an expression by the concepts in it. One that the space has is looked up.

        Raises
        ------
        KeyError
            If none of its words is known.

        Examples
        --------
        >>> space = AffectiveSpace.load()
        >>> space.infer("soggy sandwich").polarity < 0 < space["sandwich"].polarity
        True
        """
        if (name := _normalized(expression)) in self._index:
            return self[name]
        from affspace.space.inference import infer_vectors

        vectors, _ = infer_vectors([name], self._index, self._arrays)
        return _concept(name, storage.thousandths(vectors, self.readout)[0], vectors[0])

    def with_concepts(
        self, concepts: Iterable[str] | Mapping[str, str], *, seeds: "SeedSource | None" = None
    ) -> "AffectiveSpace":
        """A new space that also has these concepts, placed as by `infer`. No other vector moves.

        Parameters
        ----------
        concepts : iterable of str, or mapping of str to str
            New expressions; or new names, each with a description in known words.
        seeds : mapping or path, optional
            Ratings for some of them, as for `build`.

        Raises
        ------
        ValueError
            If the space already has one of them.
        KeyError
            If none of the words that should place one is known.

        Examples
        --------
        >>> space = AffectiveSpace.load().with_concepts({"snackcident": "embarrassing snack"})
        >>> space["snackcident"].polarity < 0
        True
        """
        from affspace.space.inference import describe, infer_vectors, rate

        described = describe(concepts, self._index)
        if not described:
            return self
        vectors, parts = infer_vectors(list(described.values()), self._index, self._arrays)
        if seeds is not None:
            vectors = rate(list(described), vectors, self.readout, seeds)
        return type(self)(storage.append(self._arrays, list(described), vectors, parts))

    def suggest(self, name: str, k: int = 5) -> list[str]:
        """Up to `k` concepts that are spelt nearly like `name`, the closest first.

        Examples
        --------
        >>> AffectiveSpace.load().suggest("birthday patry")[0]
        'birthday party'
        """
        from affspace.space.spelling import near_spellings

        return near_spellings(_normalized(name), self.names, self._familiarity, _positive(k))

    def associate(self, groups: Mapping[str, Iterable[str]], *, reach: float = 1.0) -> Floats:
        """How strongly each concept is linked to each group of seeds, by spectral association.

        Parameters
        ----------
        groups : mapping of str to iterable of str
            Each group's seeds share one unit of activation. A seed that the space lacks
            stands for the known concepts in it.
        reach : float, default 1
            The typical length of a path from a seed.

        Returns
        -------
        float32 array of shape (len(self), len(groups))

        Raises
        ------
        ValueError
            If the space knows none of a group's seeds.

        Examples
        --------
        >>> space = AffectiveSpace.load()
        >>> scores = space.associate({"food": ["meal", "bread"], "staff": ["nurse", "waiter"]})
        >>> int(scores[space.concepts.index("waitress")].argmax())
        1
        """
        from affspace.knowledge.association import associate

        seeds = np.zeros((len(self), len(groups)), np.float32)
        for column, (group, names) in enumerate(groups.items()):
            if isinstance(names, str):
                raise TypeError(f"the seeds of {group!r} must be a list of concepts, not a string")
            rows = {row for name in names for row in self.rows_of(name)}
            if not rows:
                raise ValueError(f"the space knows none of the seeds of {group!r}")
            seeds[list(rows), column] = 1 / len(rows)
        return associate(self._graph, seeds, reach=reach)

    def rows_of(self, expression: str) -> list[int]:
        """The row of a concept, or else those of the known concepts that carry its topic."""
        from affspace.space.inference import known_rows

        return known_rows(_normalized(expression), self._index)

    def __getitem__(self, name: str) -> Concept:
        row = self._index.get(known := _normalized(name))
        if row is None:
            raise KeyError(f"{name!r} is not a concept of this space")
        return _concept(known, self._arrays["affect"][row], storage.vectors_of(self._arrays, row))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and normalize(name) in self._index

    def __iter__(self) -> Iterator[str]:
        return iter(self.concepts)

    def __len__(self) -> int:
        return len(self._arrays["affect"])

    def __repr__(self) -> str:
        return f"<AffectiveSpace: {len(self):,} concepts in {len(self.readout)} dimensions>"

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._arrays, file.ModelFile):
            return _built_in, ()
        return type(self), (self._arrays,)

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.names.decode().split("\n"), range(len(self)), strict=True))

    @cached_property
    def _emotional_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(affect_axes.strongest_emotion(self.affect) >= 0)

    @cached_property
    def _search(self) -> Search:
        return Search(self._arrays["vectors"])

    @cached_property
    def _familiarity(self) -> Floats:
        """A bias toward the concepts with many links, from 0 down to about -0.15."""
        targets = self._arrays["link_targets"]
        links = 1 + self._arrays["link_counts"] + np.bincount(targets, minlength=len(self))
        return _FAMILIARITY * np.log(links / links.max(), dtype=np.float32)

    @cached_property
    def _graph(self) -> "sparse.csr_matrix":
        return storage.link_graph(self._arrays)

    def _nearest(
        self, vector: Floats, k: int, is_wanted: Callable[[str], bool], bias: Floats | None = None
    ) -> list[tuple[str, float]]:
        count = 2 * _positive(k) + 3
        while True:
            rows, cosines = self._search(vector, count, bias)
            names = map(self.concepts.__getitem__, rows.tolist())
            pairs = zip(names, cosines.clip(-1, 1).tolist(), strict=True)
            found = [pair for pair in pairs if is_wanted(pair[0])]
            if len(found) >= k or count >= len(self):
                return found[:k]
            count *= 4


@cache
def _built_in() -> AffectiveSpace:
    # Scoring text needs only names and affect, so the other arrays wait until they are used.
    return AffectiveSpace(file.ModelFile(_BUILT_IN))


def _concept(name: str, thousandths: NDArray, vector: Floats) -> Concept:
    polarity, opinion, *poles = (value / file.AFFECT_SCALE for value in thousandths.tolist())
    return Concept(name, polarity, opinion, dict(zip(POLES, poles, strict=True)), vector)


def _frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array


def _normalized(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a concept's name must be a string, got {type(name).__name__}")
    return normalize(name)


def _positive(k: int) -> int:
    if operator.index(k) < 1:
        raise ValueError(f"k must be at least 1, got {k}")
    return k

"""The analyzer: checks what users pass, and gathers what the compiled scanner finds."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affspace._scanner import Chunk, Detail, Scanner, arrow_chunks, python_chunks
from affspace._threads import thread_count
from affspace.knowledge.names import normalize
from affspace.space import hourglass
from affspace.space.model import AffectiveSpace
from affspace.text.categories import Categories, read_categories
from affspace.text.grammar import load_grammar
from affspace.text.isacore import memberships
from affspace.text.results import LABELS, Analysis, Aspect, Batch, Category, Concept, Spans

Lexicon = Mapping[str, float] | str | os.PathLike[str]
Texts = Iterable[Any]

_EMOTIONS = (*hourglass.EMOTIONS, None)


class Analyzer:
    """Read the polarity, emotions, aspects and categories of English text.

    An analyzer never changes, so threads can share it. It pickles as its arguments.

    Parameters
    ----------
    space : AffectiveSpace or path, optional
        Where concepts get their affect. The default is the built-in English model.
    categories : str, mapping or path, optional
        "patient", "restaurant" or "product"; or ``{name: [seed concepts]}``; or a file with a
        category and its seeds on each row.
    lexicon : mapping or path, optional
        Opinions from -1 to 1 for words, emoji and phrases, which add to or override the space for
        this analyzer alone. A file has a name and a number on each row.
    neutral_band : float, default 0.1
        A polarity no further than this from zero is labelled neutral.
    n_threads : int, optional
        For batches. The default follows OpenMP's limit.

    Examples
    --------
    >>> analyzer = Analyzer(categories="restaurant", lexicon={"moreish": 0.8})
    >>> result = analyzer.analyze("Moreish dumplings, but the waiter was rude.")
    >>> sorted((c.name, c.polarity > 0) for c in result.categories)
    [('food', True), ('service', False)]
    """

    _space: AffectiveSpace
    _categories: dict[str, list[str]]
    _lexicon: dict[str, float]
    _neutral_band: float
    _n_threads: int | None
    _scanner: Scanner

    def __init__(
        self,
        space: AffectiveSpace | str | os.PathLike[str] | None = None,
        *,
        categories: Categories | None = None,
        lexicon: Lexicon | None = None,
        neutral_band: float = 0.1,
        n_threads: int | None = None,
    ) -> None:
        if not isinstance(neutral_band, Real) or not 0 <= neutral_band < 1:
            raise ValueError(f"neutral_band must be at least 0 and below 1, not {neutral_band!r}")
        thread_count(n_threads, 1)
        self._space = space if isinstance(space, AffectiveSpace) else AffectiveSpace.load(space)
        self._categories = {} if categories is None else read_categories(categories)
        self._lexicon = {} if lexicon is None else _read_lexicon(lexicon)
        self._neutral_band, self._n_threads = float(neutral_band), n_threads
        vocabulary, weights = load_grammar(self._space, self._lexicon)
        self._scanner = Scanner(
            vocabulary,
            weights,
            memberships(self._space, vocabulary, self._categories),
            self._neutral_band,
            hourglass.LEVELS[:3],
            dict(zip(hourglass.POLES, hourglass.POLE_SIGNS, strict=True)),
            Concept,
            Aspect,
        )

    @property
    def space(self) -> AffectiveSpace:
        """The space that concepts are read from."""
        return self._space

    @property
    def category_names(self) -> tuple[str, ...]:
        """The names of the categories, in the order given."""
        return tuple(self._categories)

    @property
    def neutral_band(self) -> float:
        """The largest size of polarity that is labelled neutral."""
        return self._neutral_band

    def __getstate__(self) -> dict[str, Any]:
        return {
            "space": self._space,
            "categories": self._categories or None,
            "lexicon": self._lexicon,
            "neutral_band": self._neutral_band,
            "n_threads": self._n_threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        Analyzer.__init__(self, **state)

    def __repr__(self) -> str:
        return (
            f"<Analyzer: {len(self._space):,} concepts, {len(self._lexicon):,} lexicon entries, "
            f"categories {list(self._categories)}, neutral within {self._neutral_band:g}>"
        )

    def analyze(self, text: str) -> Analysis:
        """Analyse one text in full, in time linear in its length."""
        if not isinstance(text, str):
            raise TypeError(
                f"analyze takes one string, not {type(text).__name__}; for many texts or for "
                "missing cells use polarity or table"
            )
        score, positive, negative, label, emotion, mixed, emotions, concepts, aspects, scores = (
            self._scanner.read(text)
        )
        categories = []
        if scores:
            named = zip(self._categories, scores, strict=True)
            categories = [Category(name, *pair) for name, pair in named if pair[0]]
            categories.sort(key=lambda category: -category.score)
        return Analysis._make((
            text, score, LABELS[label], positive, negative, mixed, _EMOTIONS[emotion], emotions,
            concepts, aspects, categories,
        ))  # fmt: skip

    def polarity(self, texts: Texts) -> NDArray[np.float64]:
        """Return each text's polarity, from -1 to 1, with NaN for a missing cell.

        Parameters
        ----------
        texts : iterable of str
            A list, a generator, or a NumPy, pandas, Polars or Arrow column. It is read in chunks,
            so only the result grows with its length. A bare string is one text.
        """
        return self._read(texts, Detail.POLARITY, {}, {})["polarity"]

    def scan(self, texts: Texts, *, aspects: bool = False, concepts: bool = False) -> Batch:
        """Analyse many texts into arrays, without making a Python object for each.

        `texts` is as for `polarity`. Each flag adds those spans to the result.
        """
        detail = Detail.CONCEPTS if concepts else Detail.ASPECTS if aspects else Detail.EMOTIONS
        terms: dict[str, dict[str, int]] = {"aspects": {}, "concepts": {}}
        arrays = self._read(texts, detail, terms["aspects"], terms["concepts"])

        def spans(kind: str) -> Spans:
            offsets = np.concatenate([[0], arrays[f"n_{kind}"].cumsum()])
            term, start, end, negated = arrays[f"{kind}_places"].T
            values = arrays[f"{kind}_values"]
            return Spans(offsets, term, start, end, values, negated > 0, list(terms[kind]))

        return Batch(
            polarity=arrays["polarity"],
            label=np.ascontiguousarray(arrays["codes"][:, 0]),
            positive=arrays["parts"][:, 0],
            negative=arrays["parts"][:, 1],
            mixed=arrays["codes"][:, 2] > 0,
            emotion=np.ascontiguousarray(arrays["codes"][:, 1]),
            poles=arrays["poles"],
            category_scores=arrays["category_scores"],
            category_polarities=arrays["category_polarities"],
            aspects=spans("aspects") if aspects else None,
            concepts=spans("concepts") if concepts else None,
            category_names=self.category_names,
        )

    def table(self, texts: Texts, *, aspects: bool = False) -> dict[str, Any]:
        """Analyse many texts into columns that a pandas, Polars or Arrow table takes.

        Returns
        -------
        dict
            "polarity", "label", "emotion", "positive", "negative" and the four dimensions. With
            categories, also the best "category" and its "category_polarity". With `aspects`, also
            "aspects": for each text a list of ``{"term", "start", "end", "polarity"}``, the term
            in its lower-case singular. Missing cells give NaN and None.
        """
        batch = self.scan(texts, aspects=aspects)
        columns = {
            "polarity": batch.polarity,
            "label": _names(batch.label, batch.label_names),
            "emotion": _names(batch.emotion, batch.emotion_names),
            "positive": np.ascontiguousarray(batch.positive),
            "negative": np.ascontiguousarray(batch.negative),
            **dict(zip(hourglass.Sentics._fields, batch.sentics.T.copy(), strict=True)),
        }
        if self._categories:
            best = batch.category
            columns["category"] = _names(best, batch.category_names)
            scores = batch.category_polarities[np.arange(len(best)), best].astype(np.float64)
            columns["category_polarity"] = np.where(best < 0, np.nan, scores)
        if found := batch.aspects:
            fields = (column.tolist() for column in found[1:5])
            items = [
                {"term": found.terms[term], "start": start, "end": end, "polarity": score}
                for term, start, end, score in zip(*fields, strict=True)
            ]
            rows = zip(batch.label.tolist(), pairwise(found.offsets.tolist()), strict=True)
            columns["aspects"] = [items[a:b] if label >= 0 else None for label, (a, b) in rows]
        return columns

    def _read(
        self, texts: Texts, detail: Detail, aspects: dict[str, int], concepts: dict[str, int]
    ) -> dict[str, NDArray[Any]]:
        read = self._scanner.read_chunk
        parts = [read(c, detail, self._n_threads, aspects, concepts) for c in _chunks(texts)]
        parts = parts or [read(Chunk(0, None), detail, 1, aspects, concepts)]
        if len(parts) == 1:
            return parts[0]
        return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def _names(codes: NDArray[Any], names: tuple[str, ...]) -> list[str | None]:
    return np.array([*names, None], dtype=object)[codes].tolist()


def _chunks(texts: Any) -> Iterator[Chunk]:
    if type(texts) is list:
        return python_chunks(texts)
    if isinstance(texts, str):
        return python_chunks([texts])
    is_column = len(getattr(texts, "shape", (1,))) == 1 and not hasattr(texts, "column_names")
    if not is_column or isinstance(texts, bytes | Mapping) or not hasattr(texts, "__iter__"):
        raise TypeError(f"expected one column of texts, not this {type(texts).__name__}")
    if hasattr(texts, "iloc") and getattr(texts.dtype, "storage", None) != "pyarrow":
        return python_chunks(texts.to_numpy(dtype=object))  # pandas would need PyArrow, and copy
    is_arrow = hasattr(texts, "__arrow_c_array__") or hasattr(texts, "__arrow_c_stream__")
    chunks = arrow_chunks(texts) if is_arrow else None
    return chunks or python_chunks(texts.to_pylist() if hasattr(texts, "to_pylist") else texts)


def _read_lexicon(lexicon: Lexicon) -> dict[str, float]:
    if isinstance(lexicon, str | os.PathLike):
        from affspace.knowledge.rows import read_ratings  # keeps csv and gzip out of start-up

        return {name: row[0] for name, row in read_ratings(lexicon, limit=1).values.items()}
    if not isinstance(lexicon, Mapping):
        raise TypeError(f"lexicon must be a mapping or a path, not {type(lexicon).__name__}")
    for name, opinion in lexicon.items():
        if not isinstance(name, str) or not isinstance(opinion, Real) or not -1 <= opinion <= 1:
            raise ValueError(
                f"a lexicon maps strings to numbers from -1 to 1, not {name!r} to {opinion!r}"
            )
    return {normalize(name): float(opinion) for name, opinion in lexicon.items()}


@cache
def _default_analyzer(n_threads: int | None) -> Analyzer:
    if n_threads is None:
        return Analyzer()
    thread_count(n_threads, 1)
    analyzer = object.__new__(Analyzer)
    vars(analyzer).update(vars(_default_analyzer(None)), _n_threads=n_threads)
    return analyzer


def analyze(text: str) -> Analysis:
    """Analyse one English text with the built-in model.

    Examples
    --------
    >>> result = analyze("I love the phone's touchscreen but its battery life is too short")
    >>> [(aspect.term, aspect.polarity > 0) for aspect in result.aspects]
    [('touchscreen', True), ('battery life', False)]
    """
    return _default_analyzer(None).analyze(text)


def polarity(texts: Texts, *, n_threads: int | None = None) -> NDArray[np.float64]:
    """Return the polarity of many English texts, by the built-in model. See `Analyzer.polarity`.

    Examples
    --------
    >>> np.sign(polarity(["A splendid view.", None, "A grim cellar."]))
    array([ 1., nan, -1.])
    """
    return _default_analyzer(n_threads).polarity(texts)

"""AffectNet: common-sense knowledge as a concept-by-feature matrix and as a graph."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from affspace.knowledge.conceptnet import is_conceptnet, read_conceptnet
from affspace.knowledge.edgelist import read_edge_list
from affspace.knowledge.edges import MAX_WEIGHT, Assertion, Edges, blend, check_weight, collect
from affspace.knowledge.features import FeatureTable, recover_edges, tabulate
from affspace.knowledge.names import normalize
from affspace.knowledge.ontosenticnet import is_ontology, read_ontosenticnet
from affspace.knowledge.relations import relation_name, strength
from affspace.knowledge.rows import StrPath, open_bytes
from affspace.knowledge.wordnet import read_wordnet


class AffectNet:
    """Common-sense knowledge, from which an `AffectiveSpace` is built.

    Make one with `read`, `from_triples` or `from_matrix`. The constructor blends the `edges`
    of others, which is how to filter or combine them.

    Parameters
    ----------
    *sources : Edges
        Their names are normalised, and the weights of equal assertions add up.

    Attributes
    ----------
    concepts : list of str
        The name of each row.
    edges : Edges
        The assertions, as arrays of codes and weights.

    Examples
    --------
    >>> net = AffectNet.from_triples([("Dog", "is_a", "pet"), ("cat", "IsA", "pet", 0.5)])
    >>> net.concepts
    ['cat', 'dog', 'pet']
    >>> net.features
    ['cat-IsA', 'dog-IsA', 'IsA-pet']
    >>> net.matrix.toarray()
    array([[0. , 0. , 0.5],
           [0. , 0. , 1. ],
           [0.5, 1. , 0. ]], dtype=float32)
    """

    def __init__(self, *sources: Edges) -> None:
        if not all(isinstance(source, Edges) for source in sources):
            raise TypeError("AffectNet() takes Edges; use AffectNet.read or .from_triples")
        if not any(source.weight.any() for source in sources):
            raise ValueError("an AffectNet needs at least one assertion of nonzero weight")
        self.edges = blend(sources)
        self.concepts = self.edges.concepts

    @classmethod
    def read(cls, *paths: StrPath) -> Self:
        """Read and blend any number of sources, each recognised by its contents.

        Parameters
        ----------
        *paths : path
            An edge list (CSV or TSV) or the ConceptNet 5 dump, gzipped or not; a WordNet
            ``dict`` folder; or OntoSenticNet's OWL, zipped or not.

        Raises
        ------
        ValueError
            If a file is empty or malformed. The message names the file, line and cause.
        """
        return cls(*map(_read_source, paths))

    @classmethod
    def from_triples(cls, triples: Iterable[Sequence[Any]]) -> Self:
        """Take ``(head, relation, tail)`` or ``(head, relation, tail, weight)`` tuples.

        The weight is 1 by default, and a negative one denies the assertion.
        """
        return cls(collect(_checked(triples)))

    @classmethod
    def from_matrix(cls, matrix: Any, concepts: Iterable[str], features: Iterable[str]) -> Self:
        """Take a labelled matrix, keeping the order of its rows and columns.

        Parameters
        ----------
        matrix : sparse matrix or array of shape (n_concepts, n_features)
        concepts : iterable of str
            Rows whose names normalise to the same concept are added together.
        features : iterable of str
            Affect spreads along features that name a concept, such as "IsA-pet", and
            between the concepts that share any other feature.
        """
        rows, columns = list(concepts), list(features)
        if not all(isinstance(name, str) for name in rows + columns):
            raise TypeError("concepts and features must be strings")
        matrix = sparse.csr_matrix(matrix)
        if matrix.shape != (len(rows), len(columns)):
            labels = f"{len(rows)} concepts and {len(columns)} features"
            raise ValueError(f"the matrix has shape {matrix.shape}, but there are {labels}")
        if np.iscomplexobj(matrix) or not (abs(matrix.data) <= MAX_WEIGHT).all():
            raise ValueError("the matrix must hold real numbers between -1e12 and 1e12")
        if not matrix.data.any():
            raise ValueError("the matrix has no nonzero value")
        index: dict[str, int] = {}
        merged = [index.setdefault(normalize(name), len(index)) for name in rows]
        if "" in index:
            raise ValueError(f"the name of row {merged.index(index[''])} is empty")
        merge = sparse.csr_matrix((np.ones(len(rows)), (merged, np.arange(len(rows)))))

        net = cls.__new__(cls)
        net.concepts, net.features = list(index), columns
        net.matrix = (merge @ matrix).astype(np.float32).sorted_indices()
        net.edges = recover_edges(net.matrix, net.concepts, columns)
        return net

    @cached_property
    def _table(self) -> FeatureTable:
        return tabulate(self.edges)

    @cached_property
    def matrix(self) -> sparse.csr_matrix:
        """The float32 CSR matrix of concepts by features. Denials are negative."""
        return self._table.matrix

    @cached_property
    def features(self) -> list[str]:
        """The name of each column: "IsA-pet" is had by pets, and "dog-IsA" by what a dog is."""
        return self._table.names(self.concepts)

    def graph(
        self, strengths: Mapping[str, float] | None = None, *, default: float | None = None
    ) -> sparse.csr_matrix:
        """The symmetric float32 CSR matrix of links between concepts, without loops.

        A link is the sum of its assertions' weights, each times its relation's strength.

        Parameters
        ----------
        strengths : mapping of relation to float, optional
        default : float, optional
            The strength of the relations that `strengths` leaves out. By default each has
            its own: 1 for synonyms, less for looser relations, and below 0 for antonyms
            and denials.

        Examples
        --------
        >>> net = AffectNet.from_triples([("good", "Antonym", "bad"), ("good", "IsA", "value")])
        >>> net.graph({"IsA": 0.25})[net.concepts.index("good")].toarray()
        array([[-1.  ,  0.  ,  0.25]], dtype=float32)
        """
        given = {relation_name(name): value for name, value in (strengths or {}).items()}
        edges, n = self.edges, len(self.concepts)
        scale = [given.get(r, strength(r) if default is None else default) for r in edges.relations]
        values = edges.weight * np.array(scale, np.float32)[edges.relation]
        values[edges.head == edges.tail] = 0
        links = sparse.csr_matrix((values, (edges.head, edges.tail)), shape=(n, n))
        return links + links.T

    def __repr__(self) -> str:
        return f"<AffectNet: {len(self.concepts):,} concepts, {len(self.edges):,} assertions>"


def _read_source(path: StrPath) -> Edges:
    if os.path.isdir(os.fspath(path)):
        return read_wordnet(path)
    with open_bytes(path) as stream:
        start = stream.peek(64).removeprefix(b"\xef\xbb\xbf").lstrip()
        if is_ontology(start):
            return read_ontosenticnet(stream, path)
        edges = (read_conceptnet if is_conceptnet(start) else read_edge_list)(stream, path)
    if not edges.weight.any():
        raise ValueError(f"{path}: no assertion has a nonzero weight")
    return edges


def _checked(triples: Iterable[Sequence[Any]]) -> Iterator[Assertion]:
    for i, triple in enumerate(triples):
        try:
            if isinstance(triple, str) or len(triple) not in (3, 4):
                raise ValueError("expected (head, relation, tail) and perhaps a weight")
            head, relation, tail, *weight = triple
            for name in (head, relation, tail):
                if not isinstance(name, str):
                    raise TypeError(f"names must be strings, got {name!r}")
                if not name.replace("_", " ").strip():
                    raise ValueError("the head, the relation or the tail is empty")
            yield head, relation, tail, check_weight(float(weight[0])) if weight else 1.0
        except (TypeError, ValueError) as error:
            raise type(error)(f"triple {i}: {error}") from None

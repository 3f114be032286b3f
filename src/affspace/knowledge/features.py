"""Between assertions and the concept-by-feature matrix of the first paper's Table 1."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from affspace.knowledge.edges import Edges, coder
from affspace.knowledge.names import normalize
from affspace.knowledge.relations import SYMMETRIC, affirm, is_known, relation_name

# A concept is linked to this many of the next concepts that share an unnamed feature.
_SHARED_LINKS = 4


class FeatureTable(NamedTuple):
    """The matrix, and what is needed to name its columns."""

    matrix: sparse.csr_matrix
    patterns: list[tuple[str, str]]  # the text before and after a concept's name
    keys: NDArray[np.int64]  # for each column, pattern * n_concepts + concept

    def names(self, concepts: list[str]) -> list[str]:
        patterns, named = np.divmod(self.keys, len(concepts))
        pairs = zip(patterns.tolist(), named.tolist(), strict=True)
        return [concepts[concept].join(self.patterns[pattern]) for pattern, concept in pairs]


def tabulate(edges: Edges) -> FeatureTable:
    """Give "dog IsA pet" to "dog" as the feature "IsA-pet", and to "pet" as "dog-IsA".

    A denial is a negative value of the feature that it denies. A symmetric relation has
    only features of the first form.
    """
    affirmed, signs = zip(*map(affirm, edges.relations), strict=True)
    forward = [(f"{name}-", "") for name in affirmed]
    backward = [(f"{name}-", "") if name in SYMMETRIC else ("", f"-{name}") for name in affirmed]
    patterns = sorted({*forward, *backward})
    n = len(edges.concepts)
    offsets = {pattern: i * n for i, pattern in enumerate(patterns)}
    keys, columns = np.unique(
        np.concatenate(
            [
                np.array([offsets[pattern] for pattern in side])[edges.relation] + other
                for side, other in ((forward, edges.tail), (backward, edges.head))
            ]
        ),
        return_inverse=True,
    )
    values = np.tile(edges.weight * np.array(signs, np.float32)[edges.relation], 2)
    rows = np.concatenate([edges.head, edges.tail])
    matrix = sparse.csr_matrix((values, (rows, columns)), shape=(n, len(keys)))
    matrix.eliminate_zeros()
    return FeatureTable(matrix, patterns, keys)


def recover_edges(matrix: sparse.csr_matrix, concepts: list[str], features: list[str]) -> Edges:
    """The links between concepts that a labelled matrix implies.

    A feature that names a concept ("IsA-pet", "dog-IsA" or just "pet") links its holders to
    that concept. The holders of any other feature are linked to each other, each to a few
    only, so that the graph is no denser than the matrix.
    """
    index = {name: i for i, name in enumerate(concepts)}
    relations = coder()
    related = relations["RelatedTo"]
    parsed = [_parse_feature(feature, index) for feature in features]
    kind = np.array([relations[relation] for relation, _, _ in parsed])
    named = np.array([concept for _, concept, _ in parsed])
    is_head = np.array([is_head for _, _, is_head in parsed])

    cells = matrix.tocsc().tocoo()
    direct = named[cells.col] >= 0
    row, column = cells.row[direct], cells.col[direct]
    head = np.where(is_head[column], named[column], row)
    parts = [(head, kind[column], row + named[column] - head, cells.data[direct])]

    row, column, value = cells.row[~direct], cells.col[~direct], cells.data[~direct]
    for step in range(1, _SHARED_LINKS + 1):
        i = np.flatnonzero(column[step:] == column[:-step])
        a, b = value[i], value[i + step]
        weight = np.sign(a) * np.sign(b) * np.minimum(abs(a), abs(b)) / _SHARED_LINKS
        parts.append((row[i], np.full(len(i), related), row[i + step], weight))
    *codes, weight = map(np.concatenate, zip(*parts, strict=True))
    head, relation, tail = (code.astype(np.int32) for code in codes)
    return Edges(concepts, list(relations), head, relation, tail, weight)


def _parse_feature(feature: str, index: dict[str, int]) -> tuple[str, int, bool]:
    """A feature's relation, its concept (-1 if it names none), and whether that is the head."""
    if (concept := index.get(normalize(feature))) is not None:
        return "RelatedTo", concept, False
    first, _, after = feature.partition("-")
    before, _, last = feature.rpartition("-")
    readings = [(first, after, False), (last, before, True)]
    for relation, name, is_head in sorted(readings, key=lambda reading: not is_known(reading[0])):
        if relation and (concept := index.get(normalize(name))) is not None:
            return relation_name(relation), concept, is_head
    return "RelatedTo", -1, False

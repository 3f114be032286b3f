"""Assertions as arrays: what every reader produces, and what an AffectNet is made of."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affspace.knowledge.names import normalize_all
from affspace.knowledge.relations import deny, relation_name

Assertion = tuple[str, str, str, float]

# Sums and squares of weights stay far inside float32.
MAX_WEIGHT = 1e12


@dataclass(frozen=True, eq=False)
class Edges:
    """Weighted assertions ``concepts[head] relations[relation] concepts[tail]``.

    Attributes
    ----------
    concepts, relations : list of str
        The names that the codes stand for.
    head, relation, tail : int32 arrays of shape (n_edges,)
    weight : float32 array of shape (n_edges,)
    """

    concepts: list[str]
    relations: list[str]
    head: NDArray[np.int32]
    relation: NDArray[np.int32]
    tail: NDArray[np.int32]
    weight: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.weight)

    def __repr__(self) -> str:
        return f"<Edges: {len(self):,} assertions about {len(self.concepts):,} concepts>"

    def select(self, keep: ArrayLike) -> "Edges":
        """The edges that a mask or an index array picks, with the same codes."""
        keep = np.asarray(keep)
        columns = (self.head, self.relation, self.tail, self.weight)
        return Edges(self.concepts, self.relations, *(column[keep] for column in columns))


def coder() -> defaultdict[str, int]:
    """A table that gives each new key the next code."""
    return defaultdict(count().__next__)


def collect(assertions: Iterable[Assertion]) -> Edges:
    """Store (head, relation, tail, weight) tuples as written, in 16 bytes each."""
    concepts, relations = coder(), coder()
    heads, kinds, tails, weights = array("i"), array("i"), array("i"), array("f")
    for head, relation, tail, weight in assertions:
        heads.append(concepts[head])
        kinds.append(relations[relation])
        tails.append(concepts[tail])
        weights.append(weight)
    return Edges(list(concepts), list(relations), *map(np.asarray, (heads, kinds, tails, weights)))


def check_weight(weight: float) -> float:
    """Return a weight that is within the limit."""
    if not abs(weight) <= MAX_WEIGHT:
        raise ValueError(f"a weight must be between -1e12 and 1e12, got {weight:g}")
    return weight


def blend(sources: Sequence[Edges]) -> Edges:
    """Join sources into one set of edges, which does not depend on their order.

    Names are normalised and sorted, and unused ones dropped. A negative weight becomes a
    denial ("NotIsA") of positive weight, and the weights of equal assertions add up.
    """
    concepts: list[str] = []
    relations: list[str] = []
    parts = []
    for source in sources:
        source = source if source.weight.all() else source.select(source.weight != 0)
        names = [relation_name(name) for name in source.relations]
        relation = source.relation + len(relations) + len(names) * (source.weight < 0)
        ends = (source.head + len(concepts), source.tail + len(concepts))
        parts.append((*ends, relation, abs(source.weight)))
        concepts += normalize_all(source.concepts)
        relations += names + [deny(name) for name in names]
    head, tail, relation, weight = map(np.concatenate, zip(*parts, strict=True))
    del parts
    concepts, (head, tail) = _sort_names(concepts, head, tail)
    relations, (relation,) = _sort_names(relations, relation)

    shape = (len(concepts), len(relations), len(concepts))
    if not len(weight):
        return Edges(concepts, relations, head, relation, tail, weight)
    keys = np.ravel_multi_index((head, relation, tail), shape)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    weight = np.add.reduceat(weight[order], starts, dtype=np.float64).astype(np.float32)
    first = order[starts]
    return Edges(concepts, relations, head[first], relation[first], tail[first], weight)


def _sort_names(names: list[str], *columns: NDArray) -> tuple[list[str], list[NDArray]]:
    """The distinct names that the columns use, sorted, and the columns in their new codes."""
    used = np.zeros(len(names), bool)
    for column in columns:
        used[column] = True
    order = np.array(sorted(np.flatnonzero(used).tolist(), key=names.__getitem__), np.intp)
    ranked = np.array(names, object)[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = ranked[1:] != ranked[:-1]
    rank = np.zeros(len(names), np.int32)
    rank[order] = is_new.cumsum() - 1
    return ranked[is_new].tolist(), [rank[column] for column in columns]

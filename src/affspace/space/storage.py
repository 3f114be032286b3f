"""The arrays in which a space is held, in memory as in its file."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from affspace.space.affect import Floats, read, row_blocks
from affspace.space.file import AFFECT_SCALE

if TYPE_CHECKING:
    from scipy import sparse

Arrays = Mapping[str, NDArray]

_LEAST_LINK = 1e-7  # of the strongest; about the least that float16 holds


def concept_arrays(names: list[str], vectors: Floats, readout: Floats) -> dict[str, NDArray]:
    """Store concepts, with the affect that is read from their vectors."""
    return {
        "names": np.frombuffer("\n".join(names).encode(), np.uint8),
        "affect": thousandths(vectors, readout),
        "vectors": vectors,
        "scales": np.ones(len(vectors), np.float32),
        "readout": readout,
    }


def thousandths(vectors: Floats, readout: Floats) -> NDArray[np.int16]:
    """The affect of each vector, as it is stored."""
    blocks = (np.rint(read(block, readout) * AFFECT_SCALE) for block in row_blocks(vectors))
    return np.concatenate([block.astype(np.int16) for block in blocks])


def compacted(arrays: Arrays) -> dict[str, NDArray]:
    """The same arrays, with each vector rounded to 8 bits a number and a scale."""
    vectors = arrays["vectors"].astype(np.float32, copy=False)
    steps = np.maximum(abs(vectors).max(axis=1), 1e-12) / np.float32(127)
    rounded = np.rint(vectors / steps[:, None]).astype(np.int8)
    return {**arrays, "vectors": rounded, "scales": steps * arrays["scales"]}


def link_arrays(graph: "sparse.csr_matrix") -> dict[str, NDArray]:
    """Store each positive link of a symmetric graph once, in the row of its later concept."""
    n = graph.shape[0]
    rows = np.repeat(np.arange(n, dtype=np.int32), np.diff(graph.indptr))
    strongest = graph.data.max(initial=0)
    kept = np.flatnonzero((graph.indices < rows) & (graph.data > _LEAST_LINK * strongest))
    return {
        "link_counts": np.bincount(rows[kept], minlength=n).astype(np.int32),
        "link_targets": graph.indices[kept].astype(np.int32, copy=False),
        "link_weights": (graph.data[kept] / strongest).astype(np.float16),
    }


def link_graph(arrays: Arrays) -> "sparse.csr_matrix":
    """The symmetric graph that `link_arrays` stored."""
    from scipy import sparse

    counts = arrays["link_counts"]
    starts = np.concatenate([[0], np.cumsum(counts)])
    parts = (arrays["link_weights"].astype(np.float32), arrays["link_targets"], starts)
    lower = sparse.csr_matrix(parts, shape=(len(counts), len(counts)))
    return lower + lower.T


def append(
    arrays: Arrays, names: list[str], vectors: Floats, links: list[list[int]]
) -> dict[str, NDArray]:
    """Arrays with more concepts, each linked to some earlier rows. The others stay as they are."""
    more = concept_arrays(names, vectors, arrays["readout"])
    if arrays["vectors"].dtype == np.int8:
        more = compacted(more)
    del more["readout"]
    more["names"] = np.insert(more["names"], 0, ord("\n"))
    more["link_counts"] = np.array([len(rows) for rows in links], np.int32)
    more["link_targets"] = np.array([row for rows in links for row in rows], np.int32)
    weights = arrays["link_weights"]
    typical = weights.mean(dtype=np.float32) if len(weights) else 1
    more["link_weights"] = np.full(len(more["link_targets"]), typical, np.float16)
    return {**arrays, **{name: np.concatenate([arrays[name], more[name]]) for name in more}}


def vectors_of(arrays: Arrays, rows: Any) -> Floats:
    """The vectors of some rows."""
    return np.multiply(arrays["vectors"][rows], arrays["scales"][rows, None], dtype=np.float32)


def affect_of(arrays: Arrays, rows: Any) -> Floats:
    """The affect of some rows."""
    return np.divide(arrays["affect"][rows], AFFECT_SCALE, dtype=np.float32)

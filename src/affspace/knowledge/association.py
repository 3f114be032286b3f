"""Spectral association: spreading activation over a graph, in closed form."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from affspace._product import multiply

_TOLERANCE = 1e-3
_MAX_REACH = 30.0


def normalize_graph(graph: sparse.csr_matrix) -> sparse.csr_matrix:
    """Divide each link by the root of both its ends' degrees, so no eigenvalue passes 1.

    The result has weights of its own, and shares the graph's index arrays.
    """
    graph = sparse.csr_matrix(graph, dtype=np.float32)
    links = sparse.csr_matrix((abs(graph.data), graph.indices, graph.indptr), graph.shape)
    degree = links @ np.ones(graph.shape[1], np.float32)
    scale = 1 / np.sqrt(np.where(degree > 0, degree, 1))
    np.multiply(graph.data, np.repeat(scale, np.diff(graph.indptr)), out=links.data)
    links.data *= scale[graph.indices]
    return links


def associate(
    graph: sparse.csr_matrix, seeds: ArrayLike, *, reach: float = 1.0
) -> NDArray[np.float32]:
    """Spread seed values over a graph, most of all along short paths and many paths.

    This is Havasi, Speer and Holmgren's spectral association, exp(reach * C) @ seeds for the
    normalised graph C. The series is summed by sparse products, until the rest is about a
    thousandth of the whole: six products at the default reach.

    Parameters
    ----------
    graph : sparse matrix of shape (n, n)
        Symmetric, as from `AffectNet.graph`. A negative link turns the sign of what crosses it.
    seeds : array of shape (n,) or (n, k)
    reach : float, default 1
        The typical length of a path, at most 30.

    Returns
    -------
    float32 array of the shape of `seeds`

    Examples
    --------
    >>> chain = sparse.csr_matrix([[0, 1, 0], [1, 0, -1], [0, -1, 0]])
    >>> associate(chain, [1, 0, 0]).round(2)
    array([ 1.27,  0.83, -0.27], dtype=float32)
    """
    term = np.asarray(seeds, np.float32)
    if term.ndim not in (1, 2) or graph.shape != (len(term), len(term)):
        raise ValueError(f"seeds of shape {term.shape} do not fit a graph of shape {graph.shape}")
    if not 0 < reach <= _MAX_REACH:
        raise ValueError(f"reach must be above 0 and at most {_MAX_REACH:g}, got {reach!r}")
    return sum_paths(normalize_graph(graph), term.reshape(len(term), -1), reach).reshape(term.shape)


def sum_paths(
    links: sparse.csr_matrix, seeds: NDArray[np.float32], reach: float = 1.0
) -> NDArray[np.float32]:
    """`associate`, on a graph that is already normalised and seeds of shape (n, k)."""
    longest, share = 0, math.exp(-reach)
    while longest <= reach or share >= _TOLERANCE:
        longest += 1
        share *= reach / longest
    # Horner's rule, from the longest paths in, needs only two arrays.
    total, spare = seeds, None
    for length in range(longest, 0, -1):
        total, spare = multiply(links, total, out=spare), None if total is seeds else total
        total *= reach / length
        total += seeds
    return total

"""Spectral association: spreading activation over a graph, in closed form."""

import math
from itertools import count

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from affspace._product import multiply

_TOLERANCE = 1e-3
_MAX_REACH = 30.0


def normalize_graph(graph: sparse.csr_matrix) -> sparse.csr_matrix:
    """Divide each link by the root of both its ends' degrees, so no eigenvalue passes 1."""
    graph = sparse.csr_matrix(graph, dtype=np.float32, copy=True)
    degree = abs(graph) @ np.ones(graph.shape[1], np.float32)
    scale = 1 / np.sqrt(np.where(degree > 0, degree, 1))
    graph.data *= np.repeat(scale, np.diff(graph.indptr))
    graph.data *= scale[graph.indices]
    return graph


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
    total, term, spare = seeds.copy(), seeds.copy(), None
    share = math.exp(-reach)
    for length in count(1):
        share *= reach / length
        term, spare = multiply(links, term, out=spare), term
        term *= reach / length
        total += term
        if length > reach and share < _TOLERANCE:
            break
    return total

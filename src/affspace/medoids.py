"""The two steps of k-medoids: assign each row to a centre, and find each cluster's medoid."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affspace import _medoids
from affspace._medoids_input import (
    as_matrix,
    as_rows,
    as_rows_and_centres,
    as_weights,
    one_for_each_row,
)

Metric = Literal["euclidean", "sqeuclidean", "cosine", "manhattan"]


def assign_medoids(
    X: Any, centers: Any, *, metric: Metric = "euclidean", n_threads: int | None = None
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Find each row's nearest centre, in O(n k d) time and O(n) memory.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
    centers : array or sparse matrix of shape (k, d)
    metric : {"euclidean", "sqeuclidean", "cosine", "manhattan"}
        A row of zeros is at cosine distance 1 from everything.
    n_threads : int, optional
        By default, OpenMP's limit. The result does not depend on it.

    Returns
    -------
    labels : ndarray of shape (n,)
        The index of the nearest centre; the first, if several are as near.
    distances : ndarray of shape (n,)
        The distance to it.

    Examples
    --------
    >>> from affspace import assign_medoids
    >>> assign_medoids([[0, 1], [3, 4], [9, 9]], [[0, 0], [9, 7]])
    (array([0, 0, 1]), array([1., 5., 2.]))
    """
    rows, centres = as_rows_and_centres(
        as_matrix(X), as_matrix(centers, "centers"), metric, n_threads
    )
    if not len(centres):
        raise ValueError("centers must have at least one row")
    return _medoids.assign(rows, centres, np.arange(len(centres)))


def update_medoids(
    X: Any,
    labels: ArrayLike,
    *,
    metric: Metric = "euclidean",
    sample_weight: ArrayLike | None = None,
    candidates: ArrayLike | None = None,
    n_threads: int | None = None,
) -> NDArray[np.intp]:
    """Find each cluster's medoid: the member with the least sum of distances to the others.

    The answer is exact, and no distance matrix is held. Lower bounds rule out most members, so
    the time is usually about linear in n; at worst it is quadratic in a cluster's size.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
    labels : array of n integers
        Each row's cluster, from 0 to k - 1. No cluster may be empty.
    metric : {"euclidean", "sqeuclidean", "cosine", "manhattan"}
    sample_weight : array of shape (n,), optional
        How much the distance to each row counts.
    candidates : array of n booleans, optional
        The rows that may be medoids. The others still count in the sums.
    n_threads : int, optional
        By default, OpenMP's limit. The result does not depend on it.

    Returns
    -------
    ndarray of shape (k,)
        The row of each cluster's medoid; the first, if several are as good.

    Examples
    --------
    >>> from affspace import update_medoids
    >>> X = [[0], [1], [5], [20], [21], [22]]
    >>> update_medoids(X, [0, 0, 0, 1, 1, 1])
    array([1, 4])
    >>> update_medoids(X, [0, 0, 0, 1, 1, 1], sample_weight=[1, 1, 9, 1, 1, 1])
    array([2, 4])
    """
    rows = as_rows(as_matrix(X), metric, n_threads)
    n = len(rows)
    labels = one_for_each_row(labels, "labels", n)
    weights = None if sample_weight is None else as_weights(sample_weight, n)[0]
    if candidates is not None:
        candidates = np.ascontiguousarray(one_for_each_row(candidates, "candidates", n))
        if candidates.dtype != bool:
            raise ValueError(f"candidates must be a mask of booleans, not {candidates.dtype}")
    if not n:
        return np.empty(0, np.intp)
    if labels.dtype.kind not in "iu":
        raise ValueError(f"labels must be integers, not {labels.dtype}")
    first, last = int(labels.min()), int(labels.max())
    if first < 0 or last >= n:
        raise ValueError(
            f"labels must number the clusters from 0 without gaps, but {n} rows have the label "
            f"{first if first < 0 else last}"
        )
    labels = np.require(labels, np.intp, ("C", "A"))
    medoids = np.full(last + 1, -1, np.intp)
    _medoids.update(rows, labels, medoids, np.ones(last + 1, bool), weights, candidates)
    if medoids.min() < 0:
        label = medoids.argmin()
        lack = "row that may be its medoid" if label in labels else "rows"
        raise ValueError(f"cluster {label} has no {lack}")
    return medoids

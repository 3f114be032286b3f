"""Nearest neighbours by cosine."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affspace.space.affect import Floats, unit

_BLOCK = 1 << 24  # similarities held at once
_GROUPS = 64


def nearest(queries: ArrayLike, unit_vectors: Floats, k: int) -> tuple[NDArray[np.intp], Floats]:
    """Find the `k` rows of `unit_vectors` at the smallest angle to each query.

    Parameters
    ----------
    queries : array of shape (m, d)
    unit_vectors : float32 array of shape (n, d)
        Rows of length 1.
    k : int
        At most n are returned.

    Returns
    -------
    rows, cosines : arrays of shape (m, min(k, n))
        The nearest first.

    Examples
    --------
    >>> nearest([[3, 4]], np.eye(2, dtype=np.float32), 1)
    (array([[1]]), array([[0.8]], dtype=float32))
    """
    directions = unit(np.asarray(queries, np.float32))
    k = min(k, len(unit_vectors))
    rows = np.empty((len(directions), k), np.intp)
    cosines = np.empty(rows.shape, np.float32)
    step = max(1, _BLOCK // max(1, len(unit_vectors)))
    for start in range(0, len(directions) if k else 0, step):
        block = slice(start, start + step)
        rows[block], cosines[block] = _largest(directions[block] @ unit_vectors.T, k)
    return rows, cosines


def _largest(scores: Floats, k: int) -> tuple[NDArray[np.intp], Floats]:
    """The columns and values of each row's k largest scores, in falling order."""
    m, n = scores.shape
    width = n // _GROUPS
    if width > 4 * k:
        # Fold each row into `width` sets of columns. The k largest scores lie in the k sets with
        # the largest maxima, and a maximum costs far less than a partition.
        maxima = scores[:, : _GROUPS * width].reshape(m, _GROUPS, width).max(axis=1)
        sets = np.argpartition(maxima, -k, axis=1)[:, -k:, None]
        leftover = np.broadcast_to(np.arange(_GROUPS * width, n), (m, n % _GROUPS))
        columns = np.hstack([(sets + width * np.arange(_GROUPS)).reshape(m, -1), leftover])
        scores = np.take_along_axis(scores, columns, axis=1)
    else:
        columns = np.broadcast_to(np.arange(n), scores.shape)
    best = np.argpartition(scores, -k, axis=1)[:, -k:]
    columns, scores = (np.take_along_axis(each, best, axis=1) for each in (columns, scores))
    order = np.lexsort((columns, -scores))
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(scores, order, axis=1)

"""Nearest neighbours by cosine."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from affspace.space.affect import Floats, row_blocks, unit

_BLOCK = 1 << 24  # similarities held at once
_GROUPS = 64
_HEAD = 31  # the principal axes that a search reads of every vector
_SAMPLE = 4096  # rows from which those axes are found
_AXIS_STEPS = 12  # of subspace iteration; rough axes cost a little speed, and no exactness
_FIRST_LOOK = 8  # rows tried first, for each that is wanted
_ROUNDING = 1e-4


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


class Search:
    """Exact nearest neighbours of one query at a time, reading only a part of each vector.

    Split each unit vector into its head, along the leading principal axes, and its tail. Then
    cos(x, q) <= head(x) . head(q) + |tail(x)| |tail(q)|, which is one short product. Only the rows
    whose bound passes the k-th best cosine so far are read in full.
    """

    def __init__(self, vectors: NDArray) -> None:
        self._vectors = vectors
        sample = unit(vectors[:: 1 + len(vectors) // _SAMPLE].astype(np.float32))
        gram = (sample.T @ sample).astype(np.float64)
        axes = np.eye(len(gram), _HEAD)
        for _ in range(_AXIS_STEPS):
            axes = np.linalg.qr(gram @ axes)[0]
        self._axes = axes.T.astype(np.float32)
        self._outlines = np.empty((len(self._axes) + 1, len(vectors)), np.float32)
        self._scales = np.empty(len(vectors), np.float32)
        blocks = map(row_blocks, (vectors, self._outlines.T, self._scales))
        for block, outlines, scales in zip(*blocks, strict=True):
            block = block.astype(np.float32, copy=False)
            scales[:] = 1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", block, block), 1e-24))
            outlines[:] = self._outline(self._axes @ block.T * scales).T

    def __call__(
        self, query: Floats, k: int, bias: Floats | None = None
    ) -> tuple[NDArray[np.intp], Floats]:
        """The rows and cosines of the `k` nearest vectors, with any `bias` added to each cosine."""

        def scores(rows: NDArray[np.intp]) -> Floats:
            return self._cosines(rows, direction) + (0 if bias is None else bias[rows])

        direction, k = unit(query[None])[0], min(k, len(self._vectors))
        bounds = self._outline(self._axes @ direction) @ self._outlines
        if bias is not None:
            bounds += bias
        rows = _largest(bounds[None], min(_FIRST_LOOK * k, len(bounds)))[0][0]
        least = np.partition(scores(rows), -k)[-k]
        rows = np.flatnonzero(bounds >= least - _ROUNDING)
        best, cosines = _largest(scores(rows)[None], k)
        return rows[best[0]], cosines[0]

    @staticmethod
    def _outline(heads: Floats) -> Floats:
        """Under each unit vector's head, at least the length of its tail."""
        tails = np.sqrt(np.maximum(1 - (heads * heads).sum(axis=0, keepdims=True), 0) + 1e-5)
        return np.concatenate([heads, tails])

    def _cosines(self, rows: NDArray[np.intp], direction: Floats) -> Floats:
        dots = [self._vectors.take(block, axis=0) @ direction for block in row_blocks(rows)]
        return np.concatenate(dots) * self._scales[rows]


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

"""The stages of a k-medoids fit: seeding, swaps and alternation."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from affspace import _medoids
from affspace._medoids import Rows

Indices = NDArray[np.intp]
Doubles = NDArray[np.float64]

_SEED_TRIALS = 16
_FEW_ROWS = 512  # up to this many, swaps go on until none at all helps
_SWAP_ROWS = 30_000  # past this many rows, and 100 a cluster, swaps work on a sample
_LAST_GAIN = 0.005  # a round of swaps that gains less than this share of the loss is the last


class Clustering(NamedTuple):
    medoids: Indices
    labels: Indices
    loss: float
    n_iter: int


class Points(NamedTuple):
    """Some of the rows, and how much of the data each stands for."""

    rows: Indices
    weights: Doubles


def distinct_points(rows: Rows, weights: Doubles | None) -> Points:
    """Merge equal rows and sort them by value, so that neither order nor repeats change a fit."""
    index = np.arange(len(rows)) if weights is None else np.flatnonzero(weights)
    firsts, keys = _medoids.match_rows(rows, index)
    totals = np.bincount(firsts, None if weights is None else weights[index])
    kept = np.flatnonzero(totals)
    kept = kept[np.argsort(keys[kept])]
    return Points(index[kept], totals[kept].astype(np.float64))


def seed(rows: Rows, points: Points, k: int, random: Generator) -> Indices:
    """Greedy k-medoids++, on a sample if there are many points."""
    anywhere = points.rows[random.integers(len(points.rows), size=1)]
    sample = _thinned(rows, points, anywhere, 1000 + 8 * k, random)
    if len(sample.rows) < k:  # a few points have nearly all the weight
        sample = points
    return _medoids.seed(rows, *sample, np.sort(random.random((k, _SEED_TRIALS))))


def swap(rows: Rows, points: Points, medoids: Indices, passes: int, random: Generator) -> Indices:
    """Exchange medoids for other points while that lowers the loss.

    Trying every point costs n^2, so on large data each round tries only a shortlist.
    """
    k, medoids = len(medoids), medoids.copy()
    if len(points.rows) <= _FEW_ROWS:
        _medoids.swap(rows, *points, random.permutation(points.rows), medoids, passes, 1e-9)
        return medoids
    size = _SWAP_ROWS + 100 * k
    if len(rows) <= 4 * size:
        rows = _in_float32(rows, medoids)
    points = _thinned(rows, points, medoids, size, random)
    in_memory_order = _reordered(points, np.argsort(points.rows))
    before, candidates = np.inf, random.permutation(points.rows)
    for _ in range(passes):
        labels, distances = _medoids.assign(rows, rows, medoids, points.rows)
        loss = (distances * points.weights).sum()
        if loss >= before * (1 - _LAST_GAIN):
            break
        if len(points.rows) > 32 * k:  # or else a shortlist costs as much as trying them all
            order = _stable_order(labels)
            clustered = _reordered(points, order), labels[order], distances[order]
            candidates = _shortlist(rows, *clustered, medoids, random)
        prices = _medoids.swap(rows, *in_memory_order, candidates, medoids, 1, 1e-3 / k)
        before, candidates = loss, candidates[np.argsort(prices)[: max(len(prices) // 4, 2 * k)]]
    return medoids


def alternate(rows: Rows, medoids: Indices, weights: Doubles | None, max_iter: int) -> Clustering:
    """Update and assign in turn, until no medoid moves."""
    labels, distances = _assign(rows, medoids)
    stale = np.ones(len(medoids), bool)
    candidates = None if weights is None else weights > 0
    n_iter = 0
    while n_iter < max_iter:
        n_iter += 1
        moved = medoids.copy()
        _medoids.update(rows, labels, moved, stale, weights, candidates)
        moved = np.where(moved < 0, medoids, moved)
        if np.array_equal(moved, medoids):
            break
        medoids, before = moved, labels
        labels, distances = _assign(rows, medoids)
        changed = np.flatnonzero(labels != before)
        stale[:] = False
        stale[labels[changed]] = stale[before[changed]] = True
    loss = (distances if weights is None else distances * weights).sum()
    return Clustering(medoids, labels, float(loss), n_iter)


def _assign(rows: Rows, medoids: Indices) -> tuple[Indices, Doubles]:
    labels, distances = _medoids.assign(rows, rows, medoids)
    labels[medoids] = np.arange(len(medoids))  # where medoids coincide, each keeps itself
    return labels, distances


def _shortlist(
    rows: Rows,
    points: Points,
    labels: Indices,
    distances: Doubles,
    medoids: Indices,
    random: Generator,
) -> Indices:
    """The rows most worth trying as medoids, of points that are sorted by cluster.

    All are priced on a small sample, then the best eighth on one eight times as large.
    """
    alive, few = np.arange(len(labels)), 8 * max(len(medoids), 16)
    for size, kept in ((few, max(len(labels) // 8, 2 * few)), (8 * few, few)):
        drawn, weights = _draw(points.weights, distances, size, random)
        # A point gains its whole distance by being a medoid: count that at its true weight.
        weights = np.where(distances[drawn] > 0, weights, points.weights[drawn])
        excess = -points.weights
        excess[drawn] += weights
        prices = _medoids.price(rows, points.rows[drawn], weights, points.rows[alive], medoids)
        alive = alive[np.argsort(prices + (excess * distances)[alive])]
        alive = alive[_in_turns(labels[alive])[:kept]]
    return points.rows[alive]


def _draw(
    weights: Doubles, distances: Doubles, size: int, random: Generator
) -> tuple[Indices, Doubles]:
    """Up to `size` evenly spread positions, with weights that make their loss a fair estimate.

    Half are drawn by weight and half by weight times distance from a medoid, so that a few far
    points are neither missed nor counted many times over.
    """
    if size >= len(weights):
        return np.arange(len(weights)), weights
    losses = weights * distances
    shares = weights / weights.sum() + losses / (losses.sum() or 1)
    chances = np.minimum(shares * (size / 2), 1)
    drawn = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + random.random()), prepend=0))
    return drawn, weights[drawn] / chances[drawn]


def _thinned(rows: Rows, points: Points, centres: Indices, size: int, random: Generator) -> Points:
    if size >= len(points.rows):
        return points
    distances = _medoids.assign(rows, rows, centres)[1][points.rows]
    drawn, weights = _draw(points.weights, distances, size, random)
    return Points(points.rows[drawn], weights)


def _in_float32(rows: Rows, medoids: Indices) -> Rows:
    """A copy that is quicker to search, if its distances are as good for that."""
    X, metric = rows.matrix, rows.metric
    if not isinstance(X, np.ndarray) or rows.norms.max() > 1e15:
        return rows
    if metric == "cosine" and rows.norms.all():  # 1 - cos(x, y) = |x / |x| - y / |y||^2 / 2
        scales, metric = (2 * rows.norms[:, None]) ** -0.5, "sqeuclidean"
        X = np.multiply(X, scales, out=np.empty(X.shape, np.float32))
    elif metric == "cosine" or X.dtype == np.float32 or X.shape[1] < 16:
        return rows
    rough = Rows(X.astype(np.float32, copy=False), metric, rows.n_threads)
    some = np.arange(0, len(rows), 16)
    exact, rounded = (_medoids.assign(r, r, medoids, some)[1] for r in (rows, rough))
    return rough if abs(exact - rounded).sum() <= 1e-4 * exact.sum() else rows


def _reordered(points: Points, order: Indices) -> Points:
    return Points(points.rows[order], points.weights[order])


def _stable_order(counts: Indices) -> Indices:
    """NumPy sorts integers of up to 16 bits in linear time."""
    return np.argsort(counts.astype(np.min_scalar_type(counts.max())), kind="stable")


def _in_turns(labels: Indices) -> Indices:
    """The order that takes each cluster's first point, then each one's second, and so on."""
    sizes, turns = np.bincount(labels), np.empty_like(labels)
    turns[_stable_order(labels)] = np.arange(len(labels)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return _stable_order(turns)

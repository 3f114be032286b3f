"""The two ways to fit k-medoids: alternation, and swaps that alternation then polishes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affspace import _medoids
from affspace._medoids import Rows

Indices = NDArray[np.intp]
Weights = NDArray[np.float64]


class Clustering(NamedTuple):
    medoids: Indices
    labels: Indices
    loss: float
    n_iter: int


class Sample(NamedTuple):
    """Rows, and how much of the data each stands for."""

    index: Indices
    weights: Weights

    def draw(self, size: int, random: np.random.Generator) -> "Sample":
        """About `size` of these rows, at even steps of their cumulative weight."""
        if size >= len(self.index):
            return self
        passed = np.cumsum(self.weights)
        steps = (np.arange(size) + random.random(size)) * (passed[-1] / size)
        drawn, counts = np.unique(np.searchsorted(passed[:-1], steps), return_counts=True)
        return Sample(self.index[drawn], counts.astype(np.float64))


def distinct_rows(rows: Rows, weights: Weights | None) -> Sample:
    """Merge equal rows and sort them by value, so that neither order nor repeats change a fit."""
    index = np.arange(len(rows)) if weights is None else np.flatnonzero(weights)
    firsts, keys = _medoids.match_rows(rows, index)
    totals = np.bincount(firsts, None if weights is None else weights[index])
    kept = np.flatnonzero(totals)
    kept = kept[np.argsort(keys[kept])]
    return Sample(index[kept], totals[kept].astype(np.float64))


def seed(rows: Rows, points: Sample, k: int, random: np.random.Generator) -> Indices:
    """Greedy k-medoids++ on a sample."""
    sample = points.draw(1000 + 20 * k, random)
    sample = sample if len(sample.index) >= k else points
    return _medoids.seed(rows, *sample, np.sort(random.random((k, 16))))


def assign(rows: Rows, medoids: Indices, weights: Weights | None) -> tuple[Indices, float]:
    """Each row's label, and the loss."""
    labels, distances = _medoids.assign(rows, rows, medoids)
    labels[medoids] = np.arange(len(medoids))  # where medoids coincide, each keeps itself
    return labels, float((distances if weights is None else distances * weights).sum())


def alternate(rows: Rows, medoids: Indices, weights: Weights | None, max_iter: int) -> Clustering:
    """Update and assign in turn, until no medoid moves."""
    labels, loss = assign(rows, medoids, weights)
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
        labels, loss = assign(rows, medoids, weights)
        changed = np.flatnonzero(labels != before)
        stale[:] = False
        stale[labels[changed]] = stale[before[changed]] = True
    return Clustering(medoids, labels, loss, n_iter)


def swap(
    rows: Rows,
    points: Sample,
    medoids: Indices,
    weights: Weights | None,
    max_iter: int,
    random: np.random.Generator,
) -> Clustering:
    k = len(medoids)
    sample = points.draw(1000 + 20 * k, random)
    medoids = medoids.copy()
    _medoids.swap(
        rows,
        *sample,
        random.permutation(points.draw(500 + 10 * k, random).index),
        medoids,
        max_iter,
    )
    return alternate(rows, medoids, weights, max_iter)

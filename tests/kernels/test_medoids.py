"""`assign_medoids` and `update_medoids`, against every distance taken the slow way."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from affspace import assign_medoids, update_medoids

METRICS = ["euclidean", "sqeuclidean", "cosine", "manhattan"]
LAYOUTS = {
    "float64": lambda X: X,
    "float32": lambda X: X.astype(np.float32),
    "csr": sparse.csr_array,
}
# Each gives n rows of d numbers, and is hard for at least one of the bounds.
SHAPES = {
    "normal": lambda random, n, d: random.normal(size=(n, d)),
    "heavy tails": lambda random, n, d: random.normal(size=(n, d)) / random.normal(size=(n, 1)),
    "far from zero": lambda random, n, d: random.normal(size=(n, d)) + 1e4,
    "sphere": lambda random, n, d: unit(random.normal(size=(n, d))),
    "two lumps": lambda random, n, d: (
        random.normal(size=(n, d)) + 99 * (random.random((n, 1)) < 0.5)
    ),
    "few values": lambda random, n, d: random.integers(0, 3, (n, d)) * 1.0,
    "repeats": lambda random, n, d: random.normal(size=(5, d))[random.integers(0, 5, n)],
    "mostly zero": lambda random, n, d: random.normal(size=(n, d)) * (random.random((n, d)) < 0.05),
    "unequal scales": lambda random, n, d: random.normal(size=(n, d)) * np.logspace(-6, 6, d),
    "outlier": lambda random, n, d: np.r_[random.normal(size=(n - 1, d)), np.full((1, d), 1e7)],
}


def unit(X):
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)


def slow_distances(X, Y, metric):
    X, Y = (np.asarray(A.toarray() if sparse.issparse(A) else A, np.float64) for A in (X, Y))
    if metric != "cosine":
        return cdist(X, Y, metric.replace("manhattan", "cityblock"))
    both = X.any(axis=1)[:, None] & Y.any(axis=1)
    return np.where(both, cdist(unit(X), unit(Y), "sqeuclidean") / 2, 1)


def check_update(X, labels, metric, weights=None, candidates=None):
    medoids = update_medoids(X, labels, metric=metric, sample_weight=weights, candidates=candidates)
    assert labels[medoids].tolist() == list(range(labels.max() + 1))
    for label, medoid in enumerate(medoids):
        members = np.flatnonzero(labels == label)
        distances = slow_distances(X[members], X[members], metric)
        sums = distances.sum(axis=1) if weights is None else distances @ weights[members]
        if candidates is not None:
            sums[~candidates[members]] = np.inf
        assert sums[members == medoid][0] <= sums.min() * (1 + 1e-11) + 1e-25


def check_assignment(X, centres, metric):
    labels, distances = assign_medoids(X, centres, metric=metric)
    expected = slow_distances(X, centres, metric)
    tolerance = {"rtol": 1e-3 if X.dtype == np.float32 else 1e-10, "atol": 1e-18}
    np.testing.assert_allclose(distances, expected.min(axis=1), **tolerance)
    np.testing.assert_allclose(distances, expected[np.arange(len(labels)), labels], **tolerance)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("metric", METRICS)
def test_the_update_is_exact(level, metric, layout):
    random = np.random.default_rng(list(f"{level} {metric} {layout}".encode()))
    for shape in SHAPES.values():
        for d in (random.integers(1, 5), random.integers(5, 40)):
            labels = random.permutation(np.repeat(np.arange(5), [1, 2, 11, 70, 500]))
            X = LAYOUTS[layout](shape(random, len(labels), d))
            weights = random.exponential(size=len(labels)) ** 3 * random.integers(0, 5, len(labels))
            candidates = random.random(len(labels)) < random.random()
            candidates[np.unique(labels, return_index=True)[1]] = True
            options = [
                option if random.random() < 0.4 else None for option in (weights, candidates)
            ]
            check_update(X, labels, metric, *options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("metric", METRICS)
def test_rows_go_to_the_nearest_centre(level, metric, layout):
    random = np.random.default_rng(list(f"{level} {metric} {layout}".encode()))
    for shape in SHAPES.values():
        for k in (random.integers(1, 20), random.integers(20, 140)):
            X = LAYOUTS[layout](shape(random, random.integers(1, 200), random.integers(1, 40)))
            check_assignment(X, X[random.integers(0, X.shape[0], k)], metric)

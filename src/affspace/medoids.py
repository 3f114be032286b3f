"""The two steps of k-medoids: assign each row to a centre, and find each cluster's medoid."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist


def _distances(X: np.ndarray, Y: np.ndarray, metric: str) -> np.ndarray:
    return np.nan_to_num(cdist(X, Y, metric.replace("manhattan", "cityblock")), nan=1.0)


def assign_medoids(
    X: Any, centers: Any, *, metric: str = "euclidean", n_threads: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest centre, and its distance from it."""
    distances = _distances(np.asarray(X), np.asarray(centers), metric)
    return distances.argmin(axis=1), distances.min(axis=1)


def update_medoids(
    X: Any,
    labels: Any,
    *,
    metric: str = "euclidean",
    sample_weight: Any = None,
    candidates: Any = None,
    n_threads: int | None = None,
) -> np.ndarray:
    """Return the row index of each cluster's medoid."""
    X, labels = np.asarray(X), np.asarray(labels)
    weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight)
    medoids = []
    for cluster in range(labels.max() + 1):
        members = np.flatnonzero(labels == cluster)
        allowed = members if candidates is None else members[np.asarray(candidates)[members]]
        if not len(allowed):
            raise ValueError(f"cluster {cluster} has no row that may be its medoid")
        blocks = np.array_split(allowed, 1 + len(allowed) // 256)
        sums = [_distances(X[block], X[members], metric) @ weights[members] for block in blocks]
        medoids.append(allowed[np.concatenate(sums).argmin()])
    return np.array(medoids)

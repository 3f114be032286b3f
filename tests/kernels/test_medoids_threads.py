"""K-medoids in a forked child, under Ctrl-C, from several Python threads, and on huge input."""

import _thread
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from affspace import KMedoids, _medoids, assign_medoids

POINTS = np.random.default_rng(0).normal(size=(3000, 20))


def medoids(seed):
    return KMedoids(6, random_state=seed, n_threads=2).fit(POINTS).medoid_indices_.tolist()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_hang():
    expected, context = medoids(0), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: os._exit(medoids(0) != expected), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_calls_from_several_python_threads():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(medoids, range(6))) == [medoids(seed) for seed in range(6)]


def circle(n):
    """No bound prunes these points, so their update takes quadratic time."""
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angles), np.sin(angles)]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("k", [1, 100])
def test_ctrl_c_stops_an_update_part_way(k, threads):
    rows = _medoids.Rows(circle(2_000_000), "euclidean", threads)
    labels, found = np.arange(len(rows)) % k, np.full(k, -1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        _medoids.update(rows, labels, found, np.ones(k, bool), None, None)
    assert found[-1] == -1


def test_ctrl_c_stops_an_assignment_of_hours():
    X = circle(4_000_000)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        assign_medoids(X, X)


@pytest.mark.skipif(os.environ.get("AFFSPACE_HUGE") != "1", reason="opt-in: 9 GB")
def test_more_than_two_billion_numbers():
    X = np.zeros((2**21 + 3, 1024), np.float32)
    X[-3:] = [[10], [11], [13]]
    model = KMedoids(2, metric="sqeuclidean", method="alternate", init=[0, len(X) - 1]).fit(X)
    assert model.medoid_indices_.tolist() == [0, len(X) - 2]
    assert model.inertia_ == 5 * 1024

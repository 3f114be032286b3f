"""K-medoids in a forked child, under Ctrl-C, from several Python threads, and on huge input."""

import _thread
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from affspace import KMedoids, assign_medoids, update_medoids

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


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("job", ["assign", "one cluster", "many clusters"])
def test_ctrl_c_stops_a_long_call(job, threads):
    """Left alone, each call takes many seconds: no bound prunes the points of a circle."""
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 2_000_000)
    X = np.c_[np.cos(angles), np.sin(angles)]
    labels = np.arange(len(X)) % (1 if job == "one cluster" else 50)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        if job == "assign":
            assign_medoids(X, X, n_threads=threads)
        else:
            update_medoids(X, labels, n_threads=threads)
    assert update_medoids([[0], [1], [3]], [0, 0, 0]).tolist() == [1]


@pytest.mark.skipif(os.environ.get("AFFSPACE_HUGE") != "1", reason="opt-in: 9 GB")
def test_more_than_two_billion_numbers():
    X = np.zeros((2**21 + 3, 1024), np.float32)
    X[-3:] = [[10], [11], [13]]
    model = KMedoids(2, metric="sqeuclidean", method="alternate", init=[0, len(X) - 1]).fit(X)
    assert model.medoid_indices_.tolist() == [0, len(X) - 2]
    assert model.inertia_ == 5 * 1024

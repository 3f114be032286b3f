"""The FWHT beside fht-cpu, the fastest peer, on arrays as NumPy allocates them."""

import itertools
from functools import partial
from statistics import geometric_mean

import numpy as np
import pytest

from affspace import _fwht, fwht

fht_cpu = pytest.importorskip("fht_cpu")

BATCH = 2**22  # numbers in a batch, which has at least two rows
DTYPES = ["float32", "float64"]


@pytest.fixture(scope="module")
def numbers():
    pool = np.random.default_rng(0).standard_normal(2**25, dtype=np.float32)
    return lambda shape, dtype: pool[: np.prod(shape)].reshape(shape).astype(dtype)


def shape_of(kind, power):
    return (2**power,) if kind == "single" else (max(2, BATCH >> power), 2**power)


def race_in_place(race, x, threads):
    """Repeated transforms overflow, which changes the speed of neither."""
    rivals = {
        "affspace (s)": lambda: fwht(x, out=x, n_threads=threads),
        "fht-cpu (s)": lambda: fht_cpu.fht(x, num_threads=threads),
    }
    times = race(rivals, seconds=0.04, rounds=4, pause=0.01 * (threads > 1))
    return {**times, "speed-up": times["fht-cpu (s)"] / times["affspace (s)"]}


def test_both_compute_the_same(numbers):
    x = numbers((3, 2**14), "float64")
    np.testing.assert_allclose(fwht(x), fht_cpu.fht(x, inplace=False), atol=1e-10)


def test_lengths(race, record, numbers):
    ratios = []
    for kind, dtype, threads in itertools.product(["single", "batched"], DTYPES, [1, 2]):
        case, group = {"input": kind, "type": dtype, "threads": threads}, []
        for power in range(6, 25):
            row = race_in_place(race, numbers(shape_of(kind, power), dtype), threads)
            record("fwht_lengths", case | {"length": 2**power} | row)
            group.append(row["speed-up"])
        record("fwht", case | summary(group))
        ratios += group
    record("fwht", {"input": "all"} | summary(ratios))
    assert min(ratios) >= 1
    if "avx512" in _fwht.LEVELS:
        assert geometric_mean(ratios) >= 2


def summary(ratios):
    return {"mean speed-up": geometric_mean(ratios), "least": min(ratios), "most": max(ratios)}


def test_levels(race, record, numbers):
    """fht-cpu keeps its own best code. It runs last, because SSE code slows down after it."""
    cases = itertools.product(["single", "batched"], (8, 12, 16, 20), DTYPES)
    arrays = [numbers(shape_of(kind, power), dtype) for kind, power, dtype in cases]

    def times(function):
        return np.array([race({0: partial(function, x)}, seconds=0.04)[0] for x in arrays])

    ours = {}
    for level in reversed(_fwht.LEVELS):
        before = _fwht.use_level(level)
        try:
            ours[level] = times(lambda x: fwht(x, out=x, n_threads=1))
        finally:
            _fwht.use_level(before)
    peer = times(lambda x: fht_cpu.fht(x, num_threads=1))
    for level, seconds in ours.items():
        record("fwht_levels", {"level": level} | summary(peer / seconds))
    assert all(peer >= ours[_fwht.LEVELS[-1]])


def numpy_fwht(x):
    step = 1
    while step < len(x):
        pairs = x.reshape(-1, 2, step)
        x = np.stack([pairs[:, 0] + pairs[:, 1], pairs[:, 0] - pairs[:, 1]], axis=1).ravel()
        step *= 2
    return x


@pytest.mark.filterwarnings("ignore:Array is not F-contiguous")
def test_other_calls(race, record, numbers):
    """One thread, into a new array. NumPy does for the peer what the peer lacks."""
    peer = partial(fht_cpu.fht, inplace=False, num_threads=1)
    k = np.arange(2**20)
    sequency = k.reshape([2] * 20).T.ravel()[k ^ k >> 1]
    cases = {
        "64 float64": (numbers(64, "f8"), {}, peer),
        "64 float64, strided": (numbers(128, "f8")[::2], {}, peer),
        "2^20 float32": (numbers(2**20, "f4"), {}, peer),
        "2^19 complex64": (numbers(2**19, "c8"), {}, peer),
        "1,024 × 1,000, axis 0": (numbers((1024, 1000), "f4"), {"axis": 0}, partial(peer, axis=0)),
        "2^18 × 3, axis 0": (numbers((2**18, 3), "f4"), {"axis": 0}, partial(peer, axis=0)),
        "1,000 × 1,000, n=1024": (
            numbers((1000, 1000), "f4"),
            {"n": 1024},
            lambda x: fht_cpu.fht(np.pad(x, [(0, 0), (0, 24)]), num_threads=1),
        ),
        "2^20, sequency": (
            numbers(2**20, "f4"),
            {"order": "sequency"},
            lambda x: peer(x)[sequency],
        ),
        "2^16 int64 (peer: NumPy)": (k[: 2**16] % 1000, {}, numpy_fwht),
    }
    for name, (x, options, rival) in cases.items():
        ours = partial(fwht, x, n_threads=1, **options)
        np.testing.assert_allclose(ours(), rival(x), atol=0.01)
        times = race({"affspace (s)": ours, "peer (s)": partial(rival, x)}, seconds=0.06)
        ratio = times["peer (s)"] / times["affspace (s)"]
        record("fwht_calls", {"call": name} | times | {"speed-up": ratio})
        if name == "64 float64":
            assert times["affspace (s)"] < 1.5e-6

"""The SRHT beside other projections: speed, distortion and scaling."""

import os
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import clarkson_woodruff_transform
from sklearn.decomposition import TruncatedSVD
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection
from threadpoolctl import threadpool_limits

from affspace import SRHT, AffectNet
from affspace.knowledge.rows import read_rows

PAUSE = 0.25  # OpenBLAS's and MKL's threads spin for up to 0.2 s after a call
FLOOR = "only filling a new output array"


def count_sketch(X, m, seed):
    sketch = clarkson_woodruff_transform(X.T, m, seed).T
    return sketch.toarray() if sparse.issparse(sketch) else sketch


def estimator(kind, **options):
    return lambda X, m, seed: kind(m, random_state=seed, **options).fit_transform(X)


METHODS = {
    "affspace": estimator(SRHT),
    "Gaussian": estimator(GaussianRandomProjection),
    "sparse": estimator(SparseRandomProjection, dense_output=True),
    "CountSketch": count_sketch,
    "SVD": estimator(TruncatedSVD),
}


def rivals(X, m, names):
    return {name: partial(METHODS[name], X, m, 0) for name in names}


def compare(race, record, table, X, functions):
    """Record a row for each method, and return how many times quicker the SRHT is than each."""
    times = race(functions, seconds=0.15, pause=PAUSE)
    ratios = {name: time / times["affspace"] for name, time in times.items()}
    for name, time in times.items():
        ratio = None if name in ("affspace", FLOOR) else ratios[name]
        record(table, describe(X) | {"method": name, "time (s)": time, "speed-up": ratio})
    return ratios


def record_pair(record, table, case, times):
    ratio = times["Gaussian"] / times["affspace"]
    record(table, case | in_seconds(times) | {"speed-up": ratio})
    return ratio


def in_seconds(times):
    return {f"{name} (s)": time for name, time in times.items()}


@pytest.fixture(scope="module")
def conceptnet(data_dir):
    """ConceptNet 4 whole, and its core: the concepts that are in more than one assertion."""
    path = data_dir / "knowledge" / "conceptnet4_en.tsv.gz"
    edges = [(head, kind, tail, float(weight)) for _, (kind, head, tail, weight) in read_rows(path)]
    degree = Counter(concept for edge in edges for concept in (edge[0], edge[2]))
    core = [edge for edge in edges if degree[edge[0]] > 1 and degree[edge[2]] > 1]
    return {"core": AffectNet.from_triples(core).matrix, "whole": AffectNet.read(path).matrix}


def describe(X):
    return {"matrix": f"{X.shape[0]:,} × {X.shape[1]:,}"}


@pytest.mark.parametrize("part", ["core", "whole"])
def test_conceptnet(race, record, conceptnet, part):
    X = conceptnet[part]
    functions = rivals(X, 128, ["affspace", "Gaussian", "sparse", "CountSketch"])
    functions["CountSketch, left sparse"] = lambda: clarkson_woodruff_transform(X.T, 128, 0)
    if part == "core":
        functions |= rivals(X, 128, ["SVD"])
    functions[FLOOR] = lambda: np.empty((X.shape[0], 128), X.dtype).fill(1)
    ratios = compare(race, record, "srht_conceptnet", X, functions)
    assert ratios["Gaussian"] >= 100
    assert ratios["CountSketch"] >= 2


@pytest.mark.parametrize("part", ["core", "whole"])
def test_conceptnet_beside_mkl(race, record, conceptnet, part, monkeypatch):
    for library in Path(sys.prefix, "lib").glob("libmkl_rt.so*"):  # where pip puts it
        monkeypatch.setenv("MKL_RT", str(library))
    mkl = pytest.importorskip("sparse_dot_mkl", exc_type=ImportError)
    X = conceptnet[part]
    stored = np.random.default_rng(0).standard_normal((X.shape[1], 128), dtype=X.dtype)
    functions = rivals(X, 128, ["affspace"]) | {"MKL": lambda: mkl.dot_product_mkl(X, stored)}
    assert compare(race, record, "srht_mkl", X, functions)["MKL"] >= 5


def test_distortion(record, conceptnet):
    """The relative error of squared distances between random pairs, over five projections."""
    X = conceptnet["core"]
    first, second = np.random.default_rng(0).integers(X.shape[0], size=(2, 50_000))
    differences = X[first] - X[second]
    exact = np.asarray(differences.power(2).sum(axis=1)).ravel()
    differences, exact, tail = differences[exact > 0], exact[exact > 0], {}
    for name in ("affspace", "Gaussian", "sparse", "CountSketch"):
        errors = [
            abs((METHODS[name](differences, 128, seed) ** 2).sum(axis=1) / exact - 1)
            for seed in range(5)
        ]
        median, tail[name], rare = np.percentile(errors, [50, 99, 99.9])
        record(
            "srht_distortion",
            {"method": name, "median": median, "99th percentile": tail[name]}
            | {"99.9th percentile": rare},
        )
    assert tail["affspace"] <= tail["Gaussian"]


@pytest.mark.parametrize(
    ("shape", "m", "dtype", "order", "target"),
    [
        ((10_000, 12_000), 512, "float32", "C", 12),
        ((10_000, 12_000), 512, "float64", "C", 12),
        ((10_000, 12_000), 512, "float32", "F", 1),
        ((50_000, 768), 64, "float32", "C", 1),
        ((500_000, 30), 8, "float64", "C", 1),
    ],
)
def test_dense(race, record, shape, m, dtype, order, target):
    X = np.asarray(np.random.default_rng(0).random(shape, dtype), order=order)
    times = race(rivals(X, m, ["affspace", "Gaussian"]), seconds=0.15, pause=PAUSE)
    case = describe(X) | {"type": f"{dtype}, {order} order", "components": m}
    assert record_pair(record, "srht_dense", case, times) >= target


def random_sparse(rows, columns, per_row):
    random = np.random.default_rng(0)
    return sparse.random(rows, columns, per_row / columns, "csr", np.float32, random)


def test_transform_alone(race, record):
    """The Gaussian matrix is made beforehand, which is the peer's best case."""
    dense = partial(np.random.default_rng(0).random, dtype=np.float32)
    text = random_sparse(5_000, 50_000, 50)
    cases = [
        ("dense", dense((1, 768)), 64),
        ("dense", dense((5_000, 768)), 256),
        ("dense", dense((10, 100_003)), 100),
        ("dense", dense((200_000, 4)), 2),
        ("dense, F order", dense((784, 5_000)).T, 64),
        ("dense, uint8", (dense((5_000, 784)) * 256).astype(np.uint8), 64),
        ("CSR, 50 a row", text[:1], 128),
        ("CSR, 50 a row", text, 128),
        ("CSR, 50 a row", text, 4),
        ("CSC, 50 a row", text.tocsc(), 128),
        ("COO, 50 a row", text.tocoo(), 128),
        ("CSR, 2 a row", random_sparse(200_000, 1_000, 2), 8),
    ]
    for kind, X, m in cases:
        models = {"affspace": SRHT(m), "Gaussian": GaussianRandomProjection(m)}
        with threadpool_limits(1):
            functions = {name: partial(model.fit(X).transform, X) for name, model in models.items()}
            times = race(functions, seconds=0.06)
        record_pair(record, "srht_transform", describe(X) | {"type": kind, "components": m}, times)


BASE = {"rows": 10_000, "columns": 20_000, "nonzeros a row": 10, "components": 64}
STUDIES = {
    "rows": [1_000, 10_000, 100_000],
    "columns": [2_000, 20_000, 200_000],
    "nonzeros a row": [1, 10, 100, 1000],
    "components": [16, 64, 256],
    "threads": [2**k for k in range((os.cpu_count() or 1).bit_length())],
}


@pytest.mark.parametrize("study", STUDIES)
def test_scaling(race, record, study):
    for x in STUDIES[study]:
        size = BASE | {study: x}
        X = random_sparse(size["rows"], size["columns"], size["nonzeros a row"])
        with threadpool_limits(size.get("threads")):
            times = race(rivals(X, size["components"], METHODS), seconds=0.06, rounds=2, pause=0.1)
        record("srht_scaling", {"study": study, "count": x} | in_seconds(times))
        assert times["affspace"] < min(times["Gaussian"], times["SVD"])

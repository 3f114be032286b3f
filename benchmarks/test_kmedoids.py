"""K-medoids beside the `kmedoids` and `onebatch` packages, and scikit-learn."""

import gzip
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin_min

from affspace import AffectiveSpace, KMedoids, assign_medoids, update_medoids

kmedoids = pytest.importorskip("kmedoids")
onebatch = pytest.importorskip("onebatch")

PAUSE = 0.05


def blobs(n, d=100, spread=0.5):
    """24 overlapping blobs, of unequal sizes and widths."""
    random = np.random.default_rng(1)
    labels = random.choice(24, n, p=random.dirichlet(np.full(24, 2.0)))
    X = random.normal(size=(n, d))
    X *= random.uniform(0.7, 1.3, 24)[labels, None]
    X += (spread * random.normal(size=(24, d)))[labels]
    return X


def heavy_tails(n):
    """Cauchy blobs in 30 dimensions."""
    random = np.random.default_rng(1)
    noise = random.normal(size=(n, 30)) / random.normal(size=(n, 1))
    return 3 * random.normal(size=(24, 30))[random.integers(24, size=n)] + noise


def concepts(n):
    vectors = AffectiveSpace.load().vectors
    return np.float32(vectors[first_medoids(vectors, n)])


def glove(request):
    path = request.getfixturevalue("data_dir") / "knowledge" / "glove.6B.50d.subset.txt.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return np.loadtxt(file, np.float32, comments=None, usecols=range(1, 51), max_rows=10_000)


def tf_idf(request):
    texts = [row["text"] for row in request.getfixturevalue("read_eval")("subjectivity")]
    return TfidfVectorizer().fit_transform(texts)


def first_medoids(X, k):
    return np.random.default_rng(0).choice(X.shape[0], k, replace=False)


def race_fits(race, X, k, metric):
    """The seconds and the loss of each fit. A peer's time includes its distance matrix."""
    init, found = first_medoids(X, k), {}
    ours = {"metric": metric, "random_state": 0}
    fits = {
        "matrix": lambda: pairwise_distances(X, metric=metric),
        "alternating": lambda: kmedoids.alternating(found["matrix"], init.copy(), 300).medoids,
        "FasterPAM": lambda: kmedoids.fasterpam(found["matrix"], k, random_state=0).medoids,
        "onebatch": lambda: onebatch.OneBatchPAM(k, metric, random_state=0).fit(X).medoid_indices_,
        "alternate": lambda: (
            KMedoids(k, method="alternate", init=init, **ours).fit(X).medoid_indices_
        ),
        "swap": lambda: KMedoids(k, **ours).fit(X).medoid_indices_,
    }
    if sparse.issparse(X):
        del fits["onebatch"]  # it takes no sparse input
    fits["matrix"]()  # memory that the process has never touched would slow the peers
    rivals = {name: lambda name=name: found.update({name: fits[name]()}) for name in fits}
    seconds = race(rivals, seconds=0.15, rounds=2, pause=PAUSE)
    for name in ("alternating", "FasterPAM"):
        seconds[name] += seconds["matrix"]
    del found["matrix"]
    loss = {name: assign_medoids(X, X[at], metric=metric)[1].sum() for name, at in found.items()}
    return seconds, loss


def target(record, work, peer, ours, theirs, goal):
    row = {"work": work, "peer": peer, "affspace (s)": ours, "peer (s)": theirs}
    record("kmedoids_targets", row, **{"speed-up": theirs / ours, "goal": goal})
    return theirs / ours >= goal


def test_twenty_thousand_points(race, record):
    seconds, loss = race_fits(race, blobs(20_000), 24, "euclidean")
    met = [
        target(record, f"{ours}, 20,000 rows", peer, seconds[ours], seconds[peer], goal)
        for ours, peer, goal in (("alternate", "alternating", 50), ("swap", "onebatch", 2))
    ]
    record("kmedoids_losses", {name: loss[name] / loss["FasterPAM"] for name in loss})
    assert loss["alternate"] == pytest.approx(loss["alternating"], rel=1e-9)
    assert loss["swap"] <= 1.01 * loss["FasterPAM"]
    assert all(met)


def test_a_million_points(race, record):
    X = blobs(1_000_000)
    init = first_medoids(X, 24)
    seconds = race(
        {
            "ours": lambda: KMedoids(24, method="alternate", init=init).fit(X),
            "KMeans": lambda: KMeans(24, init=X[init], n_init=1).fit(X),
        },
        rounds=2,
        pause=PAUSE,
    )
    assert target(record, "alternate, 1,000,000 rows", "KMeans", *seconds.values(), 0.5)


DATA = {
    "concept vectors": (lambda _: concepts(10_000), 24, "euclidean"),
    "concept vectors, cosine": (lambda _: concepts(10_000), 24, "cosine"),
    "GloVe, squared": (glove, 24, "sqeuclidean"),
    "GloVe, Manhattan": (glove, 24, "manhattan"),
    "GloVe, k = 500": (glove, 500, "euclidean"),
    "2-D points": (lambda _: blobs(10_000, 2, spread=4), 24, "euclidean"),
    "heavy tails": (lambda _: heavy_tails(10_000), 24, "euclidean"),
    "TF-IDF (CSR), cosine": (tf_idf, 24, "cosine"),
    "TF-IDF (CSR)": (tf_idf, 24, "euclidean"),
    "1,000 rows of 10, k = 10": (lambda _: blobs(1000, 10, spread=2), 10, "euclidean"),
    "100 rows of 4, k = 3": (lambda _: blobs(100, 4, spread=2), 3, "euclidean"),
}


@pytest.mark.parametrize("name", DATA)
def test_other_data(race, record, request, name):
    make, k, metric = DATA[name]
    seconds, loss = race_fits(race, make(request), k, metric)
    fastest = min(seconds["FasterPAM"], seconds.get("onebatch", np.inf))
    fits = "alternate", "alternating", "matrix"
    row = {"data": name} | {f"{fit} (s)": seconds[fit] for fit in fits}
    row["speed-up"] = seconds["alternating"] / seconds["alternate"]
    record("kmedoids_alternate", row, **{"loss ratio": loss["alternate"] / loss["alternating"]})
    row = {"data": name} | {
        f"{fit} (s)": seconds[fit] for fit in ("swap", "FasterPAM", "onebatch") if fit in seconds
    }
    row["speed-up"] = fastest / seconds["swap"]
    row |= {
        f"{fit} loss": loss[fit] / loss["FasterPAM"] for fit in ("swap", "onebatch") if fit in loss
    }
    record("kmedoids_swap", row)
    assert seconds["alternate"] < seconds["alternating"] and seconds["swap"] < seconds["FasterPAM"]
    assert seconds["swap"] < fastest or loss["swap"] < 0.99 * loss["onebatch"]


def update_by_matrices(X, labels):
    clusters = (np.flatnonzero(labels == label) for label in range(labels.max() + 1))
    return [rows[pairwise_distances(X[rows]).sum(axis=1).argmin()] for rows in clusters]


@pytest.mark.parametrize("n", [100, 1000, 10_000, 100_000])
def test_the_two_steps_by_rows(race, record, n):
    X = blobs(n)
    centres = X[KMedoids(24, random_state=0).fit(X).medoid_indices_]
    labels = assign_medoids(X, centres)[0]
    for step, ours, peer, given in (
        ("assign_medoids", assign_medoids, pairwise_distances_argmin_min, centres),
        ("update_medoids", update_medoids, update_by_matrices, labels),
    ):
        rivals = {
            "affspace (s)": partial(ours, X, given),
            "scikit-learn (s)": partial(peer, X, given),
        }
        seconds = race(rivals, seconds=0.1, rounds=2, pause=PAUSE)
        record("kmedoids_steps", {"step": step, "rows": n, **seconds})
        assert seconds["affspace (s)"] < seconds["scikit-learn (s)"]

"""`assign_medoids` and `update_medoids`, against every distance taken the slow way."""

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
    "skewed": lambda random, n, d: np.exp(2 * random.normal(size=(n, d))),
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


@pytest.mark.parametrize("shape", SHAPES)
def test_a_large_cluster_is_exact_after_several_rounds_of_bounds(level, shape):
    random = np.random.default_rng(list(f"{level} {shape}".encode()))
    X = SHAPES[shape](random, 1800, random.integers(6, 34))
    check_update(X, np.zeros(len(X), int), "euclidean")


@pytest.mark.parametrize("metric", METRICS)
def test_float32_far_from_the_origin_keeps_its_medoid(level, metric):
    X = (np.random.default_rng(0).normal(size=(600, 12)) + 1e6).astype(np.float32)
    check_update(X, np.arange(600) % 2, metric)
    check_assignment(X, X[:5], metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    "dtype, scale", [("f4", 1e-30), ("f4", 1e30), ("f8", 1e-90), ("f8", 1e90), ("i8", 1e9)]
)
def test_the_scale_of_the_data_does_not_matter(metric, dtype, scale):
    X, labels = np.random.default_rng(0).normal(size=(900, 12)), np.arange(900) % 2
    scaled = (X * scale).astype(dtype)
    for step, other, scaled_other in (
        (update_medoids, labels, labels),
        (lambda *given, metric: assign_medoids(*given, metric=metric)[0], X[:4], scaled[:4]),
    ):
        expected = step(X, other, metric=metric)
        np.testing.assert_array_equal(step(scaled, scaled_other, metric=metric), expected)


@pytest.mark.parametrize("metric", METRICS)
def test_a_cluster_whose_weights_are_all_tiny(metric):
    X, labels = np.random.default_rng(0).normal(size=(1600, 12)), np.arange(1600) % 2
    np.testing.assert_array_equal(
        update_medoids(X, labels, metric=metric, sample_weight=np.where(labels, 1e-120, 1e100)),
        update_medoids(X, labels, metric=metric),
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("metric", METRICS)
def test_the_first_of_equals_wins(metric, layout):
    X = LAYOUTS[layout](np.tile([[1.0, 2.0], [2.0, 1.0]], (200, 1)))
    assert update_medoids(X, np.arange(400) // 200, metric=metric).tolist() == [0, 200]
    assert assign_medoids(X, X, metric=metric)[0].tolist() == [0, 1] * 200


def test_any_memory_layout_is_read_and_never_written():
    X = np.random.default_rng(0).normal(size=(300, 7))
    labels, distances = assign_medoids(X, X[:3])
    medoids = update_medoids(X, labels)
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for given in (np.asfortranarray(X), strided, X[::-1].copy()[::-1], unaligned, X.astype(">f8")):
        other_labels = np.repeat(labels, 2).astype(np.uint8)[::2]
        given.flags.writeable = other_labels.flags.writeable = False
        np.testing.assert_array_equal(assign_medoids(given, given[:3]), (labels, distances))
        np.testing.assert_array_equal(update_medoids(given, other_labels), medoids)
        np.testing.assert_array_equal(given, X)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_unsorted_repeated_and_zero_entries_and_empty_rows(metric, index_type):
    random = np.random.default_rng(0)
    starts = np.r_[0, random.integers(0, 6, 300).cumsum()].astype(index_type)
    columns = random.integers(0, 9, starts[-1]).astype(index_type)
    values = random.integers(-2, 3, starts[-1]) * 1.0
    X = sparse.csr_array((values.copy(), columns.copy(), starts), shape=(300, 9))
    X.data.flags.writeable = X.indices.flags.writeable = False
    check_update(X, np.arange(300) % 3, metric)
    check_assignment(X, X[:5], metric)
    np.testing.assert_array_equal((X.data, X.indices), (values, columns))


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_sparse_and_dense_rows_and_centres_mix(format):
    X = SHAPES["few values"](np.random.default_rng(0), 60, 5)
    S, centres = sparse.csr_matrix(X).asformat(format), X[:4] + 0.1
    for given in ((S, centres), (X.astype(np.float32), centres), (X, sparse.coo_array(centres))):
        np.testing.assert_allclose(assign_medoids(*given)[1], assign_medoids(X, centres)[1])


@pytest.mark.parametrize("metric", METRICS)
def test_a_very_wide_matrix_is_never_made_dense(metric):
    X = sparse.random_array((200, 50), density=0.2, format="csr", random_state=0)
    wide = sparse.csr_array((X.data, X.indices * np.int64(10**10), X.indptr), shape=(200, 10**12))
    labels, distances = assign_medoids(wide, wide[:3], metric=metric)
    np.testing.assert_allclose(distances, assign_medoids(X, X[:3], metric=metric)[1])
    np.testing.assert_array_equal(*(update_medoids(A, labels, metric=metric) for A in (wide, X)))


@pytest.mark.parametrize("metric", METRICS)
def test_a_cluster_too_large_for_a_distance_matrix(metric):
    half = np.random.default_rng(0).normal(size=(150_000, 3))
    X = np.r_[half, -half, [[0, 0, 0]]] + [0, 0, 1000]  # symmetric about its last row
    assert update_medoids(X, np.zeros(len(X), int), metric=metric).tolist() == [len(X) - 1]


def test_no_rows():
    assert assign_medoids(np.empty((0, 2)), [[0, 0]])[0].shape == (0,)
    assert assign_medoids(sparse.csr_array((0, 2)), [[0, 0]])[0].shape == (0,)
    assert update_medoids(np.empty((0, 2)), []).shape == (0,)


@pytest.mark.parametrize("index", [-1, 3, 2**30])
def test_a_sparse_index_out_of_range_is_refused(index):
    X = sparse.csr_array(np.eye(3))
    X.indices[1] = index
    with pytest.raises(ValueError, match=f"index {index}, outside"):
        update_medoids(X, [0, 0, 0])
    with pytest.raises(ValueError, match=f"index {index}, outside"):
        assign_medoids(np.eye(3), X)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"X": [[0], [np.nan], [1]]}, "X contains NaN"),
        ({"X": np.float32([[0], [np.inf], [1]])}, "X contains infinity"),
        ({"X": sparse.csr_array([[0], [np.nan], [1]])}, "X contains NaN"),
        ({"X": np.ma.masked_equal([[0], [1], [2]], 1)}, "masked"),
        ({"X": [[0], [1e200], [1]]}, "rescale"),
        ({"X": [[0], [1e-200], [2e-200]]}, "rescale"),
        ({"X": [0, 1, 2]}, "must be 2-D"),
        ({"X": [[1j]] * 3}, "real numbers"),
        ({"X": [["1"]] * 3}, "real numbers"),
        ({"metric": "hamming"}, "metric must be one of .* not 'hamming'"),
        ({"labels": [0, 1]}, r"labels must have shape \(3,\)"),
        ({"labels": [0, -1, 0]}, "the label -1"),
        ({"labels": [0, 10**15, 0]}, "without gaps"),
        ({"labels": [0, 2, 0]}, "cluster 1 has no rows"),
        ({"labels": [0, 0.5, 0]}, "must be integers"),
        ({"candidates": [True, True, False]}, "cluster 1 has no row that may"),
        ({"candidates": [0, 1, 2]}, "mask of booleans"),
        ({"sample_weight": [1, -1, 1]}, "not negative"),
        ({"sample_weight": [1, np.nan, 1]}, "finite"),
        ({"sample_weight": [0, 0, 0]}, "zero for every row"),
        ({"n_threads": 0}, "n_threads must be"),
    ],
)
def test_bad_input_to_the_update_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        update_medoids(**{"X": [[0], [1], [2]], "labels": [0, 0, 1], **change})


@pytest.mark.parametrize(
    "centers, message",
    [([[0]], "2 columns"), (np.empty((0, 2)), "at least one row"), ([[0, np.nan]], "centers con")],
)
def test_bad_centres_name_their_cause(centers, message):
    with pytest.raises(ValueError, match=message):
        assign_medoids(np.eye(2), centers)

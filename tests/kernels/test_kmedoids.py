"""The KMedoids estimator, against slow and obvious versions of its two methods."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from affspace import KMedoids, _medoids, update_medoids

METHODS = ["swap", "alternate"]
LAYOUTS = {"float64": np.array, "float32": np.float32, "csr": sparse.csr_array}


def blobs(n, d=5, k=4, spread=2.0):
    random = np.random.default_rng(n)
    labels = random.integers(0, k, n)
    return random.normal(size=(k, d))[labels] * spread + random.normal(size=(n, d)), labels


def slow_alternation(distances, medoids, weights):
    while True:
        labels = distances[:, medoids].argmin(axis=1)
        same = labels[:, None] == labels
        sums = (distances * same) @ weights
        moved = [np.where(labels == label, sums, np.inf).argmin() for label in range(len(medoids))]
        if moved == list(medoids):
            return medoids, labels
        medoids = moved


def loss_after_best_swap(distances, medoids, weights):
    others = (distances[:, np.delete(medoids, i)].min(axis=1) for i in range(len(medoids)))
    return min((np.minimum(distances, other) @ weights).min() for other in others)


@parametrize_with_checks([KMedoids(), KMedoids(3, method="alternate", metric="manhattan")])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("metric", _medoids.METRICS)
def test_both_methods_against_a_distance_matrix(level, metric, layout):
    X = blobs(250)[0]
    weights, init = np.random.default_rng(0).exponential(size=250), [200, 3, 77, 10, 150]
    distances, X = pairwise_distances(X, metric=metric), LAYOUTS[layout](X)

    model = KMedoids(5, metric=metric, method="alternate", init=init).fit(X, sample_weight=weights)
    medoids, labels = slow_alternation(distances, init, weights)
    np.testing.assert_array_equal(model.medoid_indices_, medoids)
    np.testing.assert_array_equal(model.labels_, labels)
    np.testing.assert_array_equal(model.predict(X), labels)
    np.testing.assert_allclose(model.transform(X), distances[:, medoids], rtol=1e-3, atol=1e-6)
    loss = distances[:, medoids].min(axis=1) @ weights
    assert model.inertia_ == pytest.approx(loss, rel=1e-5)
    assert model.score(X, sample_weight=weights) == pytest.approx(-loss, rel=1e-5)

    model = KMedoids(5, metric=metric, random_state=0).fit(X, sample_weight=weights)
    assert (
        model.inertia_ <= loss_after_best_swap(distances, model.medoid_indices_, weights) * 1.00001
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("metric", _medoids.METRICS)
def test_sampled_swaps_leave_little_to_gain(metric, layout):
    X = blobs(1200, 30, 8, spread=0.6)[0]
    model = KMedoids(8, metric=metric, init="random", random_state=0).fit(LAYOUTS[layout](X))
    distances, medoids = pairwise_distances(X, metric=metric), model.medoid_indices_
    assert model.inertia_ <= 1.003 * loss_after_best_swap(distances, medoids, np.ones(1200))
    np.testing.assert_array_equal(update_medoids(X, model.labels_, metric=metric), medoids)


def test_more_clusters_than_one_panel_holds(level):
    X = blobs(400)[0]
    model, distances = KMedoids(70, random_state=0).fit(X), pairwise_distances(X)
    best = loss_after_best_swap(distances, model.medoid_indices_, np.ones(400))
    assert model.inertia_ <= best * 1.000001
    np.testing.assert_allclose(model.transform(X), distances[:, model.medoid_indices_], atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_a_tiny_far_cluster_is_found_among_many_rows(method):
    X, truth = blobs(80_000, 3, spread=50)
    X[:3] += 1e7
    truth[:3] = 4
    model = KMedoids(5, method=method, random_state=0).fit(X)
    assert adjusted_rand_score(truth, model.labels_) == 1


@pytest.mark.parametrize("method", METHODS)
def test_given_medoids_keep_their_order(method):
    X, truth = blobs(900, spread=20)
    init = np.unique(truth, return_index=True)[1][[2, 0, 3, 1]]
    model = KMedoids(4, method=method, init=init).fit(X)
    assert truth[model.medoid_indices_].tolist() == [2, 0, 3, 1]
    assert KMedoids(4, method=method, init=init, max_iter=0).fit(
        X
    ).medoid_indices_.tolist() == list(init)
    assert truth[init].tolist() == [2, 0, 3, 1] and not np.shares_memory(
        init, model.medoid_indices_
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [60, 3000])
def test_weights_count_as_repeats_in_any_order(method, n):
    X, random = blobs(n)[0], np.random.default_rng(0)
    weights, model = random.integers(0, 4, n), KMedoids(4, method=method, random_state=0)
    repeated = model.fit(random.permutation(X.repeat(weights, axis=0))).cluster_centers_
    np.testing.assert_array_equal(model.fit(X, sample_weight=weights).cluster_centers_, repeated)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metric", _medoids.METRICS)
@pytest.mark.parametrize("init", ["k-medoids++", "random", [0, 1, 2, 3]])
@pytest.mark.parametrize("distinct", [1, 3, 4])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_duplicate_points_empty_no_cluster(method, metric, init, distinct):
    X = np.repeat(np.eye(4, k=-1)[:distinct], 30, axis=0)
    model = KMedoids(4, metric=metric, method=method, init=init, random_state=0).fit(X)
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1, 2, 3]
    if metric != "cosine" and (method == "swap" or isinstance(init, str)):
        assert model.inertia_ == 0


def test_too_few_distinct_rows_warn():
    with pytest.warns(ConvergenceWarning, match="only 1 distinct"):
        KMedoids(2).fit(np.ones((5, 2)))


@pytest.mark.parametrize("n, k", [(1, 1), (7, 7), (900, 1), (900, 900)])
def test_one_cluster_or_one_for_each_row(n, k):
    X = blobs(n)[0]
    expected = pairwise_distances(X).sum(axis=1).min() if k == 1 else 0
    assert KMedoids(k, random_state=0).fit(X).inertia_ == pytest.approx(expected)


def test_a_few_rows_with_nearly_all_the_weight_become_medoids():
    X, weights = blobs(5000)[0], np.r_[1e12, 1e12, np.ones(4998)]
    model = KMedoids(6, random_state=0).fit(X, sample_weight=weights)
    assert {0, 1} < set(model.medoid_indices_) and len(set(model.medoid_indices_)) == 6


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("metric", _medoids.METRICS)
def test_the_thread_count_changes_no_bit(metric, layout):
    X = LAYOUTS[layout](blobs(3000, 20, spread=0.5)[0])
    one, three = (KMedoids(9, metric=metric, random_state=0, n_threads=n).fit(X) for n in (1, 3))
    np.testing.assert_array_equal(one.medoid_indices_, three.medoid_indices_)
    assert one.inertia_ == three.inertia_


def test_pipelines_grid_searches_and_pickles():
    X = blobs(300, spread=9)[0]
    pipeline = make_pipeline(StandardScaler(), KMedoids(random_state=0))
    search = GridSearchCV(pipeline, {"kmedoids__n_clusters": [2, 4]}, cv=2).fit(X)
    assert search.best_params_ == {"kmedoids__n_clusters": 4}
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nan_is_refused_everywhere(layout):
    X = blobs(20)[0]
    model = KMedoids(2).fit(X)
    X[7, 3] = np.nan
    for call in (model.predict, model.transform, model.score, model.fit):
        with pytest.raises(ValueError, match="NaN"):
            call(LAYOUTS[layout](X))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"init": [0, 20]}, "row 20, outside 0 to 19"),
        ({"init": [0, -1]}, "row -1, outside"),
        ({"init": [4, 4]}, "row 4 more than once"),
        ({"init": [0, 1, 2]}, "2 integer row indices"),
        ({"init": np.ones((2, 5))}, "2 integer row indices"),
        ({"init": "build"}, "not 'build'"),
        ({"method": "pam"}, "not 'pam'"),
        ({"metric": "precomputed"}, "not 'precomputed'"),
        ({"n_clusters": 21}, "n_samples=20"),
        ({"n_clusters": 2.0}, "n_clusters must be an integer"),
        ({"max_iter": -1}, "max_iter must be"),
    ],
)
def test_bad_parameters_name_their_cause(options, message):
    with pytest.raises(ValueError, match=message):
        KMedoids(**{"n_clusters": 2, **options}).fit(blobs(20)[0])

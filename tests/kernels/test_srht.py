"""The SRHT against its definition, at every instruction-set level."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import make_classification
from sklearn.exceptions import DataDimensionalityWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import johnson_lindenstrauss_min_dim
from sklearn.utils.estimator_checks import parametrize_with_checks

from affspace import SRHT

DTYPES = [np.float32, np.float64]


def column_sign(seed, column):
    z = (seed + column * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return -1 if z >> 63 else 1


def reference(model, X):
    """R H D x / sqrt(m), from the entries of H and D for the columns in use."""
    X = sparse.coo_array(X)
    used, where = np.unique(X.col, return_inverse=True)
    bits = used.astype(np.int64)[:, None] & model.rows_
    for shift in (32, 16, 8, 4, 2, 1):
        bits ^= bits >> shift
    D = np.array([column_sign(model.seed_, column) for column in used.tolist()])
    compact = sparse.coo_array((X.data, (X.row, where)), shape=(X.shape[0], len(used)))
    return compact @ (D[:, None] * (1.0 - 2 * (bits & 1))) / np.sqrt(model.n_components_)


def assert_projects(model, X, expected):
    Y = model.transform(X)
    assert_allclose(Y, expected, atol=50 * np.finfo(Y.dtype).eps * abs(expected).max())


def uneven(n, width, dtype=np.float64):
    """Rows from empty to full."""
    random = np.random.default_rng(0)
    density = np.linspace(0, 1, n)[:, None] ** 6
    return (random.normal(size=(n, width)) * (random.random((n, width)) < density)).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("width", "m"),
    [(1, 1), (5, 20), (30, 16), (40, 32), (128, 128), (129, 7), (1000, 50), (1024, 3), (2500, 300)],
)
def test_dense_and_sparse_match_the_definition(level, dtype, width, m):
    X = uneven(37, width, dtype)
    model = SRHT(m, random_state=0).fit(X)
    expected = reference(model, X)
    for form in (X, sparse.csr_array(X)):
        assert model.transform(form).dtype == dtype
        assert_projects(model, form, expected)


@pytest.mark.parametrize("width", [2**14, 2**14 + 1, 10**9, 2**31 + 5, 2**62])
@pytest.mark.parametrize("dtype", DTYPES)
def test_very_wide_input_needs_little_state(level, dtype, width):
    random = np.random.default_rng(0)
    columns = np.append(random.integers(width, size=29), width - 1)
    X = sparse.csr_array((np.ones(30, dtype), columns, [0, 10, 10, 30]), shape=(3, width))
    state = pickle.dumps(SRHT(128, random_state=0).fit(X))
    assert len(state) < 2000
    model = pickle.loads(state)
    assert_projects(model, X, reference(model, X))


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("name", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
def test_every_sparse_format(name, kind):
    X = uneven(12, 40, np.float32)
    model = SRHT(16, random_state=0).fit(X)
    form = getattr(sparse, f"{name}_{kind}")(X)
    assert model.transform(form).dtype == np.float32
    assert_projects(model, form, reference(model, X))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i1", "u8"])
@pytest.mark.parametrize("index_types", [("i4", "i4"), ("i8", "i8"), ("i4", "i8")])
def test_unsorted_repeated_and_read_only_entries(level, dtype, index_types):
    random = np.random.default_rng(0)
    data, indices = random.integers(127, size=500), random.integers(30, size=500)
    X = sparse.csr_array((data.astype(dtype), indices, [0, 0, 12, 12, 500, 500]), shape=(5, 30))
    X.indices, X.indptr = X.indices.astype(index_types[0]), X.indptr.astype(index_types[1])
    for array in (X.data, X.indices, X.indptr):
        array.flags.writeable = False
    model = SRHT(20, random_state=0).fit(X)
    dense = np.zeros(X.shape)
    np.add.at(dense, (np.repeat(range(5), np.diff(X.indptr)), indices), data)
    assert_projects(model, X, reference(model, dense))
    assert not model.transform(X)[[0, 2, 4]].any()
    assert_array_equal(X.indices, indices)


def test_no_nonzeros():
    assert_array_equal(SRHT(3).fit_transform(sparse.csr_array((2, 9))), np.zeros((2, 3)))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [12, 600])
def test_any_dense_layout(level, dtype, width):
    X = uneven(70, width, dtype)
    X.flags.writeable = False
    views = [np.asfortranarray(X), X[::2, ::3], X[::-1, ::-1], X[:, : width // 2], X.T]
    views += [np.broadcast_to(X[-1], X.shape)]
    views.append(np.frombuffer(b"." + X.tobytes(), dtype, offset=1).reshape(X.shape))
    for view in views:
        model = SRHT(33, random_state=0)
        Y = model.fit_transform(view)
        assert Y.dtype == dtype
        assert_array_equal(Y, model.transform(np.array(view, dtype, order="C")))


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize(("n", "width", "m"), [(301, 700, 150), (3001, 20, 3)])
def test_threads_and_blocks_of_rows_do_not_change_the_result(level, form, n, width, m):
    X = form(uneven(n, width, np.float32))
    model = SRHT(m, random_state=0, n_threads=1)
    expected = model.fit_transform(X)
    for threads in (2, 5):
        assert_array_equal(model.set_params(n_threads=threads).transform(X), expected)
    blocks = [model.transform(X[start : start + 100]) for start in range(0, n, 100)]
    assert_array_equal(np.vstack(blocks), expected)


@pytest.mark.parametrize("index", [-1, 8, 2**31 - 1])
@pytest.mark.parametrize("name", ["csr", "csc", "bsr", "coo", "lil"])
def test_an_index_out_of_range_is_refused(name, index):
    X = sparse.csr_array(np.eye(8)).asformat(name)
    model = SRHT(4).fit(X)
    if name == "lil":
        X.rows[3][0] = index
    else:
        (X.row if name == "coo" else X.indices)[3] = index
    for method in (model.transform, model.fit, model.fit_transform):
        with pytest.raises(ValueError, match="index"):
            method(X)


@pytest.mark.parametrize(("position", "value"), [(0, 1), (3, -5), (3, 10**9), (8, 9), (8, 0)])
@pytest.mark.parametrize("name", ["csr", "csc"])
def test_a_broken_indptr_is_refused(name, position, value):
    X = sparse.csr_array(np.eye(8)).asformat(name)
    X.indptr[position] = value
    with pytest.raises(ValueError, match="indptr"):
        SRHT(4).fit_transform(X)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.dok_array])
@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("m", [1, 100])
def test_nan_and_infinity_are_refused(form, value, message, m):
    X = uneven(6, 300)
    model = SRHT(m).fit(X)
    for row in (0, 5):
        spoilt = X.copy()
        spoilt[row, 299] = value
        for method in (model.transform, model.fit, model.fit_transform):
            with pytest.raises(ValueError, match=message):
                method(form(spoilt))


@pytest.mark.parametrize(
    "options",
    [{"n_components": value} for value in (0, -1, 2.5, True, "all", None)]
    + [{"eps": 0}, {"eps": 1}, {"eps": "0.1"}, {"n_threads": 0}, {"random_state": -1}],
)
def test_bad_parameters(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SRHT(**options).fit(np.eye(3))


@pytest.mark.parametrize("kind", ["gaussian", "one-hot", "hadamard rows", "constant runs"])
def test_auto_keeps_every_distance_within_eps(kind):
    n, width = 60, 4096
    X = {
        "gaussian": np.random.default_rng(0).normal(size=(n, width)),
        "one-hot": np.eye(n, width),
        "hadamard rows": (-1.0) ** (np.arange(width) >> np.arange(12)[:, None] & 1),
        "constant runs": np.kron(np.eye(n), np.ones(64)),
    }[kind]
    model = SRHT("auto", eps=0.3, random_state=0)
    ratios = pdist(model.fit_transform(X), "sqeuclidean") / pdist(X, "sqeuclidean")
    assert model.n_components_ == johnson_lindenstrauss_min_dim(len(X), eps=0.3)
    assert abs(ratios - 1).max() < 0.3


def test_auto_warns_when_it_widens():
    with pytest.warns(DataDimensionalityWarning, match="more than the 10 features"):
        assert SRHT("auto").fit(np.eye(10)).n_components_ > 10


def test_squared_length_is_unbiased():
    x = np.ones((1, 100))
    lengths = [(SRHT(16, random_state=seed).fit_transform(x) ** 2).sum() for seed in range(400)]
    assert np.mean(lengths) == pytest.approx(100, rel=0.06)


@pytest.mark.parametrize(("m", "error"), [(16, 1e-12), (48, 1e-12), (100, 0.12)])
def test_more_components_than_columns(m, error):
    X = np.random.default_rng(0).normal(size=(20, 11))
    Y = SRHT(m, random_state=0).fit_transform(X)
    assert Y.shape == (20, m)
    assert_allclose(pdist(Y, "sqeuclidean"), pdist(X, "sqeuclidean"), rtol=error)


def test_the_seed_decides_the_projection():
    first, again, other = (SRHT(8, random_state=s).fit_transform(np.eye(50)) for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert (first != other).any()
    first, again = (SRHT(8, random_state=np.random.RandomState(1)).fit(np.eye(50)) for _ in "ab")
    assert first.seed_ == again.seed_


@parametrize_with_checks([SRHT(), SRHT(2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_a_data_frame_keeps_its_names_in_order():
    X = pytest.importorskip("pandas").DataFrame(uneven(5, 3), columns=list("abc"))
    model = SRHT(4).fit(X)
    assert_projects(model, X, reference(model, X.to_numpy()))
    with pytest.raises(ValueError, match="feature names"):
        model.transform(X[list("cba")])
    with pytest.warns(UserWarning, match="feature names"):
        model.transform(X.to_numpy())


def test_in_a_grid_search():
    X, y = make_classification(200, 64, class_sep=3, random_state=0)
    pipeline = make_pipeline(SRHT(random_state=0), RidgeClassifier())
    search = GridSearchCV(pipeline, {"srht__n_components": [1, 48]}, cv=3).fit(X, y)
    assert search.best_params_ == {"srht__n_components": 48}
    assert search.best_estimator_[0].get_feature_names_out()[-1] == "srht47"

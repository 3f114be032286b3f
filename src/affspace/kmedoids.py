"""K-medoids clustering, as a scikit-learn estimator."""

import warnings
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from affspace import _medoids, _medoids_fit
from affspace._medoids_fit import Doubles, Indices
from affspace._medoids_input import as_matrix, as_rows, as_rows_and_centres, as_weights
from affspace.medoids import Metric

_INITS = ("k-medoids++", "random")


class KMedoids(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator):
    """Cluster rows around k of their own number, without a matrix of distances.

    The fit lowers the sum of distances from each row to its nearest medoid. Memory is O(n), and
    time is usually about linear in n. X may be dense or sparse, and stays so.

    Parameters
    ----------
    n_clusters : int, default 8
    metric : {"euclidean", "sqeuclidean", "cosine", "manhattan"}
        A row of zeros is at cosine distance 1 from everything.
    method : {"swap", "alternate"}
        "alternate" assigns rows and moves each medoid to its cluster's exact medoid, in turn.
        "swap" also tries to exchange medoids for other rows, which finds better clusters.
    init : {"k-medoids++", "random"} or array of n_clusters row indices
        The first medoids. Cluster i starts from `init[i]`.
    max_iter : int, default 300
        The most rounds of alternation, and passes of swaps. With 0, the first medoids stay.
    random_state : int, numpy.random.RandomState or None
    n_threads : int, optional
        By default, OpenMP's limit. The result does not depend on it.

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        The medoids' rows in X.
    cluster_centers_ : ndarray or CSR array of shape (n_clusters, n_features)
        Those rows, which are sparse if X is.
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster. No cluster is empty.
    inertia_ : float
        The weighted sum of distances from each row to its medoid.
    n_iter_ : int
        The rounds of alternation that ran.

    Examples
    --------
    >>> from affspace import KMedoids
    >>> X = [[0, 0], [0, 1], [0, 3], [9, 0], [9, 2], [9, 3]]
    >>> model = KMedoids(2, init=[0, 5]).fit(X)
    >>> model.medoid_indices_, model.labels_, model.inertia_
    (array([1, 4]), array([0, 0, 0, 1, 1, 1]), 6.0)
    >>> model.predict([[8, 8]])
    array([1])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: Metric = "euclidean",
        method: Literal["swap", "alternate"] = "swap",
        init: Literal["k-medoids++", "random"] | ArrayLike = "k-medoids++",
        max_iter: int = 300,
        random_state: int | np.random.RandomState | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.method = method
        self.init = init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster X, of shape (n_samples, n_features); `y` is ignored.

        A row of weight 2 counts as two rows, and one of weight 0 as none.
        """
        self._check_parameters()
        X = self._checked(X, reset=True)
        rows, n = as_rows(X, self.metric, self.n_threads), X.shape[0]
        if self.n_clusters > n:
            raise ValueError(f"n_samples={n} should be at least n_clusters={self.n_clusters}")
        weights, unit = (None, 1.0) if sample_weight is None else as_weights(sample_weight, n)
        found = _medoids_fit.alternate(rows, self._search(rows, weights), weights, self.max_iter)
        self.medoid_indices_, self.labels_ = found.medoids, found.labels
        self.inertia_, self.n_iter_ = found.loss * unit, found.n_iter
        self.cluster_centers_ = X[found.medoids]
        self._n_features_out = self.n_clusters
        return self

    def predict(self, X: Any) -> NDArray[np.intp]:
        """The cluster of the medoid that is nearest to each row."""
        return self._assign(X)[0]

    def transform(self, X: Any) -> NDArray[np.floating]:
        """The distance from each row to each medoid, of shape (n_samples, n_clusters)."""
        check_is_fitted(self, "cluster_centers_")
        X = self._checked(X, reset=False)
        return _medoids.tabulate(*self._with_centres(X)).astype(X.dtype, copy=False)

    def score(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the weighted sum of distances from each row to its nearest medoid."""
        distances = self._assign(X)[1]
        if sample_weight is None:
            return -float(distances.sum())
        weights, unit = as_weights(sample_weight, len(distances))
        return -float((distances * weights).sum()) * unit

    def _assign(self, X: Any) -> tuple[Indices, NDArray[np.float64]]:
        check_is_fitted(self, "cluster_centers_")
        rows, centres = self._with_centres(self._checked(X, reset=False))
        return _medoids.assign(rows, centres, np.arange(len(centres)))

    def _with_centres(self, X: Any) -> list[_medoids.Rows]:
        centres = as_matrix(self.cluster_centers_, "centers")
        return as_rows_and_centres(X, centres, self.metric, self.n_threads)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        # scikit-learn's check of an array takes longer than a small fit, and has nothing to add.
        if issparse(X) or (
            type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind == "f"
        ):
            return validate_data(self, as_matrix(X), reset=reset, skip_check_array=True)
        dtypes = [np.float64, np.float32]
        return as_matrix(validate_data(self, X, reset=reset, dtype=dtypes, accept_sparse="csr"))

    def _check_parameters(self) -> None:
        for name, least in (("n_clusters", 1), ("max_iter", 0)):
            value = getattr(self, name)
            if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
                raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
        if self.method not in ("swap", "alternate"):
            raise ValueError(f"method must be 'swap' or 'alternate', not {self.method!r}")
        if isinstance(self.init, str) and self.init not in _INITS:
            raise ValueError(f"init must be {', '.join(_INITS)} or row indices, not {self.init!r}")

    def _given_medoids(self, n: int) -> Indices:
        given = np.asarray(self.init)
        if given.shape != (self.n_clusters,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"init must be {self.n_clusters} integer row indices, not {given.dtype} of shape "
                f"{given.shape}"
            )
        outside = given[(given < 0) | (given >= n)]
        if len(outside):
            raise ValueError(f"init has the row {outside[0]}, outside 0 to {n - 1}")
        values, counts = np.unique(given, return_counts=True)
        if counts.max() > 1:
            raise ValueError(f"init has the row {values[counts.argmax()]} more than once")
        return given.astype(np.intp)

    def _search(self, rows: _medoids.Rows, weights: Doubles | None) -> Indices:
        """The medoids that alternation starts from."""
        k = int(self.n_clusters)
        medoids = None if isinstance(self.init, str) else self._given_medoids(len(rows))
        if medoids is not None and self.method == "alternate":
            return medoids
        seed: Any = self.random_state
        if not isinstance(seed, Integral):  # making a RandomState takes as long as a small fit
            seed = check_random_state(seed).randint(2**31, size=4)
        random = np.random.default_rng(seed)
        points = _medoids_fit.distinct_points(rows, weights)
        if len(points.rows) < k:
            warnings.warn(
                f"X has only {len(points.rows)} distinct rows that count, for {k} clusters",
                ConvergenceWarning,
                stacklevel=3,
            )
            if medoids is None:
                return np.r_[points.rows, np.setdiff1d(np.arange(k), points.rows)][:k]
        if medoids is None and self.init == "random":
            chances = points.weights / points.weights.sum()
            medoids = random.choice(points.rows, k, replace=False, p=chances)
        elif medoids is None:
            medoids = _medoids_fit.seed(rows, points, k, random)
        if self.method == "alternate":
            return medoids
        return _medoids_fit.swap(rows, points, medoids, self.max_iter, random)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

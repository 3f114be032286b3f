"""The subsampled randomised Hadamard transform, as a scikit-learn transformer."""

import warnings
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import DataDimensionalityWarning
from sklearn.random_projection import johnson_lindenstrauss_min_dim
from sklearn.utils import Tags, assert_all_finite, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from affspace import _fwht
from affspace._sparse import checked_csr
from affspace._threads import thread_count

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


class SRHT(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Random projection by the subsampled randomised Hadamard transform.

    A row x, padded with zeros to a power of two N, becomes ``R H D x / sqrt(m)``: D flips signs
    at random, H is the unnormalised Hadamard matrix, and R keeps m of its rows. Distances are
    kept as well as by a Gaussian projection, but no matrix is made or stored. A dense row of
    width d costs O(d log m), and a sparse one O(m) for each nonzero.

    Parameters
    ----------
    n_components : int or "auto", default 100
        The output's width, m. "auto" takes the Johnson-Lindenstrauss bound for the number of
        samples and `eps`. It may exceed the input's width: rows of H repeat only once all N are
        in use, so a multiple of N keeps every distance exactly.
    eps : float, default 0.1
        With "auto", the relative error allowed in squared distances, between 0 and 1.
    random_state : int, numpy.random.RandomState or None
        Fixes D and R.
    n_threads : int, optional
        By default, OpenMP's limit. The result does not depend on it.

    Attributes
    ----------
    n_components_ : int
        The output's width.
    rows_ : ndarray of shape (n_components_,)
        The rows of H that are kept.
    seed_ : int
        D's sign for a column is a hash of this and the column's number.
    n_features_in_ : int
        The input's width.

    Examples
    --------
    >>> from scipy import sparse
    >>> from affspace import SRHT
    >>> X = sparse.csr_array(([3.0, 4.0], ([0, 1], [7, 999_999_999])), shape=(2, 10**9))
    >>> Y = SRHT(64, random_state=0).fit_transform(X)
    >>> Y.shape, (Y**2).sum(axis=1)
    ((2, 64), array([ 9., 16.]))
    """

    def __init__(
        self,
        n_components: int | Literal["auto"] = 100,
        *,
        eps: float = 0.1,
        random_state: int | np.random.RandomState | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.eps = eps
        self.random_state = random_state
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw a projection for X, dense or sparse, of shape (n_samples, n_features).

        Only X's shape decides the result, and `y` is ignored.
        """
        X = self._checked(X, reset=True)
        self._refuse_non_finite(X)
        self._draw(*X.shape)
        return self

    def transform(self, X: Any) -> NDArray[np.floating]:
        """Project each row of X, to give a dense array of shape (n_samples, n_components_).

        float32 stays float32, and other types give float64. A row's result does not depend on
        the other rows.
        """
        if not hasattr(self, "rows_"):
            check_is_fitted(self, "rows_")
        return self._project(self._checked(X, reset=False))

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.floating]:
        """Do `fit` and `transform` in one pass over X."""
        X = self._checked(X, reset=True)
        self._draw(*X.shape)
        return self._project(X)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """scikit-learn's checks cost more than projecting a row, so a plain X skips them."""
        if issparse(X):
            X = checked_csr(X)
            plain = True
        else:
            plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype in _FLOATS and X.flags.aligned
        if plain and 0 not in X.shape:
            if reset or X.shape[1] != self.n_features_in_ or hasattr(self, "feature_names_in_"):
                validate_data(self, X, reset=reset, skip_check_array=True)
            return X
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=_FLOATS,
            ensure_all_finite=False,
        )
        return np.require(X, requirements="A")

    def _refuse_non_finite(self, X: Any) -> None:
        assert_all_finite(X, estimator_name=type(self).__name__, input_name="X")

    def _output_width(self, n_samples: int, n_features: int) -> int:
        if not (isinstance(self.eps, Real) and 0 < self.eps < 1):
            raise ValueError(f"eps must be between 0 and 1, not {self.eps!r}")
        width = self.n_components
        if isinstance(width, Integral) and not isinstance(width, bool) and width > 0:
            return int(width)
        if not (isinstance(width, str) and width == "auto"):
            raise ValueError(f"n_components must be a positive integer or 'auto', not {width!r}")
        bound = max(1, int(johnson_lindenstrauss_min_dim(n_samples, eps=self.eps)))
        if bound > n_features:
            warnings.warn(
                f"eps={self.eps} needs {bound} components for {n_samples} samples, which is more "
                f"than the {n_features} features of X",
                DataDimensionalityWarning,
                stacklevel=4,
            )
        return bound

    def _draw(self, n_samples: int, n_features: int) -> None:
        thread_count(self.n_threads, 1)
        width = self._output_width(n_samples, n_features)
        if n_features > 2**62:
            raise ValueError(f"X has {n_features} features, and the limit is 2**62")
        seed: Any = self.random_state
        if not isinstance(seed, Integral):  # making a RandomState would be most of a small fit
            seed = check_random_state(seed).randint(2**31, size=4)
        elif int(seed) < 0:
            raise ValueError(f"random_state must not be negative, but is {seed}")
        random = np.random.default_rng(seed)
        padded = 1 << (int(n_features) - 1).bit_length()
        rounds, rest = divmod(width, padded)
        whole = np.arange(rounds * padded, dtype=np.int64) % padded
        self.rows_ = np.concatenate([whole, random.choice(padded, rest, replace=False)])
        self.seed_ = int(random.integers(2**63))
        self.n_components_ = self._n_features_out = width

    def _project(self, X: Any) -> NDArray[np.floating]:
        project = _fwht.project_sparse if issparse(X) else _fwht.project_dense
        Y = project(X, np.array(self.rows_, np.int64), self.seed_, self.n_threads)
        # Each output sums a whole row, so one column shows any NaN without a pass over a dense X.
        if not np.isfinite(X.data if issparse(X) else Y[:, 0]).all():
            self._refuse_non_finite(X)
        return Y

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

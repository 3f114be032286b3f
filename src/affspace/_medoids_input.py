"""Check what users give k-medoids, and turn it into the `Rows` that the kernels trust."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from affspace._medoids import METRICS, Rows
from affspace._sparse import checked_csr

# Rows whose lengths are in these ranges have squares far from overflow and underflow.
_FLOAT32_LENGTHS = 1e-10, 1e15
_FLOAT64_LENGTHS = 1e-100, 1e100


def as_matrix(X: Any, name: str = "X") -> Any:
    """X as a C-ordered float32 or float64 array, or as CSR with one entry for each nonzero."""
    if sparse.issparse(X):
        X = checked_csr(X)
        if not (X.has_canonical_format and X.data.all()):
            X = X.copy()
            X.sum_duplicates()
            X.eliminate_zeros()
    else:
        X = _as_real(X, name)
    if X.ndim != 2 or not X.shape[1]:
        raise ValueError(f"{name} must be 2-D with at least one column, not of shape {X.shape}")
    return X


def _as_real(values: Any, name: str) -> NDArray[np.floating]:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values")
    values = np.asarray(values)
    if values.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {values.dtype}")
    return np.require(values, np.float32 if values.dtype == np.float32 else np.float64, ("C", "A"))


def as_rows(X: Any, metric: str, n_threads: int | None) -> Rows:
    """The rows of `as_matrix`'s result under a metric."""
    return _measured({"X": X}, metric, n_threads)[0]


def as_rows_and_centres(X: Any, centres: Any, metric: str, n_threads: int | None) -> list[Rows]:
    """The same for rows and their centres, which take X's layout and share a precision."""
    if X.shape[1] != centres.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns, but centers has {centres.shape[1]}")
    if sparse.issparse(X) != sparse.issparse(centres):
        centres = sparse.csr_array(centres) if sparse.issparse(X) else centres.toarray()
    if X.dtype != centres.dtype:
        with np.errstate(over="ignore"):
            cast = centres.astype(X.dtype)
        if sparse.issparse(X) or not np.array_equal(cast, centres):
            X, cast = X.astype(np.float64, copy=False), centres.astype(np.float64, copy=False)
        centres = cast
    return _measured({"X": X, "centers": centres}, metric, n_threads)


def _measured(named: dict[str, Any], metric: str, n_threads: int | None) -> list[Rows]:
    if not isinstance(metric, str) or metric not in METRICS:
        raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}")
    matrices = _without_empty_columns(list(named.values()))
    measured = [Rows(matrix, metric, n_threads) for matrix in matrices]
    low, high = _FLOAT32_LENGTHS if measured[0].dtype == np.float32 else _FLOAT64_LENGTHS
    if all(_lengths_within(rows, low, high) for rows in measured):
        return measured
    if measured[0].dtype == np.float32:
        wider = {name: matrix.astype(np.float64) for name, matrix in named.items()}
        return _measured(wider, metric, n_threads)
    for name, matrix in named.items():
        values = matrix.data if sparse.issparse(matrix) else matrix
        if not np.isfinite(values).all():
            raise ValueError(f"{name} contains {'NaN' if np.isnan(values).any() else 'infinity'}")
    raise ValueError(f"the rows' lengths must be between {low} and {high}: rescale the data")


def _lengths_within(rows: Rows, low: float, high: float) -> bool:
    """Short rows beside a long one are as good as zero, except to the cosine metric."""
    power = 1 if rows.metric == "manhattan" else 2
    longest = rows.norms.max(initial=0)
    if not longest <= high**power:
        return False
    if rows.metric != "cosine" and longest >= low**power:
        return True
    short = np.flatnonzero(rows.norms < low**power)
    return not (len(short) and abs(rows.matrix[short]).max())


def _without_empty_columns(matrices: list[Any]) -> list[Any]:
    """The kernels keep a few numbers a column, which a very wide CSR matrix cannot afford."""
    first = matrices[0]
    if not sparse.issparse(first) or first.shape[1] <= 2**16 + sum(X.nnz for X in matrices):
        return matrices
    used, columns = np.unique(np.concatenate([X.indices for X in matrices]), return_inverse=True)
    return [
        sparse.csr_array((X.data, part, X.indptr), shape=(X.shape[0], len(used) + 1))
        for X, part in zip(matrices, np.split(columns, [first.nnz]), strict=False)
    ]


def one_for_each_row(values: Any, name: str, n: int) -> NDArray[Any]:
    values = np.asarray(values)
    if values.shape != (n,):
        raise ValueError(f"{name} must have shape ({n},), one for each row, not {values.shape}")
    return values


def as_weights(sample_weight: Any, n: int) -> tuple[NDArray[np.float64], float]:
    """The weights, scaled exactly to a largest of about 1, and the unit that restores them."""
    weights = one_for_each_row(_as_real(sample_weight, "sample_weight"), "sample_weight", n)
    largest = weights.max(initial=0)
    if not (np.isfinite(largest) and weights.min(initial=0) >= 0):
        raise ValueError("sample_weight must be finite and not negative")
    if n and not largest:
        raise ValueError("sample_weight is zero for every row")
    unit = 2.0 ** (int(np.frexp(largest)[1]) - 1)
    return weights / np.float64(unit), unit

"""Make any SciPy sparse matrix safe for loops that do not check their indices."""

from typing import Any

import numpy as np
from scipy import sparse


def _check_compressed(X: Any) -> None:
    """SciPy's own full check repairs its matrix in place, and passes some that it crashes on."""
    major, minor = X.shape[::-1] if X.format == "csc" else X.shape
    if X.format == "bsr":
        major, minor = major // X.blocksize[0], minor // X.blocksize[1]
    starts = X.indptr
    if (
        starts.shape != (major + 1,)
        or starts[0] != 0
        or starts[-1] > min(len(X.indices), len(X.data))
        or (starts[1:] < starts[:-1]).any()
    ):
        raise ValueError(
            f"the sparse matrix's indptr must rise from 0 to its number of entries in {major} steps"
        )
    used = X.indices[: starts[-1]]
    if used.size:
        unsigned = used.view(f"u{used.itemsize}")  # a negative index becomes a huge one
        if unsigned.max() >= min(minor, np.iinfo(used.dtype).max + 1):
            index = used[unsigned.argmax()]
            raise ValueError(f"the sparse matrix has the index {index}, outside 0 to {minor - 1}")


def checked_csr(X: Any) -> sparse.csr_array:
    """Return a sparse X as CSR with contiguous arrays, valid indices and float32 or float64 data.

    X is never changed, and is copied only where it must be. Entries may stay unsorted or
    repeated. Indices are checked first, because SciPy's conversions trust them too.
    """
    if X.ndim != 2:
        raise ValueError(f"expected a 2-D sparse matrix, not one of shape {X.shape}")
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if X.format == "coo":
        X = sparse.coo_array((X.data, X.coords), shape=X.shape)  # the constructor checks ranges
    elif X.format in ("csc", "bsr"):
        _check_compressed(X)
    X = X.tocsr()
    _check_compressed(X)
    count = X.indptr[-1]
    arrays = (
        np.require(X.data[:count], np.float32 if X.dtype == np.float32 else np.float64, ["C", "A"]),
        np.require(X.indices[:count], requirements=["C", "A"]),
        np.require(X.indptr, requirements=["C", "A"]),
    )
    return sparse.csr_array(arrays, shape=X.shape)

"""More than 2**31 elements. These need 17 GB of memory, so they run only with AFFSPACE_HUGE=1."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from affspace import SRHT, fwht

pytestmark = pytest.mark.skipif(os.environ.get("AFFSPACE_HUGE") != "1", reason="opt-in: 17 GB")

ROWS = 2**21 + 3  # of 1,024 numbers


def test_one_vector():
    x = np.zeros(2**32, np.float32)
    x[[5, 2**32 - 7]] = 1, 2
    fwht(x, out=x)
    for k in np.random.default_rng(0).integers(2**32, size=2000).tolist():
        assert x[k] == (-1) ** (k & 5).bit_count() + 2 * (-1) ** (k & 2**32 - 7).bit_count()


def test_a_batch_and_its_dense_projection():
    X = np.zeros((ROWS, 1024), np.float32)
    X[-3:] = last = np.random.default_rng(0).random((3, 1024), np.float32)
    model = SRHT(4, random_state=0)
    assert_array_equal(model.fit_transform(X)[-3:], model.transform(last))
    assert_array_equal(fwht(X, out=X)[-3:], fwht(last))


def test_a_projection_that_large():
    X = sparse.csr_array((np.float32([1, 2]), ([0, ROWS - 1], [3, 4])), shape=(ROWS, 10))
    model = SRHT(1024, random_state=0)
    assert_array_equal(model.fit_transform(X)[[0, -1]], model.transform(X[[0, -1]]))


def test_that_many_nonzeros():
    """The stored zeros take no memory until they are written."""
    data, indices = np.zeros(ROWS * 1024, np.float32), np.zeros(ROWS * 1024, np.int64)
    data[-1], indices[-1] = 3, 77
    X = sparse.csr_array((data, indices, np.arange(ROWS + 1) * 1024), shape=(ROWS, 10**6))
    Y = SRHT(4, random_state=0).fit_transform(X)
    assert_allclose(abs(Y[-1]), 1.5)
    assert not Y[:-1].any()

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from affspace._product import multiply


@pytest.mark.parametrize("shape", [(0, 3, 2), (3, 0, 2), (3, 4, 0), (1, 1, 1), (700, 300, 101)])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_the_product_is_scipys_on_any_threads(shape, index):
    rng = np.random.default_rng(0)
    left = rng.normal(size=shape[:2]) * (rng.random(shape[:2]) < rng.random((shape[0], 1)) ** 3)
    matrix, dense = sparse.csr_array(left), rng.normal(size=shape[1:])
    matrix.indices, matrix.indptr = matrix.indices.astype(index), matrix.indptr.astype(index)
    found = multiply(matrix, dense)
    np.testing.assert_allclose(found, left @ dense, atol=1e-4)
    strided = dense.astype(np.float32)[::-1, 1:]
    np.testing.assert_allclose(multiply(matrix, strided), left @ strided, atol=1e-4)
    np.testing.assert_array_equal(multiply(matrix, np.asfortranarray(dense)), found)
    with threadpool_limits(1):
        np.testing.assert_array_equal(multiply(matrix, dense, np.ones_like(found)), found)


def test_shapes_and_overlap_are_checked():
    matrix, dense = sparse.identity(3, format="csr"), np.ones((3, 2), np.float32)
    with pytest.raises(ValueError, match="cannot multiply"):
        multiply(matrix, dense.T)
    for out in (dense, dense[:2].copy()):
        with pytest.raises(ValueError, match="out must be a separate array"):
            multiply(matrix, dense, out)

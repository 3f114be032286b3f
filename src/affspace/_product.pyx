"""A CSR matrix times a dense one, on threads. SciPy's own product runs on one."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t

from affspace._threads cimport thread_count

import numpy as np

from affspace._sparse import checked_csr

cdef extern from "_vector.h":
    void PREFETCH(const void *x, Py_ssize_t bytes) noexcept nogil

include "_vector.pxi"

ctypedef fused index_t:
    int32_t
    int64_t

cdef enum:
    WORK_PER_THREAD = 1 << 19  # multiplications
    AHEAD = 16  # nonzeros, whose dense rows are on their way to the cache
    LINE = 16  # floats


cdef inline void fetch(
    const index_t* columns, Py_ssize_t start, Py_ssize_t stop,
    const float* dense, Py_ssize_t stride, Py_ssize_t width,
) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(start, stop):
        for j in range((width + 2 * LINE - 2) // LINE):  # wherever in a line the row starts
            PREFETCH(dense + stride * columns[i], 4 * min(LINE * j, width - 1))


cdef inline void multiply_row(
    const float* values, const index_t* columns, Py_ssize_t count, Py_ssize_t remaining,
    const float* dense, Py_ssize_t stride, Py_ssize_t width, float* out,
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef const float *a
    cdef const float *b
    cdef const float *c
    cdef const float *d
    cdef float p, q, r, s
    for j in range(width):
        out[j] = 0
    # Four rows at a time, so that their cache misses overlap.
    for i in range(0, count - 3, 4):
        fetch(columns, i + AHEAD, min(i + AHEAD + 4, remaining), dense, stride, width)
        p, q, r, s = values[i], values[i + 1], values[i + 2], values[i + 3]
        a, b = dense + stride * columns[i], dense + stride * columns[i + 1]
        c, d = dense + stride * columns[i + 2], dense + stride * columns[i + 3]
        for j in range(width):
            out[j] += (p * a[j] + q * b[j]) + (r * c[j] + s * d[j])
    for i in range(count - count % 4, count):
        fetch(columns, i + AHEAD, min(i + AHEAD + 1, remaining), dense, stride, width)
        p, a = values[i], dense + stride * columns[i]
        for j in range(width):
            out[j] += p * a[j]


def _multiply(
    const float[::1] values, const index_t[::1] columns, const int64_t[::1] starts,
    const float[:, :] dense, float[:, ::1] out,
):
    cdef Py_ssize_t i, width = out.shape[1], stride = dense.strides[0] // <int>sizeof(float)
    cdef int threads = thread_count(None, values.shape[0] * width // WORK_PER_THREAD)
    for i in prange(out.shape[0], nogil=True, schedule="guided", num_threads=threads):
        multiply_row(
            &values[starts[i]], &columns[starts[i]], starts[i + 1] - starts[i],
            starts[out.shape[0]] - starts[i], &dense[0, 0], stride, width, &out[i, 0],
        )


def multiply(matrix, dense, out=None):
    """``matrix @ dense`` in float32, whatever the number of threads. `dense` is 2-D."""
    matrix, dense = checked_csr(matrix), np.require(dense, np.float32, "A")
    if dense.ndim != 2 or matrix.shape[1] != len(dense):
        raise ValueError(f"cannot multiply shapes {matrix.shape} and {dense.shape}")
    if dense.strides[1] != dense.itemsize:
        dense = np.ascontiguousarray(dense)
    shape = (matrix.shape[0], dense.shape[1])
    if out is None:
        out = np.empty(shape, np.float32)
    elif out.shape != shape or np.may_share_memory(out, dense):
        raise ValueError(f"out must be a separate array of shape {shape}")
    values = matrix.data.astype(np.float32, copy=False)
    _multiply(values, matrix.indices, matrix.indptr.astype(np.int64), dense, out)
    return out

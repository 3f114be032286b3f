"""The fast Walsh-Hadamard transform, and (in _srht.pxi) the random projection built on it.

An array is seen as (outer, n, inner), with the transform along n. Stages always run from the
shortest distance to the longest, so the result is the same bits however the work is divided.
"""

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from cython cimport floating
from cython.parallel cimport prange, threadid
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset, strcmp

from affspace._threads cimport thread_count

import numpy as np

cdef extern from *:
    """
    #include "_vector.h"
    #define leaves(...) CALL(leaves, __VA_ARGS__)
    #define columns(...) CALL(columns, __VA_ARGS__)
    #define add_picked(...) CALL(add_picked, __VA_ARGS__)
    #define multiply(...) CALL(tile, __VA_ARGS__)
    #define signed_sums(...) CALL(signed_sums, __VA_ARGS__)
    """
    enum:
        SUMS
        DIGIT_BITS
        PRODUCT
    int LANES_AT(int level, size_t itemsize) noexcept nogil
    void PREFETCH(const void *x, Py_ssize_t bytes) noexcept nogil
    int RADIX_AT(int level) noexcept nogil
    uint64_t column_sign(uint64_t seed, uint64_t column) noexcept nogil
    void leaves(const void *x, const void *signs, void *y, Py_ssize_t count,
                Py_ssize_t distances, double scale) noexcept nogil
    void columns(const void *x, void *y, Py_ssize_t stride, Py_ssize_t width, int radix,
                 double scale) noexcept nogil
    void signed_sums(const void *values, const void *columns, bint wide, Py_ssize_t count,
                     const void *tables, int n_tables, uint64_t seed, double scale, void *y,
                     Py_ssize_t outputs, Py_ssize_t room) noexcept nogil
    void add_picked(const void *x, const void *at, const void *weights, void *y,
                    Py_ssize_t n) noexcept nogil
    void multiply(const void *x, const void *index, Py_ssize_t n, Py_ssize_t row_step,
                  Py_ssize_t step, const void *panel, Py_ssize_t stride, Py_ssize_t depth,
                  Py_ssize_t width, int term, void *out) noexcept nogil

include "_vector.pxi"

cdef enum:
    LARGEST_LEAF = 256  # numbers
    TASK_BYTES = 1 << 16  # the work that a thread takes at a time, as bytes to transform
    THREAD_BYTES = 1 << 17  # the least work that pays for a thread
    SLAB_BYTES = 1 << 26  # a thread's work between two looks for Ctrl-C
    SIDE = 64  # of the largest square of entries that are reordered together
    AHEAD = 8  # how many scattered pieces of memory are asked for before they are needed
    PITCH_BYTES = 8 * SIDE + 64  # between that square's rows in the cache

cdef object empty_like = np.empty_like, ndarray = np.ndarray


cdef inline Py_ssize_t ceil_div(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return (a + b - 1) // b


cdef inline Py_ssize_t leaf_size(size_t itemsize) noexcept nogil:
    return RADIX_AT(vector_level) * LANES_AT(vector_level, itemsize)


cdef int run(void (*work)(const floating *, const void *, Py_ssize_t, int) noexcept nogil,
             const floating *x, const void *job, Py_ssize_t n_tasks, Py_ssize_t task_bytes,
             int threads) except -1:
    """Call `work(x, job, task, thread)` for each task, without the GIL but letting Ctrl-C in."""
    cdef Py_ssize_t slab = threads * ceil_div(SLAB_BYTES, task_bytes), start = 0, stop, task
    while start < n_tasks:
        stop = min(start + slab, n_tasks)
        with nogil:
            if threads == 1:
                for task in range(start, stop):
                    work(x, job, task, 0)
            else:
                for task in prange(start, stop, num_threads=threads, schedule="static"):
                    work(x, job, task, threadid())
        PyErr_CheckSignals()
        start = stop
    return 0


cdef void transform_blocks(const floating *x, const floating *signs, floating *y,
                           Py_ssize_t outer, Py_ssize_t n, Py_ssize_t inner,
                           floating scale) noexcept nogil:
    """Transform x into y on one thread, depth first, so that most stages run in the cache.

    `signs` multiplies x first; it needs `inner` to be 1 and whole leaves.
    """
    cdef Py_ssize_t size = n * inner, leaf = leaf_size(sizeof(floating)), whole, rest, _
    cdef Py_ssize_t base = inner  # the numbers that need no pass over columns
    cdef floating padded[LARGEST_LEAF]
    cdef int radix = 8
    if n == 1 or (inner < leaf and not inner & (inner - 1)):
        base = leaf
        if n == 1 or size <= leaf:
            rest = outer * size & (leaf - 1)
            whole = outer * size - rest
            leaves(x, signs, y, whole, size - inner, scale)
            if rest:
                memcpy(padded, x + whole, rest * sizeof(floating))
                memset(&padded[rest], 0, (leaf - rest) * sizeof(floating))
                leaves(&padded[0], NULL, padded, leaf, size - inner, scale)
                memcpy(y + whole, padded, rest * sizeof(floating))
            return
    # Sixteen rows must each fill a vector, and would evict each other if far apart.
    if size <= 8 * base or (size <= RADIX_AT(vector_level) * base and 16 <= base <= leaf):
        radix = <int>(size // base)
    elif size < 64 * base:  # a small radix is cheapest where its rows are long
        radix = <int>(size // base // 8)
    rest = size // radix
    for _ in range(outer):
        if n > radix:
            transform_blocks(x, signs, y, radix, n // radix, inner, 1)
            columns(y, y, rest, rest, radix, scale)
        else:
            columns(x, y, rest, rest, radix, scale)
        x += size
        y += size
        if signs:
            signs += size


cdef struct Pass:
    void *y
    Py_ssize_t outer, n, inner
    Py_ssize_t step  # the blocks, columns or tiles in one task
    double scale


cdef void blocks_task(const floating *x, const void *job, Py_ssize_t task, int _) noexcept nogil:
    cdef const Pass *p = <const Pass *>job
    cdef Py_ssize_t first = task * p.step, at = first * p.n * p.inner
    transform_blocks(x + at, <floating *>NULL, <floating *>p.y + at, min(p.step, p.outer - first),
                     p.n, p.inner, <floating>p.scale)


cdef void columns_task(const floating *x, const void *job, Py_ssize_t task, int _) noexcept nogil:
    cdef const Pass *p = <const Pass *>job
    cdef Py_ssize_t strips = ceil_div(p.inner, p.step), first = task % strips * p.step
    cdef Py_ssize_t at = task // strips * p.n * p.inner + first
    columns(x + at, <floating *>p.y + at, p.inner, min(p.step, p.inner - first), <int>p.n, p.scale)


cdef int transform_array(const floating *x, Pass p, int threads) except -1:
    """Give threads whole blocks where that is fair; otherwise split the last stages by columns."""
    cdef Py_ssize_t block_bytes = p.n * p.inner * sizeof(floating), radix = min(p.n, 8)
    if p.outer * block_bytes <= TASK_BYTES:  # quicker than handing over the GIL
        transform_blocks(x, <floating *>NULL, <floating *>p.y, p.outer, p.n, p.inner,
                         <floating>p.scale)
        return 0
    if block_bytes <= TASK_BYTES or (
        block_bytes <= SLAB_BYTES and (p.outer % threads == 0 or p.outer > 8 * threads)
    ):
        p.step = ceil_div(TASK_BYTES, block_bytes)
        return run(blocks_task[floating], x, &p, ceil_div(p.outer, p.step), p.step * block_bytes,
                   threads)
    if p.n > radix:
        transform_array(x, Pass(p.y, p.outer * radix, p.n // radix, p.inner, 0, 1), threads)
        x = <const floating *>p.y
    p = Pass(p.y, p.outer, radix, p.n // radix * p.inner, TASK_BYTES // sizeof(floating), p.scale)
    p.step = ceil_div(p.inner, threads * ceil_div(p.inner, threads * p.step) * 64) * 64
    return run(columns_task[floating], x, &p, p.outer * ceil_div(p.inner, p.step),
               radix * p.step * sizeof(floating), threads)


cdef struct Shuffle:
    Pass shape
    bint gray
    bint scattered  # runs are so far apart that they must be fetched, and would evict each other
    Py_ssize_t runs, run  # a tile is `runs` evenly spaced runs of `run` entries
    Py_ssize_t of_run[SIDE]  # where each run moves an entry to
    Py_ssize_t of_entry[SIDE]  # and each place within a run


cdef inline Py_ssize_t natural_row(Py_ssize_t k, Py_ssize_t n, bint gray) noexcept nogil:
    """The row of the Hadamard matrix that is k-th in dyadic order, or (`gray`) in sequency."""
    cdef Py_ssize_t row = 0
    if gray:
        k ^= k >> 1
    while k:
        n >>= 1
        row |= n * (k & 1)
        k >>= 1
    return row


cdef void tabulate(Py_ssize_t *table, Py_ssize_t count, Py_ssize_t step, Py_ssize_t n,
                   bint gray) noexcept:
    cdef Py_ssize_t i
    table[0] = 0
    for i in range(1, count):
        if i & (i - 1):
            table[i] = table[i & (i - 1)] ^ table[i & -i]
        else:
            table[i] = natural_row(i * step, n, gray)


cdef inline void fetch(const void *x, Py_ssize_t offset, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t line
    for line in range(0, size + 63, 64):
        PREFETCH(x, offset + line)


cdef inline void move_tile(const char *x, Py_ssize_t pitch, char *y, Py_ssize_t row,
                           const Shuffle *s, size_t size) noexcept nogil:
    """Write each run of y in turn. `size`, an entry's bytes, is a constant where speed needs it."""
    cdef Py_ssize_t runs = s.runs, i, j, to
    for j in range(s.run):
        if s.scattered and j + AHEAD < s.run:
            fetch(y, ((row ^ s.of_entry[j + AHEAD]) & -runs) * size, runs * size)
        to = row ^ s.of_entry[j]
        for i in range(runs):
            memcpy(y + (to ^ s.of_run[i]) * size, x + i * pitch + j * size, size)


cdef void shuffle_task(const floating *x, const void *job, Py_ssize_t task, int _) noexcept nogil:
    cdef const Shuffle *s = <const Shuffle *>job
    cdef Py_ssize_t n = s.shape.n, size = s.shape.inner * sizeof(floating), tile, row, first, i
    cdef Py_ssize_t tiles = n // (s.runs * s.run), pitch
    cdef const char *source
    cdef char *y = <char *>s.shape.y
    cdef char staged[SIDE * PITCH_BYTES]
    for tile in range(task * s.shape.step, min((task + 1) * s.shape.step, s.shape.outer * tiles)):
        first, row = (tile & -tiles) * s.runs * s.run, (tile & (tiles - 1)) * s.run
        source, pitch = <const char *>x + (first + row) * size, tiles * s.run * size
        if s.scattered:
            for i in range(s.runs):
                fetch(source, (i + AHEAD) * pitch, s.run * size)
                memcpy(&staged[i * PITCH_BYTES], source + i * pitch, s.run * size)
            source, pitch = staged, PITCH_BYTES
        row = first + natural_row(row, n, s.gray)
        if size == 4:
            move_tile(source, pitch, y, row, s, 4)
        elif size == 8:
            move_tile(source, pitch, y, row, s, 8)
        elif size == 16:
            move_tile(source, pitch, y, row, s, 16)
        else:
            move_tile(source, pitch, y, row, s, size)


cdef int shuffle(const floating *x, Pass p, bint gray, int threads) except -1:
    """Move entry k to `natural_row(k)`, which is linear over GF(2), so two tables serve all tiles.

    The reordered matrices are symmetric, so this before the transform reorders its output. A tile
    is the entries that share their middle bits: runs of neighbours both before and after.
    """
    cdef Shuffle s
    cdef Py_ssize_t side = SIDE, size = p.inner * sizeof(floating)
    while side > 1 and side * size > PITCH_BYTES:
        side //= 2
    s.gray, s.runs = gray, min(p.n, side)
    s.run = min(p.n // s.runs, side)
    s.scattered = s.runs > 1 and p.n // s.runs * size > PITCH_BYTES
    tabulate(s.of_run, s.runs, p.n // s.runs, p.n, gray)
    tabulate(s.of_entry, s.run, 1, p.n, gray)
    cdef Py_ssize_t tile = s.runs * s.run
    p.step = ceil_div(TASK_BYTES, tile * size)
    s.shape = p
    return run(shuffle_task[floating], x, &s, ceil_div(p.outer * p.n // tile, p.step),
               4 * p.step * tile * size, threads)


cdef int transform_in_order(const floating *x, Pass p, int order, int threads) except -1:
    if order:
        shuffle(x, p, order == 2, threads)
        x = <const floating *>p.y
    return transform_array(x, p, threads)


cdef size_t real_size(const Py_buffer *view) noexcept:
    """The bytes in each real number of an aligned float or complex buffer; otherwise 0."""
    cdef const char *code = view.format + (view.format[0] == b"Z")
    cdef size_t size = 4 if code[0] == b"f" else 8 if code[0] == b"d" else 0
    return size if size and not code[1] and <uintptr_t>view.buf & (size - 1) == 0 else 0


cdef bint is_packed(const Py_buffer *view) noexcept:
    """Whether the buffer has no gaps and no reversed axes, in whatever order its axes are."""
    cdef Py_ssize_t stride = view.itemsize, d
    while stride < view.len:
        for d in range(view.ndim):
            if view.strides[d] == stride and view.shape[d] > 1:
                stride *= view.shape[d]
                break
        else:
            return False
    return view.len > 0


cdef bint describe(const Py_buffer *x, Py_ssize_t axis, Pass *p) noexcept:
    """Fill in p's shape if x is packed floats, and the axis is a power of two long."""
    cdef Py_ssize_t size = real_size(x)
    axis += x.ndim if axis < 0 else 0
    if not (size and 0 <= axis < x.ndim and is_packed(x)):
        return False
    p.n = x.shape[axis]
    p.inner = x.strides[axis] // size if p.n > 1 else 1
    p.outer = x.len // (p.n * p.inner * size)
    return not p.n & (p.n - 1)


cdef bint can_receive(const Py_buffer *y, const Py_buffer *x, bint may_be_same) noexcept:
    """Whether y is writeable, laid out like x, and either apart from it or exactly on it."""
    cdef uintptr_t a = <uintptr_t>x.buf, b = <uintptr_t>y.buf
    cdef int d
    if y.readonly or y.ndim != x.ndim or not real_size(y) or strcmp(x.format, y.format):
        return False
    for d in range(x.ndim):
        if x.shape[d] != y.shape[d] or (x.shape[d] > 1 and x.strides[d] != y.strides[d]):
            return False
    return may_be_same if a == b else max(a, b) - min(a, b) >= <size_t>x.len


def transform(x, out, Py_ssize_t axis, int order, double power, n_threads):
    """Return the transform of x divided by n ** power, in `out` unless that is None.

    `order` is 0, 1 or 2 for Hadamard, dyadic or sequency. This is the whole cost of a small call,
    so it takes any objects, and returns None, having changed nothing, unless they are ndarrays
    that `describe` and `can_receive` accept, if need be after a small copy.
    """
    cdef Py_buffer source, target
    cdef Pass p
    cdef int threads
    if type(x) is not ndarray or (out is not None and type(out) is not ndarray):
        return None
    PyObject_GetBuffer(x, &source, PyBUF_RECORDS_RO)
    memset(&target, 0, sizeof(target))  # so that releasing it is always safe
    try:
        if not describe(&source, axis, &p):
            if out is None and 0 < source.len <= TASK_BYTES and not is_packed(&source):
                x = x.copy("K")
                return transform(x, None if order else x, axis, order, power, n_threads)
            return None
        if out is None:
            out = empty_like(x)
        PyObject_GetBuffer(out, &target, PyBUF_RECORDS_RO)
        if not can_receive(&target, &source, order == 0):
            return None
        p.y, p.step = target.buf, 0
        p.scale = 1 if power == 0 else 1.0 / p.n if power == 1 else 1 / sqrt(<double>p.n)
        # Threads that share one block must pass its numbers between their caches.
        threads = thread_count(n_threads, source.len // THREAD_BYTES // (1 if p.outer > 1 else 4))
        if real_size(&source) == 4:
            transform_in_order(<const float *>source.buf, p, order, threads)
        else:
            transform_in_order(<const double *>source.buf, p, order, threads)
        return out
    finally:
        PyBuffer_Release(&source)
        PyBuffer_Release(&target)


include "_srht.pxi"

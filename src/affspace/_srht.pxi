# The SRHT: y[i] = sum_j x[j] * sign(j) * (-1) ** popcount(rows[i] & j) / sqrt(m).
#
# A sparse row adds +-x[j] to the m outputs for each nonzero, reading the signs from small tables.
# A dense row is cut into blocks, which are transformed; the remaining stages are needed only at
# the m sampled rows, where they are a signed sum over the blocks.

cdef enum:
    DIGITS = 1 << DIGIT_BITS
    ROW_COST = 4  # writing a row's outputs, in nonzeros
    BAND = 16  # the rows of a strided array that are copied together, to use whole cache lines

cdef struct Projection:
    void *y
    const int64_t *rows
    Py_ssize_t n, width, m, step
    uint64_t seed
    double scale
    # Dense rows
    Py_ssize_t block, row_stride, column_stride
    void *signs  # one a column
    void *weights  # (blocks, m): the sign and scale of each block in each output
    void *scratch
    Py_ssize_t scratch_size  # numbers a thread
    # Sparse rows
    const void *indices
    const void *indptr
    bint wide
    void *tables
    int n_tables
    Py_ssize_t full  # a row with more nonzeros than this is quicker as a dense one


cdef void *address(array) except? NULL:
    """The start of an array's data, valid while the caller holds the array."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
    cdef void *start = view.buf
    PyBuffer_Release(&view)
    return start


cdef void *allocate(list owner, Py_ssize_t size) except NULL:
    """`size` bytes on a cache line's boundary, which live as long as `owner`."""
    memory = np.empty(size + 64, np.uint8)
    owner.append(memory)
    return <void *>(<uintptr_t>address(memory) + 63 & ~<uintptr_t>63)


cdef inline int parity(uint64_t bits) noexcept nogil:
    bits ^= bits >> 32
    bits ^= bits >> 16
    bits ^= bits >> 8
    bits ^= bits >> 4
    return 0x6996 >> (bits & 15) & 1


cdef int plan_dense(const floating *_, Projection *p, Py_ssize_t rows_held, int threads,
                    list owner) except -1:
    cdef Py_ssize_t blocks, b, i
    p.block = LARGEST_LEAF
    while p.block < min(8 * p.m, p.width):
        p.block *= 2
    blocks = ceil_div(p.width, p.block)
    # Held rows are an odd number of cache lines apart, so that they do not evict each other.
    p.scratch_size = p.block + rows_held * (ceil_div(p.width + 1, 16) | 1) * 16
    p.scratch = allocate(owner, threads * p.scratch_size * sizeof(floating))
    p.signs = allocate(owner, blocks * p.block * sizeof(floating))
    p.weights = allocate(owner, blocks * p.m * sizeof(floating))
    cdef floating *signs = <floating *>p.signs
    cdef floating *weights = <floating *>p.weights
    for b in range(blocks):
        for i in range(b * p.block, (b + 1) * p.block):
            signs[i] = 1 - 2 * <int>column_sign(p.seed, i) if i < p.width else 0
        for i in range(p.m):
            weights[b * p.m + i] = <floating>p.scale * (1 - 2 * parity(p.rows[i] & b * p.block))
        PyErr_CheckSignals()
    return 0


cdef void project_row(const floating *x, Py_ssize_t readable, const Projection *p, floating *work,
                      floating *y) noexcept nogil:
    """The last block needs no padded copy if enough numbers follow x: their signs are zero."""
    cdef Py_ssize_t block = p.block, m = p.m, b, size, i
    cdef const int64_t *rows = p.rows
    cdef const floating *source
    cdef const floating *weights = <floating *>p.weights
    memset(y, 0, m * sizeof(floating))
    for b in range(ceil_div(p.width, block)):
        source, size = x + b * block, readable - b * block
        if size < block:
            memcpy(work, source, size * sizeof(floating))
            memset(work + size, 0, (block - size) * sizeof(floating))
            source = work
        transform_blocks(source, <floating *>p.signs + b * block, work, 1, block, 1, 1)
        for i in range(m):
            y[i] += weights[b * m + i] * work[rows[i] & (block - 1)]


cdef void project_short_rows(const floating *x, Py_ssize_t stride, Py_ssize_t count,
                             const Projection *p, floating *work, floating *y) noexcept nogil:
    """Rows shorter than a leaf share one."""
    cdef Py_ssize_t padded = 1, width = p.width, m = p.m, together, row, i
    cdef const floating *signs = <floating *>p.signs
    cdef const int64_t *rows = p.rows
    cdef floating scale = <floating>p.scale
    while padded < width:
        padded *= 2
    while count:
        together = min(count, p.block // padded)
        memset(work, 0, p.block * sizeof(floating))
        for row in range(together):
            for i in range(width):
                work[row * padded + i] = x[row * stride + i] * signs[i]
        transform_blocks(work, <floating *>NULL, work, together, padded, 1, scale)
        for row in range(together):
            for i in range(m):
                y[row * m + i] = work[row * padded + (rows[i] & (padded - 1))]
        x, y, count = x + together * stride, y + together * m, count - together


cdef void dense_task(const floating *x, const void *job, Py_ssize_t task,
                     int thread) noexcept nogil:
    cdef const Projection *p = <const Projection *>job
    cdef Py_ssize_t first = task * p.step, count = min(p.step, p.n - first), i, j
    cdef Py_ssize_t stride = p.row_stride, pitch, ahead
    cdef floating *work = <floating *>p.scratch + thread * p.scratch_size
    cdef floating *band = work + p.block
    cdef floating *y = <floating *>p.y + first * p.m
    x += first * stride
    if p.column_stride != 1:
        pitch = (p.scratch_size - p.block) // p.step
        ahead = 16 * p.column_stride * <Py_ssize_t>sizeof(floating)
        for j in range(p.width):
            for i in range(0, count + 7, 8):
                PREFETCH(x + j * p.column_stride, ahead + i * stride * <Py_ssize_t>sizeof(floating))
            for i in range(count):
                band[i * pitch + j] = x[i * stride + j * p.column_stride]
        x, stride = band, pitch
    if 2 * p.width <= LARGEST_LEAF:
        project_short_rows(x, stride, count, p, work, y)
        return
    for i in range(count):
        project_row(x + i * stride, p.width * (p.n - first - i if stride == p.width else 1), p,
                    work, y + i * p.m)


cdef int run_dense(const floating *x, Projection *p, n_threads) except -1:
    cdef list owner = []
    cdef bint strided = p.column_stride != 1
    cdef Py_ssize_t row_bytes = (p.width + 4 * p.m) * sizeof(floating)
    p.step = min(p.n, ceil_div(TASK_BYTES, row_bytes))
    if strided:
        p.step = min(p.n, ceil_div(p.step, BAND) * BAND)
    cdef Py_ssize_t n_tasks = ceil_div(p.n, p.step)
    cdef int threads = thread_count(n_threads, min(n_tasks, p.n * row_bytes // THREAD_BYTES))
    plan_dense(x, p, p.step if strided else 0, threads, owner)
    return run(dense_task[floating], x, p, n_tasks, p.step * row_bytes, threads)


cdef int plan_sparse(const floating *_, Projection *p, list owner) except -1:
    """For each group of outputs and each digit of a column's number, tabulate H's sign bits."""
    cdef Py_ssize_t lanes = LANES_AT(vector_level, sizeof(floating)), group = SUMS * lanes
    cdef Py_ssize_t halves = sizeof(floating) // 4, entry = lanes * halves, g, t, bit, i, size
    cdef uint64_t word
    cdef uint32_t *table
    cdef uint32_t *single
    p.n_tables = 1
    while (p.width - 1) >> (p.n_tables - 1) * DIGIT_BITS >= DIGITS:
        p.n_tables += 1
    size = ceil_div(p.m, group) * p.n_tables * DIGITS * entry * 4
    p.tables = table = <uint32_t *>allocate(owner, size)
    for g in range(ceil_div(p.m, group)):
        for t in range(p.n_tables):
            memset(table, 0, entry * 4)
            for bit in range(DIGIT_BITS):
                single = table + (entry << bit)
                memset(single, 0, entry * 4)
                for i in range(min(group, p.m - g * group)):
                    word = p.rows[g * group + i] >> (t * DIGIT_BITS + bit) & 1
                    if floating is float:
                        single[i % lanes] |= <uint32_t>word << 31 - i // lanes
                    else:
                        (<uint64_t *>single)[i % lanes] |= word << 63 - i // lanes
                for i in range(entry, entry << bit):
                    single[i] = table[i] ^ single[i & (entry - 1)]
            table += DIGITS * entry
    return 0


cdef inline Py_ssize_t index_at(const void *indices, bint wide, Py_ssize_t i) noexcept nogil:
    return (<const int64_t *>indices)[i] if wide else (<const int32_t *>indices)[i]


cdef Py_ssize_t first_row(const Projection *p, Py_ssize_t task) noexcept nogil:
    """Tasks hold equal work, however uneven the rows."""
    cdef Py_ssize_t low = 0, high = p.n, middle
    while low < high:
        middle = (low + high) // 2
        if index_at(p.indptr, p.wide, middle) + ROW_COST * middle < task * p.step:
            low = middle + 1
        else:
            high = middle
    return low


cdef void sparse_task(const floating *x, const void *job, Py_ssize_t task,
                      int thread) noexcept nogil:
    cdef const Projection *p = <const Projection *>job
    cdef Py_ssize_t lanes = LANES_AT(vector_level, sizeof(floating)), group = SUMS * lanes
    cdef Py_ssize_t row, start, count, i
    cdef const floating *tables
    cdef floating *y
    cdef floating *work
    for row in range(first_row(p, task), first_row(p, task + 1)):
        start = index_at(p.indptr, p.wide, row)
        count = index_at(p.indptr, p.wide, row + 1) - start
        y = <floating *>p.y + row * p.m
        if count > p.full:
            work = <floating *>p.scratch + thread * p.scratch_size
            memset(work + p.block, 0, p.width * sizeof(floating))
            for i in range(start, start + count):
                work[p.block + index_at(p.indices, p.wide, i)] += x[i]
            project_row(work + p.block, p.width, p, work, y)
            continue
        i, tables = 0, <const floating *>p.tables
        while i < p.m:
            signed_sums(x + start, <const char *>p.indices + start * (8 if p.wide else 4), p.wide,
                        count, tables, p.n_tables, p.seed, p.scale, y + i, p.m - i)
            i += group
            tables += p.n_tables * DIGITS * lanes


cdef bint has_full_row(const Projection *p) noexcept:
    """A span of rows with few nonzeros in all has no full one, so most rows need no look."""
    cdef Py_ssize_t row = 0, span = 1, stop
    while row < p.n:
        stop = min(row + span, p.n)
        if index_at(p.indptr, p.wide, stop) - index_at(p.indptr, p.wide, row) <= p.full:
            row, span = stop, 2 * span
        elif span == 1:
            return True
        else:
            span //= 2
    return False


cdef int run_sparse(const floating *x, Projection *p, n_threads) except -1:
    cdef list owner = []
    cdef Py_ssize_t groups = ceil_div(p.m * sizeof(floating), 512)
    cdef Py_ssize_t nonzero_bytes = 64 * groups  # a nonzero takes as long as transforming these
    cdef Py_ssize_t work = index_at(p.indptr, p.wide, p.n) + ROW_COST * p.n
    cdef int threads = thread_count(n_threads, min(p.n, work * nonzero_bytes // THREAD_BYTES))
    p.step = ceil_div(TASK_BYTES, nonzero_bytes)
    p.full = (p.width + LARGEST_LEAF) // (nonzero_bytes // sizeof(floating)) * 2 + 16
    plan_sparse(x, p, owner)
    if has_full_row(p):
        plan_dense(x, p, 1, threads, owner)
    return run(sparse_task[floating], x, p, ceil_div(work, p.step), p.step * nonzero_bytes, threads)


cdef object begin(Projection *p, shape, dtype, rows, uint64_t seed):
    """Fill in what both projections need, and return the array for their result."""
    p.n, p.width = shape
    p.rows, p.m, p.seed = <const int64_t *>address(rows), len(rows), seed
    p.scale = 1 / sqrt(<double>p.m)
    y = np.empty((p.n, p.m), dtype)
    p.y = address(y)
    return y


def project_dense(X, rows, uint64_t seed, n_threads):
    """Project an aligned, non-empty float matrix of any strides; `rows` is contiguous int64."""
    cdef Projection p
    y = begin(&p, X.shape, X.dtype, rows, seed)
    p.row_stride, p.column_stride = X.strides[0] // X.itemsize, X.strides[1] // X.itemsize
    if X.itemsize == 4:
        run_dense(<const float *>address(X), &p, n_threads)
    else:
        run_dense(<const double *>address(X), &p, n_threads)
    return y


def project_sparse(X, rows, uint64_t seed, n_threads):
    """Project a matrix that `checked_csr` returned."""
    cdef Projection p
    data, indices, indptr = X.data, X.indices, X.indptr
    y = begin(&p, X.shape, X.dtype, rows, seed)
    p.indices, p.indptr, p.wide = address(indices), address(indptr), indptr.itemsize == 8
    if data.itemsize == 4:
        run_sparse(<const float *>address(data), &p, n_threads)
    else:
        run_sparse(<const double *>address(data), &p, n_threads)
    return y

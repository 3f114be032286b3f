# The SRHT: y[i] = sum_j x[j] * sign(j) * (-1) ** popcount(rows[i] & j) / sqrt(m).
#
# A sparse row adds +-x[j] to the m outputs for each nonzero, reading the signs from small tables.
# A dense row is cut into blocks, which are transformed; the remaining stages are needed only at
# the m sampled rows, where they are a signed sum over the blocks. Where the projection's whole
# matrix is tiny, a product with it is quicker.

cdef enum:
    DIGITS = 1 << DIGIT_BITS
    ROW_COST = 4  # writing a row's outputs, in nonzeros
    BAND = 32  # the rows of a strided array that go together, to use whole cache lines
    MATRIX_BYTES = 1 << 16  # the largest matrix that is made
    GAP_BYTES = 1 << 14

cdef struct Projection:
    void *y
    const int64_t *rows
    Py_ssize_t n, width, m, step
    uint64_t seed
    double scale
    # Dense rows
    Py_ssize_t block, row_stride, column_stride
    void *signs  # one a column
    Py_ssize_t *picks  # (m,): where in a transformed block each output reads
    void *weights  # (blocks, m): the sign of each block in each output
    void *matrix  # (width, pitch): m columns, padded to whole vectors
    Py_ssize_t pitch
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


cdef Py_ssize_t block_size(const Projection *p) noexcept:
    cdef Py_ssize_t block = LARGEST_LEAF
    while block < min(8 * p.m, p.width):
        block *= 2
    return block


cdef int plan_scratch(const floating *_, Projection *p, Py_ssize_t size, int threads,
                      list owner) except -1:
    # The gap keeps one thread's prefetches out of the next one's numbers.
    p.scratch_size = ceil_div(size, 16) * 16 + GAP_BYTES // sizeof(floating)
    p.scratch = allocate(owner, threads * p.scratch_size * sizeof(floating))
    return 0


cdef int plan_blocks(const floating *_, Projection *p, list owner) except -1:
    cdef Py_ssize_t b, i
    p.block = block_size(p)
    cdef Py_ssize_t blocks = ceil_div(p.width, p.block)
    p.signs = allocate(owner, blocks * p.block * sizeof(floating))
    p.weights = allocate(owner, blocks * p.m * sizeof(floating))
    p.picks = <Py_ssize_t *>allocate(owner, p.m * sizeof(Py_ssize_t))
    cdef floating *signs = <floating *>p.signs
    cdef floating *weights = <floating *>p.weights
    for i in range(p.m):
        p.picks[i] = p.rows[i] & (p.block - 1)
    for b in range(blocks):
        for i in range(b * p.block, (b + 1) * p.block):
            signs[i] = 1 - 2 * <int>column_sign(p.seed, i) if i < p.width else 0
        for i in range(p.m):
            weights[b * p.m + i] = 1 - 2 * parity(p.rows[i] & b * p.block)
        PyErr_CheckSignals()
    return 0


cdef void project_row(const floating *x, Py_ssize_t readable, const Projection *p, floating *work,
                      floating *y) noexcept nogil:
    """The last block needs no padded copy if enough numbers follow x: their signs are zero."""
    cdef Py_ssize_t block = p.block, b, size
    cdef const floating *source
    memset(y, 0, p.m * sizeof(floating))
    for b in range(ceil_div(p.width, block)):
        source, size = x + b * block, readable - b * block
        if size < block:
            memcpy(work, source, size * sizeof(floating))
            memset(work + size, 0, (block - size) * sizeof(floating))
            source = work
        transform_blocks(source, <floating *>p.signs + b * block, work, 1, block, 1,
                         <floating>p.scale)
        add_picked(work, p.picks, <floating *>p.weights + b * p.m, y, p.m)


cdef void rows_task(const floating *x, const void *job, Py_ssize_t task, int thread) noexcept nogil:
    cdef const Projection *p = <const Projection *>job
    cdef Py_ssize_t row
    for row in range(task * p.step, min((task + 1) * p.step, p.n)):
        project_row(x + row * p.row_stride, p.width * (p.n - row if p.row_stride == p.width else 1),
                    p, <floating *>p.scratch + thread * p.scratch_size, <floating *>p.y + row * p.m)


cdef void band_task(const floating *x, const void *job, Py_ssize_t task, int thread) noexcept nogil:
    """The same sums as `project_row`, for rows that lie side by side, as a data frame's do."""
    cdef const Projection *p = <const Projection *>job
    cdef Py_ssize_t first = task * p.step, count = min(p.step, p.n - first), m = p.m
    cdef Py_ssize_t stride = p.row_stride, size = sizeof(floating), b, used, i, j
    cdef floating *work = <floating *>p.scratch + thread * p.scratch_size
    cdef floating *sums = work + p.block * count
    cdef floating *y = <floating *>p.y + first * m
    cdef const floating *source
    cdef floating sign
    memset(sums, 0, m * count * size)
    for b in range(ceil_div(p.width, p.block)):
        used = min(p.block, p.width - b * p.block)
        for j in range(used):
            source = x + first * stride + (b * p.block + j) * p.column_stride
            sign = (<floating *>p.signs)[b * p.block + j]
            fetch(source, 2 * AHEAD * p.column_stride * size, BAND * size)
            for i in range(count):
                work[j * count + i] = sign * source[i * stride]
        memset(work + used * count, 0, (p.block - used) * count * size)
        transform_blocks(work, <floating *>NULL, work, 1, p.block, count, <floating>p.scale)
        for j in range(m):
            source, sign = work + p.picks[j] * count, (<floating *>p.weights)[b * m + j]
            for i in range(count):
                sums[j * count + i] += sign * source[i]
    for i in range(count):
        for j in range(m):
            y[i * m + j] = sums[j * count + i]


cdef int plan_matrix(const floating *_, Projection *p, list owner) except -1:
    """H's column j is the product of its columns for j's bits."""
    cdef Py_ssize_t pitch = p.pitch, i, j
    cdef floating *matrix = <floating *>allocate(owner, p.width * pitch * sizeof(floating))
    cdef floating scale
    for j in range(p.width):
        if j & (j - 1):
            for i in range(pitch):
                matrix[j * pitch + i] = (
                    matrix[(j & -j) * pitch + i] * matrix[(j & (j - 1)) * pitch + i]
                )
        else:
            for i in range(pitch):
                matrix[j * pitch + i] = 1 - 2 * (i < p.m and p.rows[i] & j != 0)
    for j in range(p.width):
        scale = <floating>p.scale * (1 - 2 * <int>column_sign(p.seed, j))
        for i in range(pitch):
            matrix[j * pitch + i] *= scale
    p.matrix = matrix
    return 0


cdef void product_task(const floating *x, const void *job, Py_ssize_t task,
                       int thread) noexcept nogil:
    cdef const Projection *p = <const Projection *>job
    cdef Py_ssize_t stop = min((task + 1) * p.step, p.n), m = p.m, first, count, row
    cdef Py_ssize_t line = 64 // sizeof(floating)
    cdef floating *work = <floating *>p.scratch + thread * p.scratch_size
    cdef floating *y = <floating *>p.y
    cdef bint direct
    first = task * p.step
    while first < stop:
        count = min(BAND, stop - first)
        direct = count == BAND and m == p.pitch  # the product pads both its rows and its columns
        multiply(x + first * p.row_stride, NULL, count, p.row_stride, p.column_stride, p.matrix,
                 p.pitch, p.width, p.pitch, PRODUCT, y + first * m if direct else work)
        for row in range(0 if direct else count):
            if m <= line <= (stop - first - row) * m:  # a fixed size is quick; the rest is redone
                memcpy(y + (first + row) * m, work + row * p.pitch, 64)
            else:
                memcpy(y + (first + row) * m, work + row * p.pitch, m * sizeof(floating))
        first += count


cdef int run_dense(const floating *x, Projection *p, n_threads) except -1:
    """The method depends on the projection alone, so that a row's result does too."""
    cdef list owner = []
    cdef Py_ssize_t lanes = LANES_AT(vector_level, sizeof(floating)), block = block_size(p)
    cdef Py_ssize_t row_bytes = (p.width + 4 * p.m) * sizeof(floating)
    p.pitch = ceil_div(p.m, lanes) * lanes
    # In multiply-adds of vectors, a transform costs about 10 for each vector, and a pick 1.
    cdef bint product = p.width <= MATRIX_BYTES // (p.pitch * <Py_ssize_t>sizeof(floating)) and (
        p.width * p.pitch <= ceil_div(p.width, block) * (10 * block + p.m * lanes)
    )
    cdef bint strided = p.column_stride != 1
    p.step = ceil_div(TASK_BYTES, row_bytes)
    if product or strided:
        p.step = min(p.n, ceil_div(p.step, BAND) * BAND if product else BAND)
    cdef Py_ssize_t n_tasks = ceil_div(p.n, p.step)
    cdef int threads = thread_count(n_threads, min(n_tasks, p.n * row_bytes // THREAD_BYTES))
    if product:
        plan_matrix(x, p, owner)
        plan_scratch(x, p, BAND * p.pitch + 16, threads, owner)
        return run(product_task[floating], x, p, n_tasks, p.step * row_bytes, threads)
    plan_blocks(x, p, owner)
    if strided:
        plan_scratch(x, p, (block + p.m) * p.step, threads, owner)
        return run(band_task[floating], x, p, n_tasks, p.step * row_bytes, threads)
    plan_scratch(x, p, block, threads, owner)
    return run(rows_task[floating], x, p, n_tasks, p.step * row_bytes, threads)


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
    cdef Py_ssize_t stop = first_row(p, task + 1), row, start, count, i
    cdef const floating *tables
    cdef floating *y
    cdef floating *work
    for row in range(first_row(p, task), stop):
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
                        count, tables, p.n_tables, p.seed, p.scale, y + i, p.m - i,
                        (stop - row) * p.m - i)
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
        plan_blocks(x, p, owner)
        plan_scratch(x, p, p.block + p.width, threads, owner)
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

# Dense and CSR rows under a metric: their norms, one pair's distance, and which are equal.

METRICS = ("euclidean", "sqeuclidean", "cosine", "manhattan")
cdef enum Metric:
    EUCLIDEAN, SQEUCLIDEAN, COSINE, MANHATTAN

cdef struct Data:
    Metric metric
    Py_ssize_t n, d
    bint single  # float32; CSR values are always float64
    const char *values
    const Py_ssize_t *starts  # CSR's indptr, or NULL if dense
    const int *columns  # sorted in each row, without repeats or stored zeros
    double *norms  # each row's distance from zero, squared unless the metric is Manhattan
    double row_cost  # of reading one row
    double pair_cost  # of one distance, when many are taken together


cdef inline int term_of(const Data *data) noexcept nogil:
    return ABSOLUTE if data.metric == MANHATTAN else SQUARE


cdef inline Py_ssize_t item_size(const Data *data) noexcept nogil:
    return 4 if data.single else 8


cdef inline Py_ssize_t row_start(const Data *data, Py_ssize_t i) noexcept nogil:
    return data.starts[i] if data.starts else i * data.d


cdef inline Py_ssize_t row_size(const Data *data, Py_ssize_t i) noexcept nogil:
    return data.starts[i + 1] - data.starts[i] if data.starts else data.d


cdef inline const void *row_values(const Data *data, Py_ssize_t i) noexcept nogil:
    return data.values + row_start(data, i) * item_size(data)


cdef inline double row_scale(const Data *data, Py_ssize_t i) noexcept nogil:
    """The cosine metric sees unit vectors, and leaves a zero row as it is."""
    return 1 / sqrt(data.norms[i]) if data.metric == COSINE and data.norms[i] > 0 else 1


cdef inline double get(bint single, const void *x, Py_ssize_t i) noexcept nogil:
    return (<const float *>x)[i] if single else (<const double *>x)[i]


cdef inline void put(bint single, void *x, Py_ssize_t i, double value) noexcept nogil:
    if single:
        (<float *>x)[i] = <float>value
    else:
        (<double *>x)[i] = value


cdef double load_row(
    const Data *data, Py_ssize_t i, const double *origin, double *out
) noexcept nogil:
    """Write the scaled row, less `origin`, into `out`, and return its squared length."""
    cdef Py_ssize_t k
    cdef double scale = row_scale(data, i)
    if not data.starts:
        return shift(data.single, row_values(data, i), scale, origin, data.d, out)
    memset(out, 0, data.d * sizeof(double))
    for k in range(data.starts[i], data.starts[i + 1]):
        out[data.columns[k]] = get(False, data.values, k)
    return shift(False, out, scale, origin, data.d, out)


cdef double pair_distance(const Data *x, Py_ssize_t i, const Data *y, Py_ssize_t j) noexcept nogil:
    """One distance, from differences in double precision, and not yet rooted if Euclidean."""
    cdef:
        double a = row_scale(x, i), b = row_scale(y, j), total = 0, step
        Py_ssize_t p = row_start(x, i), p_end = p + row_size(x, i)
        Py_ssize_t q = row_start(y, j), q_end = q + row_size(y, j)
        bint in_x, in_y
    if not x.starts:
        total = gap(x.single, row_values(x, i), a, row_values(y, j), b, x.d, term_of(x))
    else:
        while p < p_end or q < q_end:
            in_x = q == q_end or p < p_end and x.columns[p] <= y.columns[q]
            in_y = p == p_end or q < q_end and y.columns[q] <= x.columns[p]
            step = a * get(False, x.values, p) if in_x else 0
            step -= b * get(False, y.values, q) if in_y else 0
            total += fabs(step) if x.metric == MANHATTAN else step * step
            p += in_x
            q += in_y
    if x.metric != COSINE:
        return total
    if x.norms[i] == 0 or y.norms[j] == 0:
        return 1
    return total / 2 if total > 1e-30 else 0  # parallel rows differ by their scales' rounding


cdef void measure_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *_scratch
) noexcept nogil:
    cdef Data *data = <Data *>context
    cdef const void *row
    cdef Py_ssize_t i
    for i in range(start, stop):
        row = row_values(data, i)
        data.norms[i] = gap(data.single, row, 1, row, 0, row_size(data, i), term_of(data))


cdef class Rows:
    """A matrix under a metric, as `_medoids_input.py` prepares it for the kernels."""

    cdef Data data
    cdef object arrays
    cdef readonly object matrix, metric, norms, dtype, n_threads

    def __init__(self, matrix, metric, n_threads):
        cdef const Py_ssize_t[::1] starts
        cdef const int[::1] columns
        cdef Data *data = &self.data
        self.matrix, self.metric, self.n_threads = matrix, metric, n_threads
        data.metric = METRICS.index(metric)
        data.n, data.d = matrix.shape
        if isinstance(matrix, np.ndarray):
            values = matrix
        else:
            values = np.require(matrix.data, np.float64, ("C", "A"))
            starts = np.require(matrix.indptr, np.intp, ("C", "A"))
            columns = np.require(matrix.indices, np.intc, ("C", "A"))
            data.starts, data.columns = &starts[0], &columns[0]
            self.arrays = values, starts, columns
        self.dtype, self.norms = values.dtype, np.empty(data.n)
        data.single = values.itemsize == 4
        data.values, data.norms = address(values), <double *>address(self.norms)
        cdef double depth = values.size / <double>max(data.n, 1)
        data.row_cost = 16 + depth / 3
        data.pair_cost = 2 + depth / 10 if data.starts else (24 + depth) * values.itemsize / 112
        cdef Job job = new_job(n_threads, data.n * data.row_cost)
        try:
            with nogil:
                sweep(&job, measure_rows, data, data.n, data.row_cost)
        finally:
            release(&job, NULL)

    def __len__(self):
        return self.data.n


cdef char *address(array) except? NULL:
    """Where a C-contiguous array of any type starts."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef char *start = <char *>view.buf
    PyBuffer_Release(&view)
    return start


cdef inline uint64_t scramble(uint64_t bits) noexcept nogil:
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL
    return (bits ^ bits >> 29) * 0x9E3779B97F4A7C15ULL


cdef inline double direction(Py_ssize_t column) noexcept nogil:
    return (scramble(column + 1) >> 11) / 9007199254740992.0 - 0.5


cdef struct Projection:
    const Data *data
    const Py_ssize_t *index
    double *directions
    double *keys


cdef void project_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *_scratch
) noexcept nogil:
    cdef Projection *p = <Projection *>context
    cdef const Data *data = p.data
    cdef Py_ssize_t i, k, row
    for i in range(start, stop):
        row = p.index[i]
        if data.starts:
            p.keys[i] = 0
            for k in range(data.starts[row], data.starts[row + 1]):
                p.keys[i] += get(False, data.values, k) * direction(data.columns[k])
        else:
            p.keys[i] = dot(data.single, row_values(data, row), p.directions, data.d)


cdef Py_ssize_t *match_equal_rows(
    Job *job, const Data *data, const Py_ssize_t *index, Py_ssize_t n, double *keys
) except NULL nogil:
    """For each of the rows `index`, the first position there that holds an equal row.

    `keys` receives the rows' projections on a fixed direction. A row is compared only with the
    first of its key, so the cost stays linear, at the price of a rare missed match.
    """
    cdef Projection projection = Projection(data, index, NULL, keys)
    cdef Py_ssize_t i, slot, other, size = 2 * n + 1
    cdef uint64_t bits = 0
    if not data.starts:
        projection.directions = take_doubles(job, data.d)
        for i in range(data.d):
            projection.directions[i] = direction(i)
    sweep(job, project_rows, &projection, n, data.row_cost)
    cdef Py_ssize_t *firsts = take_indices(job, n)
    cdef Py_ssize_t *table = <Py_ssize_t *>take(job, size * sizeof(Py_ssize_t), True)
    for i in range(n):
        memcpy(&bits, keys + i, sizeof(bits))
        slot = (scramble(bits) >> 16) % size
        while table[slot] and keys[table[slot] - 1] != keys[i]:
            slot = slot + 1 if slot + 1 < size else 0
        if not table[slot]:
            table[slot] = i + 1
        other = table[slot] - 1
        firsts[i] = other if other != i and same_point(data, index[i], index[other]) else i
    return firsts


cdef inline bint same_point(const Data *data, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    return data.norms[i] == 0 == data.norms[j] or pair_distance(data, i, data, j) == 0


def match_rows(Rows rows, const Py_ssize_t[::1] index):
    """For the rows `index`: where the first equal row is, and a sort key made of their values."""
    cdef Py_ssize_t n = index.shape[0]
    firsts, keys = np.empty(n, np.intp), np.empty(n)
    cdef void *out = address(firsts)
    cdef double *projections = <double *>address(keys)
    cdef Job job = new_job(rows.n_threads, n * rows.data.row_cost)
    try:
        with nogil:
            memcpy(
                out, match_equal_rows(&job, &rows.data, &index[0], n, projections),
                n * sizeof(Py_ssize_t),
            )
    finally:
        release(&job, NULL)
    return firsts, keys

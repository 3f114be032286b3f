# Lower bounds on f(x) = sum of w_j d(x, x_j), each at a cost that is linear in the members.
#
# A bound holds whatever centre, scale or buckets it is given: those only make it tight. Each gives
# up a margin for its rounding, so the medoid is never pruned.

cdef struct Frame:
    Cluster *cluster
    double *centre
    double *spreads  # about each feature's mean distance from the centre
    double nearest  # about the squared distance from the centre to the medoid
    Py_ssize_t size  # the width of the moment matrix, the buckets a feature, or the columns' stride
    double *table  # what one pass over the members found


cdef int open_frame(Cluster *c, Frame *frame) except -1 nogil:
    frame.cluster = c
    frame.centre = take_doubles(&c.job, c.data.d)
    frame.spreads = take_doubles(&c.job, c.data.d)
    return 0


cdef int centre_on_median(Cluster *c, Frame *frame) except -1 nogil:
    """Take a few of Weiszfeld's steps towards the geometric median of a sample of the members."""
    cdef:
        Py_ssize_t d = c.data.d, size = 64 + c.m // 64, i, j = 0, k, step
        Py_ssize_t *sample = take_indices(&c.job, size)
        double *z = take_doubles(&c.job, d)
        double *move = take_doubles(&c.job, d)
        double passed = c.weights[0], square, pull, pulls, least_square
    open_frame(c, frame)
    for i in range(size):
        while passed < (i + 0.5) * c.weight / size and j + 1 < c.m:
            j += 1
            passed += c.weights[j]
        sample[i] = c.members[j]
    for step in range(4):
        pulls, least_square = 0, INFINITY
        for i in range(size):
            square = load_row(c.data, sample[i], frame.centre, z)
            least_square = min(least_square, square)
            pull = 1 / sqrt(square + frame.nearest + 1e-280) if step else 1
            pulls += pull
            add_rows(False, z, 1, d, &pull, move)
            if step == 3 and c.data.metric == MANHATTAN:
                for k in range(d):
                    frame.spreads[k] += pull * fabs(z[k])
        for k in range(d):
            frame.centre[k] += move[k] / pulls
            frame.spreads[k] /= pulls
            move[k] = 0
        frame.nearest = max(least_square, (size / pulls) ** 2 / 32) if step else 0
    return 0


cdef int centre_on_lump(Cluster *c, Frame *frame) except -1 nogil:
    """Take the mean of the candidates around one whose bound is poor."""
    cdef:
        Py_ssize_t d = c.data.d, size = min(256, c.n_alive), step = c.n_alive // size, i, pivot = 0
        double[256] squares
        double *z = take_doubles(&c.job, d)
        double *total = take_doubles(&c.job, d)
        double least_square = INFINITY, count = 0, one = 1
    open_frame(c, frame)
    for i in range(size):
        pivot = i if c.alive[i * step].bound < c.alive[pivot * step].bound else pivot
    load_row(c.data, alive_row(c, pivot * step), total, frame.centre)
    for i in range(size):
        squares[i] = load_row(c.data, alive_row(c, i * step), frame.centre, z)
        least_square = min(least_square, squares[i] if squares[i] else INFINITY)
    for i in range(size):
        if squares[i] <= 3 * least_square:
            load_row(c.data, alive_row(c, i * step), frame.centre, z)
            add_rows(False, z, 1, d, &one, total)
            count += 1
    count = 1 / count
    add_rows(False, total, 1, d, &count, frame.centre)
    frame.nearest = least_square / 2 if least_square < INFINITY else 1
    return 0


# ---- Squared Euclidean and cosine: f(x) = W |x - mean|^2 + a constant

cdef void sum_members(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *totals, void *z
) noexcept nogil:
    cdef Frame *frame = <Frame *>context
    cdef Cluster *c = frame.cluster
    cdef Py_ssize_t j
    for j in range(start, stop):
        load_row(c.data, c.members[j], frame.centre, <double *>z)
        add_rows(False, z, 1, c.data.d, c.weights + j, totals)


cdef void measure_from_mean(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *z
) noexcept nogil:
    cdef Frame *frame = <Frame *>context
    cdef Cluster *c = frame.cluster
    cdef Py_ssize_t i, row
    for i in range(start, stop):
        row = alive_row(c, i)
        load_row(c.data, row, frame.centre, <double *>z)
        c.alive[i].bound = shift(False, z, 1, frame.table, c.data.d, <double *>z)
        # A zero row is at cosine distance 1 = (|0 - y|^2 + 1) / 2 from a unit vector y.
        c.alive[i].bound += c.data.metric == COSINE and c.data.norms[row] == 0


cdef int rank_by_mean(Cluster *c) except -1 nogil:
    """Replace the bounds by numbers that order the candidates exactly as f does."""
    cdef Frame frame
    cdef Py_ssize_t k, d = c.data.d
    cdef double cost = 2 * (16 + d / 3.0)
    open_frame(c, &frame)
    load_row(c.data, alive_row(c, 0), frame.spreads, frame.centre)  # far from zero, sums cancel
    frame.table = sweep(&c.job, sum_members, &frame, c.m, cost, d, d * sizeof(double))
    for k in range(d):
        frame.table[k] /= c.weight
    sweep(&c.job, measure_from_mean, &frame, c.n_alive, cost, 0, d * sizeof(double))
    return 0


# ---- Manhattan: each feature's values go into buckets. A member in a lower bucket than x is
# x - x_j away and one in a higher bucket x_j - x; those in x's own are at least |sum of x - x_j|.
# The table has four numbers a bucket: its weight, its weighted sum, and the same for the lower
# buckets less the higher.

cdef inline double *bucket_of(
    const Frame *frame, double *table, Py_ssize_t k, double z
) noexcept nogil:
    cdef double place = min(max(z * frame.spreads[k] + frame.size / 2.0, 0), frame.size - 1)
    return table + 4 * (k * frame.size + <Py_ssize_t>place)


cdef void fill_buckets(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *table, void *scratch
) noexcept nogil:
    cdef:
        Frame frame = (<Frame *>context)[0]
        Cluster *c = frame.cluster
        double *z = <double *>scratch
        double *bucket
        double weight
        Py_ssize_t j, k, d = c.data.d
    for j in range(start, stop):
        load_row(c.data, c.members[j], frame.centre, z)
        weight = c.weights[j]
        for k in range(d):
            bucket = bucket_of(&frame, table, k, z[k])
            bucket[0], bucket[1] = bucket[0] + weight, bucket[1] + weight * z[k]


cdef void bound_from_buckets(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *scratch
) noexcept nogil:
    cdef:
        Frame frame = (<Frame *>context)[0]
        Cluster *c = frame.cluster
        double *z = <double *>scratch
        double *bucket
        double total, reach
        Py_ssize_t i, k, d = c.data.d
    for i in range(start, stop):
        reach, total = sqrt(d * load_row(c.data, alive_row(c, i), frame.centre, z)), 0
        for k in range(d):
            bucket = bucket_of(&frame, frame.table, k, z[k])
            total += fabs(bucket[0] * z[k] - bucket[1]) + bucket[2] * z[k] - bucket[3]
        raise_bound(c, i, total - 2 * c.margin * (fabs(total) + c.weight * reach))


cdef inline double bucket_cost(const Data *data) noexcept nogil:
    """A member's cost in either pass."""
    return 3.0 * data.d + 30


cdef int bound_by_buckets(Cluster *c) except -1 nogil:
    cdef:
        Frame frame
        Py_ssize_t d = c.data.d, room = d * sizeof(double), k, b, item
        double *column
        double balance
    centre_on_median(c, &frame)
    frame.size = <Py_ssize_t>min(20 + 2 * pow(c.m, 1.0 / d), c.m / 8.0 + 2, 65536)
    for k in range(d):  # the buckets span three spreads on each side
        frame.spreads[k] = frame.size / (6 * frame.spreads[k] + 1e-150)
    frame.table = sweep(
        &c.job, fill_buckets, &frame, c.m, bucket_cost(c.data), 4 * d * frame.size, room
    )
    for k in range(d):
        for item in range(2):
            column, balance = frame.table + 4 * k * frame.size + item, 0
            for b in range(frame.size):
                balance -= column[4 * b]
            for b in range(frame.size):
                column[4 * b + 2] = balance + column[4 * b]
                balance += 2 * column[4 * b]
    sweep(&c.job, bound_from_buckets, &frame, c.n_alive, bucket_cost(c.data), 0, room)
    return 0


# ---- CSR, at a cost in the nonzeros: f is what it would be if no rows overlapped, less a gain.
# With n for the norms, and t_j = x . x_j:
#     squared, cosine  d = n + n_j - 2 t_j, exactly
#     Manhattan        a column's entries of x's sign take off 2 min(|x|, |x_j|) each
#     Euclidean        sqrt(a - 2t) >= sqrt(a) - 2 max(t, 0) / sqrt(a), for a = n + n_j

cdef inline double *column_sums(const Cluster *c, Py_ssize_t k, bint negative) noexcept nogil:
    """The weight and the weighted size of one sign's entries, in the column of entry k."""
    return c.by_column + 4 * <Py_ssize_t>c.data.columns[k] + 2 * negative


cdef void bound_by_columns(Cluster *c) noexcept nogil:
    cdef:
        const Data *data = c.data
        const double *values = <const double *>data.values
        double *sums
        double shortest = INFINITY, apart = 0, weight, gain, size, total
        Py_ssize_t i, k, row
    for i in range(c.n_alive):
        shortest = min(shortest, data.norms[alive_row(c, i)])
    for i in range(c.m):
        row = c.members[i]
        weight = c.weights[i] * row_scale(data, row)
        if data.metric == EUCLIDEAN:
            apart += weight * sqrt(shortest + data.norms[row])
            weight /= sqrt(shortest + data.norms[row]) + 1e-300
        else:
            apart += weight * data.norms[row]
        for k in range(data.starts[row], data.starts[row + 1]):
            sums = column_sums(c, k, values[k] < 0)
            sums[0], sums[1] = sums[0] + weight, sums[1] + weight * fabs(values[k])
    for i in range(c.n_alive):
        row, gain = alive_row(c, i), 0
        for k in range(data.starts[row], data.starts[row + 1]):
            sums, size = column_sums(c, k, values[k] < 0), fabs(values[k])
            if data.metric == MANHATTAN:
                gain += min(size * sums[0], sums[1])
            elif data.metric == EUCLIDEAN:
                gain += size * sums[1]
            else:
                gain += size * (sums[1] - column_sums(c, k, values[k] > 0)[1])
        if data.metric == EUCLIDEAN:  # Minkowski's inequality carries `apart` to longer rows
            total = sqrt(apart * apart + c.weight * c.weight * (data.norms[row] - shortest))
        elif data.metric == COSINE:
            total, gain = c.weight, gain * row_scale(data, row) / 2
        else:
            total = apart + c.weight * data.norms[row]
        raise_bound(c, i, total * (1 - 2 * c.margin) - 2 * gain)
        if data.metric == SQEUCLIDEAN or data.metric == COSINE:
            c.best = min(c.best, total * (1 + 2 * c.margin) - 2 * gain)
    for i in range(c.m):
        for k in range(data.starts[c.members[i]], data.starts[c.members[i] + 1]):
            memset(column_sums(c, k, False), 0, 4 * sizeof(double))

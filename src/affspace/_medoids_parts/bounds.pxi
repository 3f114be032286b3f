# Lower bounds on f(x) = sum of w_j d(x, x_j), each at a cost that is linear in the members.
#
# A bound holds whatever centre, scale or buckets it is given: those only make it tight. Each gives
# up a margin for its rounding, so the medoid is never pruned.

cdef enum:
    CUT_FEATURES = 8  # the most features in which cutting planes pay
    STRIP = 16  # floats in a strip of the moment matrix; `range` needs its step as a literal
    MOMENT_ROWS = 64  # members whose moments are summed in float32 before they join the doubles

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


# ---- Euclidean, many features: Hölder's inequality
#
# With q_j = |x - x_j|^2 and any s_j > 0,  f(x) >= A^(3/2) / B^(1/2),  where
#     A = sum of w_j q_j s_j^(-1/2),    B = sum of w_j q_j^2 s_j^(-3/2).
# Let z_j and y be x_j and x less the centre, in units of sqrt(nearest), and s_j = |z_j|^2 + 1. Then
# q_j = s_j + e_j, where e_j = (-2y, |y|^2 - 1) . (z_j, 1) is linear in u = (-2y, |y|^2 - 1), and
#     A = S + E1,    B = S + 2 E1 + E2,    S = sum of w_j s_j^(1/2).
# E1 and E2 are a linear and a quadratic form in u. Both come from the moments of the vectors
# v_j = (z_j, 1, s_j) w_j^(1/2) s_j^(-3/4), in float32; S, where outliers go, stays in float64.
# The moments' upper triangle is kept in strips of columns, each as deep as it needs to be.

cdef struct Moments:
    Frame frame
    double roots, inverse_roots  # S, and the sum of w_j s_j^(-1/2)
    double *linear
    float *quadratic


cdef inline Py_ssize_t strip_start(Py_ssize_t column) noexcept nogil:
    return column * (column + STRIP) // 2


cdef void sum_moments(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *moments, void *scratch
) noexcept nogil:
    cdef:
        Frame *frame = <Frame *>context
        Cluster *c = frame.cluster
        Py_ssize_t d = c.data.d, size = frame.size, step = size | STRIP, i, n, column
        double *z = <double *>scratch
        float *block = <float *>(z + size)
        float *out = block + MOMENT_ROWS * step
        double *sums = moments + strip_start(size)
        double unit = 1 / sqrt(frame.nearest), s, root, factor, one = 1
    memset(block, 0, MOMENT_ROWS * step * sizeof(float))
    while start < stop:
        n = min(MOMENT_ROWS, stop - start)
        for i in range(n):
            s = load_row(c.data, c.members[start + i], frame.centre, z) * unit * unit + 1
            root = sqrt(s)
            factor = sqrt(c.weights[start + i] / (s * root))
            rescale(block + i * step, z, factor * unit, d)
            block[i * step + d], block[i * step + d + 1] = <float>factor, <float>(factor * s)
            sums[0] += c.weights[start + i] * root
            sums[1] += factor * factor * s
        for column in range(0, size, 16):
            i = min(column + STRIP, d + 1)
            multiply(block, NULL, i, 1, step, block + column, step, n, STRIP, PRODUCT, out)
            add_rows(True, out, 1, i * STRIP, &one, moments + strip_start(column))
        start += n


cdef void bound_from_moments(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *scratch
) noexcept nogil:
    cdef:
        Moments *moments = <Moments *>context
        Frame *frame = &moments.frame
        Cluster *c = frame.cluster
        Py_ssize_t d = c.data.d, size = frame.size, step = size | STRIP, i, j, n, column
        double *y = <double *>scratch
        float *block = <float *>(y + size)
        float[BLOCK * STRIP] out, forms
        double[BLOCK] squares
        double unit = 1 / sqrt(frame.nearest), rounding = (MOMENT_ROWS + 2 * size) * FLT_EPSILON / 2
        double excess, e1, e2, error1, error2, a, b
    memset(block, 0, BLOCK * step * sizeof(float))
    while start < stop:
        n = min(BLOCK, stop - start)
        for i in range(n):
            squares[i] = load_row(c.data, alive_row(c, start + i), frame.centre, y) * unit * unit
            rescale(block + i * step, y, -2 * unit, d)
            block[i * step + d] = <float>(squares[i] - 1)
        memset(forms, 0, sizeof(forms))
        for column in range(0, d + 1, 16):
            multiply(
                block, NULL, n, step, 1, moments.quadratic + strip_start(column), STRIP,
                min(column + STRIP, d + 1), STRIP, PRODUCT, out,
            )
            for i in range(n):
                for j in range(STRIP):
                    forms[i * STRIP + j] += out[i * STRIP + j] * block[i * step + column + j]
        for i in range(n):
            excess, e1, e2 = squares[i] - 1, dot(True, block + i * step, moments.linear, d + 1), 0
            for j in range(STRIP):
                e2 += forms[i * STRIP + j]
            error1 = 2 * sqrt(squares[i]) * c.weight + fabs(excess) * moments.inverse_roots
            error2 = 2 * (4 * squares[i] + excess * excess) * moments.inverse_roots
            a = moments.roots + e1 - rounding * error1
            b = moments.roots + 2 * e1 + e2 + rounding * (2 * error1 + error2)
            raise_bound(c, start + i, a * sqrt(a / b) / unit * (1 - c.margin))
        start += n


cdef inline double holder_cost(const Data *data) noexcept nogil:
    """A member's cost in either pass."""
    return (data.d + 24.0) ** 2 / 56 + data.d + 30


cdef int bound_by_holder(Cluster *c) except -1 nogil:
    cdef:
        Moments moments
        Frame *frame = &moments.frame
        Py_ssize_t d = c.data.d, size = round_up(d + 2, STRIP), i, k, column
        Py_ssize_t room = (2 + MOMENT_ROWS + STRIP) * (size + STRIP) * sizeof(float)
    centre_on_median(c, frame)
    frame.size = size
    frame.table = sweep(
        &c.job, sum_moments, frame, c.m, holder_cost(c.data), strip_start(size) + 2, room
    )
    moments.roots = frame.table[strip_start(size)]
    moments.inverse_roots = frame.table[strip_start(size) + 1]
    moments.linear = take_doubles(&c.job, d + 1)
    for k in range(d + 1):
        i = strip_start(size - STRIP) + k * STRIP + (d + 1) % STRIP
        moments.linear[k], frame.table[i] = frame.table[i], 0
    moments.quadratic = <float *>take(&c.job, strip_start(size) * sizeof(float))
    for column in range(0, size, 16):  # an entry above the diagonal blocks counts twice
        i, k = strip_start(column), column * STRIP
        rescale(moments.quadratic + i, frame.table + i, 2, k)
        rescale(moments.quadratic + i + k, frame.table + i + k, 1, STRIP * STRIP)
    sweep(&c.job, bound_from_moments, &moments, c.n_alive, holder_cost(c.data), 0, room)
    return 0


# ---- Euclidean, few features: f is convex, so f(y) >= f(x) + gradient . (y - x)

cdef void copy_to_columns(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *_scratch
) noexcept nogil:
    cdef Frame *frame = <Frame *>context
    cdef const Data *data = frame.cluster.data
    cdef Py_ssize_t j, k, row
    for j in range(start, stop):
        row = frame.cluster.members[j]
        for k in range(row_size(data, row)):
            frame.table[(data.columns[data.starts[row] + k] if data.starts else k) * frame.size + j] = (
                get(data.single, row_values(data, row), k)
            )


cdef void sum_plane(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *plane, void *_scratch
) noexcept nogil:
    cdef Frame *frame = <Frame *>context
    cdef Cluster *c = frame.cluster
    cdef Py_ssize_t j
    for j in range(start, stop, 256):
        add_plane(
            frame.table + j, frame.size, min(256, stop - j), c.data.d, c.weights + j, frame.centre,
            plane,
        )


cdef Py_ssize_t central_candidate(const Cluster *c, const Frame *frame) noexcept nogil:
    """The Manhattan medoid of a few evenly spaced candidates."""
    cdef:
        Py_ssize_t size = min(<Py_ssize_t>sqrt(c.m / 8.0) + 4, 32, c.n_alive), i, j, k, best = 0
        double[32] sums, values
    memset(sums, 0, sizeof(sums))
    for k in range(c.data.d):
        for i in range(size):
            values[i] = frame.table[k * frame.size + c.alive[i * c.n_alive // size].member]
        for j in range(size):
            for i in range(size):
                sums[i] += fabs(values[i] - values[j])
    for i in range(size):
        best = i if sums[i] < sums[best] else best
    return best * c.n_alive // size


cdef int bound_by_cuts(Cluster *c) except -1 nogil:
    """Cut through the middle of the candidates, which about halves them, for as long as it pays."""
    cdef:
        Frame frame
        Py_ssize_t d = c.data.d, i, k, before, member, misses = 0
        double *plane
        double rise, reach, step
    open_frame(c, &frame)
    frame.size = round_up(c.m, 8) | 8
    frame.table = take_doubles(&c.job, d * frame.size)
    sweep(&c.job, copy_to_columns, &frame, c.m, c.data.row_cost)
    cdef void *mark = c.job.memory
    while c.n_alive > 8 and misses < 3:
        before, member = c.n_alive, c.alive[central_candidate(c, &frame)].member
        for k in range(d):
            frame.centre[k] = frame.table[k * frame.size + member]
        plane = sweep(&c.job, sum_plane, &frame, c.m, 2 + d / 2.0, d + 1)
        c.best = min(c.best, plane[d] * (1 + c.margin))
        for i in range(c.n_alive):
            rise = reach = 0
            for k in range(d):
                step = frame.table[k * frame.size + c.alive[i].member] - frame.centre[k]
                rise += plane[k] * step
                reach += fabs(step)
            raise_bound(c, i, plane[d] + rise - c.margin * (plane[d] + c.weight * reach))
        release(&c.job, mark)
        prune(c)
        misses = misses + 1 if before - c.n_alive <= max(4, before // 16) else 0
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

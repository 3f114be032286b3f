# Lower bounds for the Euclidean metric, on the terms of bounds.pxi.

cdef enum:
    CUT_FEATURES = 8  # the most features in which cutting planes pay
    STRIP = 16  # floats in a strip of the moment matrix; `range` needs its step as a literal
    MOMENT_ROWS = 64  # members whose moments are summed in float32 before they join the doubles


# ---- Many features: Hölder's inequality
#
# With q_j = |x - x_j|^2 and any s_j > 0,  f(x) >= A^(3/2) / B^(1/2),  where
#     A = sum of w_j q_j s_j^(-1/2),    B = sum of w_j q_j^2 s_j^(-3/2).
# Let z_j and y be x_j and x less the centre, in units of sqrt(nearest), and s_j = |z_j|^2 + 1. Then
# q_j = s_j + e_j, where e_j = (-2y, |y|^2 - 1) . (z_j, 1) is linear in u = (-2y, |y|^2 - 1), and
#     A = S + E1,    B = S + 2 E1 + E2,    S = sum of w_j s_j^(1/2).
# E1 and E2 are a linear and a quadratic form in u. Both come from the moments of the vectors
# v_j = (z_j, 1, s_j) w_j^(1/2) s_j^(-3/4), in float32; S, where outliers go, stays in float64.
# The moments' upper triangle is kept in strips of columns, each as deep as it needs to be.
#
# The bound is tight where |y| is about 1. Further out, convexity carries it along the ray:
# f(y) >= f(0) + (f(t y) - f(0)) / t, for 0 < t <= 1.

cdef struct Moments:
    Frame frame
    double roots, inverse_roots  # S, and the sum of w_j s_j^(-1/2)
    double at_centre  # f(0)
    double *linear
    double *cross  # the quadratic form's last column, for |y|^2 - 1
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
        double unit = 1 / sqrt(frame.nearest), square, s, root, factor, one = 1
    memset(block, 0, MOMENT_ROWS * step * sizeof(float))
    while start < stop:
        n = min(MOMENT_ROWS, stop - start)
        for i in range(n):
            square = load_row(c.data, c.members[start + i], frame.centre, z) * unit * unit
            s, root = square + 1, sqrt(square + 1)
            factor = sqrt(c.weights[start + i] / (s * root))
            rescale(block + i * step, z, factor * unit, d)
            block[i * step + d], block[i * step + d + 1] = <float>factor, <float>(factor * s)
            sums[0] += c.weights[start + i] * root
            sums[1] += factor * factor * s
            sums[2] += c.weights[start + i] * sqrt(square)
        for column in range(0, size, 16):
            i = min(column + STRIP, d + 1)
            multiply(block, NULL, i, 1, step, block + column, step, n, STRIP, PRODUCT, out)
            add_rows(True, out, 1, i * STRIP, &one, moments + strip_start(column))
        start += n


cdef inline double bound_on_ray(
    const Moments *moments, double t, double square, double linear, double cross, double form
) noexcept nogil:
    """The bound by way of t y, given |y|^2 and the three products of -2y with the moments."""
    cdef:
        const Cluster *c = moments.frame.cluster
        double rounding = (MOMENT_ROWS + 2 * moments.frame.size) * FLT_EPSILON / 2
        double near = t * t * square, excess = near - 1
        double e1 = t * linear + excess * moments.linear[c.data.d]
        double e2 = t * t * form + excess * (2 * t * cross + excess * moments.cross[c.data.d])
        double error1 = 2 * sqrt(near) * c.weight + (near + 1) * moments.inverse_roots
        double error2 = 2 * (4 * near + excess * excess) * moments.inverse_roots
        double a = moments.roots + e1 - rounding * error1
        double b = moments.roots + 2 * e1 + e2 + rounding * (2 * error1 + error2)
    return (a * sqrt(a / b) * (1 - c.margin) - (1 - t) * moments.at_centre * (1 + c.margin)) / t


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
        double length = sqrt(frame.nearest), linear, cross, form, t
    memset(block, 0, BLOCK * step * sizeof(float))
    while start < stop:
        n = min(BLOCK, stop - start)
        for i in range(n):
            squares[i] = load_row(c.data, alive_row(c, start + i), frame.centre, y) / frame.nearest
            rescale(block + i * step, y, -2 / length, d)
        memset(forms, 0, sizeof(forms))
        for column in range(0, d, 16):
            multiply(
                block, NULL, n, step, 1, moments.quadratic + strip_start(column), STRIP,
                min(column + STRIP, d), STRIP, PRODUCT, out,
            )
            for i in range(n):
                for j in range(STRIP):
                    forms[i * STRIP + j] += out[i * STRIP + j] * block[i * step + column + j]
        for i in range(n):
            linear = dot(True, block + i * step, moments.linear, d)
            cross, form = dot(True, block + i * step, moments.cross, d), 0
            for j in range(STRIP):
                form += forms[i * STRIP + j]
            for j in range(1 + (squares[i] > 3)):
                t = sqrt(1.5 / squares[i]) if j else 1
                raise_bound(
                    c, start + i, length * bound_on_ray(moments, t, squares[i], linear, cross, form)
                )
        start += n


cdef inline double holder_cost(const Data *data) noexcept nogil:
    """A member's cost in either pass."""
    return (data.d + 24.0) ** 2 / 56 + data.d + 30


cdef int bound_by_holder(Cluster *c, bint again) except -1 nogil:
    cdef:
        Moments moments
        Frame *frame = &moments.frame
        Py_ssize_t d = c.data.d, size = round_up(d + 2, STRIP), i, k, column
        Py_ssize_t room = (2 + MOMENT_ROWS + STRIP) * (size + STRIP) * sizeof(float)
        void *mark = c.job.memory
    if again:
        centre_on_lump(c, frame)
    else:
        centre_on_median(c, frame)
    frame.size = size
    frame.table = sweep(
        &c.job, sum_moments, frame, c.m, holder_cost(c.data), strip_start(size) + 3, room
    )
    moments.roots = frame.table[strip_start(size)]
    moments.inverse_roots = frame.table[strip_start(size) + 1]
    moments.at_centre = frame.table[strip_start(size) + 2]
    moments.linear, moments.cross = take_doubles(&c.job, d + 1), take_doubles(&c.job, d + 1)
    for k in range(d + 1):
        i = strip_start(size - STRIP) + k * STRIP + (d + 1) % STRIP
        moments.linear[k], frame.table[i] = frame.table[i], 0
        moments.cross[k] = frame.table[strip_start(d - d % STRIP) + k * STRIP + d % STRIP]
    moments.quadratic = <float *>take(&c.job, strip_start(size) * sizeof(float))
    for column in range(0, size, 16):  # an entry above the diagonal blocks counts twice
        i, k = strip_start(column), column * STRIP
        rescale(moments.quadratic + i, frame.table + i, 2, k)
        rescale(moments.quadratic + i + k, frame.table + i + k, 1, STRIP * STRIP)
    sweep(&c.job, bound_from_moments, &moments, c.n_alive, holder_cost(c.data), 0, room)
    release(&c.job, mark)
    return 0


# ---- Few features: f is convex, so f(y) >= f(x) + gradient . (y - x)

cdef void copy_to_columns(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *_scratch
) noexcept nogil:
    cdef Frame *frame = <Frame *>context
    cdef const Data *data = frame.cluster.data
    cdef Py_ssize_t j, k, row, column
    for j in range(start, stop):
        row = frame.cluster.members[j]
        for k in range(row_size(data, row)):
            column = data.columns[data.starts[row] + k] if data.starts else k
            frame.table[column * frame.size + j] = get(data.single, row_values(data, row), k)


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

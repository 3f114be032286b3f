# A cluster, and the exact sums f(x) = sum of w_j d(x, x_j) of the candidates that are still alive.

cdef struct Candidate:
    Py_ssize_t member  # a position in the cluster
    double bound  # f is at least this
    bint summed  # and the bound is as tight as the data's precision allows

cdef struct Cluster:
    Job job
    Panel panel
    const Data *data
    double *by_column  # for CSR: four numbers a column, left at zero between clusters
    const Py_ssize_t *members
    Py_ssize_t m
    double *weights
    double weight  # their total
    double margin  # the relative error of a sum over the members, in double precision
    Candidate *alive  # in the members' order
    Py_ssize_t n_alive
    double best  # some candidate's f is at most this


cdef inline Py_ssize_t alive_row(const Cluster *c, Py_ssize_t i) noexcept nogil:
    return c.members[c.alive[i].member]


cdef inline void raise_bound(Cluster *c, Py_ssize_t i, double bound) noexcept nogil:
    """A bound that overflowed to NaN changes nothing."""
    c.alive[i].bound = bound if bound > c.alive[i].bound else c.alive[i].bound


cdef void prune(Cluster *c) noexcept nogil:
    cdef Py_ssize_t i, kept = 0
    cdef Candidate candidate
    for i in range(c.n_alive):
        candidate = c.alive[i]
        c.alive[kept] = candidate
        kept += candidate.bound <= c.best
    c.n_alive = kept


cdef void record_sum(Cluster *c, Py_ssize_t i, double total, bint single) noexcept nogil:
    cdef double error = c.margin * total
    if single:  # the rounding of d terms, and squares that underflow
        error += (c.data.d + 4) * (FLT_EPSILON / 2 * total + 1e-18 * c.weight)
    c.alive[i].bound, c.alive[i].summed = total - error, True
    c.best = min(c.best, total + error)


cdef struct Summation:
    const Cluster *cluster
    Py_ssize_t first  # members before this one are left out
    double *mirror  # if not NULL, members past the panel also add their distances to it here


cdef void sum_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *totals, void *scratch
) noexcept nogil:
    cdef:
        Summation *s = <Summation *>context
        const Cluster *c = s.cluster
        Py_ssize_t i, n, width = c.panel.width
    start, stop = start + s.first, stop + s.first
    while start < stop:
        n = min(BLOCK, stop - start)
        block_distances(&c.panel, c.data, c.members, start, n, scratch)
        add_rows(c.data.single, scratch, n, width, c.weights + start, totals)
        if s.mirror:
            for i in range(max(start, s.first + PANEL), start + n):
                s.mirror[i] += dot(
                    c.data.single, <char *>scratch + (i - start) * width * item_size(c.data),
                    c.weights + s.first, PANEL,
                )
        start += n


cdef double *sum_panel(
    Cluster *c, const Py_ssize_t *points, int count, Py_ssize_t first, double *mirror
) except NULL nogil:
    cdef Summation summation = Summation(c, first, mirror)
    fill_panel(&c.job, &c.panel, points, count)
    return sweep(
        &c.job, sum_rows, &summation, c.m - first, panel_cost(&c.panel, c.data), PANEL, BLOCK_BYTES
    )


cdef int sum_lowest(Cluster *c, int most) except -1 nogil:
    """Sum up to `most` new candidates, those with the lowest bounds; prune; say how many."""
    cdef:
        Py_ssize_t[PANEL] lowest, points
        Py_ssize_t i
        int j, count = 0
        void *mark = c.job.memory
    if c.n_alive < 2:
        return 0
    for i in range(c.n_alive):
        if c.alive[i].summed:
            continue
        if count < most:
            count += 1
        elif c.alive[i].bound >= c.alive[lowest[most - 1]].bound:
            continue
        j = count - 1
        while j and c.alive[i].bound < c.alive[lowest[j - 1]].bound:
            lowest[j] = lowest[j - 1]
            j -= 1
        lowest[j] = i
    if count == 0:
        return 0
    for j in range(count):
        points[j] = alive_row(c, lowest[j])
    cdef double *totals = sum_panel(c, points, count, 0, NULL)
    for j in range(count):
        record_sum(c, lowest[j], totals[j], c.data.single)
    release(&c.job, mark)
    prune(c)
    return count


cdef int sum_everyone(Cluster *c) except -1 nogil:
    """Sum every member, taking each pair's distance once for both."""
    cdef:
        double *sums = take_doubles(&c.job, c.m)
        double *totals
        void *mark = c.job.memory
        Py_ssize_t i, first = 0
    while first < c.m:
        totals = sum_panel(c, c.members + first, min(PANEL, c.m - first), first, sums)
        for i in range(c.panel.count):
            sums[first + i] += totals[i]
        release(&c.job, mark)
        first += PANEL
    for i in range(c.n_alive):
        record_sum(c, i, sums[c.alive[i].member], c.data.single)
    prune(c)
    return 0


cdef void resum_candidates(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *_scratch
) noexcept nogil:
    """Sum again in double precision, to part candidates that float32 cannot."""
    cdef Cluster *c = <Cluster *>context
    cdef Py_ssize_t i, j
    cdef double total, distance
    for i in range(start, stop):
        total = 0
        for j in range(c.m):
            distance = pair_distance(c.data, alive_row(c, i), c.data, c.members[j])
            total += c.weights[j] * (sqrt(distance) if c.data.metric == EUCLIDEAN else distance)
        c.alive[i].bound = total


cdef int drop_repeats(Cluster *c) except -1 nogil:
    """Keep the first of each set of equal candidates, which no bound can tell apart."""
    cdef void *mark = c.job.memory
    cdef Py_ssize_t *index = take_indices(&c.job, c.n_alive)
    cdef Py_ssize_t i, kept = 0
    for i in range(c.n_alive):
        index[i] = alive_row(c, i)
    index = match_equal_rows(&c.job, c.data, index, c.n_alive, take_doubles(&c.job, c.n_alive))
    for i in range(c.n_alive):
        c.alive[kept] = c.alive[i]
        kept += index[i] == i
    c.n_alive = kept
    release(&c.job, mark)
    return 0

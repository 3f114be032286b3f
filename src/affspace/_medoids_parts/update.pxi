# The medoid of each cluster: bound the candidates where that pays, then sum those that are left.

cdef double TIE = 1e-14  # sums this close, relatively, are equal, and the earlier member wins
cdef double SOLO_COST = 4e9  # a cluster that might cost more is not left to a single thread

cdef struct Clustering:
    const Py_ssize_t *members  # the rows, cluster by cluster
    const Py_ssize_t *starts
    const double *weights  # or NULL
    const char *candidates  # or NULL


cdef inline bint worth(const Cluster *c, double cost) noexcept nogil:
    """Whether a bound that costs this much a member is cheaper than summing those alive."""
    return cost + 3e4 / c.m < min(c.n_alive, c.m / 2.0) * c.data.pair_cost


cdef int narrow_down(Cluster *c) except -1 nogil:
    """Leave the candidates with bounds that rank them, the least being the medoid's."""
    cdef const Data *data = c.data
    cdef int strip = 64 // item_size(data)
    if data.starts and worth(c, 8 * data.row_cost):
        bound_by_columns(c)
        prune(c)
        sum_lowest(c, strip)
    if data.metric == SQEUCLIDEAN or data.metric == COSINE:
        if not data.starts or worth(c, data.d):
            return rank_by_mean(c)
    elif data.metric == MANHATTAN:
        if worth(c, 2 * bucket_cost(data)):
            bound_by_buckets(c)
            sum_lowest(c, strip)
    else:
        if data.d <= CUT_FEATURES and worth(c, 12 * data.d):
            bound_by_cuts(c)
        if worth(c, 2.5 * holder_cost(data)):
            bound_by_holder(c)
            sum_lowest(c, strip)
    if c.n_alive > PANEL:
        drop_repeats(c)
    if c.n_alive > max(PANEL, c.m // 2):
        sum_everyone(c)
    while sum_lowest(c, PANEL):
        pass
    if data.single and c.n_alive > 1:
        sweep(&c.job, resum_candidates, c, c.n_alive, c.m * data.row_cost)
    return 0


cdef Py_ssize_t find_medoid(
    Cluster *c, const Clustering *clustering, Py_ssize_t label
) except -2 nogil:
    """The cluster's medoid, or -1 if it has no candidate."""
    cdef void *mark = c.job.memory
    cdef Py_ssize_t i, row, medoid = -1
    cdef double lowest = INFINITY
    c.members = clustering.members + clustering.starts[label]
    c.m = clustering.starts[label + 1] - clustering.starts[label]
    c.weights = <double *>take(&c.job, c.m * sizeof(double))
    c.alive = <Candidate *>take(&c.job, c.m * sizeof(Candidate))
    c.weight, c.n_alive, c.best = 0, 0, INFINITY
    c.margin = 2 * DBL_EPSILON * (c.m + (4000 if c.data.starts else 200) + 4 * c.data.row_cost)
    for i in range(c.m):
        row = c.members[i]
        c.weights[i] = clustering.weights[row] if clustering.weights else 1
        c.weight += c.weights[i]
        c.alive[c.n_alive] = Candidate(i, 0, False)
        c.n_alive += clustering.candidates == NULL or clustering.candidates[row] != 0
    if c.n_alive > 1 and c.weight > 0:
        narrow_down(c)
    for i in range(c.n_alive):
        lowest = min(lowest, c.alive[i].bound)
    for i in range(c.n_alive):
        if c.alive[i].bound <= lowest + TIE * fabs(lowest):
            medoid = alive_row(c, i)
            break
    release(&c.job, mark)
    return medoid


cdef int open_cluster(Cluster *c, const Data *data) except -1 nogil:
    c.data = data
    open_panel(&c.job, &c.panel, data)
    if data.starts:
        c.by_column = take_doubles(&c.job, 4 * data.d)
    return 0


cdef int group_rows(
    Job *job, Clustering *clustering, const Py_ssize_t[::1] labels, const Py_ssize_t[::1] medoids,
    const char *stale,
) except -1 nogil:
    """Sort the stale clusters' rows by label. A present medoid goes first, and so wins a tie."""
    cdef Py_ssize_t i, label, k = medoids.shape[0]
    cdef Py_ssize_t *starts = <Py_ssize_t *>take(job, (k + 2) * sizeof(Py_ssize_t), True)
    for i in range(labels.shape[0]):
        starts[labels[i] + 2] += 1
    for label in range(k):
        starts[label + 2] = starts[label + 1] + starts[label + 2] * stale[label]
    cdef Py_ssize_t *members = take_indices(job, starts[k + 1])
    for label in range(k):
        if stale[label] and medoids[label] >= 0:
            members[starts[label + 1]] = medoids[label]
            starts[label + 1] += 1
    for i in range(labels.shape[0]):
        label = labels[i]
        if stale[label] and i != medoids[label]:
            members[starts[label + 1]] = i
            starts[label + 1] += 1
    clustering.members, clustering.starts = members, starts
    return 0


def update(
    Rows rows, const Py_ssize_t[::1] labels, Py_ssize_t[::1] medoids, stale, weights, candidates
):
    """Overwrite the medoids of the `stale` clusters; one with no candidate gets -1.

    On entry each medoid is -1 or a member of its cluster. `stale` and `candidates` are masks.
    """
    cdef:
        const Data *data = &rows.data
        const char *is_stale = address(stale)
        Py_ssize_t label, i, m, n_small = 0, k = medoids.shape[0]
        Py_ssize_t *small
        Job job = new_job(rows.n_threads, data.n * (data.row_cost + 16 * data.pair_cost))
        int thread, threads = job.threads
        Cluster *clusters = NULL
        Clustering clustering
    clustering.weights = NULL if weights is None else <double *>address(weights)
    clustering.candidates = NULL if candidates is None else address(candidates)
    try:
        with nogil:
            group_rows(&job, &clustering, labels, medoids, is_stale)
            small = take_indices(&job, k)
            clusters = <Cluster *>take(&job, threads * sizeof(Cluster), True)
            for thread in range(threads):
                open_cluster(clusters + thread, data)
            # All the threads share a large cluster. Then each takes whole small ones.
            clusters[0].job.threads = threads
            for label in range(k):
                m = clustering.starts[label + 1] - clustering.starts[label]
                if 3 * threads * m > clustering.starts[k] or data.pair_cost * m * m > SOLO_COST:
                    medoids[label] = find_medoid(clusters, &clustering, label)
                elif is_stale[label]:
                    small[n_small] = label
                    n_small += 1
            for thread in range(threads):
                clusters[thread].job.threads = 1
            for i in prange(n_small, num_threads=threads, schedule="dynamic"):
                medoids[small[i]] = find_medoid(clusters + threadid(), &clustering, small[i])
    finally:
        if clusters:
            for thread in range(threads):
                release(&clusters[thread].job, NULL)
        release(&job, NULL)

# The medoid of each cluster: bound the candidates where that pays, then sum those that are left.

cdef double TIE = 1e-14  # sums this close, relatively, are equal, and the earlier member wins
cdef double SOLO_COST = 4e9  # a cluster that might cost more is not left to a single thread

cdef struct Clustering:
    const Py_ssize_t *members  # the rows, cluster by cluster
    const Py_ssize_t *starts
    const double *weights  # or NULL
    const char *candidates  # or NULL
    Py_ssize_t *medoids

cdef struct Worker:
    Cluster cluster
    const Clustering *clustering
    const Py_ssize_t *labels  # of the clusters to do


cdef inline bint worth(const Cluster *c, double cost) noexcept nogil:
    """Whether a bound that costs this much a member is cheaper than summing those alive."""
    return cost + 3e4 / c.m < min(c.n_alive, c.m / 2.0) * c.data.pair_cost


cdef int narrow_down(Cluster *c) except -1 nogil:
    """Leave the candidates with bounds that rank them, the least being the medoid's."""
    cdef:
        const Data *data = c.data
        Py_ssize_t before, strip = 64 // item_size(data)
        double cost = 2.5 * holder_cost(data)
        bint again = False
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
        while worth(c, cost):  # a cluster of several lumps needs a round for each
            before = c.n_alive
            bound_by_holder(c, again)
            sum_lowest(c, strip)
            again, cost = True, cost * (1.5 if 16 * c.n_alive < 15 * before else 4)
    if c.n_alive > PANEL:
        drop_repeats(c)
    if c.n_alive > max(PANEL, c.m // 2):
        sum_everyone(c)
    while sum_lowest(c, PANEL):
        pass
    if data.single and c.n_alive > 1:
        sweep(&c.job, resum_candidates, c, c.n_alive, c.m * data.row_cost)
    return 0


cdef int find_medoid(void *worker, Py_ssize_t item) except -1 nogil:
    """Write one cluster's medoid, or -1 if it has no candidate."""
    cdef:
        Cluster *c = &(<Worker *>worker).cluster
        const Clustering *clustering = (<Worker *>worker).clustering
        Py_ssize_t i, row, label = (<Worker *>worker).labels[item]
        double lowest = INFINITY
    if not c.panel.source:
        open_panel(&c.job, &c.panel, c.data)
        c.by_column = take_doubles(&c.job, 4 * c.data.d) if c.data.starts else NULL
    cdef void *mark = c.job.memory
    clustering.medoids[label] = -1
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
        if c.weight < 1:  # float32's moments must not underflow
            for i in range(c.m):
                c.weights[i] /= c.weight
            c.weight = 1
        narrow_down(c)
    for i in range(c.n_alive):
        lowest = min(lowest, c.alive[i].bound)
    for i in range(c.n_alive):
        if c.alive[i].bound <= lowest + TIE * fabs(lowest):
            clustering.medoids[label] = alive_row(c, i)
            break
    release(&c.job, mark)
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
        Py_ssize_t label, m, n_small = 0, n_large = 0, k = medoids.shape[0]
        Py_ssize_t *order
        Clustering clustering
        Worker worker
        Job *job = &worker.cluster.job
    clustering.weights = NULL if weights is None else <double *>address(weights)
    clustering.candidates = NULL if candidates is None else address(candidates)
    clustering.medoids = &medoids[0]
    worker.clustering, worker.cluster.data, worker.cluster.panel.source = &clustering, data, NULL
    job[0] = new_job(rows.n_threads, data.n * (data.row_cost + 16 * data.pair_cost))
    try:
        with nogil:
            group_rows(job, &clustering, labels, medoids, is_stale)
            worker.labels = order = take_indices(job, k)
            for label in range(k):
                m = clustering.starts[label + 1] - clustering.starts[label]
                if 3 * job.threads * m > clustering.starts[k] or data.pair_cost * m * m > SOLO_COST:
                    n_large += 1
                    order[k - n_large] = label
                elif is_stale[label]:
                    order[n_small] = label
                    n_small += 1
            # Each thread takes whole small clusters. Then they work together on each large one.
            share(job, find_medoid, &worker, sizeof(worker), n_small)
            for m in range(k - n_large, k):
                find_medoid(&worker, m)
    finally:
        release(job, NULL)

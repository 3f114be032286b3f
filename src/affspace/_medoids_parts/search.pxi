# Seeding and swaps on a weighted sample of the rows. Both try a panel of candidates at a time.
#
# Swapping candidate x for medoid m changes the loss by joins[x] + leaves[m, x], as in Schubert and
# Rousseeuw's FasterPAM, so one pass over the sample prices the swaps with all k medoids.

cdef struct Search:
    Job job
    Assignment nearest  # of the sample, to the medoids
    Panel trial
    Py_ssize_t n
    const double *weights
    char *distances  # sample x trial
    bint measured  # `distances` is up to date


cdef int open_search(
    Search *s, const Data *data, const Py_ssize_t[::1] sample, const double[::1] weights, int width
) except -1 nogil:
    s.n, s.weights = sample.shape[0], &weights[0]
    s.distances = <char *>take(&s.job, round_up(s.n, 8) * round_up(width, 16) * item_size(data))
    open_panel(&s.job, &s.trial, data)
    open_panel(&s.job, &s.nearest.panel, data)
    return take_assignment(&s.job, &s.nearest, &sample[0], s.n)


cdef int take_assignment(
    Job *job, Assignment *a, const Py_ssize_t *index, Py_ssize_t n
) except -1 nogil:
    cdef Py_ssize_t i
    a.data, a.index = a.panel.source, index
    a.labels, a.distances = take_indices(job, n), take_doubles(job, n)
    a.seconds = <Neighbour *>take(job, n * sizeof(Neighbour))
    for i in range(n):
        a.labels[i], a.distances[i], a.seconds[i] = 0, INFINITY, Neighbour(-1, INFINITY)
    return 0


cdef void price_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *changes, void *_scratch
) noexcept nogil:
    cdef:
        Search *s = <Search *>context
        const Assignment *a = &s.nearest
        Py_ssize_t i, n, width = s.trial.width, step = width * item_size(a.data)
    while start < stop:
        n = min(BLOCK, stop - start)
        if not s.measured:
            block_distances(&s.trial, a.data, a.index, start, n, s.distances + start * step)
        for i in range(start, start + n):
            add_changes(
                a.data.single, s.distances + i * step, width, s.weights[i], a.distances[i],
                a.seconds[i].distance, changes, changes + (1 + a.labels[i]) * width,
            )
        start += n


cdef double *price_trial(Search *s, Py_ssize_t k) except NULL nogil:
    """The table whose first row is `joins` and whose others are `leaves`."""
    cdef double cost = s.trial.width / 2.0 + (0 if s.measured else panel_cost(&s.trial, s.nearest.data))
    cdef double *changes = sweep(&s.job, price_rows, s, s.n, cost, (k + 1) * s.trial.width)
    s.measured = True
    return changes


cdef int load_trial(Search *s, const Py_ssize_t *points, int count) except -1 nogil:
    s.measured = False
    return fill_panel(&s.job, &s.trial, points, count)


cdef inline double trial_distance(const Search *s, Py_ssize_t i, int j) noexcept nogil:
    return get(s.nearest.data.single, s.distances, i * s.trial.width + j)


cdef int draw(
    const Search *s, const char *taken, const double *uniforms, int count, Py_ssize_t *drawn
) noexcept nogil:
    """Draw positions by weight times distance, given sorted uniform numbers; say how many."""
    cdef const double *distances = s.nearest.distances
    cdef double total = dot(False, distances, s.weights, s.n), passed = 0
    cdef Py_ssize_t i
    cdef int found = 0
    for i in range(s.n):
        passed += distances[i] * s.weights[i]
        while found < count and uniforms[found] * total < passed:
            drawn[found] = i
            found += 1
    if found:
        return found
    drawn[0] = 0  # every row is at a medoid, so any other will do
    while taken[drawn[0]]:
        drawn[0] += 1
    return 1


def seed(Rows rows, const Py_ssize_t[::1] sample, const double[::1] weights, uniforms):
    """Choose medoids one by one, each the best of the draws that a row of `uniforms` makes."""
    cdef:
        Py_ssize_t i, label, k = uniforms.shape[0]
        int j, best, count, trials = uniforms.shape[1]
        const double *numbers = <double *>address(uniforms)
        Py_ssize_t[::1] medoids = np.empty(k, np.intp)
        Py_ssize_t[PANEL] drawn, points
        double *joins
        double *distances
        Search s
    s.job = new_job(rows.n_threads, sample.shape[0] * trials * rows.data.pair_cost)
    try:
        with nogil:
            open_search(&s, &rows.data, sample, weights, trials)
            taken, distances = <char *>take(&s.job, s.n, True), s.nearest.distances
            mark = s.job.memory
            for i in range(s.n):  # the first draw is by weight alone
                distances[i] = 1
            for label in range(k):
                count = draw(&s, taken, numbers + label * trials, trials, drawn)
                for j in range(count):
                    points[j] = sample[drawn[j]]
                load_trial(&s, points, count)
                joins, best = price_trial(&s, 1), 0
                if label == 0:  # with no medoid to stay with, the loss is that of a swap
                    for j in range(count):
                        joins[j] += joins[s.trial.width + j]
                for j in range(count):
                    best = j if joins[j] < joins[best] - TIE * fabs(joins[best]) else best
                for i in range(s.n):
                    distances[i] = min(trial_distance(&s, i, best), distances[i] if label else INFINITY)
                medoids[label], taken[drawn[best]], distances[drawn[best]] = points[best], True, 0
                release(&s.job, mark)
    finally:
        release(&s.job, NULL)
    return medoids.base


cdef int replace_medoid(
    Search *s, Py_ssize_t *medoids, Py_ssize_t k, Py_ssize_t label, int j
) except -1 nogil:
    """Swap the trial's point j in. Rows that lose one of their nearest two are assigned afresh."""
    cdef:
        Assignment *a = &s.nearest
        Assignment again = s.nearest
        Py_ssize_t *positions = take_indices(&s.job, s.n)
        Py_ssize_t *index = take_indices(&s.job, s.n)
        Py_ssize_t i, count = 0
    medoids[label] = s.trial.points[j]
    for i in range(s.n):
        if a.labels[i] == label or a.seconds[i].label == label:
            positions[count], index[count] = i, a.index[i]
            count += 1
        else:
            offer(a, i, label, trial_distance(s, i, j))
    take_assignment(&s.job, &again, index, count)
    assign_to(&s.job, &again, count, medoids, k)
    a.panel = again.panel
    for i in range(count):
        a.labels[positions[i]], a.distances[positions[i]] = again.labels[i], again.distances[i]
        a.seconds[positions[i]] = again.seconds[i]
    return 0


cdef Py_ssize_t swap_trial(
    Search *s, Py_ssize_t *medoids, Py_ssize_t k, double *prices
) except -1 nogil:
    """Make the trial's best swap until none helps. `prices` gets each point's best change."""
    cdef:
        void *mark = s.job.memory
        double *changes
        double change, lowest
        Py_ssize_t swaps, label, leaving, best_label = 0, width = s.trial.width
        int j, best
    for swaps in range(2 * PANEL):
        changes, best, lowest = price_trial(s, k), -1, 0
        for j in range(s.trial.count):
            leaving, change = 0, changes[width + j]
            for label in range(1, k):
                if changes[(1 + label) * width + j] < change:
                    leaving, change = label, changes[(1 + label) * width + j]
            prices[j] = change = change + changes[j]
            if change < lowest + 1e-9 * changes[j] and not holds(medoids, k, s.trial.points[j]):
                best, best_label, lowest = j, leaving, change
        if best >= 0:
            replace_medoid(s, medoids, k, best_label, best)
        release(&s.job, mark)
        if best < 0:
            return swaps
    return 2 * PANEL


cdef bint holds(const Py_ssize_t *medoids, Py_ssize_t k, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t label
    for label in range(k):
        if medoids[label] == row:
            return True
    return False


def swap(
    Rows rows, const Py_ssize_t[::1] sample, const double[::1] weights,
    const Py_ssize_t[::1] candidates, Py_ssize_t[::1] medoids, Py_ssize_t passes,
):
    """Swap candidates into `medoids` until none lowers the sample's loss, or for `passes` passes.

    Returns the change of loss that each candidate's best swap last offered.
    """
    cdef:
        Py_ssize_t first, turn, k = medoids.shape[0], n = candidates.shape[0]
        Py_ssize_t idle = 0, panels = (n + PANEL - 1) // PANEL
        double[::1] prices = np.empty(n)
        Search s
    s.job = new_job(rows.n_threads, sample.shape[0] * PANEL * rows.data.pair_cost)
    try:
        with nogil:
            open_search(&s, &rows.data, sample, weights, PANEL)
            assign_to(&s.job, &s.nearest, s.n, &medoids[0], k)
            mark = s.job.memory
            for turn in range(passes * panels):
                first = turn % panels * PANEL
                load_trial(&s, &candidates[first], min(PANEL, n - first))
                idle = 1 if swap_trial(&s, &medoids[0], k, &prices[first]) else idle + 1
                release(&s.job, mark)
                if idle == panels:
                    break
    finally:
        release(&s.job, NULL)
    return prices.base

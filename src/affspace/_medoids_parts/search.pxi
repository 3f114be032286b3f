# Seeding and swaps on a weighted sample of the rows. Both try a panel of candidates at a time.
#
# Swapping candidate x for medoid m changes the loss by joins[x] + leaves[m, x], as in Schubert and
# Rousseeuw's FasterPAM, so one pass over the sample prices the swaps with all k medoids.

cdef struct Search:
    Job job
    Assignment nearest  # of the sample, to the medoids
    Panel trial  # the candidates at hand
    Py_ssize_t n, k
    const double *weights
    char *distances  # sample x trial, or NULL if they are not kept


cdef int open_search(
    Search *s, Rows rows, const Py_ssize_t[::1] sample, const double[::1] weights, Py_ssize_t k,
    Py_ssize_t pairs, int kept,
) except -1:
    """Prepare for `pairs` distances from each row of the sample, keeping `kept` at a time."""
    cdef Py_ssize_t n = sample.shape[0]
    s.n, s.k, s.weights, s.distances = n, k, &weights[0], NULL
    s.job = new_job(rows.n_threads, n * (rows.data.pair_cost * pairs))
    if kept:
        kept = round_up(kept, 16) * item_size(&rows.data)
        s.distances = <char *>take(&s.job, round_up(n, 8) * kept)
    open_panel(&s.job, &s.trial, &rows.data)
    open_panel(&s.job, &s.nearest.panel, &rows.data)
    return take_assignment(&s.job, &s.nearest, &sample[0], n)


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


cdef inline void price_row(
    const Search *s, Py_ssize_t i, const void *line, double sign, double *changes
) noexcept nogil:
    cdef const Assignment *a = &s.nearest
    add_changes(
        a.data.single, line, s.trial.width, sign * s.weights[i], a.distances[i],
        a.seconds[i].distance, changes, changes + (1 + a.labels[i]) * s.trial.width,
    )


cdef void price_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *changes, void *scratch
) noexcept nogil:
    cdef Search *s = <Search *>context
    cdef Py_ssize_t i, n, step = s.trial.width * item_size(s.nearest.data)
    cdef char *block
    while start < stop:
        n = min(BLOCK, stop - start)
        block = s.distances + start * step if s.distances else <char *>scratch
        block_distances(&s.trial, s.nearest.data, s.nearest.index, start, n, block)
        for i in range(n):
            price_row(s, start + i, block + i * step, 1, changes)
        start += n


cdef double *price_trial(Search *s, const Py_ssize_t *points, int count) except NULL nogil:
    """The table of changes for these candidates: its first row is `joins`, the others `leaves`."""
    fill_panel(&s.job, &s.trial, points, count)
    cdef double cost = s.trial.width / 2.0 + panel_cost(&s.trial, s.nearest.data)
    return sweep(&s.job, price_rows, s, s.n, cost, (s.k + 1) * s.trial.width, BLOCK_BYTES)


cdef void best_prices(const Search *s, const double *changes, double *prices) noexcept nogil:
    """The change of loss that each candidate's best swap would make."""
    cdef Py_ssize_t label, j, width = s.trial.width
    cdef double[PANEL] lowest
    memcpy(lowest, changes + width, width * sizeof(double))
    for label in range(2, s.k + 1):
        for j in range(width):
            lowest[j] = min(changes[label * width + j], lowest[j])
    for j in range(s.trial.count):
        prices[j] = changes[j] + lowest[j]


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
    s.job.memory = NULL
    try:
        open_search(&s, rows, sample, weights, 1, trials, trials)
        with nogil:
            taken, distances = <char *>take(&s.job, s.n, True), s.nearest.distances
            mark = s.job.memory
            for i in range(s.n):  # the first draw is by weight alone
                distances[i] = 1
            for label in range(k):
                count = draw(&s, taken, numbers + label * trials, trials, drawn)
                for j in range(count):
                    points[j] = sample[drawn[j]]
                joins, best = price_trial(&s, points, count), 0
                if label == 0:  # with no medoid to stay with, the loss is that of a swap
                    for j in range(count):
                        joins[j] += joins[s.trial.width + j]
                for j in range(count):
                    best = j if joins[j] < joins[best] - TIE * fabs(joins[best]) else best
                for i in range(s.n):
                    if label == 0 or trial_distance(&s, i, best) < distances[i]:
                        distances[i] = trial_distance(&s, i, best)
                medoids[label], taken[drawn[best]], distances[drawn[best]] = points[best], True, 0
                release(&s.job, mark)
    finally:
        release(&s.job, NULL)
    return medoids.base


cdef struct Pricing:
    Search search
    const Py_ssize_t *candidates
    Py_ssize_t count
    double *prices


cdef int price_panel(void *worker, Py_ssize_t item) except -1 nogil:
    cdef Pricing *p = <Pricing *>worker
    cdef Search *s = &p.search
    cdef Py_ssize_t first = item * PANEL
    if not s.trial.source:
        open_panel(&s.job, &s.trial, s.nearest.data)
    cdef void *mark = s.job.memory
    cdef double *changes = price_trial(s, p.candidates + first, min(PANEL, p.count - first))
    best_prices(s, changes, p.prices + first)
    release(&s.job, mark)
    return 0


def price(
    Rows rows, const Py_ssize_t[::1] sample, const double[::1] weights,
    const Py_ssize_t[::1] candidates, const Py_ssize_t[::1] medoids,
):
    """The change in the sample's loss that each candidate's best swap would make."""
    cdef Pricing p
    cdef Search *s = &p.search
    prices = np.empty(candidates.shape[0])
    p.candidates, p.count, p.prices = &candidates[0], len(prices), <double *>address(prices)
    s.job.memory = NULL
    try:
        open_search(s, rows, sample, weights, medoids.shape[0], p.count, 0)
        with nogil:
            assign_to(&s.job, &s.nearest, s.n, &medoids[0], s.k)
            s.trial.source = NULL  # each thread opens its own
            share(&s.job, price_panel, &p, sizeof(p), (p.count + PANEL - 1) // PANEL)
    finally:
        release(&s.job, NULL)
    return prices


cdef int replace_medoid(
    Search *s, Py_ssize_t *medoids, Py_ssize_t label, int j, double *changes
) except -1 nogil:
    """Swap the trial's point j in, and price again only the rows whose nearest two change."""
    cdef:
        Assignment *a = &s.nearest
        Assignment again = s.nearest
        void *mark = s.job.memory
        Py_ssize_t *positions = take_indices(&s.job, s.n)
        Py_ssize_t *index = take_indices(&s.job, s.n)
        Py_ssize_t i, at, count = 0, step = s.trial.width * item_size(a.data)
    medoids[label] = s.trial.points[j]
    for i in range(s.n):
        if a.labels[i] == label or a.seconds[i].label == label:
            price_row(s, i, s.distances + i * step, -1, changes)
            positions[count], index[count] = i, a.index[i]
            count += 1
        elif trial_distance(s, i, j) < a.seconds[i].distance:
            price_row(s, i, s.distances + i * step, -1, changes)
            offer(a, i, label, trial_distance(s, i, j))
            price_row(s, i, s.distances + i * step, 1, changes)
    take_assignment(&s.job, &again, index, count)
    assign_to(&s.job, &again, count, medoids, s.k)
    a.panel = again.panel
    for at in range(count):
        i = positions[at]
        a.labels[i], a.distances[i] = again.labels[at], again.distances[at]
        a.seconds[i] = again.seconds[at]
        price_row(s, i, s.distances + i * step, 1, changes)
    release(&s.job, mark)
    return 0


cdef bint holds(const Py_ssize_t *medoids, Py_ssize_t k, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t label
    for label in range(k):
        if medoids[label] == row:
            return True
    return False


cdef int swap_trial(
    Search *s, Py_ssize_t *medoids, double *changes, double gain, double *prices
) except -1 nogil:
    """Make the trial's best swap until none gains this share of the loss; say how many."""
    cdef:
        double lowest
        const double *leaves
        Py_ssize_t label, leaving, width = s.trial.width
        int swaps, j, best
    for swaps in range(2 * PANEL):
        best_prices(s, changes, prices)
        best, lowest = -1, -gain * dot(False, s.nearest.distances, s.weights, s.n)
        for j in range(s.trial.count):
            if prices[j] < lowest and not holds(medoids, s.k, s.trial.points[j]):
                best, lowest = j, prices[j] * (1 + TIE)
        if best < 0:
            return swaps
        leaving, leaves = 0, changes + width + best
        for label in range(s.k):
            leaving = label if leaves[label * width] < leaves[leaving * width] else leaving
        replace_medoid(s, medoids, leaving, best, changes)
    return 2 * PANEL


def swap(
    Rows rows, const Py_ssize_t[::1] sample, const double[::1] weights,
    const Py_ssize_t[::1] candidates, Py_ssize_t[::1] medoids, Py_ssize_t passes, double gain,
):
    """Swap candidates into `medoids`, for at most `passes` passes over them.

    A swap must lower the sample's loss by the share `gain`. Returns each candidate's last price.
    """
    cdef:
        Py_ssize_t first, swaps, turn = 0, n = candidates.shape[0]
        Py_ssize_t idle = 0, panels = (n + PANEL - 1) // PANEL
        double[::1] prices = np.empty(n)
        double *changes
        Search s
    s.job.memory = NULL
    try:
        open_search(&s, rows, sample, weights, medoids.shape[0], PANEL, PANEL)
        with nogil:
            assign_to(&s.job, &s.nearest, s.n, &medoids[0], s.k)
            mark = s.job.memory
            while idle < panels and turn // panels < passes:
                first = turn % panels * PANEL
                changes = price_trial(&s, &candidates[first], min(PANEL, n - first))
                swaps = swap_trial(&s, &medoids[0], changes, gain, &prices[first])
                idle = 1 if swaps else idle + 1
                release(&s.job, mark)
                turn += 1
    finally:
        release(&s.job, NULL)
    return prices.base

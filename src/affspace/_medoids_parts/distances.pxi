# Distances from many rows to a panel of a few points, and each row's nearest centres.
#
# Dense Euclidean and Manhattan distances are summed from differences, which cannot cancel. Cosine
# and CSR distances are "two norms, less what the rows share"; where that cancels, the pair is
# taken again from its differences.

cdef enum:
    PANEL = 64  # the most points in a panel
    BLOCK = 32  # the rows whose distances are held at once
    BLOCK_BYTES = BLOCK * PANEL * 8
cdef double CANCELLED = 1e-3

cdef struct Panel:
    const Data *source
    int count, width  # the last point is repeated to fill the width
    Py_ssize_t points[PANEL]
    double norms[PANEL]  # in the data's precision, like `values`
    void *values  # features x width
    int *slots  # for CSR: each column's row in `values`; row 0 stands for all the empty columns


cdef int open_panel(Job *job, Panel *panel, const Data *source) except -1 nogil:
    panel.source, panel.count = source, 0
    panel.slots = <int *>take(job, source.d * sizeof(int), True) if source.starts else NULL
    return 0


cdef int fill_panel(Job *job, Panel *panel, const Py_ssize_t *points, int count) except -1 nogil:
    cdef:
        const Data *data = panel.source
        const void *rows[PANEL]
        double[PANEL] scales
        bint single = data.single
        Py_ssize_t k, first, point, depth = 1 if data.starts else data.d
        int j, width = round_up(count, 64 // item_size(data))
    if data.starts:
        for j in range(panel.count):
            for k in range(data.starts[panel.points[j]], data.starts[panel.points[j] + 1]):
                panel.slots[data.columns[k]] = 0
        for j in range(count):
            for k in range(data.starts[points[j]], data.starts[points[j] + 1]):
                if not panel.slots[data.columns[k]]:
                    panel.slots[data.columns[k]] = depth
                    depth += 1
    panel.count, panel.width = count, width
    cdef void *values = take(job, depth * width * item_size(data), data.starts != NULL)
    panel.values = values
    for j in range(width):
        point = panel.points[j] = points[min(j, count - 1)]
        rows[j], scales[j] = row_values(data, point), row_scale(data, point)
        put(single, panel.norms, j, 0.5 if data.metric == COSINE else data.norms[point])
        for k in range(row_size(data, point) if data.starts else 0):
            depth = panel.slots[data.columns[data.starts[point] + k]]
            put(False, values, depth * width + j, scales[j] * get(False, rows[j], k))
    for first in range(0, 0 if data.starts else depth, 32):  # in strips that stay in the cache
        for j in range(width):
            for k in range(first, min(first + 32, depth)):
                put(single, values, k * width + j, scales[j] * get(single, rows[j], k))
    return 0


cdef inline double panel_cost(const Panel *panel, const Data *data) noexcept nogil:
    return data.row_cost + panel.width * data.pair_cost


cdef void block_distances(
    const Panel *panel, const Data *data, const Py_ssize_t *index, Py_ssize_t start, Py_ssize_t n,
    void *out, bint rooted=True,
) noexcept nogil:
    """Write the distances from n rows, `index[start:]` or else `start:`, to the panel's points.

    `out` has room for n rounded up to eight rows, each of the panel's width.
    """
    cdef Py_ssize_t i, row, width = panel.width
    cdef char *line
    if not data.starts:
        tile(
            data.single, <const void *>data.values if index else row_values(data, start),
            index + start if index else NULL, n, data.d, 1, panel.values, width, data.d, width,
            PRODUCT if data.metric == COSINE else term_of(data), out,
        )
    if data.starts or data.metric == COSINE:
        for i in range(n):
            row = index[start + i] if index else start + i
            line = <char *>out + i * width * item_size(data)
            if data.starts:
                overlap(
                    <const double *>row_values(data, row), data.columns + data.starts[row],
                    row_size(data, row), panel.slots, <double *>panel.values, width,
                    ABSOLUTE if data.metric == MANHATTAN else PRODUCT, <double *>line,
                )
            subtract_from_norms(panel, data, row, line)
    if rooted and data.metric == EUCLIDEAN:
        take_roots(data.single, out, n * width)


cdef inline void subtract_from_norms(
    const Panel *panel, const Data *data, Py_ssize_t row, void *line
) noexcept nogil:
    cdef double norm = data.norms[row], factor = 2
    cdef int j
    if data.metric == COSINE:  # a row too short for float32's products is all taken again
        norm, factor = 0.5, NAN if 0 < norm < 1e-50 else row_scale(data, row)
    if complete(data.single, line, panel.width, norm, <void *>panel.norms, factor, CANCELLED):
        for j in range(panel.width):
            if j >= panel.count:
                put(data.single, line, j, get(data.single, line, j - 1))
            elif get(data.single, line, j) < 0:
                put(data.single, line, j, pair_distance(data, row, panel.source, panel.points[j]))


cdef struct Neighbour:
    Py_ssize_t label
    double distance

cdef struct Assignment:
    Panel panel
    const Data *data
    const Py_ssize_t *index  # the rows to assign, or NULL for all
    Py_ssize_t offset  # the label of the panel's first point
    Py_ssize_t *labels
    double *distances
    Neighbour *seconds  # the second nearest centres, or NULL if they are not wanted


cdef inline void offer(
    Assignment *a, Py_ssize_t i, Py_ssize_t label, double distance
) noexcept nogil:
    if distance < a.distances[i]:
        if a.seconds:
            a.seconds[i] = Neighbour(a.labels[i], a.distances[i])
        a.labels[i], a.distances[i] = label, distance
    elif a.seconds and distance < a.seconds[i].distance:
        a.seconds[i] = Neighbour(label, distance)


cdef void assign_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *scratch
) noexcept nogil:
    cdef:
        Assignment *a = <Assignment *>context
        bint single = a.data.single
        bint root = a.data.metric == EUCLIDEAN and not a.seconds  # only the least needs its root
        int j, count = a.panel.count, width = a.panel.width
        Py_ssize_t i, n
        const char *line
        double distance
    while start < stop:
        n = min(BLOCK, stop - start)
        block_distances(&a.panel, a.data, a.index, start, n, scratch, not root)
        for i in range(start, start + n):
            if a.offset == 0:
                a.labels[i], a.distances[i] = -1, INFINITY
            line = <char *>scratch + (i - start) * width * item_size(a.data)
            j = least(single, line, width, count, -1)
            distance = get(single, line, j)
            offer(a, i, a.offset + j, sqrt(distance) if root else distance)
            if a.seconds and count > 1:
                j = least(single, line, width, count, j)
                offer(a, i, a.offset + j, get(single, line, j))
        start += n


cdef int assign_to(
    Job *job, Assignment *a, Py_ssize_t n, const Py_ssize_t *centres, Py_ssize_t k
) except -1 nogil:
    cdef void *mark = job.memory
    a.offset = 0
    while a.offset < k:
        fill_panel(job, &a.panel, centres + a.offset, min(PANEL, k - a.offset))
        sweep(job, assign_rows, a, n, panel_cost(&a.panel, a.data), 0, BLOCK_BYTES)
        release(job, mark)
        a.offset += PANEL
    return 0


def assign(Rows rows, Rows source, const Py_ssize_t[::1] centres, index=None):
    """For each row, or those in `index`: the nearest of `source[centres]`, and its distance."""
    cdef Py_ssize_t n = rows.data.n if index is None else len(index), k = centres.shape[0]
    labels, distances = np.empty(n, np.intp), np.empty(n)
    cdef Assignment a
    a.data, a.seconds = &rows.data, NULL
    a.index = NULL if index is None else <Py_ssize_t *>address(index)
    a.labels, a.distances = <Py_ssize_t *>address(labels), <double *>address(distances)
    cdef Job job = new_job(rows.n_threads, n * (a.data.row_cost + k * a.data.pair_cost))
    try:
        with nogil:
            open_panel(&job, &a.panel, &source.data)
            assign_to(&job, &a, n, &centres[0], k)
    finally:
        release(&job, NULL)
    return labels, distances


cdef struct Table:
    Panel panel
    const Data *data
    char *out
    Py_ssize_t stride


cdef void tabulate_rows(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *_table, void *scratch
) noexcept nogil:
    cdef Table *t = <Table *>context
    cdef Py_ssize_t i, n, size = item_size(t.data)
    while start < stop:
        n = min(BLOCK, stop - start)
        block_distances(&t.panel, t.data, NULL, start, n, scratch)
        for i in range(n):
            memcpy(
                t.out + (start + i) * t.stride, <char *>scratch + i * t.panel.width * size,
                t.panel.count * size,
            )
        start += n


def tabulate(Rows rows, Rows centres):
    """The distance from each row to each centre."""
    cdef Py_ssize_t n = rows.data.n, k = centres.data.n, first = 0
    cdef const Py_ssize_t[::1] points = np.arange(k, dtype=np.intp)
    out = np.empty((n, k), rows.dtype)
    cdef Table t
    t.data, t.out, t.stride = &rows.data, address(out), k * out.itemsize
    cdef Job job = new_job(rows.n_threads, n * (t.data.row_cost + k * t.data.pair_cost))
    cdef void *mark
    try:
        with nogil:
            open_panel(&job, &t.panel, &centres.data)
            mark = job.memory
            while first < k:
                fill_panel(&job, &t.panel, &points[first], min(PANEL, k - first))
                sweep(&job, tabulate_rows, &t, n, panel_cost(&t.panel, t.data), 0, BLOCK_BYTES)
                release(&job, mark)
                t.out += t.panel.count * item_size(t.data)
                first += PANEL
    finally:
        release(&job, NULL)
    return out

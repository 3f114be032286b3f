# Threads, scratch memory and Ctrl-C. Costs are rough counts of processor cycles.

cdef double PART_COST = 4e4  # the least work that is worth handing to a thread
cdef double POLL_COST = 1e8  # a thread's work between two looks for Ctrl-C
cdef enum:
    MAX_PARTS = 64

cdef struct Job:
    int threads
    double unpolled
    void *memory  # the newest block of scratch, which starts with the address of the one before

# Does items start to stop, adding its results into `table`.
ctypedef void (*Task)(
    void *context, Py_ssize_t start, Py_ssize_t stop, double *table, void *scratch
) noexcept nogil

# Does one item on a thread's own `worker`, a struct that starts with a Job.
ctypedef int (*Chore)(void *worker, Py_ssize_t item) except -1 nogil
ctypedef int (*UncheckedChore)(void *worker, Py_ssize_t item) noexcept nogil


cdef Job new_job(n_threads, double cost) except *:
    return Job(thread_count(n_threads, <Py_ssize_t>min(cost / PART_COST, MAX_PARTS)), 0, NULL)


cdef inline Py_ssize_t round_up(Py_ssize_t n, Py_ssize_t unit) noexcept nogil:
    return (n + unit - 1) // unit * unit


cdef void *take(Job *job, Py_ssize_t size, bint zeroed=False) except NULL nogil:
    """Scratch of `size` bytes that starts on a cache line, and lasts until `release`."""
    cdef void **block = <void **>(calloc(size + 80, 1) if zeroed else malloc(size + 80))
    if block == NULL:
        with gil:
            raise MemoryError(f"k-medoids could not allocate {size:,} bytes")
    block[0] = job.memory
    job.memory = block
    return <char *>(block + 1) + (-<uintptr_t>(block + 1) & 63)


cdef inline double *take_doubles(Job *job, Py_ssize_t n) except NULL nogil:
    return <double *>take(job, n * sizeof(double), True)


cdef inline Py_ssize_t *take_indices(Job *job, Py_ssize_t n) except NULL nogil:
    return <Py_ssize_t *>take(job, n * sizeof(Py_ssize_t))


cdef void release(Job *job, void *mark) noexcept nogil:
    """Free all that was taken since `job.memory` was `mark`."""
    cdef void **block
    while job.memory != mark:
        block = <void **>job.memory
        job.memory = block[0]
        free(block)


cdef int poll(Job *job, double cost) except -1 nogil:
    job.unpolled += cost
    if job.unpolled >= POLL_COST:
        job.unpolled = 0
        with gil:
            PyErr_CheckSignals()
    return 0


cdef double *sweep(
    Job *job, Task task, void *context, Py_ssize_t n, double cost, Py_ssize_t table_size=0,
    Py_ssize_t scratch_size=0,
) except NULL nogil:
    """Run `task` over n items of `cost` each, and return the sum of its tables.

    The items are cut into parts by their cost alone, and the parts' tables are added in order, so
    that the rounding is the same on any number of threads.
    """
    cdef:
        Py_ssize_t stride = round_up(table_size, 8), room = round_up(scratch_size, 64)
        Py_ssize_t parts = <Py_ssize_t>min(n * cost / (PART_COST + 16.0 * stride), MAX_PARTS)
        Py_ssize_t slabs, size, slab, part, start
        int threads
        double one = 1
    parts = max(1, parts - parts % 2)
    threads = <int>min(job.threads, parts)
    slabs = 1 + <Py_ssize_t>(n * cost / (POLL_COST * threads))
    size = round_up(n // parts + 1, 8)
    cdef Py_ssize_t step = round_up(size // slabs + 1, 256)
    cdef double *tables = take_doubles(job, stride)
    cdef void *mark = job.memory
    cdef double *others = take_doubles(job, (parts - 1) * stride)
    cdef char *scratch = <char *>take(job, threads * room)
    slab = 0
    while slab < size:
        for part in prange(parts, num_threads=threads, schedule="dynamic"):
            start = part * size + slab
            if start < n:
                task(
                    context, start, min(start + step, (part + 1) * size, n),
                    others + (part - 1) * stride if part else tables, scratch + threadid() * room,
                )
        poll(job, min(step, size) * parts * cost / threads)
        slab += step
    for part in range(parts - 1):
        add_rows(False, others + part * stride, 1, stride, &one, tables)
    release(job, mark)
    return tables


cdef int share(Job *job, Chore chore, const void *model, size_t size, Py_ssize_t n) except -1 nogil:
    """Do n chores, each on one thread. A thread's worker starts as a copy of `model`."""
    cdef:
        int thread, threads = <int>max(1, min(job.threads, n))
        Py_ssize_t item, stride = round_up(size, 64)
        char *workers = <char *>take(job, threads * stride)
        bint *failed = <bint *>take(job, sizeof(bint), True)
    for thread in range(threads):
        memcpy(workers + thread * stride, model, size)
        (<Job *>(workers + thread * stride))[0] = Job(1, 0, NULL)
    for item in prange(n, num_threads=threads, schedule="dynamic"):
        if not failed[0] and (<UncheckedChore>chore)(workers + threadid() * stride, item):
            failed[0] = True
    for thread in range(threads):
        release(<Job *>(workers + thread * stride), NULL)
    if failed[0]:
        with gil:  # only the calling thread keeps its exception, and only it sees Ctrl-C
            if not PyErr_Occurred():
                raise MemoryError("k-medoids ran out of memory")
        return -1
    return 0

"""The one place that decides how many threads a job runs on."""

import math
import operator
import os
import warnings

cdef extern from *:
    """
    #ifdef _OPENMP
    #include <omp.h>
    #define HAS_OPENMP 1
    #else
    #define HAS_OPENMP 0
    #define omp_get_max_threads() 1
    #define omp_get_num_procs() 1
    #endif
    """
    bint HAS_OPENMP
    int omp_get_max_threads()
    int omp_get_num_procs()

OPENMP = HAS_OPENMP


def _words(path):
    """The words of a small Linux status file; none where it does not exist."""
    try:
        with open(path, "rb") as file:
            return file.read().rpartition(b")")[2].split()  # /proc quotes a name in brackets
    except OSError:
        return []


def cpu_quota(root="/sys/fs/cgroup"):
    """The processors that a container may keep busy (cgroup v2 or v1), or 0 for no limit."""
    words = _words(f"{root}/cpu.max") or (
        _words(f"{root}/cpu/cpu.cfs_quota_us") + _words(f"{root}/cpu/cpu.cfs_period_us")
    )
    if len(words) == 2 and words[0].isdigit():
        return math.ceil(int(words[0]) / int(words[1]))
    return 0


def _forked_before_import():
    """Linux marks a process that has forked and not run `exec` with the flag 0x40."""
    status = _words("/proc/self/stat")
    return len(status) > 6 and bool(int(status[6]) & 0x40)


def _stay_serial():
    global serial
    serial = True


# GNU OpenMP waits for ever, in a forked child, for the threads that its parent had.
cdef bint serial = not HAS_OPENMP or _forked_before_import()
cdef int quota = 0 if "OMP_NUM_THREADS" in os.environ else cpu_quota()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_stay_serial)


cpdef int thread_count(n_threads, Py_ssize_t useful) except -1:
    """The threads to use for a job that can keep at most `useful` of them busy.

    `n_threads=None` follows OpenMP's current limit and the container's quota. A request is cut
    to four a processor, because OpenMP ends the process when it cannot start a thread.
    """
    cdef int limit
    if n_threads is not None:
        if isinstance(n_threads, bool) or not hasattr(n_threads, "__index__"):
            raise TypeError(f"n_threads must be a positive integer or None, not {n_threads!r}")
        n_threads = operator.index(n_threads)
        if n_threads < 1:
            raise ValueError(f"n_threads must be a positive integer or None, not {n_threads}")
        if n_threads > 1 and not HAS_OPENMP:
            warnings.warn("affspace was built without OpenMP: using one thread", RuntimeWarning)
    if serial or useful <= 1:
        return 1
    if n_threads is not None:
        limit = min(n_threads, 4 * omp_get_num_procs())
    else:
        limit = omp_get_max_threads()
        if 0 < quota < limit:
            limit = quota
    return <int>min(limit, useful)

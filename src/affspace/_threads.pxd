cpdef int thread_count(n_threads, Py_ssize_t useful) except -1

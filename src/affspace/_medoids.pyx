# cython: auto_pickle=False
"""K-medoids kernels. They trust their arguments: the Python modules validate them.

The files in `_medoids_parts`, each of which uses only those above it:

    jobs.pxi       threads, scratch memory and Ctrl-C
    rows.pxi       dense and CSR rows; one pair's distance; equal rows
    distances.pxi  distances from many rows to a panel of points; the nearest centre
    sums.pxi       a cluster, and its candidates' exact sums of distances
    bounds.pxi     lower bounds that spare most of those sums
    euclidean.pxi  those for the Euclidean metric
    update.pxi     the medoid of each cluster
    search.pxi     seeding and swaps
"""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals, PyErr_Occurred
from cython.parallel cimport prange, threadid
from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport INFINITY, NAN, fabs, pow, sqrt
from libc.stdint cimport uint64_t, uintptr_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from affspace._threads cimport thread_count

import numpy as np

# The loops of _vector.h. `single` says whether their untyped pointers are to floats.
cdef extern from * nogil:
    """
    #include "_vector.h"
    #define EITHER(f, single, x, ...) \\
        ((single) ? CALL(f, (float *)(x), __VA_ARGS__) : CALL(f, (double *)(x), __VA_ARGS__))
    #define tile(...) EITHER(tile, __VA_ARGS__)
    #define complete(...) EITHER(complete, __VA_ARGS__)
    #define take_roots(...) EITHER(take_roots, __VA_ARGS__)
    #define least(...) EITHER(least, __VA_ARGS__)
    #define add_rows(...) EITHER(add_rows, __VA_ARGS__)
    #define add_changes(...) EITHER(add_changes, __VA_ARGS__)
    #define dot(...) EITHER(dot, __VA_ARGS__)
    #define gap(...) EITHER(gap, __VA_ARGS__)
    #define shift(...) EITHER(shift, __VA_ARGS__)
    #define multiply(...) CALL(tile, __VA_ARGS__)
    #define overlap(...) CALL(overlap, __VA_ARGS__)
    #define rescale(...) CALL(rescale, __VA_ARGS__)
    #define add_plane(...) CALL(add_plane, __VA_ARGS__)
    """
    enum:
        PRODUCT
        SQUARE
        ABSOLUTE
    void tile(
        bint single, const void *x, const Py_ssize_t *index, Py_ssize_t n, Py_ssize_t row_step,
        Py_ssize_t step, const void *panel, Py_ssize_t stride, Py_ssize_t depth, Py_ssize_t width,
        int term, void *out,
    )
    bint complete(
        bint single, void *x, Py_ssize_t n, double norm, const void *norms, double factor,
        double least,
    )
    void take_roots(bint single, void *x, Py_ssize_t n)
    int least(bint single, const void *x, Py_ssize_t width, int count, int skip)
    void add_rows(
        bint single, const void *x, Py_ssize_t n, Py_ssize_t width, const double *weights,
        double *totals,
    )
    void add_changes(
        bint single, const void *x, Py_ssize_t width, double weight, double first, double second,
        double *joins, double *leaves,
    )
    double dot(bint single, const void *x, const double *y, Py_ssize_t n)
    double gap(
        bint single, const void *x, double a, const void *y, double b, Py_ssize_t n, int term
    )
    double shift(
        bint single, const void *x, double a, const double *origin, Py_ssize_t n, double *out
    )
    void multiply(
        const float *x, const Py_ssize_t *index, Py_ssize_t n, Py_ssize_t row_step, Py_ssize_t step,
        const float *panel, Py_ssize_t stride, Py_ssize_t depth, Py_ssize_t width, int term,
        float *out,
    )
    void overlap(
        const double *x, const int *columns, Py_ssize_t n, const int *slots, const double *panel,
        Py_ssize_t width, int term, double *out,
    )
    void rescale(float *out, const double *x, double a, Py_ssize_t n)
    void add_plane(
        const double *x, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t depth, const double *weights,
        const double *at, double *plane,
    )

include "_vector.pxi"
include "_medoids_parts/jobs.pxi"
include "_medoids_parts/rows.pxi"
include "_medoids_parts/distances.pxi"
include "_medoids_parts/sums.pxi"
include "_medoids_parts/bounds.pxi"
include "_medoids_parts/euclidean.pxi"
include "_medoids_parts/update.pxi"
include "_medoids_parts/search.pxi"

from libc.stdint cimport int32_t, int64_t

from .calls cimport Callbacks, Status
from .rows cimport Rows
from .seeding cimport Method


cdef struct Settings:
    Method method
    Py_ssize_t n_init
    Py_ssize_t max_iter
    double tol  # relative to the mean variance
    int64_t seed  # negative to use the `draw` callback
    int threads  # 0 for the default
    bint spherical  # for the cosine metric, on rows of unit length
    bint refine
    bint verbose


cdef struct Clustering:
    Rows centres
    int32_t* labels
    double* squares  # each row's squared distance to its centre, unless NULL; not with `refine`
    double inertia
    Py_ssize_t n_iter
    Py_ssize_t populated  # clusters that hold a row with weight


cdef Status fit(const Rows* rows, const double* weights, const Settings* settings,
                const Callbacks* callbacks, Clustering* best) noexcept nogil
cdef Status seed_only(const Rows* rows, const double* weights, Method method, Py_ssize_t trials,
                      int64_t seed, int threads, const Callbacks* callbacks, Rows* centres,
                      Py_ssize_t* indices) noexcept nogil

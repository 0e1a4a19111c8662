from libc.stdint cimport int32_t

from .calls cimport Call, Callbacks, Status
from .rows cimport Data, Rows


# Where a step's results go. All but the labels may be NULL, and are then not computed.
cdef struct Step:
    int32_t* labels
    double* inertia
    double* distances  # each row's, squared; only with the inertia
    double* means  # k by d: each cluster's weighted sum of rows over its weight, or 0
    double* weights  # k: each cluster's weight; needed if the means are


cdef struct Outcome:  # of an update
    double inertia
    double shift  # the centres' total, squared


cdef Rows label_rows(Call* call, const Data* data, const Rows* centres,
                     int32_t* labels) noexcept nogil
cdef Status assign_and_sum(const Rows* rows, const double* weights, const Rows* centres,
                           int threads, const Callbacks* callbacks, Step out) noexcept nogil
cdef Status lloyd_step(const Rows* rows, const double* weights, Rows* centres, bint spherical,
                       int threads, const Callbacks* callbacks, int32_t* labels,
                       Outcome* outcome) noexcept nogil
cdef Status describe(const Rows* rows, const double* weights, const int32_t* labels, int threads,
                     const Callbacks* callbacks, Rows* means, double* distances) noexcept nogil

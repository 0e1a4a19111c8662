from libc.stdint cimport int32_t

from .calls cimport Callbacks, Status
from .rows cimport Rows


# Where a step's results go. All but the labels may be NULL, and are then not computed.
cdef struct Step:
    int32_t* labels
    double* inertia
    double* sums  # k by d: each cluster's weighted sum of rows
    double* weights  # k: each cluster's weight; needed if the sums are


cdef Status assign_and_sum(const Rows* rows, const double* weights, const Rows* centres,
                           int threads, const Callbacks* callbacks, Step out) noexcept nogil

from libc.stdint cimport int32_t

from .calls cimport Callbacks, Status
from .rows cimport Rows

cdef Status mean_distances(const Rows* rows, const double* weights, const int32_t* labels,
                           const double* cluster_weights, int threads, const Callbacks* callbacks,
                           double* own, double* other) noexcept nogil

from libc.stdint cimport int32_t

from .calls cimport Call, Callbacks, Status
from .rows cimport Rows

cdef Status silhouettes(const Rows* rows, const double* weights, double unit, const int32_t* labels,
                        Py_ssize_t k, int threads, const Callbacks* callbacks,
                        double* out) noexcept nogil
cdef void compare(Call* call, const double* weights, double unit, const int32_t* labels,
                  Py_ssize_t n, const double* masses, Py_ssize_t k, const double* other,
                  double* own) noexcept nogil

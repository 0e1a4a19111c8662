from .rows cimport Rows
from .simd cimport Kernels

cdef double find_frame(const Kernels* kernels, const Rows* all_rows, double* origin) noexcept nogil
cdef double sparse_scale(const Rows* rows) noexcept nogil

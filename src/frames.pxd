from .rows cimport Rows
from .simd cimport Kernels

cdef double find_frame(const Kernels* kernels, const Rows* all_rows, double* origin) noexcept nogil

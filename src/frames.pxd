from .rows cimport Rows

cdef double find_frame(const Rows* rows, double* origin) noexcept nogil

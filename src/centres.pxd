from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Rows


cdef struct Transposition:
    const Rows* source
    Py_ssize_t width  # at least source.n; spare lanes repeat the last row
    Rows target  # a row for each of the source's features


cdef void transpose(const Transposition* it, Py_ssize_t first, Py_ssize_t end) noexcept nogil
cdef void transpose_all(Call* call, Transposition job) noexcept nogil
cdef Rows with_norms(Call* call, const Rows* centres, const Rows* rows) noexcept nogil
cdef void note_norms(Call* call, Rows* centres) noexcept nogil
cdef Py_ssize_t tabulate(Call* call, const Rows* centres, double scale,
                         float* table) noexcept nogil
cdef double move_centre(Call* call, Rows* centres, int32_t c, double* mean,
                        bint spherical) noexcept nogil

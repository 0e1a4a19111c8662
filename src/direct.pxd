from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Rows


cdef struct Nearest:
    int32_t label
    double best  # the two least squared distances
    double second


cdef Nearest nearest_of(Call* call, const Rows* row, const Rows* centres) noexcept nogil
cdef int32_t label_one_row(Call* call, const Rows* row, const Rows* centres) noexcept nogil

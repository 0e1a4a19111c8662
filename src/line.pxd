from .calls cimport Call
from .rows cimport Data, Rows

cdef void solve_line(Call* call, const Data* data, double ceiling, Rows* centres) noexcept nogil

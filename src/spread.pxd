from .calls cimport Call
from .rows cimport Data

cdef void refuse_underflow(Call* call, const Data* data) noexcept nogil
cdef double mean_variance(Call* call, const Data* data) noexcept nogil

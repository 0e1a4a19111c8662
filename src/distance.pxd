from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Data, Rows


cdef double measure(Call* call, const Data* data, const Rows* centres, const int32_t* labels,
                    double* distances) noexcept nogil


cdef inline double weighted_total(const double* values, const double* weights,
                                  Py_ssize_t count) noexcept nogil:
    """In eight running sums, which hides the additions' latency and fixes their order."""
    cdef double[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t i, lane, whole = count // 8
    if weights:
        for i in range(whole):
            for lane in range(8):
                sums[lane] += weights[8 * i + lane] * values[8 * i + lane]
    else:
        for i in range(whole):
            for lane in range(8):
                sums[lane] += values[8 * i + lane]
    cdef double total = 0
    for i in range(8 * whole, count):
        total += weights[i] * values[i] if weights else values[i]
    for lane in range(8):
        total += sums[lane]
    return total

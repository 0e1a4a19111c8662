from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Data, Rows
from .sparse cimport sparse_distance, sparse_distances


cdef double measure(Call* call, const Data* data, const Rows* centres, const int32_t* labels,
                    double* each) noexcept nogil


cdef inline void distances(const Call* call, const Rows* a, const int32_t* a_list, const Rows* b,
                           const int32_t* b_list, Py_ssize_t count, double* out) noexcept nogil:
    """From each a[a_list[i]] to b[b_list[i]], or to b's first row if `b_list` is NULL.

    One side may be CSR, if the other has its norms. Writes up to three values more.
    """
    cdef Py_ssize_t i
    if a.indptr:
        sparse_distances(a, a_list, b, b_list, count, out)
    elif b.indptr:
        for i in range(count):
            out[i] = sparse_distance(b, b_list[i] if b_list else 0, a, a_list[i])
    else:
        call.kernels.distances(a, a_list, b, b_list, count, out)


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

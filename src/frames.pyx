"""Where a screen puts its origin, and its unit of length.

Any frame gives the same results. One in the midst of the rows lets the screen decide
the most, so it comes from a sample of them with the outliers left out.
"""

cimport cython
from libc.math cimport frexp, isfinite, ldexp

from .rows cimport row_bytes

cdef enum:
    SAMPLE = 64
    ROUNDS = 6
    # Within this, whatever a screen can decide neither overflows nor underflows float64.
    MAX_EXPONENT = 400


cdef double survey(const cython.floating** sample, Py_ssize_t count, Py_ssize_t d,
                   double* mean, double* squares) noexcept nogil:
    """The sample's mean, each row's squared distance from it, and the mean of those."""
    cdef Py_ssize_t i, j
    cdef double total = 0
    for j in range(d):
        mean[j] = 0
    for i in range(count):
        squares[i] = 0
        for j in range(d):
            mean[j] += sample[i][j] * (1.0 / count)
    for j in range(d):
        for i in range(count):
            squares[i] += (sample[i][j] - mean[j]) * (sample[i][j] - mean[j])
    for i in range(count):
        total += squares[i]
    return total / count


cdef double find_frame(const Rows* rows, double* origin) noexcept nogil:
    """Fill `origin`, and return a power of two that brings typical rows to about 1."""
    cdef const char* sample[SAMPLE]
    cdef double squares[SAMPLE]
    cdef Py_ssize_t i, kept, count = min(rows.n, SAMPLE)
    cdef double spread, typical = 1
    cdef int _round, exponent
    for i in range(SAMPLE):
        sample[i] = rows.data + i % count * rows.n // count * row_bytes(rows)

    for _round in range(ROUNDS):
        if rows.single:
            spread = survey(<const float**>sample, count, rows.d, origin, squares)
        else:
            spread = survey(<const double**>sample, count, rows.d, origin, squares)
        if spread == 0 or not isfinite(spread):
            break
        typical = spread
        kept = 0
        for i in range(count):
            sample[kept] = sample[i]
            kept += squares[i] <= 8 * spread
        if kept == count:
            break
        count = kept

    frexp(typical, &exponent)
    return ldexp(1, max(-MAX_EXPONENT, min(-exponent // 2, MAX_EXPONENT)))

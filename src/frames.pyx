"""Where a screen puts its origin, and its unit of length.

Any frame gives the same results. One in the midst of the rows lets the screen decide
the most, so it comes from a sample of them with the outliers left out.
"""

from libc.math cimport frexp, isfinite, ldexp
from libc.stdint cimport INT32_MAX, int32_t

from .distance cimport weighted_total
from .rows cimport dense_rows, entry_at, value_at

cdef enum:
    SAMPLE = 64
    ROUNDS = 6
    # Within this, whatever a screen can decide neither overflows nor underflows float64.
    MAX_EXPONENT = 400


cdef double find_frame(const Kernels* kernels, const Rows* all_rows, double* origin) noexcept nogil:
    """Fill `origin`, and return a power of two that brings typical rows to about 1."""
    cdef Rows rows = all_rows[0], mean = dense_rows(origin, 1, rows.d, False)
    cdef int32_t sample[SAMPLE]
    cdef double squares[SAMPLE]
    cdef Py_ssize_t i, j, kept, count = min(rows.n, 8 + rows.n // 64, SAMPLE)
    cdef Py_ssize_t gap = min(rows.n, INT32_MAX) // count
    cdef double spread, typical = 1
    cdef int _round
    for i in range(count):
        sample[i] = i * gap

    for _round in range(ROUNDS):
        for j in range(rows.d):
            origin[j] = 0
        for i in range(count):
            for j in range(rows.d):
                origin[j] += value_at(&rows, sample[i], j) * (1.0 / count)
        kernels.distances(&rows, sample, &mean, NULL, count, squares)
        spread = weighted_total(squares, NULL, count) / count
        if spread == 0 or not isfinite(spread):
            break
        typical = spread
        kept = 0
        for i in range(count):
            sample[kept] = sample[i]
            kept += squares[i] <= 5 * spread
        if kept == count:
            break
        count = kept

    return unit_for(typical)


cdef double sparse_scale(const Rows* rows) noexcept nogil:
    """CSR rows keep their origin, or they would not be sparse."""
    cdef Py_ssize_t i, entries = rows.indptr[rows.n] - rows.indptr[0]
    cdef double total = 0
    for i in range(min(entries, SAMPLE)):
        total += entry_at(rows, rows.indptr[0] + i * (entries // min(entries, SAMPLE))) ** 2
    return unit_for(total if isfinite(total) else 1)


cdef double unit_for(double square) noexcept nogil:
    cdef int exponent
    frexp(square, &exponent)
    return ldexp(1, max(-MAX_EXPONENT, min(-exponent // 2, MAX_EXPONENT)))

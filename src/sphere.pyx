"""Scaling rows to unit length, for the cosine metric."""

from libc.math cimport INFINITY, fabs, sqrt

from .calls cimport NOT_FINITE, Call, begin_call, end_call, fail
from .costs cimport pass_cycles
from .rows cimport Data, entry_at, first_entry, in_blocks, set_entry
from .threads cimport run, team_size


cdef struct Scaling:
    Call* call
    Data data
    double* lengths
    Rows* out


cdef inline double sum_of_squares(Rows rows, Py_ssize_t start, Py_ssize_t end,
                                  double scale) noexcept nogil:
    cdef double[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t e, lane, whole = (end - start) // 8
    cdef double total = 0
    for e in range(whole):
        for lane in range(8):
            sums[lane] += (entry_at(&rows, start + 8 * e + lane) * scale) ** 2
    for e in range(start + 8 * whole, end):
        total += (entry_at(&rows, e) * scale) ** 2
    for lane in range(8):
        total += sums[lane]
    return total


cdef double length_of(const Rows* rows, Py_ssize_t i) noexcept nogil:
    """A row's length, or exactly 1 where it is so within rounding.

    Scaling is then idempotent, so that `predict` leaves fitted centres as they are.
    """
    cdef Py_ssize_t start = first_entry(rows, i), end = first_entry(rows, i + 1)
    cdef double scale = 1, square = sum_of_squares(rows[0], start, end, 1)
    if not 1e-280 < square < 1e280:
        scale = 2.0**600 if square < 1 else 2.0**-600
        square = sum_of_squares(rows[0], start, end, scale)
    cdef double length = sqrt(square) / scale
    cdef double rounding = 2.0**-23 if rows.single else ((end - start) // 8 + 16) * 2.0**-52
    return 1 if fabs(length - 1) <= rounding else length


cdef void rescale_row(Rows* to, const Rows* rows, Py_ssize_t i, double length) noexcept nogil:
    cdef Rows source = rows[0], target = to[0]
    cdef Py_ssize_t e
    for e in range(first_entry(rows, i), first_entry(rows, i + 1)):
        set_entry(&target, e, entry_at(&source, e) / length)


cdef void scale_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Scaling* it = <Scaling*>job
    cdef Py_ssize_t i
    for i in range(block * it.data.block, min((block + 1) * it.data.block, it.data.rows.n)):
        if it.out:
            rescale_row(it.out, &it.data.rows, i, it.lengths[i] or 1)
        else:
            it.lengths[i] = length_of(&it.data.rows, i)
            if not it.lengths[i] < INFINITY:
                fail(it.call, NOT_FINITE)


cdef Status rescale(const Rows* rows, const double* by, int threads, const Callbacks* callbacks,
                    Rows* out) noexcept nogil:
    """Divide each row by its length, into rows of the same form. Zero rows stay so."""
    cdef Call call = begin_call(team_size(threads, pass_cycles(rows, 1)), callbacks)
    cdef Scaling job = Scaling(&call, in_blocks(rows[0], NULL, 1), <double*>by, out)
    run(&call, scale_block, &job, job.data.blocks, pass_cycles(rows, 1))
    return end_call(&call)


cdef Status lengths(const Rows* rows, int threads, const Callbacks* callbacks,
                    double* out) noexcept nogil:
    return rescale(rows, out, threads, callbacks, NULL)

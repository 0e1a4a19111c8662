"""Upkeep of centres, which are always dense: moving one, and the forms that kernels read."""

from libc.math cimport nextafter
from libc.string cimport memcmp

from .calls cimport new_doubles
from .rows cimport NORM, ceil_div, copy_row, dense_rows, row_bytes, set_value, value_at
from .sparse cimport note_norm
from .sphere cimport length_of, rescale_row
from .threads cimport run

cdef enum:
    FEATURES_PER_TASK = 128


cdef double move_centre(Call* call, Rows* centres, int32_t c, double* mean,
                        bint spherical) noexcept nogil:
    """Round a mean to the centres' type, in place, and make it centre c.

    Returns the squared shift, which is 0 only if nothing changed. On the sphere a mean
    of 0 has no direction, so the centre stays.
    """
    cdef Rows moved = dense_rows(mean, 1, centres.d, False)
    cdef Py_ssize_t j
    cdef double shift[4]
    if spherical:
        shift[0] = length_of(&moved, 0)
        if shift[0] == 0:
            return 0
        rescale_row(&moved, &moved, 0, shift[0])
    if centres.single:
        moved = dense_rows(mean + centres.d, 1, centres.d, True)
        for j in range(centres.d):
            set_value(&moved, 0, j, mean[j])
    if memcmp(moved.data, centres.data + c * row_bytes(centres), row_bytes(centres)) == 0:
        return 0
    call.kernels.distances(centres, &c, &moved, NULL, 1, shift)
    copy_row(centres, c, &moved, 0)
    return shift[0] or nextafter(0, 1)


cdef Rows with_norms(Call* call, const Rows* centres, const Rows* rows) noexcept nogil:
    """The centres with room for their norms, if these rows need them."""
    cdef Rows view = centres[0]
    view.norms = new_doubles(call, NORM * centres.n) if rows.indptr else NULL
    return view


cdef void note_one(void* job, Py_ssize_t c, int thread) noexcept nogil:
    note_norm(<Rows*>job, c)


cdef void note_norms(Call* call, Rows* centres) noexcept nogil:
    if centres.norms:
        run(call, note_one, centres, centres.n, <double>centres.n * centres.d)


cdef void transpose(const Transposition* it, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef Rows source = it.source[0], target = it.target
    cdef double scale = it.scale
    cdef Py_ssize_t lane, j
    for lane in range(it.width):
        for j in range(first, end):
            set_value(&target, j, lane, value_at(&source, min(lane, source.n - 1), j) * scale)


cdef void transpose_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Transposition* it = <Transposition*>job
    transpose(it, index * FEATURES_PER_TASK, min((index + 1) * FEATURES_PER_TASK, it.source.d))


cdef void transpose_all(Call* call, Transposition job) noexcept nogil:
    run(call, transpose_some, &job, ceil_div(job.source.d, FEATURES_PER_TASK),
        2.0 * job.width * job.source.d)

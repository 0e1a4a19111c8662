"""Upkeep of centres, which are always dense: moving one, and the forms that kernels read."""

from libc.math cimport nextafter
from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memset

from .calls cimport allocate, new_doubles
from .rows cimport NORM, ceil_div, copy_row, dense_rows, row_bytes, set_value, value_at
from .sphere cimport length_of, rescale_row
from .threads cimport run

cdef enum:
    FEATURES_PER_TASK = 512
    LINE = 8  # rows that are transposed together, so that whole cache lines are written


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
    for j in range(0 if shift[0] else centres.d):  # too small to square, or only a zero's sign
        if value_at(&moved, 0, j) != value_at(centres, c, j):
            shift[0] = nextafter(0, 1)
    copy_row(centres, c, &moved, 0)
    return shift[0]


cdef Rows with_norms(Call* call, const Rows* centres, const Rows* rows) noexcept nogil:
    """The centres with room for their norms, if these rows need them."""
    cdef Rows view = centres[0]
    if rows.indptr:
        view.norms = new_doubles(call, NORM * centres.n)
        view.used = <uint8_t*>allocate(call, centres.d, 1)
    return view


cdef struct Preparation:
    Call* call
    const Rows* centres
    double scale
    float* table
    Py_ssize_t stride


cdef void note_one(void* job, Py_ssize_t c, int thread) noexcept nogil:
    cdef Preparation* it = <Preparation*>job
    it.call.kernels.norm(it.centres, c, NULL, 0, it.centres.norms + NORM * c)


cdef void note_norms(Call* call, Rows* centres) noexcept nogil:
    """Needed after the centres change, before CSR rows are measured against them."""
    cdef Preparation job = Preparation(call, centres, 1, NULL, 0)
    if centres.norms:
        run(call, note_one, &job, centres.n, 0.5 * centres.n * centres.d)
    if centres.norms and not call.status:
        note_used(centres[0])


cdef void note_used(Rows centres) noexcept nogil:
    """Mark the features that some centre has; or all, unless the centres are very sparse."""
    cdef Py_ssize_t c, j
    cdef double terms = 0
    for c in range(centres.n):
        terms += centres.norms[NORM * c + 2]
    cdef bint sparse = centres.n > 2 and terms < centres.d / 8
    memset(centres.used, not sparse, centres.d)
    for c in range(centres.n if sparse else 0):
        for j in range(centres.d):
            if value_at(&centres, c, j) != 0:
                centres.used[j] = True


cdef void tabulate_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Preparation* it = <Preparation*>job
    cdef Py_ssize_t first = index * FEATURES_PER_TASK
    it.call.kernels.tabulate(it.centres, it.scale, first,
                             min(first + FEATURES_PER_TASK, it.centres.d), it.table, it.stride)


cdef Py_ssize_t tabulate(Call* call, const Rows* centres, double scale,
                         float* table) noexcept nogil:
    """Fill the table that simd/tile_sparse.h describes, and return its stride."""
    cdef Py_ssize_t c, k = centres.n, lanes = call.kernels.tile_rows // 2
    cdef Py_ssize_t stride = k if 4 * k <= lanes else lanes * ceil_div(k, lanes)
    cdef Preparation job = Preparation(call, centres, scale, table, stride)
    run(call, tabulate_some, &job, ceil_div(centres.d, FEATURES_PER_TASK),
        0.5 * max(k, lanes) * centres.d)
    for c in range(max(stride, lanes)):
        table[centres.d * stride + c] = centres.norms[NORM * min(c, k - 1)] * scale * scale / 2
    return stride


cdef void transpose(const Transposition* it, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
    cdef Rows source = it.source[0], target = it.target
    cdef Py_ssize_t line, lane, j
    for line in range(source.n // LINE):
        for j in range(first, end):
            for lane in range(LINE):
                set_value(&target, j, line * LINE + lane, value_at(&source, line * LINE + lane, j))
    for lane in range(source.n // LINE * LINE, it.width):
        for j in range(first, end):
            set_value(&target, j, lane, value_at(&source, min(lane, source.n - 1), j))


cdef void transpose_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Transposition* it = <Transposition*>job
    transpose(it, index * FEATURES_PER_TASK, min((index + 1) * FEATURES_PER_TASK, it.source.d))


cdef void transpose_all(Call* call, Transposition job) noexcept nogil:
    run(call, transpose_some, &job, ceil_div(job.source.d, FEATURES_PER_TASK),
        2.0 * job.width * job.source.d)

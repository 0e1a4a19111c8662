"""The distance from every row to every centre."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

from .calls cimport NOT_FINITE, Call, begin_call, end_call, fail, new_rows
from .costs cimport pass_cycles
from .rows cimport Data, block_rows, ceil_div, in_blocks, set_value, some_rows, value_at
from .spread cimport refuse_underflow
from .threads cimport run, team_size

cdef enum:
    STRIP = 64  # rows that share each panel of centres while it is in cache


cdef struct Transforming:
    Call* call
    Data data
    const Rows* centres
    Rows panels
    Rows* out


cdef Status transform(const Rows* rows, const Rows* centres, int threads,
                      const Callbacks* callbacks, Rows* out) noexcept nogil:
    """All three matrices have one float type."""
    cdef Py_ssize_t k = centres.n
    cdef double cycles = pass_cycles(rows, 2 * k) + 2.0 * rows.n * k
    cdef Call call = begin_call(team_size(threads, cycles), callbacks)
    cdef Py_ssize_t width = call.kernels.panel_width[rows.single], panels = ceil_div(k, width)
    cdef Data of_centres = Data(centres[0], NULL, k, 1)
    cdef Transforming job = Transforming(&call, in_blocks(rows[0], NULL, k), centres,
                                         new_rows(&call, panels * width, rows), out)
    refuse_underflow(&call, &of_centres)
    run(&call, fill_panel, &job, panels, <double>k * rows.d)
    run(&call, transform_block, &job, job.data.blocks, cycles)
    return end_call(&call)


cdef void fill_panel(void* job, Py_ssize_t panel, int thread) noexcept nogil:
    cdef Transforming* it = <Transforming*>job
    cdef Rows centres = it.centres[0]
    cdef Py_ssize_t lane, j, width = it.call.kernels.panel_width[centres.single]
    cdef Rows to = Rows(some_rows(&it.panels, panel * width, width).data, centres.d, width,
                        centres.single)
    for lane in range(width):
        for j in range(centres.d):
            set_value(&to, j, lane, value_at(&centres, min(panel * width + lane, centres.n - 1), j))


cdef void transform_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Transforming* it = <Transforming*>job
    cdef Rows strip, out, rows = block_rows(&it.data, block)
    cdef Py_ssize_t s
    for s in range(ceil_div(rows.n, STRIP)):
        strip = some_rows(&rows, s * STRIP, STRIP)
        out = some_rows(it.out, block * it.data.block + s * STRIP, strip.n)
        if it.call.kernels.transform[strip.single](&strip, it.panels.data, out.d, out.data):
            mend(it, &strip, &out)


cdef void mend(Transforming* it, const Rows* rows, Rows* out) noexcept nogil:
    """Replace values whose squares left the float type's range by the reference distance."""
    cdef int32_t i, c
    cdef double square[4]
    for i in range(rows.n):
        for c in range(out.d):
            if not 2.0**-40 < value_at(out, i, c) < INFINITY:
                it.call.kernels.distances(rows, &i, it.centres, &c, 1, square)
                set_value(out, i, c, sqrt(square[0]))
                if not value_at(out, i, c) < INFINITY:
                    fail(it.call, NOT_FINITE)
                    return

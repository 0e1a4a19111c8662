"""The distance from every row to every centre."""

from .calls cimport Call, begin_call, end_call
from .costs cimport pass_cycles
from .panels cimport Panels, all_distances, fill_panels, open_panels
from .rows cimport Data, block_rows, ceil_div, in_blocks, some_rows
from .spread cimport refuse_underflow
from .threads cimport run, team_size

cdef enum:
    STRIP = 64  # rows that share each panel of centres while it is in cache


cdef struct Transforming:
    Data data
    Panels panels
    Rows* out


cdef Status transform(const Rows* rows, const Rows* centres, int threads,
                      const Callbacks* callbacks, Rows* out) noexcept nogil:
    """All three matrices have one float type."""
    cdef Py_ssize_t k = centres.n
    cdef double cycles = pass_cycles(rows, 2 * k) + 2.0 * rows.n * k
    cdef Call call = begin_call(team_size(threads, cycles), callbacks)
    cdef Data of_centres = Data(centres[0], NULL, k, 1)
    cdef Transforming job
    job.data, job.out = in_blocks(rows[0], NULL, k), out
    refuse_underflow(&call, &of_centres)
    open_panels(&job.panels, &call, rows, k)
    fill_panels(&job.panels, centres)
    run(&call, transform_block, &job, job.data.blocks, cycles)
    return end_call(&call)


cdef void transform_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Transforming* it = <Transforming*>job
    cdef Rows strip, out, rows = block_rows(&it.data, block)
    cdef Py_ssize_t s
    for s in range(ceil_div(rows.n, STRIP)):
        strip = some_rows(&rows, s * STRIP, STRIP)
        out = some_rows(it.out, block * it.data.block + s * STRIP, strip.n)
        all_distances(&it.panels, &strip, &out, thread)

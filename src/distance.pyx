"""Reference distances from rows to their own centres; simd/tile_distance.h defines one."""

from libc.math cimport isfinite
from libc.string cimport memcpy

from .calls cimport NOT_FINITE, fail, new_doubles, release
from .costs cimport pass_cycles
from .rows cimport MAX_BLOCK, block_rows, block_weights
from .simd cimport PAD, list_range
from .threads cimport run


cdef struct Measuring:
    Call* call
    const Data* data
    const Rows* centres
    const int32_t* labels
    double* each
    double* totals


cdef void measure_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Measuring* it = <Measuring*>job
    cdef Rows rows = block_rows(it.data, block)
    cdef Py_ssize_t start = block * it.data.block
    cdef int32_t listed[MAX_BLOCK + PAD]
    cdef double squares[MAX_BLOCK + PAD]
    list_range(listed, rows.n)
    distances(it.call, &rows, listed, it.centres, it.labels + start, rows.n, squares)
    it.totals[block] = weighted_total(squares, block_weights(it.data, block), rows.n)
    if it.each:
        memcpy(it.each + start, squares, rows.n * sizeof(double))


cdef double measure(Call* call, const Data* data, const Rows* centres, const int32_t* labels,
                    double* each) noexcept nogil:
    """Return the inertia, and fill in `each` row's squared distance unless that is NULL."""
    cdef Measuring job = Measuring(call, data, centres, labels, each,
                                   new_doubles(call, data.blocks))
    run(call, measure_block, &job, data.blocks, pass_cycles(&data.rows, 1))
    cdef double inertia = 0 if call.status else weighted_total(job.totals, NULL, data.blocks)
    release(call, job.totals)
    if not isfinite(inertia):
        fail(call, NOT_FINITE)
    return inertia

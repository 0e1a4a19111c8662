"""Copying chosen rows, for mini-batches, the halves of a bisection and sorting by cluster."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from .calls cimport Call, begin_call, end_call
from .costs cimport pass_cycles
from .rows cimport Data, first_entry, in_blocks, item_bytes, prefetch
from .threads cimport run, team_size

cdef enum:
    AHEAD = 16


cdef struct Taking:
    const Rows* rows
    const Py_ssize_t* picks
    Data out


cdef void take_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Taking* it = <Taking*>job
    cdef Rows rows = it.rows[0], out = it.out.rows
    cdef Py_ssize_t i, source, target, count, size = item_bytes(&rows)
    for i in range(block * it.out.block, min((block + 1) * it.out.block, out.n)):
        if i + AHEAD < out.n:
            prefetch(rows.data + first_entry(&rows, it.picks[i + AHEAD]) * size)
        source, target = first_entry(&rows, it.picks[i]), first_entry(&out, i)
        count = first_entry(&out, i + 1) - target
        memcpy(out.data + target * size, rows.data + source * size, count * size)
        if rows.indptr:
            memcpy(<int32_t*>out.indices + target, rows.indices + source, count * sizeof(int32_t))


cdef Status take(const Rows* rows, const Py_ssize_t* picks, int threads,
                 const Callbacks* callbacks, Rows* out) noexcept nogil:
    """`out` has the form of `rows` and, if that is CSR, its `indptr` already."""
    cdef double cycles = pass_cycles(out, 1) + 30.0 * out.n
    cdef Call call = begin_call(team_size(threads, cycles), callbacks)
    cdef Taking job = Taking(rows, picks, in_blocks(out[0], NULL, 16))
    run(&call, take_block, &job, job.out.blocks, cycles)
    return end_call(&call)

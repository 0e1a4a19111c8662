"""CSR rows listed by feature: the screen for seeding, where the candidates are sparse too.

Scoring a candidate reads only the rows that have one of its features. For all other rows
even the reference distance is known at once: the sum of the two squared lengths.
"""

from libc.math cimport INFINITY
from libc.string cimport memset

from .calls cimport allocate, new_doubles, new_floats
from .rows cimport (
    MAX_BLOCK, NORM, ceil_div, entries_per_row, entry_at, prefetch, prefetch_entries, some_rows
)
from .simd cimport MAX_TERMS, PAD, relative_error
from .sparse cimport sparse_distance
from .threads cimport run

cdef enum:
    MAX_SLAB = 1 << 16
    SLAB_ENTRIES = 1 << 18  # about as many as can be sorted within the cache


cdef void open_postings(Postings* it, Call* call, const Rows* rows, double scale,
                        Py_ssize_t most_picks) noexcept nogil:
    cdef Py_ssize_t entries = rows.indptr[rows.n] - rows.indptr[0]
    cdef double wanted = max(SLAB_ENTRIES, 4.0 * rows.d) / max(entries_per_row(rows), 1)
    it.call, it.rows, it.scale = call, rows, scale
    it.slab = min(<Py_ssize_t>wanted + 1, ceil_div(rows.n, call.threads), MAX_SLAB)
    it.slab = 64 * ceil_div(it.slab, 64)  # so that no two slabs share a cache line
    it.slabs = ceil_div(rows.n, it.slab)
    it.stride = 64 * ceil_div(rows.n + PAD, 64)
    it.lists = <Posting*>allocate(call, entries, sizeof(Posting))
    it.starts = <uint32_t*>allocate(call, it.slabs * (rows.d + 2), sizeof(uint32_t))
    it.squares = new_doubles(call, rows.n)
    it.half_norms = new_floats(call, it.stride)
    it.scores = new_floats(call, most_picks * it.stride)
    it.shares = <uint8_t*>allocate(call, most_picks, it.stride)
    if not call.status:
        memset(it.half_norms + rows.n, 0, PAD * sizeof(float))
    run(call, sort_slab, it, it.slabs, 8.0 * entries)


cdef inline Posting* lists_of(const Postings* it, Py_ssize_t slab) noexcept nogil:
    return it.lists + (it.rows.indptr[slab * it.slab] - it.rows.indptr[0])


cdef void sort_slab(void* job, Py_ssize_t slab, int thread) noexcept nogil:
    cdef Postings* it = <Postings*>job
    cdef Rows rows = some_rows(it.rows, slab * it.slab, it.slab)
    cdef Posting* lists = lists_of(it, slab)
    cdef uint32_t* starts = it.starts + slab * (rows.d + 2)
    cdef Py_ssize_t i, j, e
    cdef uint32_t at = 0
    cdef double value, square, scale = it.scale
    memset(starts, 0, (rows.d + 2) * sizeof(uint32_t))
    for e in range(rows.indptr[0], rows.indptr[rows.n]):
        starts[rows.indices[e] + 2] += 1
    for j in range(2, rows.d + 2):
        at += starts[j]
        starts[j] = at
    for i in range(rows.n):
        square = 0
        for e in range(rows.indptr[i], rows.indptr[i + 1]):
            j, value = rows.indices[e] + 1, entry_at(&rows, e)
            at = starts[j]
            starts[j] = at + 1
            lists[at].value, lists[at].row = <float>(value * scale), <uint16_t>i
            square += value * value
        it.squares[slab * it.slab + i] = square
        it.half_norms[slab * it.slab + i] = <float>(square * scale * scale / 2)


cdef Error score_picks(Postings* it, const Py_ssize_t* picks, const Rows* dense) noexcept nogil:
    """Score every row against some of them, and note the norms of their dense copies.

    The error is as for simd/tile_sparse.h.
    """
    cdef Py_ssize_t t, first, entries, longest = 0
    cdef bint sound = True
    it.picks, it.dense = picks, dense[0]
    run(it.call, score_slab, it, it.slabs, 2.0 * dense.n * it.rows.n)
    if it.call.status:
        return Error(0, INFINITY)
    for t in range(dense.n):
        first = it.rows.indptr[picks[t]]
        entries = it.rows.indptr[picks[t] + 1] - first
        it.call.kernels.norm(dense, t, it.rows.indices + first, entries, dense.norms + NORM * t)
        memset(it.scores + t * it.stride + it.rows.n, 0, PAD * sizeof(float))
        longest = max(longest, entries)
        sound &= it.half_norms[picks[t]] < 2.0**100
    return Error(relative_error(longest), 0 if sound and longest <= MAX_TERMS else INFINITY)


cdef void score_slab(void* job, Py_ssize_t slab, int thread) noexcept nogil:
    cdef Postings* it = <Postings*>job
    cdef Rows rows = it.rows[0]
    cdef const Posting* lists = lists_of(it, slab)
    cdef const uint32_t* starts = it.starts + slab * (rows.d + 2)
    cdef Py_ssize_t t, i, e, first, end, n = min(it.slab, rows.n - slab * it.slab)
    cdef float value
    cdef float* scores
    cdef uint8_t* shares
    # The lists are short and far apart, so all are asked for before any is read.
    for t in range(it.dense.n):
        for e in range(rows.indptr[it.picks[t]], rows.indptr[it.picks[t] + 1]):
            prefetch(lists + starts[rows.indices[e]])
            prefetch(lists + starts[rows.indices[e] + 1])
    for t in range(it.dense.n):
        scores = it.scores + t * it.stride + slab * it.slab
        shares = it.shares + t * it.stride + slab * it.slab
        first, end = rows.indptr[it.picks[t]], rows.indptr[it.picks[t] + 1]
        value = it.half_norms[it.picks[t]]
        for i in range(n):
            scores[i], shares[i] = value, False
        for e in range(first, end):
            value = <float>(entry_at(&rows, e) * it.scale)
            subtract(lists + starts[rows.indices[e]], lists + starts[rows.indices[e] + 1], value,
                     scores, shares)


cdef inline void subtract(const Posting* posting, const Posting* end, float value, float* scores,
                          uint8_t* shares) noexcept nogil:
    cdef Py_ssize_t row
    while posting < end:
        row = posting.row
        scores[row] -= value * posting.value
        shares[row] = True
        posting += 1


cdef void distances_to_pick(const Postings* it, Py_ssize_t pick, Py_ssize_t start,
                            const int32_t* listed, Py_ssize_t count, double* out) noexcept nogil:
    """Reference distances from rows listed from `start` to a candidate."""
    cdef const uint8_t* shares = it.shares + pick * it.stride + start
    cdef const double* squares = it.squares + start
    cdef Rows rows = some_rows(it.rows, start, MAX_BLOCK)
    cdef double norm = it.dense.norms[NORM * pick] + it.dense.norms[NORM * pick + 1]
    cdef int32_t sharing[MAX_BLOCK + 1]
    cdef Py_ssize_t i, found = 0
    for i in range(count):
        out[i] = squares[listed[i]] + norm
        sharing[found] = i
        found += shares[listed[i]]
    for i in range(found):
        if i + 4 < found:
            prefetch_entries(&rows, listed[sharing[i + 4]])
        out[sharing[i]] = sparse_distance(&rows, listed[sharing[i]], &it.dense, pick)

"""Adding seeds as coverage.pyx does, but for CSR rows that have few features in common.

The rows are listed by feature. A row's distance to a candidate starts as the sum of their
squared lengths, so only rows that share a feature with the candidate need to be read. That
costs less than a screen would, and agrees with the reference distance to rounding.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcpy, memset

from .calls cimport NOT_FINITE, allocate, fail, new_counts, new_doubles, new_rows
from .centres cimport with_norms
from .coverage cimport first_of_best
from .distance cimport weighted_total
from .masses cimport summarise
from .rows cimport (
    NORM, block_rows, block_weights, ceil_div, entries_per_row, entry_at, prefetch, replace_row,
    row_bytes, some_rows,
)
from .sparse cimport sparse_distance
from .threads cimport run

# A squared distance t^2 of at least this share of |c|^2 has |x|^2 + |c|^2 <= 13 t^2, as
# |x| <= |c| + t. So the subtraction lost under four bits. Below it, the reference takes over.
cdef double CANCELLING = 0.25

cdef enum:
    MAX_SLAB = 1 << 16  # rows
    CACHED_SLAB = 1 << 13
    ENTRIES_AHEAD = 16
    LISTS_AHEAD = 6


cdef packed struct Narrow:
    float value
    uint16_t row  # counted from the start of its slab


cdef packed struct Wide:
    double value
    uint16_t row


ctypedef fused Posting:
    Narrow
    Wide


cdef struct Span:  # of rows
    Py_ssize_t first
    Py_ssize_t end


cdef void open_postings(Postings* it, Masses* closest, Py_ssize_t trials) noexcept nogil:
    cdef Call* call = closest.call
    cdef const Data* data = closest.data
    cdef const Rows* rows = &data.rows
    cdef Py_ssize_t entries = rows.indptr[rows.n] - rows.indptr[0]
    cdef double wanted = max(CACHED_SLAB, 4.0 * rows.d / max(entries_per_row(rows), 1))
    cdef Py_ssize_t rounds = ceil_div(rows.n, <Py_ssize_t>min(wanted, MAX_SLAB) * call.threads)
    cdef Rows room = new_rows(call, trials, rows)
    it.call, it.data, it.closest = call, data, closest
    it.slab = min(ceil_div(data.blocks, rounds * call.threads), MAX_SLAB // data.block)
    it.slabs = ceil_div(data.blocks, it.slab)
    it.lists = <char*>allocate(call, entries, posting_bytes(rows))
    it.starts = <uint32_t*>allocate(call, it.slabs * (rows.d + 2), sizeof(uint32_t))
    it.squares = new_doubles(call, rows.n)
    it.scratch = new_doubles(call, call.threads * it.slab * data.block)
    it.candidates = with_norms(call, &room, rows)
    it.picks = new_counts(call, trials)
    it.gains = new_doubles(call, trials * data.blocks)
    if not call.status:
        memset(room.data, 0, trials * row_bytes(&room))
        memset(it.picks, 0, trials * sizeof(Py_ssize_t))
    run(call, sort_slab, it, it.slabs, 8.0 * entries)


cdef inline Py_ssize_t posting_bytes(const Rows* rows) noexcept nogil:
    return sizeof(Narrow) if rows.single else sizeof(Wide)


cdef inline Py_ssize_t first_row(const Postings* it, Py_ssize_t slab) noexcept nogil:
    return slab * it.slab * it.data.block


cdef inline Rows slab_rows(const Postings* it, Py_ssize_t slab) noexcept nogil:
    return some_rows(&it.data.rows, first_row(it, slab), it.slab * it.data.block)


cdef inline char* lists_of(const Postings* it, Py_ssize_t slab) noexcept nogil:
    cdef const Rows* rows = &it.data.rows
    return it.lists + (rows.indptr[first_row(it, slab)] - rows.indptr[0]) * posting_bytes(rows)


cdef void sort_slab(void* job, Py_ssize_t slab, int thread) noexcept nogil:
    cdef Postings* it = <Postings*>job
    cdef Rows rows = slab_rows(it, slab)
    cdef uint32_t* starts = it.starts + slab * (rows.d + 2)
    cdef double* squares = it.squares + first_row(it, slab)
    cdef Py_ssize_t i, j, e
    cdef uint32_t at = 0
    memset(starts, 0, (rows.d + 2) * sizeof(uint32_t))
    for e in range(rows.indptr[0], rows.indptr[rows.n]):
        starts[rows.indices[e] + 2] += 1
    for j in range(2, rows.d + 2):
        at += starts[j]
        starts[j] = at
    if rows.single:
        post(rows, <Narrow*>lists_of(it, slab), starts + 1, squares)
    else:
        post(rows, <Wide*>lists_of(it, slab), starts + 1, squares)
    for i in range(rows.n):  # singly, since the slabs depend on the threads
        if not squares[i] < INFINITY:
            fail(it.call, NOT_FINITE)


cdef void post(Rows rows, Posting* lists, uint32_t* ends, double* squares) noexcept nogil:
    cdef Py_ssize_t i, e, last = rows.indptr[rows.n] - 1
    cdef uint32_t at
    cdef double value, square
    for i in range(rows.n):
        square = 0
        for e in range(rows.indptr[i], rows.indptr[i + 1]):
            prefetch(lists + ends[rows.indices[min(e + ENTRIES_AHEAD, last)]] + 1)
            value, at = entry_at(&rows, e), ends[rows.indices[e]]
            ends[rows.indices[e]] = at + 1
            lists[at].value, lists[at].row = value, <uint16_t>i
            square += value * value
        squares[i] = square


cdef Py_ssize_t add_by_postings(Postings* it, const Py_ssize_t* rows,
                                Py_ssize_t count) noexcept nogil:
    """Make the best of these candidate rows a seed, and return it."""
    cdef const Rows* data = &it.data.rows
    cdef Py_ssize_t t, first, blocks = it.data.blocks
    it.candidates.n, it.winner = count, 0
    for t in range(count):
        replace_row(&it.candidates, t, data, it.picks[t], rows[t])
        it.picks[t], first = rows[t], data.indptr[rows[t]]
        it.call.kernels.norm(&it.candidates, t, data.indices + first,
                             data.indptr[rows[t] + 1] - first, it.candidates.norms + NORM * t)
    if count > 1:
        run(it.call, try_slab, it, it.slabs, 3.0 * count * data.n)
        if it.call.status:
            return rows[0]
        for t in range(count):
            it.gains[t] = weighted_total(it.gains + t * blocks, NULL, blocks)
        it.winner = first_of_best(it.gains, count)
    run(it.call, commit_slab, it, it.slabs, 3.0 * data.n)
    it.seeds += 1
    return rows[it.winner]


cdef void try_slab(void* job, Py_ssize_t slab, int thread) noexcept nogil:
    cdef Postings* it = <Postings*>job
    cdef const Data* data = it.data
    cdef const double* distances
    cdef Py_ssize_t t, block
    for t in range(it.candidates.n):
        distances = distances_to(it, t, slab, thread)
        for block in range(slab * it.slab, min((slab + 1) * it.slab, data.blocks)):
            it.gains[t * data.blocks + block] = it.call.kernels.gain(
                it.closest.values + block * data.block, distances, block_weights(data, block),
                block_rows(data, block).n,
            )
            distances += data.block


cdef void commit_slab(void* job, Py_ssize_t slab, int thread) noexcept nogil:
    cdef Postings* it = <Postings*>job
    cdef const double* distances = distances_to(it, it.winner, slab, thread)
    cdef double* closest = it.closest.values + first_row(it, slab)
    cdef Py_ssize_t i, block, n = slab_rows(it, slab).n
    if it.seeds == 0:
        memcpy(closest, distances, n * sizeof(double))
    else:
        for i in range(n):
            closest[i] = min(distances[i], closest[i])
    for block in range(slab * it.slab, min((slab + 1) * it.slab, it.data.blocks)):
        summarise(it.closest, block)


cdef double* distances_to(const Postings* it, Py_ssize_t candidate, Py_ssize_t slab,
                          int thread) noexcept nogil:
    """From each row of a slab."""
    cdef Rows rows = slab_rows(it, slab), pick = some_rows(&it.data.rows, it.picks[candidate], 1)
    cdef const uint32_t* starts = it.starts + slab * (rows.d + 2)
    cdef const double* squares = it.squares + first_row(it, slab)
    cdef const double* norms = it.candidates.norms + NORM * candidate
    cdef double* out = it.scratch + thread * it.slab * it.data.block
    cdef double norm = norms[0] + norms[1]
    cdef Py_ssize_t i
    cdef Span near
    for i in range(rows.n):
        out[i] = squares[i] + norm
    if rows.single:
        near = subtract_products(pick, <Narrow*>lists_of(it, slab), starts, CANCELLING * norm, out)
    else:
        near = subtract_products(pick, <Wide*>lists_of(it, slab), starts, CANCELLING * norm, out)
    for i in range(near.first, near.end):
        if out[i] < CANCELLING * norm:
            out[i] = sparse_distance(&rows, i, &it.candidates, candidate)
    return out


cdef Span subtract_products(Rows pick, const Posting* lists, const uint32_t* starts, double least,
                            double* out) noexcept nogil:
    """Take twice each row's product with the pick from `out`. Span any left under `least`."""
    cdef const int32_t* features = pick.indices + pick.indptr[0]
    cdef Py_ssize_t e, at, row, count = pick.indptr[1] - pick.indptr[0]
    cdef Span near = Span(MAX_SLAB, 0)
    cdef double twice
    for e in range(count):
        prefetch(starts + features[e])
    for e in range(-LISTS_AHEAD, count):
        if e + LISTS_AHEAD < count:
            prefetch_list(lists, starts + features[e + LISTS_AHEAD])
        if e < 0:
            continue
        twice = 2 * entry_at(&pick, pick.indptr[0] + e)
        for at in range(starts[features[e]], starts[features[e] + 1]):
            row = lists[at].row
            out[row] -= twice * lists[at].value
            if out[row] < least:
                near = Span(min(near.first, row), max(near.end, row + 1))
    return near


cdef inline void prefetch_list(const Posting* lists, const uint32_t* ends) noexcept nogil:
    """Most are too short and far apart for the processor to foresee."""
    cdef Py_ssize_t line, size = (ends[1] - ends[0]) * sizeof(Posting)
    for line in range(min(size // 64 + 2, 32)):
        prefetch(<const char*>(lists + ends[0]) + 64 * line)

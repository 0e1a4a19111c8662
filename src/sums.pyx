"""Each cluster's weighted sum of rows, kept up to date by the rows that move.

The slabs depend on the rows' shape and k alone, and within one a cluster takes its rows in order.
So the sums have the same bits however the work is shared among threads.
"""

from libc.string cimport memset

from .calls cimport allocate, keep_going, new_counts, new_doubles
from .costs cimport pair_cycles
from .rows cimport MAX_BLOCK, Rows, block_rows, block_weights, ceil_div, prefetch_rows, row_bytes
from .simd cimport PAD, SUM_CHUNK, list_range
from .threads cimport run

cdef enum:
    MAX_SLABS = 16
    # Merging the slabs has to stay cheap beside an iteration.
    ROWS_PER_SUM = 512
    MAX_PARTIAL_DOUBLES = 1 << 17
    MAX_SHARES = 64
    CACHED_DOUBLES = 1 << 16


cdef void open_sums(Sums* sums, Call* call, const Data* data, Py_ssize_t k,
                    Py_ssize_t spare) noexcept nogil:
    """With room for `spare` clusters more, which changes no bit of the others' sums."""
    sums.call = call
    sums.data = data
    sums.chunks = ceil_div(data.rows.d, 8)
    sums.stride = (sums.chunks + (data.weights != NULL)) * SUM_CHUNK
    cdef Py_ssize_t size = k * sums.chunks * SUM_CHUNK
    cdef Py_ssize_t affordable = min(data.rows.n // (ROWS_PER_SUM * k), MAX_PARTIAL_DOUBLES // size)
    if data.rows.indptr:
        affordable = (data.rows.indptr[data.rows.n] - data.rows.indptr[0]) // (4 * size)
    sums.slab = ceil_div(data.blocks, max(1, min(MAX_SLABS, affordable)))
    sums.slabs = ceil_div(data.blocks, sums.slab)
    k = sums.k = k + spare
    sums.slab_entries = 64 * ceil_div(k, 64)
    sums.partials = new_doubles(call, sums.slabs * k * sums.stride)
    sums.counts = new_counts(call, sums.slabs * sums.slab_entries)
    sums.touched = <uint8_t*>allocate(call, sums.slabs, sums.slab_entries)
    sums.shares = 1 if sums.slabs >= 3 * call.threads else min(k, call.threads)
    if data.rows.indptr:  # stored entries land anywhere in the sums, so a share must fit in cache
        sums.shares = max(sums.shares, min(k, MAX_SHARES, k * sums.stride // CACHED_DOUBLES))


cdef void add_rows(Sums* sums, Py_ssize_t block, const int32_t* listed, const int32_t* clusters,
                   Py_ssize_t count, int sign, int32_t first, int32_t end) noexcept nogil:
    """Add or remove those listed rows that have weight and whose cluster is in a range."""
    cdef Rows rows = block_rows(sums.data, block)
    cdef const double* weights = block_weights(sums.data, block)
    cdef int32_t kept_rows[MAX_BLOCK]
    cdef int32_t kept_clusters[MAX_BLOCK]
    cdef Py_ssize_t i, kept = 0, slab = block // sums.slab
    cdef Py_ssize_t* counts = sums.counts + slab * sums.slab_entries
    cdef uint8_t* touched = sums.touched + slab * sums.slab_entries
    if weights or end - first < sums.k:
        for i in range(count):
            kept_rows[kept] = listed[i]
            kept_clusters[kept] = clusters[i]
            kept += ((clusters[i] >= first) & (clusters[i] < end)
                     & (weights == NULL or weights[listed[i]] > 0))
        listed, clusters, count = kept_rows, kept_clusters, kept
    for i in range(count):
        counts[clusters[i]] += sign
        touched[clusters[i]] = True
    accumulate(sums.call, &rows, weights, listed, clusters, count, sign,
               sums.partials + slab * sums.k * sums.stride, sums.stride)


cdef void sum_share(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Sums* sums = <Sums*>job
    cdef const Moves* moves = sums.moves
    cdef Py_ssize_t slab = index // sums.shares, share = index % sums.shares
    cdef int32_t first = share * sums.k // sums.shares, end = (share + 1) * sums.k // sums.shares
    cdef int32_t listed[MAX_BLOCK + PAD]
    cdef const int32_t* rows
    cdef Py_ssize_t block, count, entry = slab * sums.slab_entries + first
    if moves == NULL:
        memset(sums.partials + (slab * sums.k + first) * sums.stride, 0,
               (end - first) * sums.stride * sizeof(double))
        memset(sums.counts + entry, 0, (end - first) * sizeof(Py_ssize_t))
        memset(sums.touched + entry, 0, end - first)
        list_range(listed, sums.data.block)
    for block in range(slab * sums.slab, min((slab + 1) * sums.slab, sums.data.blocks)):
        if block % 16 == 15 and not keep_going(sums.call, thread):
            return
        if moves == NULL:
            add_rows(sums, block, listed, sums.labels + block * sums.data.block,
                     block_rows(sums.data, block).n, 1, first, end)
            continue
        if block + 1 < sums.data.blocks and not sums.data.rows.indptr:
            prefetch_rows(block_rows(sums.data, block + 1).data, row_bytes(&sums.data.rows),
                          moves.lists + moves.starts[block + 1], moves.counts[block + 1])
        count, rows = moves.counts[block], moves.lists + moves.starts[block]
        if count:
            add_rows(sums, block, rows, rows + count, count, -1, first, end)
            add_rows(sums, block, rows, rows + 2 * count, count, 1, first, end)


cdef void sum_afresh(Sums* sums, const int32_t* labels) noexcept nogil:
    sums.labels = labels
    sums.moves = NULL
    run(sums.call, sum_share, sums, sums.slabs * sums.shares,
        sums.data.rows.n * pair_cycles(&sums.data.rows) + sums.k * sums.stride / 4.0)


cdef void follow_moves(Sums* sums, const Moves* moves) noexcept nogil:
    """Catch up with the labels last given to `sum_afresh`, which these moves changed."""
    if moves.total == 0:
        return
    sums.moves = moves
    run(sums.call, sum_share, sums, sums.slabs * sums.shares,
        4 * moves.total * pair_cycles(&sums.data.rows))


cdef void move_row(Sums* sums, Py_ssize_t row, int32_t source, int32_t target) noexcept nogil:
    cdef int32_t offset = row % sums.data.block
    add_rows(sums, row // sums.data.block, &offset, &source, 1, -1, 0, sums.k)
    add_rows(sums, row // sums.data.block, &offset, &target, 1, 1, 0, sums.k)


cdef bint merge_cluster(const Sums* sums, Py_ssize_t cluster, double* total,
                        double* weight) noexcept nogil:
    """Fill in a cluster's sums over all slabs, and its weight as a high and a low part.

    Returns whether cancellation has spoiled them, so that they should be summed afresh.
    """
    cdef bint spoiled = sums.call.kernels.merge(
        sums.partials + cluster * sums.stride, sums.slabs, sums.k * sums.stride,
        sums.stride // SUM_CHUNK, total,
    )
    if sums.data.weights:
        weight[0], weight[1] = total[sums.chunks * SUM_CHUNK], total[sums.chunks * SUM_CHUNK + 8]
    else:
        weight[0], weight[1] = cluster_size(sums, cluster), 0
    return spoiled

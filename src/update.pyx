"""Move each centre to the mean of its rows, and give empty clusters a row."""

from libc.string cimport memcmp

from .bounds cimport forget
from .calls cimport Call, keep_going, new_doubles, new_ints, new_rows
from .distance cimport measure, weighted_total
from .masses cimport Masses, close_masses, largest, open_masses, remove_row, summarise_all
from .rows cimport Data, ceil_div, copy_rows, row_bytes, set_value
from .simd cimport PAD, list_range
from .sums cimport (
    cluster_size, follow_moves, merge_cluster, move_row, open_sums, sum_afresh, take_touched
)
from .threads cimport run

cdef enum:
    CLUSTERS_PER_TASK = 64


cdef void open_updater(Updater* it, Assigner* assigner) noexcept nogil:
    cdef Call* call = assigner.screen.call
    cdef const Data* data = assigner.screen.data
    cdef Py_ssize_t k = assigner.bounds.k
    it.assigner = assigner
    open_sums(&it.sums, call, data, k)
    it.previous = new_rows(call, k, &data.rows)
    it.every_centre = new_ints(call, k + PAD)
    it.shifts = new_doubles(call, k + PAD)
    it.scratch = new_doubles(call, call.threads * 2 * it.sums.stride)
    if not call.status:
        list_range(it.every_centre, k)


cdef double update(Updater* it, Rows* centres, bint afresh) noexcept nogil:
    """Return the centres' total squared shift. Unless `afresh`, only moved rows are read."""
    cdef Call* call = it.sums.call
    it.centres = centres
    if afresh:
        sum_afresh(&it.sums, it.assigner.labels)
    else:
        follow_moves(&it.sums, &it.assigner.moves)
    refill_empty_clusters(it)
    if call.status:
        return 0

    copy_rows(&it.previous, centres)
    if average(it):
        sum_afresh(&it.sums, it.assigner.labels)
        average(it)
    it.changed = memcmp(it.previous.data, centres.data, centres.n * row_bytes(centres)) != 0
    call.kernels.distances(&it.previous, it.every_centre, centres, it.every_centre, centres.n,
                           it.shifts)
    return weighted_total(it.shifts, NULL, centres.n)


cdef bint average(Updater* it) noexcept nogil:
    """Recompute the centres whose rows changed, and return whether any sum was spoiled."""
    it.spoiled = False
    run(it.sums.call, average_some, it, ceil_div(it.sums.k, CLUSTERS_PER_TASK),
        it.sums.k * it.sums.chunks * (20.0 + 10 * it.sums.slabs))
    return it.spoiled


cdef void average_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Updater* it = <Updater*>job
    cdef Sums* sums = &it.sums
    cdef Rows centres = it.centres[0]
    cdef double* total = it.scratch + thread * 2 * sums.stride
    cdef double* mean = total + sums.stride
    cdef double weight[2]
    cdef Py_ssize_t c, j
    for c in range(index * CLUSTERS_PER_TASK, min((index + 1) * CLUSTERS_PER_TASK, sums.k)):
        if take_touched(sums, c) and cluster_size(sums, c):
            if merge_cluster(sums, c, total, weight):
                it.spoiled = True
            sums.call.kernels.divide(total, sums.chunks, weight[0], weight[1], mean)
            for j in range(centres.d):
                set_value(&centres, c, j, mean[j])


cdef Py_ssize_t next_empty(const Sums* sums, Py_ssize_t cluster) noexcept nogil:
    while cluster < sums.k and cluster_size(sums, cluster):
        cluster += 1
    return cluster


cdef void refill_empty_clusters(Updater* it) noexcept nogil:
    """Each takes the row farthest from its centre, from a cluster that can spare one.

    When all such rows sit on their centres, the empty clusters stay where they are.
    """
    cdef Sums* sums = &it.sums
    cdef int32_t* labels = it.assigner.labels
    if sums.call.status:
        return
    cdef Py_ssize_t row, empty = next_empty(sums, 0)
    if empty == sums.k:
        return
    cdef Masses far
    open_masses(&far, sums.call, sums.data, by_peak=True)
    measure(sums.call, sums.data, it.centres, labels, far.values)
    summarise_all(&far)
    while empty < sums.k and keep_going(sums.call, 0):
        row = largest(&far)
        if far.values[row] == 0:
            break
        remove_row(&far, row)
        if cluster_size(sums, labels[row]) > 1:
            move_row(sums, row, labels[row], empty)
            labels[row] = empty
            forget(&it.assigner.bounds, sums.data, row, 1)
            empty = next_empty(sums, empty)
    close_masses(&far)

"""Move each centre to the mean of its rows, and give empty clusters a row."""

from libc.string cimport memset

from .assign cimport inertia
from .bounds cimport forget
from .calls cimport Call, keep_going, new_doubles
from .centres cimport move_centre
from .distance cimport weighted_total
from .masses cimport Masses, close_masses, largest, open_masses, remove_row, summarise_all
from .rows cimport ceil_div
from .sums cimport (
    cluster_size, follow_moves, merge_cluster, move_row, open_sums, sum_afresh, take_touched
)
from .threads cimport run

cdef enum:
    CHUNKS_PER_TASK = 512


cdef void open_updater(Updater* it, Assigner* assigner, Py_ssize_t k,
                       bint spherical) noexcept nogil:
    cdef Call* call = assigner.screen.call
    it.assigner = assigner
    it.spherical = spherical
    open_sums(&it.sums, call, assigner.screen.data, k, assigner.bounds.most - k)
    it.shifts = new_doubles(call, it.sums.k)
    it.scratch = new_doubles(call, call.threads * 2 * it.sums.stride)


cdef double update(Updater* it, Rows* centres, bint afresh) noexcept nogil:
    """Return the centres' total squared shift. Unless `afresh`, only moved rows are read."""
    it.centres = centres
    if afresh:
        sum_afresh(&it.sums, it.assigner.labels)
    else:
        follow_moves(&it.sums, &it.assigner.moves)
    it.assigner.moves.total = 0
    refill_empty_clusters(it)
    if it.sums.call.status:
        return 0

    memset(it.shifts, 0, centres.n * sizeof(double))
    it.spoiled = it.fresh = False
    average(it)
    if it.spoiled:
        sum_afresh(&it.sums, it.assigner.labels)
        it.fresh = True
        average(it)
    return weighted_total(it.shifts, NULL, centres.n)


cdef void expect_jumps(Updater* it) noexcept nogil:
    """Before centres that the caller has moved are assigned to: none is a mean any more."""
    follow_moves(&it.sums, &it.assigner.moves)
    if not it.sums.call.status:
        memset(it.sums.touched, True, it.sums.k)


cdef void relabel(Updater* it, Py_ssize_t row, int32_t label) noexcept nogil:
    """Give a row another label than the assigner did, once the sums have caught up."""
    move_row(&it.sums, row, it.assigner.labels[row], label)
    it.assigner.labels[row] = label
    forget(&it.assigner.bounds, it.sums.data, row, 1)


cdef inline Py_ssize_t clusters_per_task(const Sums* sums) noexcept nogil:
    return ceil_div(CHUNKS_PER_TASK, sums.chunks * sums.slabs)


cdef void average(Updater* it) noexcept nogil:
    run(it.sums.call, average_some, it, ceil_div(it.sums.k, clusters_per_task(&it.sums)),
        it.sums.k * it.sums.chunks * (20.0 + 10 * it.sums.slabs))


cdef void average_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    """Move the centres whose rows changed, each once, and not by a sum that is spoiled."""
    cdef Updater* it = <Updater*>job
    cdef Sums* sums = &it.sums
    cdef double* total = it.scratch + thread * 2 * sums.stride
    cdef double* mean = total + sums.stride
    cdef double weight[2]
    cdef Py_ssize_t c, step = clusters_per_task(sums)
    for c in range(index * step, min((index + 1) * step, sums.k)):
        if take_touched(sums, c) and cluster_size(sums, c) and it.shifts[c] == 0:
            if merge_cluster(sums, c, total, weight) and not it.fresh:
                it.spoiled = True
            else:
                sums.call.kernels.divide(total, sums.chunks, weight[0], weight[1], mean)
                it.shifts[c] = move_centre(sums.call, it.centres, c, mean, it.spherical)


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
    if empty >= it.centres.n:
        return
    cdef Masses far
    open_masses(&far, sums.call, sums.data, by_peak=True)
    inertia(it.assigner, far.values)
    summarise_all(&far)
    while empty < it.centres.n and keep_going(sums.call, 0):
        row = largest(&far)
        if far.values[row] == 0:
            break
        remove_row(&far, row)
        if cluster_size(sums, labels[row]) > 1:
            relabel(it, row, empty)
            empty = next_empty(sums, empty)
    close_masses(&far)

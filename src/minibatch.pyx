"""One mini-batch step (Sculley 2010): a centre is the running mean of the rows it has won."""

from libc.stdint cimport int32_t
from libc.string cimport memset

from .calls cimport Call, begin_call, end_call, new_counts, new_doubles, new_ints
from .centres cimport move_centre
from .costs cimport pass_cycles
from .distance cimport measure, weighted_total
from .rows cimport Data, ceil_div, has_weight, in_blocks, value_at
from .simd cimport SUM_CHUNK
from .step cimport label_rows
from .sums cimport accumulate
from .threads cimport run, team_size


cdef struct Batch:
    Call* call
    const Data* data
    Learning* state
    int32_t* members  # the rows with weight, cluster by cluster
    Py_ssize_t* starts  # of each cluster among those
    int32_t* zeros
    Py_ssize_t stride
    double* scratch  # for each thread, one cluster's sums and its mean
    double* shifts


cdef Status learn(const Rows* rows, const double* weights, int threads,
                  const Callbacks* callbacks, Learning* state) noexcept nogil:
    """The batch has fewer than 2^31 rows. The centres may have either float type."""
    cdef Py_ssize_t k = state.centres.n, stride = (ceil_div(rows.d, 8) + 1) * SUM_CHUNK
    cdef double upkeep = pass_cycles(rows, 1) + 2.0 * min(k, rows.n) * rows.d
    cdef Call call = begin_call(team_size(threads, pass_cycles(rows, k) + 3 * upkeep), callbacks)
    cdef Data data = in_blocks(rows[0], weights, k)
    cdef int32_t* labels = new_ints(&call, rows.n)
    cdef Rows targets = label_rows(&call, &data, &state.centres, labels)
    state.inertia = measure(&call, &data, &targets, labels, state.distances)

    # Few rows change many sums here, so clusters take turns at one set that stays in cache.
    cdef Batch batch = Batch(
        &call, &data, state, new_ints(&call, rows.n), new_counts(&call, k + 2),
        new_ints(&call, rows.n), stride, new_doubles(&call, call.threads * 2 * stride),
        new_doubles(&call, k),
    )
    if not call.status:
        list_members(&batch, labels)
    run(&call, learn_centre, &batch, k, upkeep)
    if not call.status:
        state.shift = weighted_total(batch.shifts, NULL, k)
    return end_call(&call)


cdef void list_members(Batch* it, const int32_t* labels) noexcept nogil:
    cdef Py_ssize_t i, c, n = it.data.rows.n, k = it.state.centres.n
    memset(it.zeros, 0, n * sizeof(int32_t))
    memset(it.starts, 0, (k + 2) * sizeof(Py_ssize_t))
    for i in range(n):
        it.starts[labels[i] + 2] += has_weight(it.data, i)
    for c in range(k):
        it.starts[c + 2] += it.starts[c + 1]
    for i in range(n):
        if has_weight(it.data, i):
            it.members[it.starts[labels[i] + 1]] = i
            it.starts[labels[i] + 1] += 1


cdef void learn_centre(void* job, Py_ssize_t c, int thread) noexcept nogil:
    cdef Batch* it = <Batch*>job
    cdef Rows centres = it.state.centres
    cdef Py_ssize_t j, count = it.starts[c + 1] - it.starts[c], chunks = ceil_div(centres.d, 8)
    cdef double* sums = it.scratch + thread * 2 * it.stride
    cdef double* mean = sums + it.stride
    cdef double weight = count, low = 0
    it.shifts[c] = 0
    if count == 0:
        return
    memset(sums, 0, it.stride * sizeof(double))
    accumulate(it.call, &it.data.rows, it.data.weights, it.members + it.starts[c], it.zeros, count,
               1, sums, 0)
    if it.data.weights:
        weight, low = sums[chunks * SUM_CHUNK], sums[chunks * SUM_CHUNK + 8]
    it.call.kernels.divide(sums, chunks, weight, low, mean)
    cdef double kept = it.state.seen[c] / (it.state.seen[c] + weight)
    if kept:
        for j in range(centres.d):
            mean[j] += (value_at(&centres, c, j) - mean[j]) * kept
    it.state.seen[c] += weight
    it.shifts[c] = move_centre(it.call, &centres, c, mean, it.state.spherical)

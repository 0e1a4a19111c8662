"""Steps that keep no state: for prediction, metrics, and callers who own the loop."""

from libc.string cimport memcpy, memset

from .assign cimport Assigner, assign, inertia, open_assigner
from .calls cimport begin_call, end_call, new_doubles
from .centres cimport note_norms, with_norms
from .costs cimport Demand, pass_cycles
from .direct cimport label_one_row
from .distance cimport measure
from .rows cimport in_blocks
from .screens cimport Screen, open_screen
from .spread cimport refuse_underflow
from .sums cimport Sums, merge_cluster, open_sums, sum_afresh
from .threads cimport team_size
from .update cimport Updater, open_updater, update


cdef Rows label_rows(Call* call, const Data* data, const Rows* centres,
                     int32_t* labels) noexcept nogil:
    """Returns the centres, of either float type, ready to measure these rows against."""
    cdef Data of_centres = Data(centres[0], NULL, centres.n, 1)
    cdef Screen screen
    cdef Assigner assigner
    refuse_underflow(call, &of_centres)
    if data.rows.n == 1 and not data.rows.indptr:
        labels[0] = label_one_row(call, &data.rows, centres)
        return centres[0]
    open_screen(&screen, call, data, centres.n, Demand(1, centres.n))
    open_assigner(&assigner, &screen, centres.n, remembers=False)
    assign(&assigner, centres, labels, labelled=False)
    return screen.targets


cdef Status assign_and_sum(const Rows* rows, const double* weights, const Rows* centres,
                           int threads, const Callbacks* callbacks, Step out) noexcept nogil:
    cdef Py_ssize_t k = centres.n
    cdef Data data = in_blocks(rows[0], weights, k)
    cdef Call call = begin_call(team_size(threads, pass_cycles(rows, k)), callbacks)
    cdef Rows targets = label_rows(&call, &data, centres, out.labels)
    if out.inertia:
        out.inertia[0] = measure(&call, &data, &targets, out.labels, out.distances)
    if out.means:
        average(&call, &data, out.labels, k, out.means, out.weights)
    return end_call(&call)


cdef Status lloyd_step(const Rows* rows, const double* weights, Rows* centres, bint spherical,
                       int threads, const Callbacks* callbacks, int32_t* labels,
                       Outcome* outcome) noexcept nogil:
    """One assignment and one update, exactly as in a fit. `labels` are those that were averaged."""
    cdef Data data = in_blocks(rows[0], weights, centres.n)
    cdef Call call = begin_call(team_size(threads, 3 * pass_cycles(rows, centres.n)), callbacks)
    cdef Screen screen
    cdef Assigner assigner
    cdef Updater updater
    refuse_underflow(&call, &data)
    open_screen(&screen, &call, &data, centres.n, Demand(1, centres.n))
    open_assigner(&assigner, &screen, centres.n, remembers=True)
    open_updater(&updater, &assigner, centres.n, spherical)
    assign(&assigner, centres, labels, labelled=False)
    outcome.shift = update(&updater, centres, afresh=True)
    note_norms(&call, &screen.targets)
    outcome.inertia = inertia(&assigner, NULL)
    return end_call(&call)


cdef Status describe(const Rows* rows, const double* weights, const int32_t* labels, int threads,
                     const Callbacks* callbacks, Rows* means, double* distances) noexcept nogil:
    """Given labels: each cluster's float64 mean, 0 if empty, and its rows' squared distances."""
    cdef Data data = in_blocks(rows[0], weights, means.n)
    cdef Call call = begin_call(team_size(threads, 2 * pass_cycles(rows, 1)), callbacks)
    refuse_underflow(&call, &data)
    average(&call, &data, labels, means.n, <double*>means.data, new_doubles(&call, means.n))
    cdef Rows targets = with_norms(&call, means, rows)
    note_norms(&call, &targets)
    measure(&call, &data, &targets, labels, distances)
    return end_call(&call)


cdef void average(Call* call, const Data* data, const int32_t* labels, Py_ssize_t k, double* means,
                  double* weights) noexcept nogil:
    cdef Py_ssize_t c, d = data.rows.d
    cdef double weight[2]
    cdef Sums sums
    open_sums(&sums, call, data, k, 0)
    sum_afresh(&sums, labels)
    cdef double* total = new_doubles(call, 2 * sums.stride)
    memset(means, 0, k * d * sizeof(double))
    for c in range(0 if call.status else k):
        merge_cluster(&sums, c, total, weight)
        weights[c] = weight[0]
        if weight[0] > 0:
            call.kernels.divide(total, sums.chunks, weight[0], weight[1], total + sums.stride)
            memcpy(means + c * d, total + sums.stride, d * sizeof(double))

"""One step that keeps no state: for prediction, and for callers who own the loop."""

from .assign cimport Assigner, assign, open_assigner
from .calls cimport Call, begin_call, end_call, new_doubles
from .costs cimport Demand, pass_cycles
from .direct cimport label_one_row
from .distance cimport measure
from .rows cimport Data, in_blocks
from .screens cimport Screen, open_screen
from .simd cimport SUM_CHUNK
from .spread cimport refuse_underflow
from .sums cimport Sums, merge_cluster, open_sums, sum_afresh
from .threads cimport team_size


cdef Status assign_and_sum(const Rows* rows, const double* weights, const Rows* centres,
                           int threads, const Callbacks* callbacks, Step out) noexcept nogil:
    """The centres may have either float type, whichever the rows have."""
    cdef Py_ssize_t k = centres.n
    cdef Data data = in_blocks(rows[0], weights, k), of_centres = Data(centres[0], NULL, k, 1)
    cdef Call call = begin_call(team_size(threads, pass_cycles(rows, k)), callbacks)
    cdef Screen screen
    cdef Assigner assigner
    refuse_underflow(&call, &of_centres)
    if rows.n == 1:
        out.labels[0] = label_one_row(&call, rows, centres)
    else:
        open_screen(&screen, &call, &data, k, Demand(1, k))
        open_assigner(&assigner, &screen, k, remembers=False)
        assign(&assigner, centres, out.labels, labelled=False)
    if out.inertia:
        out.inertia[0] = measure(&call, &data, centres, out.labels, NULL)
    if out.sums:
        write_sums(&call, &data, k, out)
    return end_call(&call)


cdef void write_sums(Call* call, const Data* data, Py_ssize_t k, Step out) noexcept nogil:
    cdef Sums sums
    open_sums(&sums, call, data, k)
    cdef double* total = new_doubles(call, sums.stride)
    cdef double weight[2]
    cdef Py_ssize_t c, j, d = data.rows.d
    sum_afresh(&sums, out.labels)
    if call.status:
        return
    for c in range(k):
        merge_cluster(&sums, c, total, weight)
        out.weights[c] = weight[0]
        for j in range(d):
            out.sums[c * d + j] = total[j // 8 * SUM_CHUNK + j % 8]

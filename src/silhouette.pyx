"""Each row's silhouette: how much nearer it is to its own cluster than to the next."""

from libc.stdint cimport int64_t
from libc.string cimport memset

from .calls cimport allocate, begin_call, end_call, fail, new_counts, new_doubles, new_ints
from .gather cimport take
from .pairs cimport mean_distances
from .rows cimport first_entry, item_bytes


cdef Status silhouettes(const Rows* rows, const double* weights, double unit, const int32_t* labels,
                        Py_ssize_t k, int threads, const Callbacks* callbacks,
                        double* out) noexcept nogil:
    """Euclidean. `unit` is what one copy of a row weighs."""
    cdef Call call = begin_call(1, callbacks)
    cdef Py_ssize_t i, n = rows.n
    cdef Py_ssize_t* order = order_by_label(&call, labels, n, k)
    cdef int32_t* sorted_labels = new_ints(&call, n)
    cdef double* sorted_weights = new_doubles(&call, n)
    cdef double* own = new_doubles(&call, n)
    cdef double* other = new_doubles(&call, n)
    cdef double* masses = new_doubles(&call, k)
    cdef Rows copy = room_for(&call, rows, order)
    if call.status:
        return end_call(&call)
    memset(masses, 0, k * sizeof(double))
    for i in range(n):
        sorted_labels[i], sorted_weights[i] = labels[order[i]], weights[order[i]] if weights else 1
        masses[sorted_labels[i]] += sorted_weights[i]
    fail(&call, take(rows, order, threads, callbacks, &copy))
    if not call.status:
        fail(&call, mean_distances(&copy, sorted_weights, sorted_labels, masses, threads, callbacks,
                                   own, other))
    compare(&call, sorted_weights, unit, sorted_labels, n, masses, k, other, own)
    for i in range(0 if call.status else n):
        out[order[i]] = own[i]
    return end_call(&call)


cdef void compare(Call* call, const double* weights, double unit, const int32_t* labels,
                  Py_ssize_t n, const double* masses, Py_ssize_t k, const double* other,
                  double* own) noexcept nogil:
    """Turn each row's total distance to its `own` cluster into its silhouette."""
    cdef Py_ssize_t i
    cdef double mates, mean
    # Subtracting a row that outweighs its cluster would cancel, so sum the lesser rows apart.
    cdef double* lesser = new_doubles(call, k)
    if call.status:
        return
    memset(lesser, 0, k * sizeof(double))
    for i in range(n):
        if weights[i] <= 0.75 * masses[labels[i]]:
            lesser[labels[i]] += weights[i]
    for i in range(n):
        mates = masses[labels[i]] - weights[i]
        if weights[i] > 0.75 * masses[labels[i]]:
            mates = lesser[labels[i]]
        mates += max(weights[i] - unit, 0)  # its own further copies
        mean = own[i] / mates if mates > 0 else other[i]
        own[i] = (other[i] - mean) / max(other[i], mean) if other[i] != mean else 0


cdef Py_ssize_t* order_by_label(Call* call, const int32_t* labels, Py_ssize_t n,
                                Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t* starts = new_counts(call, k + 1)
    cdef Py_ssize_t* order = new_counts(call, n)
    cdef Py_ssize_t i
    if call.status:
        return NULL
    memset(starts, 0, (k + 1) * sizeof(Py_ssize_t))
    for i in range(n):
        starts[labels[i] + 1] += 1
    for i in range(k):
        starts[i + 1] += starts[i]
    for i in range(n):
        order[starts[labels[i]]] = i
        starts[labels[i]] += 1
    return order


cdef Rows room_for(Call* call, const Rows* rows, const Py_ssize_t* order) noexcept nogil:
    """For `take` to copy all the rows into, in this order."""
    cdef Py_ssize_t i, entries = first_entry(rows, rows.n) - first_entry(rows, 0)
    cdef Rows room = rows[0]
    room.data = <char*>allocate(call, entries, item_bytes(rows))
    if rows.indptr == NULL:
        return room
    cdef int64_t* indptr = <int64_t*>allocate(call, rows.n + 1, sizeof(int64_t))
    room.indptr, room.indices = indptr, new_ints(call, entries)
    if not call.status:
        indptr[0] = 0
        for i in range(rows.n):
            indptr[i + 1] = indptr[i] + rows.indptr[order[i] + 1] - rows.indptr[order[i]]
    return room

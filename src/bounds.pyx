"""Triangle bounds, which spare most rows a look at most centres.

With one group these are Hamerly's bounds (2010); with more, Yinyang's (Ding et al. 2015).
"""

from libc.math cimport INFINITY
from libc.stdlib cimport qsort
from libc.string cimport memset

from .calls cimport allocate, keep_going, new_doubles, new_floats, new_ints, release
from .rows cimport ceil_div, some_rows
from .screens cimport bound_above
from .simd cimport PAD, pad_list


cdef struct Keyed:
    double key
    int32_t centre


cdef struct Splitting:
    Call* call
    const Rows* centres
    Py_ssize_t group_size
    double* distances
    Keyed* keyed


cdef void open_bounds(Bounds* bounds, Call* call, const Data* data, Py_ssize_t most,
                      Py_ssize_t groups, bint kept) noexcept nogil:
    bounds.most = most
    # Whole panels of the score kernel, where the groups are large enough for that.
    bounds.group_size = ceil_div(most, groups)
    if bounds.group_size > 8:
        bounds.group_size = 8 * ceil_div(bounds.group_size, 8)
    groups = bounds.most_groups = ceil_div(most, bounds.group_size)
    bounds.order = new_ints(call, most + PAD)
    bounds.group_of = new_ints(call, most)
    bounds.drift = new_floats(call, most + PAD)
    bounds.group_drift = new_floats(call, groups)
    # The extra cache line keeps a row's bounds from all falling in one cache set.
    bounds.stride = data.block + 16
    cdef Py_ssize_t sets = data.blocks if groups > 1 else call.threads
    bounds.values = new_floats(call, sets * (1 + groups) * bounds.stride)
    bounds.gaps = NULL
    if kept and groups == 1:
        bounds.gaps = new_floats(call, data.rows.n + PAD)
        bounds.closing = new_floats(call, most + PAD)
        bounds.squares = new_doubles(call, most + PAD)


cdef void set_count(Bounds* bounds, Py_ssize_t k) noexcept nogil:
    """Add centres at the end, or drop some of those added, which puts their rows in doubt."""
    cdef Py_ssize_t c
    for c in range(bounds.k, k):
        bounds.order[c], bounds.group_of[c] = c, c // bounds.group_size
    for c in range(k, bounds.k):
        bounds.drift[c], bounds.group_of[c] = INFINITY, 0
    pad_list(bounds.order, k)
    bounds.k, bounds.groups = k, ceil_div(k, bounds.group_size)


cdef int by_key(const void* a, const void* b) noexcept nogil:
    return ((<Keyed*>a).key > (<Keyed*>b).key) - ((<Keyed*>a).key < (<Keyed*>b).key)


cdef int32_t measure_from(Splitting* it, int32_t pole, const int32_t* order,
                          Py_ssize_t count) noexcept nogil:
    """Fill the distances from a pole to these centres, and return the farthest of them."""
    cdef Py_ssize_t i, farthest = 0
    cdef Rows target = some_rows(it.centres, pole, 1)
    it.call.kernels.distances(it.centres, order, &target, NULL, count, it.distances)
    for i in range(count):
        if it.distances[i] > it.distances[farthest]:
            farthest = i
    return order[farthest]


cdef void split(Splitting* it, int32_t* order, Py_ssize_t count) noexcept nogil:
    """Sort centres along the line between two far apart, halve them, and repeat."""
    if count <= it.group_size or not keep_going(it.call, 0):
        return
    cdef Py_ssize_t i, half = ceil_div(count, it.group_size) // 2 * it.group_size
    cdef int32_t pole = measure_from(it, measure_from(it, order[0], order, count), order, count)
    for i in range(count):
        it.keyed[i] = Keyed(min(it.distances[i], 1e308), order[i])
    measure_from(it, pole, order, count)
    for i in range(count):
        it.keyed[i].key -= min(it.distances[i], 1e308)
    qsort(it.keyed, count, sizeof(Keyed), by_key)
    for i in range(count):
        order[i] = it.keyed[i].centre
    split(it, order, half)
    split(it, order + half, count - half)


cdef void form_groups(Bounds* bounds, Call* call, const Rows* centres) noexcept nogil:
    """Group nearby centres. Valid only while all of a row's lower bounds are equal."""
    if bounds.groups == 1:
        return
    cdef Py_ssize_t i, k = bounds.k
    cdef Splitting job = Splitting(
        call, centres, bounds.group_size, new_doubles(call, k + PAD),
        <Keyed*>allocate(call, k, sizeof(Keyed)),
    )
    split(&job, bounds.order, k)
    pad_list(bounds.order, k)
    for i in range(k):
        bounds.group_of[bounds.order[i]] = i // bounds.group_size
    release(call, job.keyed)
    release(call, job.distances)


cdef void note_drift(Bounds* bounds, const double* shifts, double scale) noexcept nogil:
    """Take note of each centre's squared shift."""
    cdef Py_ssize_t c
    cdef float* most
    memset(bounds.group_drift, 0, bounds.groups * sizeof(float))
    for c in range(bounds.k):
        bounds.drift[c] = bound_above(shifts[c], scale)
        most = &bounds.group_drift[bounds.group_of[c]]
        most[0] = max(most[0], bounds.drift[c])


cdef void forget(Bounds* bounds, const Data* data, Py_ssize_t row, Py_ssize_t count) noexcept nogil:
    """Give some rows of one block bounds that hold whatever their labels are."""
    if bounds.gaps:
        memset(bounds.gaps + row, 0, count * sizeof(float))
        return
    cdef float* upper = upper_bounds(bounds, row // data.block, 0) + row % data.block
    cdef Py_ssize_t i
    for i in range(count):
        upper[i] = INFINITY
    for i in range(bounds.groups):
        memset(upper + (1 + i) * bounds.stride, 0, count * sizeof(float))

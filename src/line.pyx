"""The best centres for one feature: sort the values, and cut them into runs (cuts.pyx)."""

from libc.math cimport sqrt
from libc.stdlib cimport qsort

from .calls cimport allocate, new_counts, release
from .cuts cimport Prefix, find_cuts
from .rows cimport ceil_div, entry_at, first_entry, has_weight, set_value, weight_of
from .threads cimport run

cdef enum:
    RUN = 4096


cdef struct Point:
    double x
    double weight


cdef struct Sorting:
    Point* points
    Point* spare
    Py_ssize_t count
    Py_ssize_t width  # of the runs that are in order


cdef void solve_line(Call* call, const Data* data, double ceiling, Rows* centres) noexcept nogil:
    """`ceiling` is an inertia that some clustering has. Centres that aren't needed stay."""
    cdef Sorting it = Sorting(<Point*>allocate(call, data.rows.n + 1, sizeof(Point)),
                              <Point*>allocate(call, data.rows.n + 1, sizeof(Point)), 0, RUN)
    cdef Py_ssize_t* cuts = new_counts(call, centres.n + 1)
    cdef Py_ssize_t c, k
    if call.status:
        return
    sort_values(call, data, &it)
    if call.status:
        return
    cdef Prefix* prefixes = <Prefix*>it.spare
    cdef Py_ssize_t count = sum_prefixes(it.points, it.count, ceiling, prefixes)
    k = min(centres.n, count)
    find_cuts(call, prefixes, count, k, cuts)
    for c in range(0 if call.status else k):
        set_value(centres, c, 0, mean_of(it.points + cuts[c], cuts[c + 1] - cuts[c]))
    release(call, cuts)
    release(call, it.spare)
    release(call, it.points)


cdef Py_ssize_t sum_prefixes(Point* points, Py_ssize_t count, double ceiling,
                             Prefix* prefixes) noexcept nogil:
    """Merge equal points, fill the prefix sums, and return how many points are left.

    Sums of far-apart values would cancel. But no good cluster spans a gap that alone
    costs more than the ceiling, so such a gap can shrink to where that is still so.
    """
    cdef Py_ssize_t i, kept = 0
    cdef double position = 0, moment = 0, total = 0, weight
    for i in range(count):
        if kept and (points[i].x == points[kept - 1].x or total + points[i].weight == total):
            points[kept - 1].weight += points[i].weight
        else:
            points[kept] = points[i]
            kept += 1
        total += points[i].weight

    prefixes[0] = Prefix(0, 0)
    for i in range(kept):
        if i:
            weight = min(points[i].weight, points[i - 1].weight)
            position += min(points[i].x - points[i - 1].x, 2 * sqrt(ceiling) / sqrt(weight))
        prefixes[i + 1].moment = position
        moment += position * (points[i].weight / total)
    for i in range(kept):
        position = prefixes[i + 1].moment - moment
        prefixes[i + 1].weight = prefixes[i].weight + points[i].weight
        weight = prefixes[i + 1].weight - prefixes[i].weight  # as rounded, so that means stay true
        prefixes[i + 1].moment = prefixes[i].moment + weight * position
    return kept


cdef double mean_of(const Point* points, Py_ssize_t count) noexcept nogil:
    cdef double weight = 0, moment = 0
    cdef Py_ssize_t i
    for i in range(count):
        weight += points[i].weight
        moment += points[i].weight * (points[i].x - points[0].x)
    return points[0].x + moment / weight


cdef void sort_values(Call* call, const Data* data, Sorting* it) noexcept nogil:
    """In runs that are then merged, so that threads share it and Ctrl-C can stop it."""
    cdef Py_ssize_t i, e
    cdef bint stored
    for i in range(data.rows.n):
        e = first_entry(&data.rows, i)
        stored = e < first_entry(&data.rows, i + 1)
        it.points[it.count] = Point(entry_at(&data.rows, e) if stored else 0, weight_of(data, i))
        it.count += has_weight(data, i)
    run(call, sort_run, it, ceil_div(it.count, RUN), 100.0 * it.count)
    while it.width < it.count:
        run(call, merge_runs, it, ceil_div(it.count, 2 * it.width), 10.0 * it.count)
        it.points, it.spare, it.width = it.spare, it.points, 2 * it.width


cdef int by_value(const void* a, const void* b) noexcept nogil:
    """Weights break ties, so that their sums don't depend on the C library."""
    cdef Point p = (<const Point*>a)[0], q = (<const Point*>b)[0]
    return (p.x > q.x) - (p.x < q.x) or (p.weight > q.weight) - (p.weight < q.weight)


cdef void sort_run(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Sorting* it = <Sorting*>job
    qsort(it.points + index * RUN, min(RUN, it.count - index * RUN), sizeof(Point), by_value)


cdef void merge_runs(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Sorting* it = <Sorting*>job
    cdef Py_ssize_t at, left = 2 * index * it.width
    cdef Py_ssize_t middle = min(left + it.width, it.count), end = min(middle + it.width, it.count)
    cdef Py_ssize_t right = middle
    cdef bint from_left
    for at in range(left, end):
        from_left = right == end or (left < middle and it.points[left].x <= it.points[right].x)
        it.spare[at] = it.points[left if from_left else right]
        left, right = left + from_left, right + (not from_left)

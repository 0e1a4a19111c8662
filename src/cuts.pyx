"""Cutting sorted points into the k runs of least inertia, in O(k n) time and O(n) memory.

The least cost of the first j points in r runs follows from that in r - 1. The best last
cut only moves right as j grows, so SMAWK (Aggarwal et al. 1987) finds all in O(n). To keep
no table, the two ends work towards the middle cut, and each half is then cut by itself
(Hirschberg 1975).
"""

from libc.math cimport INFINITY, fabs

from .calls cimport keep_going, new_counts, new_doubles, release
from .threads cimport run


cdef struct Side:
    Call* call
    int thread
    const Prefix* start
    Py_ssize_t step  # 1 from the left end, -1 from the right
    Py_ssize_t count  # of the points that its runs may reach
    Py_ssize_t runs
    double* before  # the least cost of so many points, in one run fewer
    double* costs
    Py_ssize_t* last_cuts
    Py_ssize_t* candidates
    double* stacked


cdef void find_cuts(Call* call, const Prefix* prefixes, Py_ssize_t count, Py_ssize_t k,
                    Py_ssize_t* cuts) noexcept nogil:
    """Run c is the points from cuts[c] to cuts[c + 1]."""
    cdef Py_ssize_t s, size = count + 1
    cdef double* doubles = new_doubles(call, 6 * size)
    cdef Py_ssize_t* counts = new_counts(call, 6 * size)
    cdef Side sides[2]
    if call.status:
        return
    for s in range(2):
        sides[s] = Side(call, 0, NULL, 1 - 2 * s, 0, 0, doubles + 3 * s * size,
                        doubles + (3 * s + 1) * size, counts + 3 * s * size,
                        counts + (3 * s + 1) * size, doubles + (3 * s + 2) * size)
    cuts[0], cuts[k] = 0, count
    cut_between(sides, prefixes, cuts, k)
    release(call, counts)
    release(call, doubles)


cdef void cut_between(Side* sides, const Prefix* prefixes, Py_ssize_t* cuts,
                      Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t j, count = cuts[k] - cuts[0], left = k // 2, right = k - left, best = left
    cdef double cost, least = INFINITY
    if k == 1:
        return
    sides[0].start, sides[0].runs, sides[0].count = prefixes + cuts[0], left, count - right
    sides[1].start, sides[1].runs, sides[1].count = prefixes + cuts[k], right, count - left
    run(sides.call, fill_costs, sides, 2, 50.0 * k * count)
    if sides.call.status:
        return
    for j in range(left, count - right + 1):
        cost = sides[0].costs[j] + sides[1].costs[count - j]
        if cost < least:
            best, least = j, cost
    cuts[left] = cuts[0] + best
    cut_between(sides, prefixes, cuts, left)
    if not sides.call.status:
        cut_between(sides, prefixes, cuts + left, right)


cdef inline double run_cost(const Side* it, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """A run's inertia, less its points' weighted squares, which every choice of cuts shares."""
    cdef Prefix a = it.start[i * it.step], b = it.start[j * it.step]
    cdef double moment = b.moment - a.moment
    return -moment * (moment / max(fabs(b.weight - a.weight), 1e-300))


cdef inline double cost_via(const Side* it, Py_ssize_t cut, Py_ssize_t j) noexcept nogil:
    return it.before[cut] + run_cost(it, cut, j) if cut < j else INFINITY


cdef void fill_costs(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Side* it = <Side*>job + index
    cdef Py_ssize_t j, runs, ends = it.count - it.runs + 1
    it.thread = thread
    for j in range(1, ends + 1):
        it.costs[j] = run_cost(it, 0, j)
    for runs in range(2, it.runs + 1):
        it.before, it.costs = it.costs, it.before
        for j in range(ends):
            it.candidates[j] = runs - 1 + j
        smawk(it[0], runs, 1, ends, it.candidates, ends)


cdef void smawk(Side it, Py_ssize_t first, Py_ssize_t gap, Py_ssize_t ends,
                Py_ssize_t* candidates, Py_ssize_t count) noexcept nogil:
    """The best last cut, among the candidates, for the ends first, first + gap, and so on."""
    cdef Py_ssize_t e, i, j, cut, stop, kept = 0
    cdef double cost, least
    if ends == 0 or (ends > 4096 and not keep_going(it.call, it.thread)):
        return
    if count > ends:  # keep no more candidates than there are ends
        for i in range(count):
            cut = candidates[i]
            while kept and cost_via(&it, cut, first + (kept - 1) * gap) < it.stacked[kept - 1]:
                kept -= 1
            if kept < ends:
                candidates[count + kept] = cut
                it.stacked[kept] = cost_via(&it, cut, first + kept * gap)
                kept += 1
        candidates, count = candidates + count, kept

    smawk(it, first + gap, 2 * gap, ends // 2, candidates, count)
    if it.call.status:
        return
    i = 0
    for e in range((ends + 1) // 2):  # the other ends' cuts lie between their neighbours'
        j = first + 2 * e * gap
        stop = it.last_cuts[j + gap] if 2 * e + 1 < ends else candidates[count - 1]
        cut, least = candidates[i], cost_via(&it, candidates[i], j)
        while candidates[i] < stop:
            i += 1
            cost = cost_via(&it, candidates[i], j)
            if cost < least:
                cut, least = candidates[i], cost
        it.last_cuts[j], it.costs[j] = cut, least

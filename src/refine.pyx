"""Going on from where Lloyd's algorithm stops, by moving whole centres and then single rows.

Lloyd's bounds and sums last throughout: to them, a centre that jumps has only drifted far.
"""

from libc.math cimport INFINITY

from .assign cimport assign
from .breathing cimport breathe_in, breathe_out
from .calls cimport Call, new_doubles, new_ints, new_rows
from .hartigan cimport hartigan
from .line cimport solve_line
from .lloyd cimport resume
from .random cimport Random, open_random
from .rivals cimport open_rivals, survey
from .rows cimport copy_rows, entries_per_row
from .simd cimport PAD, list_range

cdef double WORTHWHILE = 1e-4  # the relative gain that counts as an improvement
cdef double TOLERATED = 3e-3  # a relative loss that breathing goes on from, to get out of a dip
cdef int TRIES = 10  # with a few centres, before giving up


cdef Py_ssize_t breathing_depth(const Rows* rows, Py_ssize_t k) noexcept nogil:
    return min(max(5, k // 10), k, rows.n - k)


cdef void open_refiner(Refiner* it, Lloyd* lloyd, Py_ssize_t k, double tol) noexcept nogil:
    """`lloyd` and its screen have room for `breathing_depth` centres more than k."""
    cdef Call* call = lloyd.assigner.screen.call
    cdef const Rows* rows = &lloyd.assigner.screen.data.rows
    it.lloyd, it.tol, it.depth = lloyd, tol, breathing_depth(rows, k)
    cdef Py_ssize_t most = k + it.depth
    open_rivals(&it.rivals, lloyd.assigner.screen, most, lloyd.updater.spherical)
    it.centres, it.known = new_rows(call, most, rows), new_rows(call, most, rows)
    it.best = new_rows(call, k, rows)
    it.shifts, it.in_order = new_doubles(call, most + PAD), new_ints(call, most + PAD)
    if not call.status:
        list_range(it.in_order, most)


cdef double refine(Refiner* it, Rows* centres, double inertia) noexcept nogil:
    """Improve the result of the last Lloyd run in place, if possible, and return its inertia."""
    cdef Call* call = it.lloyd.assigner.screen.call
    cdef double refined
    if call.status or centres.n == 1 or inertia == 0:
        return inertia
    copy_rows(&it.centres, centres)
    copy_rows(&it.known, centres)
    if centres.d == 1 and not it.rivals.spherical:
        refined = solve(it, inertia)
    else:
        breathe(it)
        refined = polish(it)
    if call.status:
        return inertia
    if refined < inertia:
        copy_rows(centres, &it.centres)
        return refined
    assign(&it.lloyd.assigner, centres, it.lloyd.assigner.labels, labelled=False)
    return inertia


cdef double settle(Refiner* it, double laxity) noexcept nogil:
    """Run Lloyd's algorithm from the present centres, to so many times its tolerance.

    Surveys the result, and returns its inertia.
    """
    cdef Call* call = it.lloyd.assigner.screen.call
    cdef Py_ssize_t c, kept = min(it.known.n, it.centres.n)
    if call.status:
        return 0
    call.kernels.distances(&it.centres, it.in_order, &it.known, it.in_order, kept, it.shifts)
    for c in range(kept, it.centres.n):
        it.shifts[c] = INFINITY
    resume(it.lloyd, &it.centres, it.shifts, laxity * it.lloyd.tolerance)
    copy_rows(&it.known, &it.centres)
    return survey(&it.rivals, &it.centres, it.lloyd.assigner.labels)


cdef void breathe(Refiner* it) noexcept nogil:
    """Add and remove centres, fewer at a time as that stops helping, and end at the best."""
    cdef Call* call = it.lloyd.assigner.screen.call
    cdef double inertia, lowest = survey(&it.rivals, &it.centres, it.lloyd.assigner.labels)
    cdef Py_ssize_t count = it.depth, failures = 0
    cdef Random random
    open_random(&random, call, 0)  # not the caller's stream, so that restarts keep their seeds
    copy_rows(&it.best, &it.centres)
    while count and failures < TRIES and lowest > 0:
        inertia = take_breath(it, &random, min(max(count, 1 + failures % 4), it.depth),
                              by_chance=failures > 0)
        if call.status:  # the breath may have stopped with more centres than `best` holds
            return
        if inertia < lowest * (1 - WORTHWHILE):
            failures = 0
        else:
            count, failures = max(count * 3 // 4, 1), failures + 1 if count == 1 else 1
        if inertia < lowest:
            lowest = inertia
            copy_rows(&it.best, &it.centres)
        elif inertia > lowest * (1 + TOLERATED):
            copy_rows(&it.centres, &it.best)
            settle(it, 1)
    copy_rows(&it.centres, &it.best)


cdef double take_breath(Refiner* it, Random* random, Py_ssize_t count,
                        bint by_chance) noexcept nogil:
    cdef const Rows* rows = &it.lloyd.assigner.screen.data.rows
    breathe_in(&it.rivals, random, &it.centres, count, by_chance)
    settle(it, 50)
    breathe_out(&it.rivals, &it.centres, count)
    cdef double inertia = settle(it, 1)
    # With fewer rows in a cluster than features, Lloyd's algorithm hardly moves any.
    if rows.n < it.centres.n * entries_per_row(rows):
        hartigan(&it.lloyd.updater, &it.rivals, &it.centres, 3, 0)
        inertia = settle(it, 1)
    return inertia


cdef double polish(Refiner* it) noexcept nogil:
    settle(it, 0.01)  # Lloyd's iterations cost far less than Hartigan's sweeps
    hartigan(&it.lloyd.updater, &it.rivals, &it.centres, it.lloyd.max_iter, it.tol / 10)
    return settle(it, 1)


cdef double solve(Refiner* it, double inertia) noexcept nogil:
    """With one feature. Its accuracy is relative to the inertia to beat, so a poor one repeats."""
    cdef Call* call = it.lloyd.assigner.screen.call
    cdef double ceiling = INFINITY
    while 0 < inertia < ceiling / 1000:
        ceiling = inertia
        solve_line(call, it.lloyd.assigner.screen.data, ceiling, &it.centres)
        inertia = settle(it, 1)
    return inertia

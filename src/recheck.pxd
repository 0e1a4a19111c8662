# Where a screen can't decide, the reference distance does. Candidates queue up as
# challenges to a row's current label, so that their distances are computed in batches.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t

from .calls cimport NOT_FINITE, Call, fail
from .distance cimport distances
from .handicap cimport Handicap, handicapped
from .rows cimport MAX_BLOCK, Rows
from .screens cimport bound_above, bound_below

cdef enum:
    QUEUE = 256


cdef struct Recheck:  # for one block
    Call* call
    Rows rows
    Py_ssize_t start  # of those among all rows
    const Rows* centres
    const Handicap* handicap
    int32_t* labels
    float* upper
    float* lower  # group g's start at lower + g * stride
    Py_ssize_t stride
    const int32_t* group_of
    double scale
    Py_ssize_t settled
    Py_ssize_t queued
    int32_t queued_rows[QUEUE]
    int32_t queued_centres[QUEUE]
    uint8_t challenged[MAX_BLOCK]
    double best[MAX_BLOCK]  # the least distance so far, for a challenged row


cdef inline void settle(Recheck* it) noexcept nogil:
    """Give each queued row its nearest centre so far, and keep its bounds true."""
    cdef double squares[QUEUE + 4]
    cdef double distance, best
    cdef int32_t row, centre, label, swap
    cdef float* lower
    cdef Py_ssize_t i
    distances(it.call, &it.rows, it.queued_rows, it.centres, it.queued_centres, it.queued, squares)
    for i in range(it.queued):
        row, centre, distance = it.queued_rows[i], it.queued_centres[i], squares[i]
        label, best = it.labels[row], it.best[row]
        if not distance < INFINITY:
            fail(it.call, NOT_FINITE)
        if it.handicap:
            distance = handicapped(it.handicap, it.start + row, centre, distance)
        # The winner is unpredictable, so pick it by a mask and not by a branch.
        swap = (centre ^ label) & -((distance < best) | ((distance == best) & (centre < label)))
        it.labels[row] = label ^ swap
        it.best[row] = min(distance, best)
        it.upper[row] = bound_above(it.best[row], it.scale)
        lower = it.lower + it.group_of[centre ^ swap] * it.stride + row
        lower[0] = min(lower[0], bound_below(max(distance, best), it.scale))
    it.settled += it.queued
    it.queued = 0


cdef inline void enqueue(Recheck* it, int32_t row, int32_t centre) noexcept nogil:
    it.queued_rows[it.queued] = row
    it.queued_centres[it.queued] = centre
    it.queued += 1
    if it.queued == QUEUE:
        settle(it)


cdef inline void challenge(Recheck* it, int32_t row, int32_t centre) noexcept nogil:
    if not it.challenged[row]:
        it.challenged[row] = True
        it.best[row] = INFINITY
        enqueue(it, row, it.labels[row])
    enqueue(it, row, centre)

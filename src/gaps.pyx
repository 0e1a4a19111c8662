"""Bounds for one group of centres, kept as one gap a row: how much farther the rest are.

A gap closes by the drift of the row's own centre and the most of any other. So that one
restless centre far away, as heavy tails give, doesn't close them all, a row at distance u
from its centre also keeps its gap g within a *horizon*: 2u + g <= H. A centre more than H
from the row's own is then farther than H - u >= u + g, whatever it did. To keep that true,
a gap closes by at least twice its own centre's drift.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from .costs cimport worth_horizon
from .direct cimport Nearest, nearest_of
from .rows cimport some_rows
from .screens cimport bound_above, bound_below

cdef float HORIZON_ROUNDING = 1 + 2.0**-20

cdef enum:
    SAMPLE = 64
    BEYOND = 3  # rows of the sample that the horizon need not suit


cdef void choose_horizon(Bounds* bounds, Call* call, const Rows* rows, const Rows* centres,
                         double scale) noexcept nogil:
    """Any is right. The best is the nearest that cuts few gaps short."""
    cdef float needs[SAMPLE]
    cdef Rows row
    cdef Nearest found
    cdef Py_ssize_t i, c
    bounds.horizon = INFINITY
    if bounds.gaps == NULL or not worth_horizon(rows, bounds.most):
        return
    for i in range(SAMPLE):
        row = some_rows(rows, i * rows.n // SAMPLE, 1)
        found = nearest_of(call, &row, centres)
        needs[i] = bound_above(found.best, scale) + bound_above(found.second, scale)
    for c in range(BEYOND + 1):  # brings the largest to the front
        for i in range(c + 1, SAMPLE):
            needs[c], needs[i] = max(needs[c], needs[i]), min(needs[c], needs[i])
    bounds.horizon = needs[BEYOND]


cdef void note_closings(Bounds* bounds, Call* call, const Rows* centres,
                        double scale) noexcept nogil:
    """By how much the gaps of each centre's rows close, given the drifts."""
    cdef const float* drift = bounds.drift
    cdef float other, first = 0, second = 0
    cdef int32_t c
    for c in range(bounds.k):
        first, second = max(first, drift[c]), max(second, min(first, drift[c]))
    for c in range(bounds.k):
        if bounds.horizon < INFINITY:
            other = most_drift_in_sight(bounds, call, centres, c, scale)
        else:
            other = first if drift[c] < first else second
        bounds.closing[c] = (drift[c] + other) * <float>(1 + 2.0**-22)
    for c in range(bounds.k, bounds.most):  # dropped, so their rows are in doubt
        bounds.closing[c] = INFINITY


cdef float most_drift_in_sight(Bounds* bounds, Call* call, const Rows* centres, int32_t own,
                               double scale) noexcept nogil:
    """Among the centres within the horizon of one, itself too."""
    cdef float most = 0
    cdef Py_ssize_t c
    cdef Rows target = some_rows(centres, own, 1)
    call.kernels.distances(centres, bounds.order, &target, NULL, bounds.k, bounds.squares)
    for c in range(bounds.k):
        if bounds.drift[c] > most and not (
            bound_below(bounds.squares[c], scale) > bounds.horizon * HORIZON_ROUNDING
        ):
            most = bounds.drift[c]
    return most

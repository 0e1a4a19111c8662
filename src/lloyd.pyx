"""Lloyd's algorithm."""

from .assign cimport assign, open_assigner, reassign
from .calls cimport ASSIGNED, CONVERGED, Call, Progress, report
from .distance cimport measure
from .update cimport open_updater, update


cdef Py_ssize_t lloyd(Lloyd* it, Rows* centres, int32_t* labels, bint labelled) noexcept nogil:
    """Improve the centres in place, label the rows by them, and return the iterations run."""
    cdef Screen* screen = it.assigner.screen
    cdef Call* call = screen.call
    cdef Py_ssize_t iteration, moved
    cdef double inertia, shift

    assign(&it.assigner, centres, labels, labelled)
    for iteration in range(it.max_iter):
        moved = it.assigner.moves.total
        if it.verbose:
            inertia = measure(call, screen.data, &screen.targets, labels, NULL)
            report(call, Progress(ASSIGNED, iteration, moved, inertia, 0, 0))

        shift = update(&it.updater, centres, afresh=iteration == 0)
        if call.status:
            break
        if shift != 0:
            reassign(&it.assigner, it.updater.shifts)

        # When no row moves no centre does, so this is also the test for a fixed point.
        if shift <= it.tolerance:
            if it.verbose:
                report(call, Progress(CONVERGED, iteration, moved, 0, shift, it.tolerance))
            return iteration + 1
    return it.max_iter


cdef void open_lloyd(Lloyd* it, Screen* screen, Py_ssize_t k, Py_ssize_t max_iter,
                     double tolerance, bint spherical, bint verbose) noexcept nogil:
    """Allocate once for any number of runs."""
    open_assigner(&it.assigner, screen, k, remembers=True)
    open_updater(&it.updater, &it.assigner, spherical)
    it.max_iter = max_iter
    it.tolerance = tolerance
    it.verbose = verbose

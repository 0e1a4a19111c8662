"""Lloyd's algorithm."""

from .assign cimport assign, inertia, open_assigner, reassign
from .calls cimport ASSIGNED, CONVERGED, Call, Progress, report
from .update cimport expect_jumps, open_updater, update


cdef Py_ssize_t lloyd(Lloyd* it, Rows* centres, int32_t* labels, bint labelled,
                      bint verbose) noexcept nogil:
    """Improve the centres in place, label the rows by them, and return the iterations run."""
    assign(&it.assigner, centres, labels, labelled)
    return iterate(it, centres, it.tolerance, True, verbose)


cdef Py_ssize_t iterate(Lloyd* it, Rows* centres, double tolerance, bint afresh,
                        bint verbose) noexcept nogil:
    cdef Call* call = it.assigner.screen.call
    cdef Py_ssize_t iteration, moved
    cdef double shift

    for iteration in range(it.max_iter):
        moved = it.assigner.moves.total
        if verbose:
            report(call, Progress(ASSIGNED, iteration, moved, inertia(&it.assigner, NULL), 0, 0))

        shift = update(&it.updater, centres, afresh and iteration == 0)
        if shift != 0:
            reassign(&it.assigner, it.updater.shifts)

        # When no row moves no centre does, so this is also the test for a fixed point.
        if shift <= tolerance or call.status:
            if verbose:
                report(call, Progress(CONVERGED, iteration, moved, 0, shift, tolerance))
            return iteration + 1
    return it.max_iter


cdef void resume(Lloyd* it, Rows* centres, const double* shifts, double tolerance) noexcept nogil:
    """Run again, with the same bounds and sums, from centres that have shifted so far."""
    expect_jumps(&it.updater)
    it.assigner.centres = centres
    reassign(&it.assigner, shifts)
    iterate(it, centres, tolerance, False, False)


cdef void open_lloyd(Lloyd* it, Screen* screen, Py_ssize_t k, Py_ssize_t spare,
                     Py_ssize_t max_iter, double tolerance, bint spherical) noexcept nogil:
    """Allocate once for any number of runs, which `resume` with up to `spare` centres more."""
    open_assigner(&it.assigner, screen, k + spare, remembers=True)
    open_updater(&it.updater, &it.assigner, k, spherical)
    it.max_iter = max_iter
    it.tolerance = tolerance

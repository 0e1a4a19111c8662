"""What refinement decides by: each cluster's error and mass, and where else each row could go.

All of it comes from reference distances, so every path makes the same decisions.
"""

from libc.string cimport memset

from .assign cimport assign, open_assigner
from .calls cimport Call, new_doubles, new_floats, new_ints
from .centres cimport note_norms
from .distance cimport measure
from .rows cimport Data, point_at, weight_of


cdef void open_rivals(Rivals* it, Screen* screen, Py_ssize_t most, bint spherical) noexcept nogil:
    cdef Call* call = screen.call
    cdef Py_ssize_t n = screen.data.rows.n
    open_assigner(&it.assigner, screen, most, remembers=False)
    it.assigner.handicap = &it.handicap
    it.handicap = Handicap(NULL, screen.data.weights, new_doubles(call, most),
                           new_floats(call, most), True)
    it.spherical = spherical
    it.own, it.other = new_doubles(call, n), new_doubles(call, n)
    it.errors, it.labels = new_doubles(call, most), new_ints(call, n)


cdef double survey(Rivals* it, const Rows* centres, const int32_t* labels) noexcept nogil:
    """Measure the rows against their own centres, and return the inertia."""
    cdef Screen* screen = it.assigner.screen
    cdef const Data* data = screen.data
    cdef double* masses = it.handicap.masses
    cdef Py_ssize_t i, c
    point_at(&screen.targets, centres)
    note_norms(screen.call, &screen.targets)
    cdef double inertia = measure(screen.call, data, &screen.targets, labels, it.own)
    if screen.call.status:
        return 0
    memset(masses, 0, centres.n * sizeof(double))
    memset(it.errors, 0, centres.n * sizeof(double))
    for i in range(data.rows.n):
        masses[labels[i]] += weight_of(data, i)
        it.errors[labels[i]] += weight_of(data, i) * it.own[i]
    it.handicap.barred, it.handicap.screenable = labels, True
    for c in range(centres.n):
        # On the sphere, what resists a new row is the length of the cluster's sum.
        masses[c] = max(masses[c] - (it.errors[c] / 2 if it.spherical else 0), 1e-300)
        it.handicap.narrow_masses[c] = <float>masses[c]
        it.handicap.screenable &= masses[c] > 2.0**-60
    return inertia


cdef void find_rivals(Rivals* it, const Rows* centres) noexcept nogil:
    """Follows a survey of the same centres, of which there are at least two."""
    cdef Screen* screen = it.assigner.screen
    assign(&it.assigner, centres, it.labels, labelled=False)
    measure(screen.call, screen.data, &screen.targets, it.labels, it.other)

"""Hartigan's rule (1975): move a row if that lowers the inertia once both centres follow it.

Lloyd's algorithm misses such moves, since a row pulls its own centre towards itself. That
matters most where clusters have few rows for their number of features.
"""

from libc.math cimport sqrt
from libc.stdint cimport int32_t

from .calls cimport Call, keep_going, new_doubles, new_rows, release
from .rivals cimport find_rivals, survey
from .rows cimport Data, copy_row, dense_rows, entry_at, weight_of
from .sums cimport cluster_size
from .update cimport relabel, update

cdef double ROUNDING = 1e-12  # a smaller relative gain may be none
cdef int PATIENCE = 3  # sweeps that gain little; a small problem is done by then


cdef struct Sweep:
    Updater* updater
    Rivals* rivals
    Rows means  # in float64, following each move
    Rows row  # the one being tried, dense


cdef void hartigan(Updater* updater, Rivals* rivals, Rows* centres, Py_ssize_t max_sweeps,
                   double tol) noexcept nogil:
    """Improve the labels until sweeps gain less than `tol` of the inertia. Centres are means."""
    cdef Call* call = updater.sums.call
    cdef Sweep it = Sweep(
        updater, rivals,
        dense_rows(new_doubles(call, centres.n * centres.d), centres.n, centres.d, False),
        new_rows(call, 1, centres),
    )
    cdef Py_ssize_t _sweep, idle = 0
    cdef double gain, inertia
    update(updater, centres, afresh=False)
    for _sweep in range(max_sweeps):
        inertia = survey(rivals, centres, updater.assigner.labels)
        find_rivals(rivals, centres)
        if call.status:
            break
        gain = sweep(&it, centres)
        update(updater, centres, afresh=False)
        idle += gain <= tol * inertia
        if gain == 0 or idle == PATIENCE:
            break
    release(call, it.row.data)
    release(call, it.means.data)


cdef inline double mass_with(const Rivals* it, int32_t c, double weight,
                             double square) noexcept nogil:
    """A cluster's mass once a row has joined it. A row leaves by joining with negative weight."""
    cdef double mass = it.handicap.masses[c]
    if it.spherical:
        return sqrt(max((mass + weight) ** 2 - mass * weight * square, 0))
    return mass + weight


cdef inline double cost_of_joining(const Rivals* it, int32_t c, double weight,
                                   double square) noexcept nogil:
    cdef double mass = it.handicap.masses[c]
    return weight * square * (2 * mass / (mass + weight + mass_with(it, c, weight, square)))


cdef inline double gain_of(const Rivals* it, const int32_t* pair, double weight,
                           const double* squares) noexcept nogil:
    """From moving a row from the first cluster to the second."""
    return (-cost_of_joining(it, pair[0], -weight, squares[0]) * (1 - ROUNDING)
            - cost_of_joining(it, pair[1], weight, squares[1]))


cdef double sweep(Sweep* it, const Rows* centres) noexcept nogil:
    """Try in turn each row whose move looked good at the start, and return the total gain."""
    cdef const Data* data = it.updater.sums.data
    cdef Call* call = it.updater.sums.call
    cdef Rivals* rivals = it.rivals
    cdef int32_t pair[2]
    cdef double squares[4]
    cdef double weight, gain, total = 0
    cdef Py_ssize_t i
    for i in range(centres.n * centres.d):
        (<double*>it.means.data)[i] = entry_at(centres, i)
    for i in range(data.rows.n):
        weight = weight_of(data, i)
        pair[0], pair[1] = it.updater.assigner.labels[i], rivals.labels[i]
        squares[0], squares[1] = rivals.own[i], rivals.other[i]
        if not gain_of(rivals, pair, weight, squares) > 0:
            continue
        if not keep_going(call, 0):
            break
        copy_row(&it.row, 0, &data.rows, i)
        call.kernels.distances(&it.means, pair, &it.row, NULL, 2, squares)
        gain = gain_of(rivals, pair, weight, squares)
        if gain > 0 and can_leave(it, pair[0], weight, squares[0]):
            join(it, pair[0], -weight, squares[0])
            join(it, pair[1], weight, squares[1])
            relabel(it.updater, i, pair[1])
            total += gain
    return total


cdef inline bint can_leave(const Sweep* it, int32_t c, double weight, double square) noexcept nogil:
    """What stays must be more than rounding."""
    return (cluster_size(&it.updater.sums, c) > 1
            and mass_with(it.rivals, c, -weight, square) > 1e-6 * weight)


cdef void join(Sweep* it, int32_t c, double weight, double square) noexcept nogil:
    cdef Rows row = it.row
    cdef double* mean = <double*>it.means.data + c * row.d
    cdef double mass = mass_with(it.rivals, c, weight, square)
    cdef double kept = it.rivals.handicap.masses[c] / mass, taken = weight / mass
    cdef Py_ssize_t j
    for j in range(row.d):
        mean[j] = kept * mean[j] + taken * entry_at(&row, j)
    it.rivals.handicap.masses[c] = mass

"""Breathing (Fritzke 2020): add centres where the error is, and remove the least useful."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memset

from .calls cimport Call, new_counts, new_doubles, new_ints, new_rows, release
from .centres cimport move_centre
from .handicap cimport handicapped
from .random cimport draw
from .rivals cimport find_rivals
from .rows cimport Data, copy_row, first_with_weight, some_rows, value_at, weight_of
from .simd cimport PAD, list_range

# A new centre starts this much of the way from an old one to one of its rows. So the two
# halve the cluster, where a centre on the row itself would in many dimensions win only that.
cdef double NUDGE = 1.0 / 64
# But a row with this share of its cluster's error is worth a centre of its own.
cdef double OUTLYING = 0.05


cdef Py_ssize_t least(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, best = 0
    for i in range(count):
        if values[i] < values[best]:
            best = i
    return best


cdef void breathe_in(Rivals* rivals, Random* random, Rows* centres, Py_ssize_t count,
                     bint by_chance) noexcept nogil:
    """After a survey, give the clusters of largest error a second centre each.

    `by_chance`, each error is first scaled by a random factor, so that a new try differs.
    """
    cdef Call* call = random.call
    cdef const Data* data = rivals.assigner.screen.data
    cdef Py_ssize_t _added, c, j, k = centres.n
    cdef double* uniforms = new_doubles(call, 2 * k)
    cdef double* mean = new_doubles(call, 2 * centres.d)
    cdef Py_ssize_t* guides = new_counts(call, k)
    cdef double error, way
    cdef Rows guide = new_rows(call, 1, centres)
    draw(random, uniforms, 2 * k)
    if call.status:
        return
    draw_guides(rivals, uniforms + k, k, guides)
    for c in range(k):
        uniforms[c] = rivals.errors[c] * (by_chance * uniforms[c] - 1)
    for _added in range(count):
        c = least(uniforms, k)
        uniforms[c] = INFINITY
        copy_row(&guide, 0, &data.rows, guides[c])
        error = weight_of(data, guides[c]) * rivals.own[guides[c]]
        way = 1 if error > OUTLYING * rivals.errors[c] else NUDGE
        for j in range(centres.d):
            mean[j] = (1 - way) * value_at(centres, c, j) + way * value_at(&guide, 0, j)
        copy_row(centres, centres.n, centres, c)
        centres.n += 1
        move_centre(call, centres, centres.n - 1, mean, rivals.spherical)
    release(call, guide.data)
    release(call, guides)
    release(call, mean)
    release(call, uniforms)


cdef void draw_guides(const Rivals* rivals, double* uniforms, Py_ssize_t k,
                      Py_ssize_t* guides) noexcept nogil:
    """A row of each cluster, in proportion to its error, and so mostly along its long axis."""
    cdef const Data* data = rivals.assigner.screen.data
    cdef Py_ssize_t i, c, any_row = first_with_weight(data)
    for c in range(k):
        guides[c], uniforms[c] = any_row, uniforms[c] * rivals.errors[c]
    for i in range(data.rows.n):
        c = rivals.handicap.barred[i]
        uniforms[c] -= weight_of(data, i) * rivals.own[i]
        if uniforms[c] < 0:
            guides[c], uniforms[c] = i, INFINITY


cdef void breathe_out(Rivals* rivals, Rows* centres, Py_ssize_t count) noexcept nogil:
    """After a survey, remove the centres whose rows would lose least by going elsewhere.

    A centre is of little use only while its neighbour is there, so that one is spared.
    """
    cdef Call* call = rivals.assigner.screen.call
    cdef const Data* data = rivals.assigner.screen.data
    cdef Py_ssize_t _removed, i, c, k = centres.n
    cdef double* uses = new_doubles(call, 2 * k + PAD)
    cdef int32_t* in_order = new_ints(call, k + PAD)
    cdef Rows target
    find_rivals(rivals, centres)
    if call.status:
        return
    cdef double* apart = uses + k
    memset(uses, 0, k * sizeof(double))
    for i in range(data.rows.n):
        uses[rivals.handicap.barred[i]] += weight_of(data, i) * (
            handicapped(&rivals.handicap, i, rivals.labels[i], rivals.other[i]) - rivals.own[i]
        )
    list_range(in_order, k)
    for _removed in range(count):
        c = least(uses, centres.n)
        target = some_rows(centres, c, 1)
        call.kernels.distances(centres, in_order, &target, NULL, centres.n, apart)
        apart[c] = INFINITY
        uses[least(apart, centres.n)] = INFINITY
        centres.n -= 1
        if c < centres.n:  # the last centre takes its place
            copy_row(centres, c, centres, centres.n)
            uses[c] = uses[centres.n]
    release(call, in_order)
    release(call, uses)

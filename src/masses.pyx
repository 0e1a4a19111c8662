"""Picking rows by a value: the largest, or at random in proportion to value times weight.

A row of weight 0 is never picked. When every value is 0, the first other row is.
"""

from .calls cimport new_doubles, release
from .distance cimport weighted_total
from .rows cimport block_rows, block_weights, first_with_weight, has_weight
from .threads cimport run


cdef void open_masses(Masses* it, Call* call, const Data* data, bint by_peak) noexcept nogil:
    it[0] = Masses(call, data, new_doubles(call, data.rows.n), by_peak,
                   new_doubles(call, data.blocks))


cdef void close_masses(Masses* it) noexcept nogil:
    release(it.call, it.summaries)
    release(it.call, it.values)


cdef void summarise(Masses* it, Py_ssize_t block) noexcept nogil:
    cdef const double* values = it.values + block * it.data.block
    cdef const double* weights = block_weights(it.data, block)
    cdef Py_ssize_t i, count = block_rows(it.data, block).n
    cdef double peak = 0
    if not it.by_peak:
        it.summaries[block] = weighted_total(values, weights, count)
        return
    for i in range(count):
        if weights == NULL or weights[i] > 0:
            peak = max(peak, values[i])
    it.summaries[block] = peak


cdef void summarise_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    summarise(<Masses*>job, block)


cdef void summarise_all(Masses* it) noexcept nogil:
    run(it.call, summarise_block, it, it.data.blocks, it.data.rows.n)


cdef void remove_row(Masses* it, Py_ssize_t row) noexcept nogil:
    it.values[row] = 0
    summarise(it, row // it.data.block)


cdef double total_mass(const Masses* it) noexcept nogil:
    return weighted_total(it.summaries, NULL, it.data.blocks)


cdef Py_ssize_t largest(const Masses* it) noexcept nogil:
    cdef Py_ssize_t block, best = 0
    for block in range(it.data.blocks):
        if it.summaries[block] > it.summaries[best]:
            best = block
    if it.summaries[best] == 0:
        return first_with_weight(it.data)
    cdef Py_ssize_t row = best * it.data.block
    while it.values[row] != it.summaries[best] or not has_weight(it.data, row):
        row += 1
    return row


cdef inline Py_ssize_t walk(const double* values, const double* weights, Py_ssize_t count,
                            double* target) noexcept nogil:
    """Where the running total passes `target`, which becomes what is left of it there.

    If rounding leaves the total short, the last entry with any mass; -1 if none has any.
    """
    cdef double mass, left = target[0]
    cdef Py_ssize_t i, found = -1
    for i in range(count):
        mass = values[i] * weights[i] if weights else values[i]
        if mass > 0:
            found, target[0] = i, left
            if left < mass:
                break
        left -= mass
    return found


cdef Py_ssize_t sample(const Masses* it, double uniform) noexcept nogil:
    cdef double target = uniform * total_mass(it)
    cdef Py_ssize_t block = walk(it.summaries, NULL, it.data.blocks, &target)
    if block < 0:
        return first_with_weight(it.data)
    cdef Py_ssize_t start = block * it.data.block
    return start + walk(it.values + start, block_weights(it.data, block),
                        block_rows(it.data, block).n, &target)


cdef Py_ssize_t sample_by_weight(const Data* data, double uniform) noexcept nogil:
    """As `sample` would if every value were 1."""
    if data.weights == NULL:
        return min(<Py_ssize_t>(uniform * data.rows.n), data.rows.n - 1)
    cdef double target = uniform * weighted_total(data.weights, NULL, data.rows.n)
    return max(walk(data.weights, NULL, data.rows.n, &target), 0)

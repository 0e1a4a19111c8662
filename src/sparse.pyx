"""What CSR rows need of their own: the reference distance, and adding to running sums."""

from libc.math cimport fabs, fma
from libc.stdint cimport uint8_t
from libc.string cimport memset

from .rows cimport NORM, SPARSE_AHEAD, ceil_div, entry_at, prefetch_entries, value_at
from .simd cimport SUM_CHUNK
from .threads cimport run

# Below these shares of |c|^2, a distance is too much changed by the remainder's rounding:
# in plain float64, and even with a high and a low part.
cdef double PLAIN = 0.125
cdef double COMPENSATED = 2.0**-40

cdef enum:
    ROWS_PER_TASK = 4096
    RECENT = 64


cdef inline double two_sum(double* total, double x) noexcept nogil:
    """Add x, and return the exact rounding error."""
    cdef double before = total[0]
    total[0] = before + x
    cdef double taken = total[0] - before
    return (before - (total[0] - taken)) + (x - taken)


cdef double sparse_distance(const Rows* all_rows, Py_ssize_t i, const Rows* all_centres,
                            Py_ssize_t c) noexcept nogil:
    """The stored entries' squares, plus what is left of |c|^2 without their features."""
    cdef Rows rows = all_rows[0], centres = all_centres[0]
    cdef const double* norm = centres.norms + NORM * c
    cdef double value, gap, stored = 0, covered = 0, high = norm[0], low = norm[1]
    cdef Py_ssize_t e, j, terms = 0
    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        value = value_at(&centres, c, rows.indices[e])
        gap = entry_at(&rows, e) - value
        stored += gap * gap
        covered += value * value
    gap = stored + ((high + low) - covered)
    if gap >= PLAIN * high:
        return gap

    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        value = value_at(&centres, c, rows.indices[e])
        low += two_sum(&high, -value * value)
        terms += value * value != 0
    if terms == norm[2]:
        return stored
    if stored + (high + low) >= COMPENSATED * norm[0]:
        return stored + max(high + low, 0)
    e = rows.indptr[i]
    for j in range(rows.d):
        if e < rows.indptr[i + 1] and rows.indices[e] == j:
            e += 1
        else:
            stored += value_at(&centres, c, j) * value_at(&centres, c, j)
    return stored


cdef inline double square_if_apart(Rows rows, Py_ssize_t i, const uint8_t* used) noexcept nogil:
    """A row's squared length if it has no feature that a centre has, or else -1."""
    cdef double square = 0
    cdef Py_ssize_t e
    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        if used[rows.indices[e]]:
            return -1
        square += entry_at(&rows, e) * entry_at(&rows, e)
    return square


cdef void sparse_distances(const Rows* rows, const int32_t* listed, const Rows* centres,
                           const int32_t* targets, Py_ssize_t count, double* out) noexcept nogil:
    """A row apart from all centres of one length ties with them all, so it comes up often."""
    cdef int32_t recent[RECENT]
    cdef double squares[RECENT]
    cdef Py_ssize_t i, c, slot
    memset(recent, -1, sizeof(recent))
    for i in range(count):
        if i + SPARSE_AHEAD < count and listed[i + SPARSE_AHEAD] != listed[i + SPARSE_AHEAD - 1]:
            prefetch_entries(rows, listed[i + SPARSE_AHEAD])
        c, slot = targets[i] if targets else 0, listed[i] % RECENT
        if recent[slot] != listed[i]:
            recent[slot] = listed[i]
            squares[slot] = square_if_apart(rows[0], listed[i], centres.used)
        if squares[slot] >= 0:
            out[i] = squares[slot] + (centres.norms[NORM * c] + centres.norms[NORM * c + 1])
        else:
            out[i] = sparse_distance(rows, listed[i], centres, c)


cdef inline void add_low(double* total, double x) noexcept nogil:
    cdef double lost = two_sum(total + 8, x)
    if lost:  # seldom, which spares a cache line
        total[16] += fabs(lost)


cdef void accumulate_sparse(const Rows* all_rows, const double* weights, const int32_t* listed,
                            const int32_t* clusters, Py_ssize_t count, double sign, double* sums,
                            Py_ssize_t stride) noexcept nogil:
    """As simd/tile_sums.h does for dense rows, on the same layout, an entry at a time."""
    cdef Rows rows = all_rows[0]
    cdef Py_ssize_t i, e, lane
    cdef size_t j
    cdef double weight, product
    cdef double* total
    for i in range(count):
        prefetch_entries(&rows, listed[min(i + SPARSE_AHEAD, count - 1)])
        weight = sign * weights[listed[i]] if weights else sign
        for e in range(rows.indptr[listed[i]], rows.indptr[listed[i] + 1]):
            j = rows.indices[e]
            total = sums + clusters[i] * stride + j // 8 * SUM_CHUNK + j % 8
            product = weight * entry_at(&rows, e)
            add_low(total, two_sum(total, product))
            if weights:
                add_low(total, fma(weight, entry_at(&rows, e), -product))
        for lane in range(8 if weights else 0):
            total = sums + clusters[i] * stride + ceil_div(rows.d, 8) * SUM_CHUNK + lane
            add_low(total, two_sum(total, weight))


cdef struct Inspection:
    const Rows* rows
    bint canonical


cdef void inspect_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Inspection* it = <Inspection*>job
    cdef const int32_t* features = it.rows.indices
    cdef Py_ssize_t i, e, start, end
    cdef int faults = 0
    for i in range(index * ROWS_PER_TASK, min((index + 1) * ROWS_PER_TASK, it.rows.n)):
        start, end = it.rows.indptr[i], it.rows.indptr[i + 1]
        if not 0 <= start <= end <= it.rows.indptr[it.rows.n]:
            faults = 1
        elif start < end:
            faults |= (features[start] < 0) | (features[end - 1] >= it.rows.d)
            for e in range(start + 1, end):
                faults |= features[e] <= features[e - 1]
    if faults:
        it.canonical = False


cdef bint is_canonical(Call* call, const Rows* rows) noexcept nogil:
    """Whether each row's features are in range and strictly rising, as the engine assumes."""
    cdef Inspection job = Inspection(rows, True)
    run(call, inspect_some, &job, ceil_div(rows.n, ROWS_PER_TASK), rows.indptr[rows.n])
    return job.canonical

"""What CSR rows need of their own: the reference distance, and adding to running sums."""

cimport cython
from libc.math cimport fabs, fma

from .rows cimport NORM, ceil_div, entry_at, value_at
from .simd cimport SUM_CHUNK
from .threads cimport run

# Below this share of |c|^2, even a high and a low part may have cancelled too far.
cdef double CANCELLED = 2.0**-40

cdef enum:
    ROWS_PER_TASK = 4096


cdef inline double two_sum(double* total, double x) noexcept nogil:
    """Add x, and return the exact rounding error."""
    cdef double before = total[0]
    total[0] = before + x
    cdef double taken = total[0] - before
    return (before - (total[0] - taken)) + (x - taken)


cdef void norm_of(const cython.floating* c, Py_ssize_t d, double* norm) noexcept nogil:
    cdef double[8] high = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef double[8] low = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef double[8] count = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t j, lane
    cdef double value
    for j in range(d // 8):
        for lane in range(8):
            value = c[8 * j + lane]
            low[lane] += two_sum(&high[lane], value * value)
            count[lane] += 1.0 if value != 0 else 0.0
    norm[0] = norm[1] = norm[2] = 0
    for lane in range(8):
        value = c[d - 1 - lane] if lane < d % 8 else 0
        norm[1] += two_sum(norm, high[lane]) + low[lane]
        norm[1] += two_sum(norm, value * value)
        norm[2] += count[lane] + (value != 0)


cdef void note_norm(Rows* centres, Py_ssize_t c) noexcept nogil:
    """Needed after a centre changes, before CSR rows are measured against it."""
    if centres.single:
        norm_of(<float*>centres.data + c * centres.d, centres.d, centres.norms + NORM * c)
    else:
        norm_of(<double*>centres.data + c * centres.d, centres.d, centres.norms + NORM * c)


cdef double sparse_distance(const Rows* all_rows, Py_ssize_t i, const Rows* all_centres,
                            Py_ssize_t c) noexcept nogil:
    """The stored entries' squares, plus what is left of |c|^2 without their features."""
    cdef Rows rows = all_rows[0], centres = all_centres[0]
    cdef const double* norm = centres.norms + NORM * c
    cdef double value, gap, stored = 0, high = norm[0], low = norm[1]
    cdef Py_ssize_t e, j, covered = 0
    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        value = value_at(&centres, c, rows.indices[e])
        gap = entry_at(&rows, e) - value
        stored += gap * gap
        low += two_sum(&high, -value * value)
        covered += value != 0
    if covered == norm[2]:
        return stored
    if stored + (high + low) >= CANCELLED * norm[0]:
        return stored + max(high + low, 0)
    e = rows.indptr[i]
    for j in range(rows.d):
        if e < rows.indptr[i + 1] and rows.indices[e] == j:
            e += 1
        else:
            stored += value_at(&centres, c, j) * value_at(&centres, c, j)
    return stored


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

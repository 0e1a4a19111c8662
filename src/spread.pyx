"""How far apart the rows lie. Rows of weight 0 are left out."""

cimport cython
from libc.math cimport INFINITY, fabs, isfinite
from libc.string cimport memset

from .calls cimport NOT_FINITE, UNDERFLOW, fail, keep_going, new_doubles, new_rows, release
from .costs cimport pass_cycles
from .rows cimport (
    SPARSE_AHEAD, Rows, block_rows, block_weights, ceil_div, copy_row, entry_at, first_entry,
    first_with_weight, has_weight, prefetch_entries,
)
from .threads cimport run

# Rows this far apart leave room for differences 2^-53 times smaller to be squared.
cdef double LEAST_SPREAD = 1e-135

cdef enum:
    MAX_SLABS = 32


cdef struct Moments:
    Call* call
    const Data* data
    Rows pivot  # a row to measure from, so that a large offset cancels nothing
    Py_ssize_t slab  # blocks in each task
    Py_ssize_t stride
    # For each slab: d sums of differences and d of their squares or, for CSR, each feature's
    # sum and count of entries; then a count of rows; then, for CSR, the total of the squares.
    double* sums


cdef void refuse_underflow(Call* call, const Data* data) noexcept nogil:
    """Fail if the rows differ, but only by amounts whose squares float64 can't hold."""
    cdef Py_ssize_t i, first = first_with_weight(data)
    cdef double widest = 0
    for i in range(first + 1, data.rows.n):
        if i % 1024 == 0 and not keep_going(call, 0):
            return
        if has_weight(data, i):
            widest = max(gap_between(&data.rows, i, first), widest)
            if widest >= LEAST_SPREAD:
                return
    if widest > 0:
        fail(call, UNDERFLOW)


cdef double gap_between(const Rows* rows, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    """Two rows' largest difference in a feature, or infinity once it is wide enough."""
    cdef Py_ssize_t i = first_entry(rows, a), i_end = first_entry(rows, a + 1)
    cdef Py_ssize_t j = first_entry(rows, b), j_end = first_entry(rows, b + 1)
    cdef double gap, widest = 0
    cdef bint in_a = True, in_b = True
    while i < i_end or j < j_end:
        if rows.indptr:
            in_a = j == j_end or (i < i_end and rows.indices[i] <= rows.indices[j])
            in_b = i == i_end or (j < j_end and rows.indices[j] <= rows.indices[i])
        gap = fabs((entry_at(rows, i) if in_a else 0) - (entry_at(rows, j) if in_b else 0))
        if not gap < LEAST_SPREAD:
            return INFINITY
        i, j, widest = i + in_a, j + in_b, max(widest, gap)
    return widest


cdef void add_moments(const cython.floating* x, Py_ssize_t n, Py_ssize_t d, const double* weights,
                      const cython.floating* pivot, double* sums) noexcept nogil:
    cdef double* squares = sums + d
    cdef Py_ssize_t i = 0, j, count = 0
    cdef double a, b, c, e
    # Four rows at a time where possible, as each visit to the sums waits for the last.
    while i < n:
        if i + 4 <= n and (weights == NULL or min(weights[i], weights[i + 1], weights[i + 2],
                                                  weights[i + 3]) > 0):
            for j in range(d):
                a = x[i * d + j] - <double>pivot[j]
                b = x[(i + 1) * d + j] - <double>pivot[j]
                c = x[(i + 2) * d + j] - <double>pivot[j]
                e = x[(i + 3) * d + j] - <double>pivot[j]
                sums[j] += (a + b) + (c + e)
                squares[j] += (a * a + b * b) + (c * c + e * e)
            i, count = i + 4, count + 4
            continue
        if weights == NULL or weights[i] > 0:
            for j in range(d):
                a = x[i * d + j] - <double>pivot[j]
                sums[j] += a
                squares[j] += a * a
            count += 1
        i += 1
    sums[2 * d] += count


cdef void add_sparse_moments(Rows rows, const double* weights, Rows pivot,
                             double* sums) noexcept nogil:
    """Only the squares' total matters, so that an entry touches one cache line of the sums."""
    cdef Py_ssize_t i, e, j, d = rows.d
    cdef double gap, squares
    for i in range(rows.n):
        if weights == NULL or weights[i] > 0:
            squares = 0
            prefetch_entries(&rows, min(i + SPARSE_AHEAD, rows.n - 1))
            for e in range(rows.indptr[i], rows.indptr[i + 1]):
                j = rows.indices[e]
                gap = entry_at(&rows, e) - entry_at(&pivot, j)
                sums[2 * j] += gap
                sums[2 * j + 1] += 1
                squares += gap * gap
            sums[2 * d] += 1
            sums[2 * d + 1] += squares


cdef void add_slab(void* job, Py_ssize_t slab, int thread) noexcept nogil:
    cdef Moments* it = <Moments*>job
    cdef double* sums = it.sums + slab * it.stride
    cdef Py_ssize_t block
    cdef Rows rows
    memset(sums, 0, it.stride * sizeof(double))
    for block in range(slab * it.slab, min((slab + 1) * it.slab, it.data.blocks)):
        if not keep_going(it.call, thread):
            return
        rows = block_rows(it.data, block)
        if rows.indptr:
            add_sparse_moments(rows, block_weights(it.data, block), it.pivot, sums)
        elif rows.single:
            add_moments(<const float*>rows.data, rows.n, rows.d, block_weights(it.data, block),
                        <const float*>it.pivot.data, sums)
        else:
            add_moments(<const double*>rows.data, rows.n, rows.d, block_weights(it.data, block),
                        <const double*>it.pivot.data, sums)


cdef double mean_variance(Call* call, const Data* data) noexcept nogil:
    """The mean of the features' variances; unweighted, as scikit-learn's `tol` has it."""
    cdef Py_ssize_t d = data.rows.d, used = 2 * d + 2
    cdef Py_ssize_t blocks_each = ceil_div(data.blocks, max(4, min(MAX_SLABS, (1 << 17) // d)))
    cdef Py_ssize_t slab, j, slabs = ceil_div(data.blocks, blocks_each)
    cdef Py_ssize_t stride = 16 * ceil_div(used + 16, 16)
    cdef Moments job = Moments(call, data, new_rows(call, 1, &data.rows), blocks_each, stride,
                               new_doubles(call, slabs * stride))
    if not call.status:
        copy_row(&job.pivot, 0, &data.rows, first_with_weight(data))
    run(call, add_slab, &job, slabs, pass_cycles(&data.rows, 1))
    if call.status:
        return 0
    cdef double* sums = job.sums
    for slab in range(1, slabs):
        for j in range(used):
            sums[j] += sums[slab * stride + j]
    cdef double pivot, unstored, count = sums[2 * d], total = sums[2 * d + 1] / count
    for j in range(d):
        if data.rows.indptr:
            pivot, unstored = entry_at(&job.pivot, j), count - sums[2 * j + 1]
            total += unstored * pivot**2 / count - ((sums[2 * j] - unstored * pivot) / count) ** 2
        else:
            total += sums[d + j] / count - (sums[j] / count) ** 2
    release(call, sums)
    release(call, job.pivot.data)
    if not isfinite(total):
        fail(call, NOT_FINITE)
    return max(total, 0) / d

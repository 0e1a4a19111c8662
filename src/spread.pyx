"""How far apart the rows lie. Rows of weight 0 are left out."""

cimport cython
from libc.math cimport fabs, isfinite
from libc.string cimport memset

from .calls cimport NOT_FINITE, UNDERFLOW, fail, keep_going, new_doubles, release
from .costs cimport pass_cycles
from .rows cimport (
    Rows, block_rows, block_weights, ceil_div, first_with_weight, has_weight, row_bytes, value_at
)
from .threads cimport run

# Rows this far apart leave room for differences 2^-53 times smaller to be squared.
cdef double LEAST_SPREAD = 1e-135

cdef enum:
    MAX_SLABS = 32


cdef struct Moments:
    Call* call
    const Data* data
    const char* pivot  # a row to measure from, so that a large offset cancels nothing
    Py_ssize_t slab  # blocks in each task
    Py_ssize_t stride
    double* sums  # for each slab: d sums of differences, d sums of their squares, a count


cdef void refuse_underflow(Call* call, const Data* data) noexcept nogil:
    """Fail if the rows differ, but only by amounts whose squares float64 can't hold."""
    cdef Py_ssize_t i, j, first = first_with_weight(data)
    cdef double gap, widest = 0
    for i in range(first + 1, data.rows.n):
        if i % 1024 == 0 and not keep_going(call, 0):
            return
        if has_weight(data, i):
            for j in range(data.rows.d):
                gap = fabs(value_at(&data.rows, i, j) - value_at(&data.rows, first, j))
                if not gap < LEAST_SPREAD:
                    return
                widest = max(widest, gap)
    if widest > 0:
        fail(call, UNDERFLOW)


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
        if rows.single:
            add_moments(<const float*>rows.data, rows.n, rows.d, block_weights(it.data, block),
                        <const float*>it.pivot, sums)
        else:
            add_moments(<const double*>rows.data, rows.n, rows.d, block_weights(it.data, block),
                        <const double*>it.pivot, sums)


cdef double mean_variance(Call* call, const Data* data) noexcept nogil:
    """The mean of the features' variances; unweighted, as scikit-learn's `tol` has it."""
    cdef Py_ssize_t d = data.rows.d, blocks_each = ceil_div(data.blocks, MAX_SLABS)
    cdef Py_ssize_t slab, j, slabs = ceil_div(data.blocks, blocks_each)
    cdef Py_ssize_t stride = 16 * ceil_div(2 * d + 17, 16)
    cdef Moments job = Moments(
        call, data, data.rows.data + first_with_weight(data) * row_bytes(&data.rows),
        blocks_each, stride, new_doubles(call, slabs * stride),
    )
    run(call, add_slab, &job, slabs, pass_cycles(&data.rows, 1))
    if call.status:
        return 0
    cdef double* sums = job.sums
    for slab in range(1, slabs):
        for j in range(2 * d + 1):
            sums[j] += sums[slab * stride + j]
    cdef double count = sums[2 * d], total = 0
    for j in range(d):
        total += sums[d + j] / count - (sums[j] / count) * (sums[j] / count)
    release(call, sums)
    if not isfinite(total):
        fail(call, NOT_FINITE)
    return max(total, 0) / d

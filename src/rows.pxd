# Views of the caller's matrices, and the blocks that work on them is cut into.

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset


cdef extern from "simd/kernels.h" nogil:
    ctypedef struct Rows "kc_rows":
        char* data
        Py_ssize_t n
        Py_ssize_t d
        bint single
        const int64_t* indptr
        const int32_t* indices
        double* norms
        uint8_t* used


cdef extern from "system.h" nogil:
    void prefetch "kc_prefetch"(const void* address)


cdef enum:
    MAX_BLOCK = 2048
    NORM = 3  # doubles for each centre: |c|^2 as a high and a low part, and a count of its terms


cdef struct Data:
    Rows rows
    const double* weights  # NULL when every row weighs 1
    Py_ssize_t block  # rows in each block but the last
    Py_ssize_t blocks


cdef inline Py_ssize_t ceil_div(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return (a + b - 1) // b


cdef inline Py_ssize_t item_bytes(const Rows* rows) noexcept nogil:
    return sizeof(float) if rows.single else sizeof(double)


cdef inline Py_ssize_t row_bytes(const Rows* rows) noexcept nogil:
    return rows.d * item_bytes(rows)


cdef inline Rows dense_rows(void* data, Py_ssize_t n, Py_ssize_t d, bint single) noexcept nogil:
    return Rows(<char*>data, n, d, single, NULL, NULL, NULL, NULL)


cdef inline void point_at(Rows* targets, const Rows* centres) noexcept nogil:
    """Give other centres the room that `targets` has for norms."""
    targets.data, targets.n, targets.single = centres.data, centres.n, centres.single


cdef inline Rows some_rows(const Rows* rows, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    """At most n rows from `start` on."""
    cdef Rows some = rows[0]
    some.n = min(n, rows.n - start)
    if rows.indptr:
        some.indptr += start
    else:
        some.data += start * row_bytes(rows)
    if rows.norms:
        some.norms += start * NORM
    return some


# Entries are the stored values, of either form, counted through the whole matrix.

cdef inline Py_ssize_t first_entry(const Rows* rows, Py_ssize_t i) noexcept nogil:
    return rows.indptr[i] if rows.indptr else i * rows.d


cdef inline double entries_per_row(const Rows* rows) noexcept nogil:
    return (first_entry(rows, rows.n) - first_entry(rows, 0)) / <double>rows.n


cdef inline double entry_at(const Rows* rows, Py_ssize_t e) noexcept nogil:
    return (<const float*>rows.data)[e] if rows.single else (<const double*>rows.data)[e]


cdef inline void set_entry(Rows* rows, Py_ssize_t e, double value) noexcept nogil:
    if rows.single:
        (<float*>rows.data)[e] = <float>value
    else:
        (<double*>rows.data)[e] = value


cdef inline double value_at(const Rows* dense, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    return entry_at(dense, i * dense.d + j)


cdef inline void set_value(Rows* dense, Py_ssize_t i, Py_ssize_t j, double value) noexcept nogil:
    set_entry(dense, i * dense.d + j, value)


cdef inline void copy_row(Rows* dense, Py_ssize_t at, const Rows* rows,
                          Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t e, size = row_bytes(dense)
    if rows.indptr == NULL:
        memcpy(dense.data + at * size, rows.data + i * size, size)
        return
    memset(dense.data + at * size, 0, size)
    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        set_value(dense, at, rows.indices[e], entry_at(rows, e))


cdef inline void replace_row(Rows* dense, Py_ssize_t at, const Rows* rows, Py_ssize_t old,
                             Py_ssize_t i) noexcept nogil:
    """As `copy_row`, but quicker for CSR, since the place holds zeros or else row `old`."""
    cdef Py_ssize_t e
    if rows.indptr == NULL:
        copy_row(dense, at, rows, i)
        return
    for e in range(rows.indptr[old], rows.indptr[old + 1]):
        set_value(dense, at, rows.indices[e], 0)
    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        set_value(dense, at, rows.indices[e], entry_at(rows, e))


cdef inline void copy_rows(Rows* to, const Rows* rows) noexcept nogil:
    memcpy(to.data, rows.data, rows.n * row_bytes(rows))
    to.n = rows.n


cdef inline Data in_blocks(Rows rows, const double* weights, Py_ssize_t k) noexcept nogil:
    """Sums follow the blocks, so their size depends on the rows' shape and k alone."""
    cdef Py_ssize_t block = MAX_BLOCK
    cdef double row_work = k * entries_per_row(&rows)
    # Enough blocks to share out while each is worth a task, and none slow enough to delay Ctrl-C.
    while block > 32 and (
        (16 * block > rows.n and block * row_work > 2.0**17) or block * row_work > 2.0**30
    ):
        block //= 2
    block = min(block, 32 * ceil_div(rows.n, 32))
    return Data(rows, weights, block, ceil_div(rows.n, block))


cdef inline Rows block_rows(const Data* data, Py_ssize_t block) noexcept nogil:
    return some_rows(&data.rows, block * data.block, data.block)


cdef inline const double* block_weights(const Data* data, Py_ssize_t block) noexcept nogil:
    return data.weights + block * data.block if data.weights else NULL


cdef inline bint has_weight(const Data* data, Py_ssize_t i) noexcept nogil:
    return data.weights == NULL or data.weights[i] > 0


cdef inline double weight_of(const Data* data, Py_ssize_t i) noexcept nogil:
    return data.weights[i] if data.weights else 1


cdef inline Py_ssize_t first_with_weight(const Data* data) noexcept nogil:
    cdef Py_ssize_t i = 0
    while i < data.rows.n - 1 and not has_weight(data, i):
        i += 1
    return i


cdef inline void prefetch_rows(const char* rows, Py_ssize_t size, const int32_t* listed,
                               Py_ssize_t count) noexcept nogil:
    """Start fetching rows that are listed in rising order, before a kernel asks for them."""
    cdef Py_ssize_t i
    for i in range(min(count, 64)):  # the kernels look further ahead themselves
        prefetch(rows + listed[i] * size)
        prefetch(rows + listed[i] * size + min(size - 1, 64))


cdef enum:
    SPARSE_AHEAD = 3  # rows, for `prefetch_entries`


cdef inline void prefetch_entries(const Rows* sparse, Py_ssize_t i) noexcept nogil:
    """Even consecutive rows gain: the processor's own prefetching stops at each page."""
    cdef Py_ssize_t e = sparse.indptr[i], end = min(sparse.indptr[i + 1], e + 256)
    while e < end:
        prefetch(sparse.data + e * item_bytes(sparse))
        prefetch(sparse.indices + e)
        e += 8

"""The Euclidean distance from each of some rows to each centre, to a stated tolerance."""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t

from .calls cimport NOT_FINITE, fail, new_doubles, new_rows
from .centres cimport Transposition, note_norms, transpose, transpose_all, with_norms
from .distance cimport distances
from .rows cimport NORM, ceil_div, dense_rows, entry_at, point_at, set_value, some_rows, value_at
from .threads cimport run


cdef void open_panels(Panels* it, Call* call, const Rows* rows, Py_ssize_t most) noexcept nogil:
    """Make room for up to `most` centres, which must have the float type of the rows."""
    cdef Py_ssize_t width = call.kernels.panel_width[rows.single]
    cdef Rows like = dense_rows(NULL, most, rows.d, rows.single and not rows.indptr)
    it.call = call
    it.sparse = rows.indptr != NULL
    it.centres = with_norms(call, &like, rows)
    it.table = new_rows(call, ceil_div(most, width) * width, &like)
    it.products = new_doubles(call, call.threads * (most + 16)) if it.sparse else NULL


cdef void fill_panels(Panels* it, const Rows* centres) noexcept nogil:
    cdef Py_ssize_t k = centres.n, d = centres.d
    point_at(&it.centres, centres)
    if it.sparse:
        note_norms(it.call, &it.centres)
        transpose_all(it.call, Transposition(centres, k, dense_rows(it.table.data, d, k, False)))
    else:
        run(it.call, fill_panel, it, ceil_div(k, it.call.kernels.panel_width[centres.single]),
            <double>k * d)


cdef void fill_panel(void* job, Py_ssize_t panel, int thread) noexcept nogil:
    cdef Panels* it = <Panels*>job
    cdef Py_ssize_t width = it.call.kernels.panel_width[it.centres.single]
    cdef Rows some = some_rows(&it.centres, panel * width, width)
    cdef Transposition plan = Transposition(&some, width, dense_rows(
        some_rows(&it.table, panel * width, width).data, some.d, width, some.single
    ))
    transpose(&plan, 0, some.d)


cdef void all_distances(Panels* it, const Rows* rows, Rows* out, int thread) noexcept nogil:
    cdef int32_t i, c
    if it.sparse:
        for i in range(rows.n):
            by_products(it, rows, i, out, it.products + thread * (it.centres.n + 16))
    elif it.call.kernels.transform[rows.single](rows, it.table.data, out.d, out.data):
        # Some squares left the float type's range.
        for i in range(rows.n):
            for c in range(out.d):
                if not 2.0**-40 < value_at(out, i, c) < INFINITY:
                    use_reference(it, rows, i, c, out)


cdef void use_reference(Panels* it, const Rows* rows, int32_t i, int32_t c,
                        Rows* out) noexcept nogil:
    cdef double square[4]
    distances(it.call, rows, &i, &it.centres, &c, 1, square)
    set_value(out, i, c, sqrt(square[0]))
    if not value_at(out, i, c) < INFINITY:
        fail(it.call, NOT_FINITE)


cdef void by_products(Panels* it, const Rows* rows, int32_t i, Rows* out,
                      double* products) noexcept nogil:
    """By |x|^2 + |c|^2 - 2 x.c in float64, which errs by (entries + 4) 2^-52 (|x|^2 + |c|^2).

    The reference takes over where that is more than 1e-10 of the square.
    """
    cdef Py_ssize_t e, c, k = it.centres.n
    cdef double x, norms, square, norm = 0
    cdef double least_share = (rows.indptr[i + 1] - rows.indptr[i] + 4) * 2.0**-52 / 1e-10
    cdef const double* line
    for c in range(k):
        products[c] = 0
    for e in range(rows.indptr[i], rows.indptr[i + 1]):
        x, line = entry_at(rows, e), <double*>it.table.data + rows.indices[e] * k
        norm += x * x
        for c in range(k):
            products[c] += x * line[c]
    for c in range(k):
        norms = norm + (it.centres.norms[NORM * c] + it.centres.norms[NORM * c + 1])
        square = norms - 2 * products[c]
        if least_share * norms < square < 1e76:
            set_value(out, i, c, sqrt(square))
        else:
            use_reference(it, rows, i, c, out)

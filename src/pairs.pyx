"""The distances that a silhouette is made of, with each pair of rows computed once.

The rows come sorted by cluster and are cut into pieces that lie within one. Each piece in
turn meets all pieces up to itself. Those add it to their total for the present cluster,
and it gathers its own totals for every cluster so far. So the memory is O(n).

Tiny clusters would make tiny pieces, so several of those, each whole, form a *mixed* piece.
"""

from libc.math cimport INFINITY
from libc.string cimport memset

from .calls cimport Call, allocate, begin_call, end_call, new_counts, new_doubles, new_rows
from .costs cimport pass_cycles
from .panels cimport Panels, all_distances, fill_panels, open_panels
from .rows cimport Data, ceil_div, copy_row, dense_rows, some_rows, value_at
from .spread cimport refuse_underflow
from .threads cimport run, team_size

cdef enum:
    PIECE = 128
    STRIP = 32  # rows whose distances are held at once, and the most in a mixed piece
    DENSE_PIECE_VALUES = 1 << 19  # a piece of CSR rows is made dense, within this


cdef struct Pairing:
    Call* call
    const Rows* rows
    const double* weights
    const int32_t* labels
    const double* cluster_weights
    double* own
    double* other
    Py_ssize_t* starts  # of the pieces, and the end of the last
    Py_ssize_t present  # the piece that the others are meeting
    Panels panels
    char* scratch  # for each thread, a strip's distances
    double* running  # each earlier row's total for the present cluster
    double* gathered  # the present rows' totals for each piece; for a mixed one, least means
    Py_ssize_t stride


cdef Status mean_distances(const Rows* rows, const double* weights, const int32_t* labels,
                           const double* cluster_weights, int threads, const Callbacks* callbacks,
                           double* own, double* other) noexcept nogil:
    """Each row's weighted total distance to its own cluster, and least mean to another."""
    cdef Call call = begin_call(team_size(threads, pass_cycles(rows, rows.n)), callbacks)
    cdef Py_ssize_t size = max(8, min(PIECE, DENSE_PIECE_VALUES // rows.d // 8 * 8))
    cdef Py_ssize_t i, piece, pieces
    cdef Data data = Data(rows[0], weights, rows.n, 1)
    cdef Pairing it
    it.call, it.rows, it.weights, it.labels = &call, rows, weights, labels
    it.cluster_weights, it.own, it.other, it.stride = cluster_weights, own, other, size
    refuse_underflow(&call, &data)
    it.starts = new_counts(&call, rows.n + 1)
    it.running = new_doubles(&call, rows.n)
    if call.status:
        return end_call(&call)
    for i in range(rows.n):
        own[i], other[i], it.running[i] = 0, INFINITY, 0
    pieces = cut_into_pieces(&it, size)

    it.gathered = new_doubles(&call, pieces * size)
    it.scratch = <char*>allocate(&call, call.threads, STRIP * PIECE * sizeof(double))
    cdef Rows present, dense = new_rows(&call, size, rows)
    open_panels(&it.panels, &call, rows, size)
    for piece in range(pieces):
        if call.status:
            break
        it.present = piece
        present = piece_rows(&it, piece)
        dense.n = present.n
        for i in range(present.n):
            copy_row(&dense, i, &present, i)
        fill_panels(&it.panels, &dense)
        present = some_rows(rows, 0, it.starts[piece + 1])
        run(&call, meet, &it, piece + 1, pass_cycles(&present, 4 * dense.n))
        if not call.status:
            gather(&it)
    return end_call(&call)


cdef Py_ssize_t cut_into_pieces(Pairing* it, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t end, start = 0, pieces = 0, n = it.rows.n
    while start < n:
        end = cluster_end(it, start, min(start + size, n))
        if start == 0 or ends_cluster(it, start):
            while end < n and cluster_end(it, end, min(end + STRIP, n)) <= start + min(STRIP, size):
                end = cluster_end(it, end, n)
        it.starts[pieces], pieces, start = start, pieces + 1, end
    it.starts[pieces] = n
    return pieces


cdef inline Py_ssize_t cluster_end(const Pairing* it, Py_ssize_t row,
                                   Py_ssize_t limit) noexcept nogil:
    row += 1
    while row < limit and not ends_cluster(it, row):
        row += 1
    return row


cdef inline bint is_mixed(const Pairing* it, Py_ssize_t piece) noexcept nogil:
    return it.labels[it.starts[piece]] != it.labels[it.starts[piece + 1] - 1]


cdef inline Rows piece_rows(const Pairing* it, Py_ssize_t piece) noexcept nogil:
    return some_rows(it.rows, it.starts[piece], it.starts[piece + 1] - it.starts[piece])


cdef inline bint ends_cluster(const Pairing* it, Py_ssize_t end) noexcept nogil:
    return end == it.rows.n or it.labels[end] != it.labels[end - 1]


cdef inline void settle(Pairing* it, Py_ssize_t row, int32_t cluster, double total) noexcept nogil:
    if cluster == it.labels[row]:
        it.own[row] += total
    elif it.cluster_weights[cluster] > 0:
        it.other[row] = min(it.other[row], total / it.cluster_weights[cluster])


cdef void meet(void* job, Py_ssize_t piece, int thread) noexcept nogil:
    cdef Pairing* it = <Pairing*>job
    cdef Rows strip, rows = piece_rows(it, piece)
    cdef Rows out = dense_rows(it.scratch + thread * STRIP * PIECE * sizeof(double), 0,
                               it.panels.centres.n, rows.single)
    cdef Py_ssize_t s, i, start = it.starts[piece], first_column = it.starts[it.present]
    cdef double* gathered = it.gathered + piece * it.stride
    memset(gathered, 0, 8 * ceil_div(it.panels.centres.n, 8) * sizeof(double))
    for s in range(ceil_div(rows.n, STRIP)):
        strip = some_rows(&rows, s * STRIP, STRIP)
        out.n = strip.n
        all_distances(&it.panels, &strip, &out, thread)
        it.call.kernels.tally(&out, it.weights + start + s * STRIP, it.weights + first_column,
                              it.running + start + s * STRIP, gathered)
        if is_mixed(it, it.present):
            settle_by_cluster(it, start + s * STRIP, out)
    if piece == it.present:  # a piece meets itself both ways; its rows have that already
        memset(gathered, 0, rows.n * sizeof(double))
    elif is_mixed(it, piece):
        least_means(it, start, out, gathered)
    if ends_cluster(it, it.starts[it.present + 1]):
        for i in range(start, start + rows.n):
            if not is_mixed(it, it.present):
                settle(it, i, it.labels[first_column], it.running[i])
            it.running[i] = 0


cdef void settle_by_cluster(Pairing* it, Py_ssize_t start, Rows distances) noexcept nogil:
    """For rows from `start` on, against a present piece that is mixed."""
    cdef Py_ssize_t i, column, first = it.starts[it.present]
    cdef double totals[STRIP]
    memset(totals, 0, sizeof(totals))
    for column in range(first, first + distances.d):
        for i in range(distances.n):
            totals[i] += it.weights[column] * value_at(&distances, i, column - first)
        if ends_cluster(it, column + 1):
            for i in range(distances.n):
                settle(it, start + i, it.labels[column], totals[i])
                totals[i] = 0


cdef void least_means(const Pairing* it, Py_ssize_t start, Rows distances,
                      double* least) noexcept nogil:
    """Each present row's least mean distance to a cluster of the mixed piece at `start`."""
    cdef Py_ssize_t row, j
    cdef double mass
    cdef double totals[PIECE]
    for j in range(distances.d):
        totals[j], least[j] = 0, INFINITY
    for row in range(start, start + distances.n):
        for j in range(distances.d):
            totals[j] += it.weights[row] * value_at(&distances, row - start, j)
        mass = it.cluster_weights[it.labels[row]]
        if ends_cluster(it, row + 1) and mass > 0:
            for j in range(distances.d):
                totals[j], least[j] = 0, min(least[j], totals[j] / mass)


cdef void gather(Pairing* it) noexcept nogil:
    """Add up what the present rows got from each piece, cluster by cluster."""
    cdef Py_ssize_t piece, i, first = it.starts[it.present], count = it.panels.centres.n
    cdef const double* gathered
    cdef double totals[PIECE]
    memset(totals, 0, sizeof(totals))
    for piece in range(it.present + 1):
        gathered = it.gathered + piece * it.stride
        if is_mixed(it, piece):
            for i in range(count if piece < it.present else 0):
                it.other[first + i] = min(it.other[first + i], gathered[i])
            continue
        for i in range(count):
            totals[i] += gathered[i]
        if piece == it.present or ends_cluster(it, it.starts[piece + 1]):
            for i in range(count):
                settle(it, first + i, it.labels[it.starts[piece]], totals[i])
                totals[i] = 0

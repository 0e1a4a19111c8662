from libc.math cimport frexp
from libc.stdint cimport int32_t, uint8_t

from .assign cimport Moves
from .calls cimport Call
from .rows cimport Data, Rows
from .sparse cimport accumulate_sparse


# Each slab of consecutive blocks keeps its own sums for every cluster.
cdef struct Sums:
    Call* call
    const Data* data
    Py_ssize_t k
    Py_ssize_t chunks  # of eight features
    Py_ssize_t stride  # doubles in one cluster's sums
    Py_ssize_t slab  # blocks in each
    Py_ssize_t slabs
    Py_ssize_t slab_entries  # k, padded so that no two slabs share a cache line
    double* partials
    Py_ssize_t* counts  # of rows with weight
    uint8_t* touched  # since the owner last cleared it
    const int32_t* labels
    const Moves* moves
    Py_ssize_t shares  # ranges of clusters that a slab's work is split into


cdef void open_sums(Sums* sums, Call* call, const Data* data, Py_ssize_t k,
                    Py_ssize_t spare) noexcept nogil
cdef void sum_afresh(Sums* sums, const int32_t* labels) noexcept nogil
cdef void follow_moves(Sums* sums, const Moves* moves) noexcept nogil
cdef void move_row(Sums* sums, Py_ssize_t row, int32_t source, int32_t target) noexcept nogil
cdef bint merge_cluster(const Sums* sums, Py_ssize_t cluster, double* total,
                        double* weight) noexcept nogil


cdef inline int weight_exponent(double most) noexcept nogil:
    """The power of two that callers divide weights by, so that their products stay in range."""
    cdef int exponent = 0
    if not 2.0**-20 < most < 2.0**20:
        frexp(most, &exponent)
    return exponent


cdef inline void accumulate(const Call* call, const Rows* rows, const double* weights,
                            const int32_t* listed, const int32_t* clusters, Py_ssize_t count,
                            double sign, double* sums, Py_ssize_t stride) noexcept nogil:
    if rows.indptr:
        accumulate_sparse(rows, weights, listed, clusters, count, sign, sums, stride)
    else:
        call.kernels.accumulate(rows, weights, listed, clusters, count, sign, sums, stride)


cdef inline Py_ssize_t cluster_size(const Sums* sums, Py_ssize_t cluster) noexcept nogil:
    cdef Py_ssize_t slab, size = 0
    for slab in range(sums.slabs):
        size += sums.counts[slab * sums.slab_entries + cluster]
    return size


cdef inline bint take_touched(Sums* sums, Py_ssize_t cluster) noexcept nogil:
    """Whether a cluster's rows changed since this was last asked."""
    cdef Py_ssize_t slab
    cdef uint8_t touched = 0
    for slab in range(sums.slabs):
        touched |= sums.touched[slab * sums.slab_entries + cluster]
        sums.touched[slab * sums.slab_entries + cluster] = 0
    return touched

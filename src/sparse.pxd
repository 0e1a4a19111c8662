from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Rows

cdef double sparse_distance(const Rows* rows, Py_ssize_t i, const Rows* centres,
                            Py_ssize_t c) noexcept nogil
cdef void sparse_distances(const Rows* rows, const int32_t* listed, const Rows* centres,
                           const int32_t* targets, Py_ssize_t count, double* out) noexcept nogil
cdef void accumulate_sparse(const Rows* rows, const double* weights, const int32_t* listed,
                            const int32_t* clusters, Py_ssize_t count, double sign, double* sums,
                            Py_ssize_t stride) noexcept nogil
cdef bint is_canonical(Call* call, const Rows* rows) noexcept nogil

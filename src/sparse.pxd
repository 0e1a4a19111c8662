from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Rows

cdef void note_norm(Rows* centres, Py_ssize_t c) noexcept nogil
cdef double sparse_distance(const Rows* rows, Py_ssize_t i, const Rows* centres,
                            Py_ssize_t c) noexcept nogil
cdef void accumulate_sparse(const Rows* rows, const double* weights, const int32_t* listed,
                            const int32_t* clusters, Py_ssize_t count, double sign, double* sums,
                            Py_ssize_t stride) noexcept nogil
cdef bint is_canonical(Call* call, const Rows* rows) noexcept nogil

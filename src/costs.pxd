from .rows cimport Rows
from .simd cimport HALF_NORM, HEADER, INT8, INT16, Kernels, Precision

cdef enum:
    MAX_GROUPS = 64


# What a call will ask of its screen.
cdef struct Demand:
    double passes  # over all the rows
    double scores  # centres that a row meets in all those passes


cdef struct Plan:
    Precision precision
    bint copied  # whether the rows are encoded once and kept


cdef double pair_cycles(const Rows* rows) noexcept nogil
cdef double recheck_cycles(const Rows* rows, Plan plan) noexcept nogil
cdef double pass_cycles(const Rows* rows, Py_ssize_t k) noexcept nogil
cdef double tile_cycles(const Kernels* kernels, const Rows* rows, Plan plan,
                        Demand demand) noexcept nogil
cdef double setup_cycles(const Kernels* kernels, const Rows* rows, Plan plan) noexcept nogil
cdef Plan cheapest_plan(const Kernels* kernels, const Rows* rows, Demand demand) noexcept nogil
cdef Plan finer_plan(Plan plan) noexcept nogil
cdef bint worth_postings(const Rows* rows, Py_ssize_t k, Py_ssize_t trials) noexcept nogil
cdef bint worth_horizon(const Rows* rows, Py_ssize_t k) noexcept nogil
cdef Py_ssize_t group_count(const Kernels* kernels, const Rows* rows, Py_ssize_t k,
                            Plan plan) noexcept nogil


cdef inline Py_ssize_t row_words(Py_ssize_t d, Precision precision) noexcept nogil:
    return record_words(d, precision) - HALF_NORM


cdef inline Py_ssize_t record_words(Py_ssize_t d, Precision precision) noexcept nogil:
    cdef Py_ssize_t per_word = 4 if precision == INT8 else 2 if precision == INT16 else 1
    return HEADER + (d + per_word - 1) // per_word

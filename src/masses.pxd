from .calls cimport Call
from .rows cimport Data


# A value of 0 or more for each row, summarised block by block for quick searches.
cdef struct Masses:
    Call* call
    const Data* data
    double* values
    bint by_peak  # whether a summary is the largest value, or else the weighted total
    double* summaries


cdef void open_masses(Masses* it, Call* call, const Data* data, bint by_peak) noexcept nogil
cdef void close_masses(Masses* it) noexcept nogil
cdef void summarise(Masses* it, Py_ssize_t block) noexcept nogil
cdef void summarise_all(Masses* it) noexcept nogil
cdef void remove_row(Masses* it, Py_ssize_t row) noexcept nogil
cdef double total_mass(const Masses* it) noexcept nogil
cdef Py_ssize_t largest(const Masses* it) noexcept nogil
cdef Py_ssize_t sample(const Masses* it, double uniform) noexcept nogil
cdef Py_ssize_t sample_by_weight(const Data* data, double uniform) noexcept nogil

from .calls cimport Call
from .rows cimport Rows


# Centres laid out for computing every distance to them.
cdef struct Panels:
    Call* call
    Rows centres
    Rows table
    bint sparse  # whether the rows to come are CSR
    double* products  # for each thread, if so


cdef void open_panels(Panels* it, Call* call, const Rows* rows, Py_ssize_t most) noexcept nogil
cdef void fill_panels(Panels* it, const Rows* centres) noexcept nogil
cdef void all_distances(Panels* it, const Rows* rows, Rows* out, int thread) noexcept nogil

from libc.stdint cimport int32_t

from .assign cimport Assigner
from .rows cimport Rows
from .sums cimport Sums


cdef struct Updater:
    Assigner* assigner
    Sums sums
    Rows* centres
    bint spherical  # whether centres are scaled to unit length
    double* shifts  # each centre's, squared
    double* scratch  # for each thread
    bint spoiled  # whether cancellation has spoiled some cluster's sums
    bint fresh  # whether they have been made afresh for that


cdef void open_updater(Updater* it, Assigner* assigner, Py_ssize_t k,
                       bint spherical) noexcept nogil
cdef double update(Updater* it, Rows* centres, bint afresh) noexcept nogil
cdef void expect_jumps(Updater* it) noexcept nogil
cdef void relabel(Updater* it, Py_ssize_t row, int32_t label) noexcept nogil

from libc.stdint cimport int32_t

from .assign cimport Assigner
from .rows cimport Rows
from .sums cimport Sums


cdef struct Updater:
    Assigner* assigner
    Sums sums
    Rows* centres
    Rows previous
    int32_t* every_centre
    double* shifts  # each centre's, squared
    double* scratch  # for each thread
    bint spoiled
    bint changed  # whether the last update changed any centre


cdef void open_updater(Updater* it, Assigner* assigner) noexcept nogil
cdef double update(Updater* it, Rows* centres, bint afresh) noexcept nogil

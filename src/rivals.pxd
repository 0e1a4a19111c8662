from libc.stdint cimport int32_t

from .assign cimport Assigner
from .handicap cimport Handicap
from .rows cimport Rows
from .screens cimport Screen


cdef struct Rivals:
    Assigner assigner
    Handicap handicap
    bint spherical
    double* own  # each row's squared distance to its centre
    double* errors  # each cluster's inertia
    int32_t* labels  # each row's cheapest other cluster
    double* other  # and its squared distance to that


cdef void open_rivals(Rivals* it, Screen* screen, Py_ssize_t most, bint spherical) noexcept nogil
cdef double survey(Rivals* it, const Rows* centres, const int32_t* labels) noexcept nogil
cdef void find_rivals(Rivals* it, const Rows* centres) noexcept nogil

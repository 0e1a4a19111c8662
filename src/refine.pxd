from libc.stdint cimport int32_t

from .lloyd cimport Lloyd
from .rivals cimport Rivals
from .rows cimport Rows


cdef struct Refiner:
    Lloyd* lloyd
    Rivals rivals
    Py_ssize_t depth  # the most centres added at once
    double tol
    Rows centres  # with room for those
    Rows known  # where Lloyd's bounds last saw them
    Rows best
    double* shifts
    int32_t* in_order


cdef Py_ssize_t breathing_depth(const Rows* rows, Py_ssize_t k) noexcept nogil
cdef void open_refiner(Refiner* it, Lloyd* lloyd, Py_ssize_t k, double tol) noexcept nogil
cdef double refine(Refiner* it, Rows* centres, double inertia) noexcept nogil

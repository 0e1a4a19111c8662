from libc.stdint cimport int32_t

from .assign cimport Assigner
from .rows cimport Rows
from .screens cimport Screen
from .update cimport Updater


cdef struct Lloyd:
    Assigner assigner
    Updater updater
    Py_ssize_t max_iter
    double tolerance  # on the centres' total squared shift


cdef void open_lloyd(Lloyd* it, Screen* screen, Py_ssize_t k, Py_ssize_t spare,
                     Py_ssize_t max_iter, double tolerance, bint spherical) noexcept nogil
cdef Py_ssize_t lloyd(Lloyd* it, Rows* centres, int32_t* labels, bint labelled,
                      bint verbose) noexcept nogil
cdef void resume(Lloyd* it, Rows* centres, const double* shifts, double tolerance) noexcept nogil

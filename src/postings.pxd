from libc.stdint cimport uint32_t

from .calls cimport Call
from .masses cimport Masses
from .rows cimport Data, Rows


cdef struct Postings:
    Call* call
    const Data* data
    Masses* closest
    Py_ssize_t slab  # blocks in each
    Py_ssize_t slabs
    char* lists  # slab after slab, and within one, feature after feature
    uint32_t* starts  # for each slab, of each feature's list, and the end of the last
    double* squares  # each row's squared length
    double* scratch  # for each thread, a slab's distances to one candidate

    Rows candidates  # dense, with their norms; n counts the present ones
    Py_ssize_t* picks  # the rows that they are
    double* gains  # for each candidate, by block
    Py_ssize_t winner
    Py_ssize_t seeds  # how many there are so far


cdef void open_postings(Postings* it, Masses* closest, Py_ssize_t trials) noexcept nogil
cdef Py_ssize_t add_by_postings(Postings* it, const Py_ssize_t* rows,
                                Py_ssize_t count) noexcept nogil

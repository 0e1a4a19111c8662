from .calls cimport Call


cdef struct Prefix:  # totals over the points before some place
    double weight
    double moment


cdef void find_cuts(Call* call, const Prefix* prefixes, Py_ssize_t count, Py_ssize_t k,
                    Py_ssize_t* cuts) noexcept nogil

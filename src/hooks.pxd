from libc.stdint cimport int64_t

from .calls cimport Callbacks, Status


cdef class Hooks:
    cdef Callbacks callbacks
    cdef object random, start, listener, error

    cdef int64_t use_random(self, random) except? -1
    cdef check(self, Status status)

from libc.stdint cimport int32_t

from .calls cimport Call
from .costs cimport Demand
from .coverage cimport Coverage
from .masses cimport Masses
from .postings cimport Postings
from .random cimport Random
from .rows cimport Rows
from .screens cimport Screen


cpdef enum Method:
    PLUS_PLUS
    FARTHEST
    RANDOM
    GIVEN  # the centres are in place already
    CALLBACK  # the call's `start` callback supplies them


cdef struct Seeder:
    Call* call
    Screen* screen
    Random* random
    Method method
    Py_ssize_t trials
    Masses masses  # each row's squared distance to the seeds; for RANDOM, 1 if it is unchosen
    bint posted  # which of the next two keeps those distances
    Postings postings
    Coverage coverage
    double* uniforms
    Py_ssize_t* drawn
    Py_ssize_t* chosen  # the rows that the last seeds came from
    Rows* centres


cdef Py_ssize_t usual_trials(Method method, Py_ssize_t k) noexcept nogil
cdef Demand seeding_demand(Py_ssize_t k, Py_ssize_t trials) noexcept nogil
cdef void open_seeder(Seeder* it, Screen* screen, Random* random, Method method, Py_ssize_t k,
                      Py_ssize_t trials) noexcept nogil
cdef bint seed(Seeder* it, Rows* centres, int32_t* labels) noexcept nogil

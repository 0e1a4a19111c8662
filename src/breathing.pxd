from .random cimport Random
from .rivals cimport Rivals
from .rows cimport Rows

cdef void breathe_in(Rivals* rivals, Random* random, Rows* centres, Py_ssize_t count,
                     bint by_chance) noexcept nogil
cdef void breathe_out(Rivals* rivals, Rows* centres, Py_ssize_t count) noexcept nogil

from libc.stdint cimport int64_t, uint32_t

from .calls cimport Call

cdef enum:
    STATE_WORDS = 624


cdef struct Random:
    Call* call
    int64_t seed  # negative when the call's `draw` callback supplies the numbers
    Py_ssize_t position  # negative until the state is seeded
    uint32_t state[STATE_WORDS]


cdef void open_random(Random* random, Call* call, int64_t seed) noexcept nogil
cdef void draw(Random* random, double* uniforms, Py_ssize_t count) noexcept nogil

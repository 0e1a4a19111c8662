"""The random stream: what `numpy.random.RandomState(seed).random_sample` would give.

That is MT19937 (Matsumoto and Nishimura 1998), with 53 bits from each two outputs.
"""

from .calls cimport CANCELLED, fail

cdef enum:
    OFFSET = 397


cdef void open_random(Random* random, Call* call, int64_t seed) noexcept nogil:
    random.call = call
    random.seed = seed
    random.position = -1


cdef void seed_state(Random* random) noexcept nogil:
    cdef uint32_t word = <uint32_t>random.seed
    cdef int i
    for i in range(STATE_WORDS):
        random.state[i] = word
        word = 1812433253U * (word ^ (word >> 30)) + i + 1
    random.position = 0


cdef uint32_t next_word(Random* random) noexcept nogil:
    # Renews one word of the state at a time, since a small fit draws only a few.
    cdef uint32_t* state = random.state
    cdef Py_ssize_t at = random.position
    random.position = (at + 1) % STATE_WORDS
    cdef uint32_t word = (state[at] & 0x80000000U) | (state[random.position] & 0x7FFFFFFFU)
    word = state[(at + OFFSET) % STATE_WORDS] ^ (word >> 1) ^ (0x9908B0DFU * (word & 1))
    state[at] = word
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680U
    word ^= (word << 15) & 0xEFC60000U
    return word ^ (word >> 18)


cdef void draw(Random* random, double* uniforms, Py_ssize_t count) noexcept nogil:
    cdef Call* call = random.call
    cdef Py_ssize_t i
    cdef uint32_t high
    if call.status:
        return
    if random.seed < 0:
        if not call.callbacks.draw(call.callbacks.context, uniforms, count):
            fail(call, CANCELLED)
        return
    if random.position < 0:
        seed_state(random)
    for i in range(count):
        high = next_word(random) >> 5
        uniforms[i] = (high * 2.0**26 + (next_word(random) >> 6)) / 2.0**53

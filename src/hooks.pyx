"""The engine's way back to Python: signals, callbacks, and statuses as exceptions."""

from cpython.exc cimport PyErr_CheckSignals
from libc.string cimport memcpy

from .buffers cimport data_of
from .calls cimport CANCELLED, NO_MEMORY, NOT_FINITE, UNDERFLOW, WORKING, Progress
from .rows cimport Rows, row_bytes


class Refusal(ArithmeticError):
    """The input held NaN or infinity, or its squared distances are out of range."""


class Underflow(Refusal):
    """The rows differ by too little for float64 to square."""


cdef class Hooks:
    """Python's side of the callbacks. An exception in one cancels the call and is kept."""

    def __cinit__(self):
        self.callbacks = Callbacks(<void*>self, on_progress, on_draw, on_start)

    cdef int64_t use_random(self, random) except? -1:
        """The seed to give the engine, for an integer or a source of uniform numbers."""
        self.random = random
        return random if isinstance(random, int) else -1

    cdef check(self, Status status):
        if status == CANCELLED:
            try:
                raise self.error
            finally:
                self.error = None
        if status == NO_MEMORY:
            raise MemoryError("k-means could not allocate its working memory.")
        if status == NOT_FINITE:
            raise Refusal
        if status == UNDERFLOW:
            raise Underflow


cdef bint on_progress(void* context, const Progress* progress) noexcept with gil:
    cdef Hooks hooks = <Hooks>context
    try:
        PyErr_CheckSignals()
        if progress.stage != WORKING:
            hooks.listener(**<dict>progress[0])
    except BaseException as error:
        hooks.error = error
    return hooks.error is None


cdef bint fill(Hooks hooks, void* target, Py_ssize_t size, source, tuple arguments) noexcept:
    try:
        values = source(*arguments)
        memcpy(target, data_of(values, size), size)
    except BaseException as error:
        hooks.error = error
    return hooks.error is None


cdef bint on_draw(void* context, double* uniforms, Py_ssize_t count) noexcept with gil:
    cdef Hooks hooks = <Hooks>context
    return fill(hooks, uniforms, count * sizeof(double), hooks.random, (count,))


cdef bint on_start(void* context, Rows* centres) noexcept with gil:
    cdef Hooks hooks = <Hooks>context
    return fill(hooks, centres.data, centres.n * row_bytes(centres), hooks.start, ())

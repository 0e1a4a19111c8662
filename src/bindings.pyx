"""The engine's entry points for Python: arrays in and out, statuses as exceptions."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from . cimport fit as driver
from . cimport step
from . cimport transform as distances
from .buffers cimport data_of, rows_of
from .calls cimport (
    CANCELLED, NO_MEMORY, NOT_FINITE, UNDERFLOW, WORKING, Callbacks, Progress, Status
)
from .fit cimport Clustering, Settings
from .rows cimport Rows, row_bytes
from .seeding cimport CALLBACK, FARTHEST, GIVEN, PLUS_PLUS, RANDOM
from .step cimport Step

import numpy as np

cdef object empty = np.empty
cdef object INT32 = np.dtype(np.int32)
cdef dict METHODS = {"k-means++": PLUS_PLUS, "farthest": FARTHEST, "random": RANDOM}


class Refusal(ArithmeticError):
    """The input held NaN or infinity, or its squared distances are out of range."""


class Underflow(Refusal):
    """The rows differ by too little for float64 to square."""


cdef class Hooks:
    """Python's side of the callbacks. An exception in one cancels the call and is kept."""

    cdef Callbacks callbacks
    cdef object random, start, listener, error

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


cdef const double* weights_of(weights, const Rows* rows) except? NULL:
    return <const double*>data_of(weights, rows.n * sizeof(double))


cdef Rows centres_of(centres, const Rows* rows) except *:
    cdef Rows view = rows_of(centres)
    if view.d != rows.d:
        raise ValueError(f"The centres have {view.d} features, but the rows have {rows.d}.")
    return view


def fit(X, weights, Py_ssize_t k, init, Py_ssize_t n_init, Py_ssize_t max_iter, double tol,
        random, int threads, listener):
    """Return the centres, labels, inertia, iterations and number of populated clusters.

    `init` is a method's name, an array, or a function that returns an array like X.
    """
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    cdef const double* row_weights = weights_of(weights, &rows)
    cdef Settings settings = Settings(
        GIVEN, n_init, max_iter, tol, hooks.use_random(random), threads, listener is not None
    )
    centres, labels = empty((k, rows.d), X.dtype), empty(rows.n, INT32)
    hooks.listener = listener
    if isinstance(init, str):
        settings.method = METHODS[init]
    elif callable(init):
        settings.method, hooks.start = CALLBACK, init
    else:
        centres[...] = init
        settings.n_init = 1
    cdef Clustering best = Clustering(
        rows_of(centres), <int32_t*>data_of(labels, 4 * rows.n), 0, 0, 0
    )
    with nogil:
        status = driver.fit(&rows, row_weights, &settings, &hooks.callbacks, &best)
    hooks.check(status)
    return centres, labels, best.inertia, best.n_iter, best.populated


def plus_plus(X, weights, Py_ssize_t k, Py_ssize_t trials, random):
    """Return the seeds and their row numbers."""
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    cdef const double* row_weights = weights_of(weights, &rows)
    cdef int64_t seed = hooks.use_random(random)
    centres, indices = empty((k, rows.d), X.dtype), empty(k, np.intp)
    cdef Rows seeds = rows_of(centres)
    cdef Py_ssize_t* chosen = <Py_ssize_t*>data_of(indices, k * sizeof(Py_ssize_t))
    with nogil:
        status = driver.plus_plus(&rows, row_weights, trials, seed, 0, &hooks.callbacks, &seeds,
                                  chosen)
    hooks.check(status)
    return centres, indices


cdef take_step(X, weights, centres, int threads, Step out):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X), targets = centres_of(centres, &rows)
    cdef const double* row_weights = weights_of(weights, &rows)
    labels = empty(rows.n, INT32)
    out.labels = <int32_t*>data_of(labels, 4 * rows.n)
    with nogil:
        status = step.assign_and_sum(&rows, row_weights, &targets, threads, &hooks.callbacks, out)
    hooks.check(status)
    return labels


def predict(X, centres, int threads):
    return take_step(X, None, centres, threads, Step(NULL, NULL, NULL, NULL))


def inertia(X, weights, centres, int threads):
    cdef double total
    take_step(X, weights, centres, threads, Step(NULL, &total, NULL, NULL))
    return total


def assign_and_sum(X, weights, centres, int threads):
    """Return the labels, the inertia, and each cluster's sum of rows and weight."""
    cdef double total
    sums, masses = empty(centres.shape), empty(len(centres))
    labels = take_step(X, weights, centres, threads, Step(
        NULL, &total, <double*>data_of(sums, sums.nbytes), <double*>data_of(masses, masses.nbytes)
    ))
    return labels, total, sums, masses


def transform(X, centres, int threads):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X), targets = centres_of(centres, &rows)
    if targets.single != rows.single:
        raise TypeError("The rows and the centres must have one float type.")
    result = empty((rows.n, targets.n), X.dtype)
    cdef Rows out = rows_of(result)
    with nogil:
        status = distances.transform(&rows, &targets, threads, &hooks.callbacks, &out)
    hooks.check(status)
    return result

"""The engine's entry points for Python: arrays in and out.

X is a matrix, or CSR as `buffers.rows_of` takes it; either has a `dtype`.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t

from . cimport fit as driver
from . cimport gather, minibatch, silhouette, sparse, sphere, spread, step, sums
from . cimport transform as distances
from .buffers cimport data_of, dense_view, rows_of
from .calls cimport Call, begin_call, end_call
from .centres cimport Transposition, transpose_all
from .costs cimport pass_cycles
from .fit cimport Clustering, Settings
from .hooks cimport Hooks
from .minibatch cimport Learning
from .rows cimport Data, Rows, in_blocks
from .seeding cimport CALLBACK, FARTHEST, GIVEN, PLUS_PLUS, RANDOM, Method
from .step cimport Outcome, Step
from .threads cimport team_size

import numpy as np

cdef object empty = np.empty
cdef object INT32 = np.dtype(np.int32)
cdef dict METHODS = {"k-means++": PLUS_PLUS, "farthest": FARTHEST, "random": RANDOM}


cdef double* doubles(array, Py_ssize_t count) except? NULL:
    return <double*>data_of(array, count * sizeof(double))


cdef Rows centres_of(centres, const Rows* rows) except *:
    cdef Rows view = dense_view(centres)
    if view.d != rows.d:
        raise ValueError(f"The centres have {view.d} features, but the rows have {rows.d}.")
    if view.n > INT32_MAX:
        raise ValueError(f"There are {view.n} centres; the limit is 2**31 - 1.")
    return view


def fit(X, weights, Py_ssize_t k, init, Py_ssize_t n_init, Py_ssize_t max_iter, double tol,
        random, int threads, bint spherical, bint refine, listener, squares=None):
    """Return the centres, labels, inertia, iterations and number of populated clusters.

    `init` is a method's name, an array, or a function that returns an array like X.
    `squares` is filled with each row's squared distance to its centre.
    """
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    cdef const double* row_weights = doubles(weights, rows.n)
    cdef Settings settings = Settings(
        GIVEN, n_init, max_iter, tol, hooks.use_random(random), threads, spherical, refine,
        listener is not None,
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
        rows_of(centres), <int32_t*>data_of(labels, 4 * rows.n), doubles(squares, rows.n), 0, 0, 0
    )
    with nogil:
        status = driver.fit(&rows, row_weights, &settings, &hooks.callbacks, &best)
    hooks.check(status)
    return centres, labels, best.inertia, best.n_iter, best.populated


def seed(X, weights, Py_ssize_t k, str init, Py_ssize_t trials, random, int threads):
    """Return the seeds and their row numbers."""
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    cdef const double* row_weights = doubles(weights, rows.n)
    cdef int64_t stream = hooks.use_random(random)
    cdef Method method = METHODS[init]
    centres, indices = empty((k, rows.d), X.dtype), empty(k, np.intp)
    cdef Rows seeds = rows_of(centres)
    cdef Py_ssize_t* chosen = <Py_ssize_t*>data_of(indices, k * sizeof(Py_ssize_t))
    with nogil:
        status = driver.seed_only(&rows, row_weights, method, trials, stream, threads,
                                  &hooks.callbacks, &seeds, chosen)
    hooks.check(status)
    return centres, indices


cdef take_step(X, weights, centres, int threads, Step out):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X), targets = centres_of(centres, &rows)
    cdef const double* row_weights = doubles(weights, rows.n)
    labels = empty(rows.n, INT32)
    out.labels = <int32_t*>data_of(labels, 4 * rows.n)
    with nogil:
        status = step.assign_and_sum(&rows, row_weights, &targets, threads, &hooks.callbacks, out)
    hooks.check(status)
    return labels


def predict(X, centres, int threads):
    return take_step(X, None, centres, threads, Step(NULL, NULL, NULL, NULL, NULL))


def assign(X, weights, centres, int threads, squares=None):
    """Return the labels and the inertia, and fill in each row's squared distance if asked."""
    cdef double total
    labels = take_step(X, weights, centres, threads,
                       Step(NULL, &total, doubles(squares, X.shape[0]), NULL, NULL))
    return labels, total


def assign_and_sum(X, weights, centres, int threads):
    """Return the labels, and each cluster's mean and weight."""
    means, masses = empty(centres.shape), empty(len(centres))
    labels = take_step(X, weights, centres, threads, Step(
        NULL, NULL, NULL, doubles(means, means.size), doubles(masses, masses.size)
    ))
    return labels, means, masses


def lloyd_step(X, weights, centres, bint spherical, int threads):
    """Update the centres in place, and return the labels, the inertia and the squared shift."""
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X), targets = centres_of(centres, &rows)
    cdef const double* row_weights = doubles(weights, rows.n)
    cdef Outcome outcome
    labels = empty(rows.n, INT32)
    cdef int32_t* out = <int32_t*>data_of(labels, 4 * rows.n)
    with nogil:
        status = step.lloyd_step(&rows, row_weights, &targets, spherical, threads,
                                 &hooks.callbacks, out, &outcome)
    hooks.check(status)
    return labels, outcome.inertia, outcome.shift


def describe(X, weights, labels, Py_ssize_t k, int threads):
    """Return the means of clusters 0 to k - 1, and each row's squared distance to its own."""
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    means, squares = empty((k, rows.d)), empty(rows.n)
    cdef Rows centres = dense_view(means)
    cdef const double* row_weights = doubles(weights, rows.n)
    cdef const int32_t* given = <int32_t*>data_of(labels, 4 * rows.n)
    cdef double* out = doubles(squares, rows.n)
    with nogil:
        status = step.describe(&rows, row_weights, given, threads, &hooks.callbacks, &centres, out)
    hooks.check(status)
    return means, squares


def learn(X, weights, centres, seen, bint spherical, int threads):
    """Take a mini-batch step, changing `centres` and `seen` in place.

    Return the inertia and each row's squared distance before it, and the squared shift.
    """
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    squares = empty(rows.n)
    cdef const double* row_weights = doubles(weights, rows.n)
    cdef Learning state = Learning(centres_of(centres, &rows), doubles(seen, len(centres)),
                                   spherical, doubles(squares, rows.n), 0, 0)
    with nogil:
        status = minibatch.learn(&rows, row_weights, threads, &hooks.callbacks, &state)
    hooks.check(status)
    return state.inertia, squares, state.shift


def silhouettes(X, weights, double unit, labels, Py_ssize_t k, int threads):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    result = empty(rows.n)
    cdef const double* row_weights = doubles(weights, rows.n)
    cdef const int32_t* given = <int32_t*>data_of(labels, 4 * rows.n)
    cdef double* out = doubles(result, rows.n)
    with nogil:
        status = silhouette.silhouettes(&rows, row_weights, unit, given, k, threads,
                                        &hooks.callbacks, out)
    hooks.check(status)
    return result


def compare(weights, double unit, labels, masses, other, own):
    """Turn distances found elsewhere into silhouettes, in `own`."""
    cdef Hooks hooks = Hooks()
    cdef Py_ssize_t n = len(labels), k = len(masses)
    cdef Call call = begin_call(1, &hooks.callbacks)
    silhouette.compare(&call, doubles(weights, n), unit, <int32_t*>data_of(labels, 4 * n), n,
                       doubles(masses, k), k, doubles(other, n), doubles(own, n))
    hooks.check(end_call(&call))


def weight_exponent(double most):
    return sums.weight_exponent(most)


def mean_variance(X, weights, int threads):
    cdef Hooks hooks = Hooks()
    cdef Data data = in_blocks(rows_of(X), doubles(weights, X.shape[0]), 1)
    cdef Call call = begin_call(team_size(threads, pass_cycles(&data.rows, 1)), &hooks.callbacks)
    with nogil:
        spread.refuse_underflow(&call, &data)
        variance = spread.mean_variance(&call, &data)
    hooks.check(end_call(&call))
    return variance


def is_canonical(X, int threads):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    cdef Call call = begin_call(team_size(threads, 0.5 * rows.indptr[rows.n]), &hooks.callbacks)
    with nogil:
        canonical = sparse.is_canonical(&call, &rows)
    hooks.check(end_call(&call))
    return canonical


def take(X, picks, out, int threads):
    """Copy these rows, which must exist, to `out`."""
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X), target = rows_of(out)
    cdef const Py_ssize_t* listed = <Py_ssize_t*>data_of(picks, target.n * sizeof(Py_ssize_t))
    with nogil:
        status = gather.take(&rows, listed, threads, &hooks.callbacks, &target)
    hooks.check(status)


def transposed(X, int threads):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = dense_view(X)
    result = empty((rows.d, rows.n), X.dtype)
    cdef Transposition job = Transposition(&rows, rows.n, dense_view(result))
    cdef Call call = begin_call(team_size(threads, 2.0 * rows.n * rows.d), &hooks.callbacks)
    with nogil:
        transpose_all(&call, job)
    hooks.check(end_call(&call))
    return result


def lengths(X, int threads):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X)
    result = empty(rows.n)
    cdef double* out = doubles(result, rows.n)
    with nogil:
        status = sphere.lengths(&rows, threads, &hooks.callbacks, out)
    hooks.check(status)
    return result


def rescale(X, row_lengths, out, int threads):
    cdef Hooks hooks = Hooks()
    cdef Rows rows = rows_of(X), target = rows_of(out)
    cdef const double* by = doubles(row_lengths, rows.n)
    with nogil:
        status = sphere.rescale(&rows, by, threads, &hooks.callbacks, &target)
    hooks.check(status)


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

"""The function table of kmeans_c.h: it checks the arguments, and calls what the estimators do."""

from cpython.pycapsule cimport PyCapsule_New
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.math cimport INFINITY, NAN, isfinite, ldexp
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport INT32_MAX, int32_t
from libc.string cimport memset

from kmeans_c cimport (
    KMEANS_C_BAD_LABELS, KMEANS_C_BAD_PARAMS, KMEANS_C_BAD_SIZE, KMEANS_C_BAD_WEIGHTS,
    KMEANS_C_FLOAT32, KMEANS_C_FLOAT64, KMEANS_C_GIVEN, KMEANS_C_NULL_POINTER, KMEANS_C_PLUS_PLUS,
    KMEANS_C_RANDOM, KMEANS_C_VERSION, kmeans_c_api, kmeans_c_params, kmeans_c_rows,
    kmeans_c_status, kmeans_c_summary,
)

from . cimport fit as driver
from . cimport transform as distances
from .calls cimport (
    ASSIGNED, NOT_FINITE, OK, WORKING, Call, Callbacks, Progress, Status, begin_call, end_call,
    fail, new_counts, new_doubles, report,
)
from .distance cimport weighted_total
from .fit cimport Clustering, Settings
from .rows cimport Rows, dense_rows
from .seeding cimport PLUS_PLUS, Method
from .silhouette cimport silhouettes
from .step cimport Outcome, Step, assign_and_sum, lloyd_step
from .sums cimport weight_exponent

# The header's statuses and methods begin with the engine's, in the same order.
cdef const char* MESSAGES[10]
MESSAGES[:] = [
    b"success",
    b"not enough memory",
    b"cancelled by the progress callback",
    b"the rows or centres hold NaN or infinity, or their squared distances overflow",
    b"the rows differ by less than 1e-135, so their squared distances underflow",
    b"a pointer that is needed is NULL",
    b"n, d and k must be positive and fit in memory, and to find centres k must not exceed n",
    b"a parameter or the rows' type is out of range, or init_params was not called",
    b"weights must be finite, not negative, and not all zero",
    b"labels must be from 0 to k - 1, and use at least 2 clusters but fewer than the rows",
]

cdef kmeans_c_params DEFAULTS = kmeans_c_params(
    sizeof(kmeans_c_params), KMEANS_C_PLUS_PLUS, False, 0, 300, 1e-4, 0, 0, NULL, NULL
)


cdef struct Request:  # a call's arguments, checked
    Call call
    Callbacks callbacks
    const kmeans_c_params* params
    Rows rows
    Rows centres
    const double* weights
    int exponent  # the caller's weights are these times 2 ** exponent


cdef const char* message(int status) noexcept nogil:
    if 0 <= status <= KMEANS_C_BAD_LABELS:
        return MESSAGES[status]
    return "unknown status"


cdef kmeans_c_status init_params(kmeans_c_params* params, size_t size) noexcept nogil:
    if params == NULL:
        return KMEANS_C_NULL_POINTER
    if size < sizeof(kmeans_c_params):
        return KMEANS_C_BAD_PARAMS
    memset(params, 0, size)
    params[0] = DEFAULTS
    return <kmeans_c_status>OK


cdef bint on_progress(void* context, const Progress* progress) noexcept nogil:
    cdef Request* it = <Request*>context
    if progress.stage == ASSIGNED:
        return not it.params.progress(it.params.context, progress.iteration,
                                      ldexp(progress.inertia, it.exponent))
    return progress.stage != WORKING or not it.params.progress(it.params.context, -1, NAN)


cdef bint accept(Request* it, const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
                 const void* centres, const void* out, bint needs_k_rows) noexcept nogil:
    """Whether to go on. Either way, `finish` must follow."""
    params = it.params = params if params else &DEFAULTS
    it.exponent = 0
    it.callbacks = Callbacks(it, NULL, NULL, NULL)
    it.call = begin_call(1, &it.callbacks)
    if rows == NULL or rows.values == NULL or centres == NULL or out == NULL:
        fail(&it.call, <Status>KMEANS_C_NULL_POINTER)
    elif not (params.size == sizeof(kmeans_c_params) and 0 <= params.init <= KMEANS_C_GIVEN
              and params.n_init >= 0 and params.max_iter >= 1 and 0 <= params.tol < INFINITY
              and params.n_threads >= 0 and KMEANS_C_FLOAT64 <= rows.type <= KMEANS_C_FLOAT32):
        fail(&it.call, <Status>KMEANS_C_BAD_PARAMS)
    elif not (min(rows.n, rows.d, k) >= 1 and k <= INT32_MAX and (k <= rows.n or not needs_k_rows)
              and <double>max(rows.n, k) * max(rows.d, k) < PY_SSIZE_T_MAX // 256):
        fail(&it.call, <Status>KMEANS_C_BAD_SIZE)
    else:
        it.rows = dense_rows(<void*>rows.values, rows.n, rows.d, rows.type == KMEANS_C_FLOAT32)
        it.centres = dense_rows(<void*>centres, k, rows.d, it.rows.single)
        take_weights(it, rows.weights)
        if params.progress:
            it.callbacks.progress = on_progress
        report(&it.call, Progress(WORKING, 0, 0, 0, 0, 0))
    return it.call.status == OK


cdef void take_weights(Request* it, const double* weights) noexcept nogil:
    cdef Py_ssize_t i
    cdef double most = 0
    it.weights = weights
    if weights == NULL:
        return
    for i in range(it.rows.n):
        most = max(weights[i], most) if 0 <= weights[i] else INFINITY
    if not 0 < most < INFINITY:
        fail(&it.call, <Status>KMEANS_C_BAD_WEIGHTS)
    it.exponent = weight_exponent(most)
    if it.exponent == 0:
        return
    cdef double* scaled = new_doubles(&it.call, it.rows.n)
    for i in range(it.rows.n if scaled else 0):
        scaled[i] = ldexp(weights[i], -it.exponent)
    it.weights = scaled


cdef kmeans_c_status finish(Request* it, Status status, double* inertia) noexcept nogil:
    """An inertia, unless NULL, is put back on the scale of the caller's weights."""
    fail(&it.call, status)
    if inertia and it.call.status == OK:
        inertia[0] = ldexp(inertia[0], it.exponent)
        if not isfinite(inertia[0]):
            fail(&it.call, NOT_FINITE)
    return <kmeans_c_status>end_call(&it.call)


cdef kmeans_c_status fit(const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
                         void* centres, int32_t* labels, kmeans_c_summary* summary) noexcept nogil:
    cdef Request it
    if not accept(&it, rows, k, params, centres, labels, True):
        return finish(&it, OK, NULL)
    params = it.params
    cdef Py_ssize_t n_init = params.n_init or (10 if params.init == KMEANS_C_RANDOM else 1)
    cdef Settings settings = Settings(
        <Method>params.init, 1 if params.init == KMEANS_C_GIVEN else n_init, params.max_iter,
        params.tol, params.seed, params.n_threads, False, params.refine != 0,
        params.progress != NULL,
    )
    cdef Clustering best = Clustering(it.centres, labels, NULL, 0, 0, 0)
    cdef Status status = driver.fit(&it.rows, it.weights, &settings, &it.callbacks, &best)
    if summary == NULL:
        return finish(&it, status, NULL)
    summary[0] = kmeans_c_summary(best.inertia, best.n_iter, best.populated)
    return finish(&it, status, &summary.inertia)


cdef kmeans_c_status predict(const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
                             const void* centres, int32_t* labels, double* inertia) noexcept nogil:
    cdef Request it
    cdef Status status = OK
    if accept(&it, rows, k, params, centres, labels, False):
        status = assign_and_sum(&it.rows, it.weights, &it.centres, it.params.n_threads,
                                &it.callbacks, Step(labels, inertia, NULL, NULL, NULL))
    return finish(&it, status, inertia)


cdef kmeans_c_status transform(const kmeans_c_rows* rows, ptrdiff_t k,
                               const kmeans_c_params* params, const void* centres,
                               void* result) noexcept nogil:
    cdef Request it
    if not accept(&it, rows, k, params, centres, result, False):
        return finish(&it, OK, NULL)
    cdef Rows out = dense_rows(result, rows.n, k, it.rows.single)
    return finish(&it, distances.transform(&it.rows, &it.centres, it.params.n_threads,
                                           &it.callbacks, &out), NULL)


cdef kmeans_c_status plus_plus(const kmeans_c_rows* rows, ptrdiff_t k,
                               const kmeans_c_params* params, void* centres,
                               ptrdiff_t* indices) noexcept nogil:
    cdef Request it
    if not accept(&it, rows, k, params, centres, centres, True):
        return finish(&it, OK, NULL)
    cdef Py_ssize_t* chosen = <Py_ssize_t*>indices if indices else new_counts(&it.call, k)
    if it.call.status:
        return finish(&it, OK, NULL)
    return finish(&it, driver.seed_only(&it.rows, it.weights, PLUS_PLUS, 0, it.params.seed,
                                        it.params.n_threads, &it.callbacks, &it.centres, chosen),
                  NULL)


cdef kmeans_c_status step(const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
                          void* centres, int32_t* labels, double* inertia,
                          double* shift) noexcept nogil:
    cdef Request it
    cdef Outcome outcome
    if not accept(&it, rows, k, params, centres, labels, True):
        return finish(&it, OK, NULL)
    cdef Status status = lloyd_step(&it.rows, it.weights, &it.centres, False, it.params.n_threads,
                                    &it.callbacks, labels, &outcome)
    if inertia:
        inertia[0] = outcome.inertia
    if shift:
        shift[0] = outcome.shift
    return finish(&it, status, inertia)


cdef kmeans_c_status silhouette(const kmeans_c_rows* rows, ptrdiff_t k,
                                const kmeans_c_params* params, const int32_t* labels,
                                double* score, double* each) noexcept nogil:
    cdef Request it
    if not accept(&it, rows, k, params, labels, score, False):
        return finish(&it, OK, NULL)
    cdef double unit = ldexp(1, min(-it.exponent, 1000))
    check_labels(&it, labels, k, unit)
    each = each if each else new_doubles(&it.call, rows.n)
    if it.call.status:
        return finish(&it, OK, NULL)
    cdef Status status = silhouettes(&it.rows, it.weights, unit, labels, k, it.params.n_threads,
                                     &it.callbacks, each)
    if status == OK:
        score[0] = weighted_total(each, it.weights, rows.n) / (
            weighted_total(it.weights, NULL, rows.n) if it.weights else rows.n
        )
    return finish(&it, status, NULL)


cdef void check_labels(Request* it, const int32_t* labels, Py_ssize_t k,
                       double unit) noexcept nogil:
    cdef Py_ssize_t* seen = new_counts(&it.call, k)
    cdef Py_ssize_t i, clusters = 0
    cdef bint repeated = False
    if it.call.status:
        return
    memset(seen, 0, k * sizeof(Py_ssize_t))
    for i in range(it.rows.n):
        if not 0 <= labels[i] < k:
            clusters = 0
            break
        if it.weights == NULL or it.weights[i] > 0:
            repeated |= seen[labels[i]] != 0 or (it.weights != NULL and it.weights[i] > unit)
            clusters += not seen[labels[i]]
            seen[labels[i]] = True
    if clusters < 2 or not repeated:
        fail(&it.call, <Status>KMEANS_C_BAD_LABELS)


cdef kmeans_c_api API = kmeans_c_api(KMEANS_C_VERSION, sizeof(kmeans_c_api), message, init_params,
                                     fit, predict, transform, plus_plus, step, silhouette)
table = PyCapsule_New(&API, "kmeans_c._capi.table", NULL)

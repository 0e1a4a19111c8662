"""The one driver: tolerance, seeding, Lloyd, refinement and restarts, all on one screen."""

from libc.string cimport memcpy, memset

from . cimport seeding
from .assign cimport inertia
from .calls cimport (
    REFINED, SEEDED, Call, Progress, begin_call, end_call, new_doubles, new_ints, new_rows,
    release, report,
)
from .costs cimport Demand, pass_cycles
from .lloyd cimport Lloyd, lloyd, open_lloyd
from .random cimport Random, open_random
from .refine cimport Refiner, breathing_depth, open_refiner, refine
from .rows cimport Data, copy_rows, has_weight, in_blocks
from .screens cimport Screen, open_screen
from .seeding cimport Seeder, open_seeder, seeding_demand, usual_trials
from .spread cimport mean_variance, refuse_underflow
from .threads cimport team_size

# What a run of Lloyd's algorithm typically comes to, in full passes, once bounds have skipped.
cdef double LLOYD_PASSES = 10
cdef double REFINING_RUNS = 20


cdef Status fit(const Rows* rows, const double* weights, const Settings* settings,
                const Callbacks* callbacks, Clustering* best) noexcept nogil:
    """Fill in `best`, whose arrays the caller owns. Its centres have the rows' float type."""
    cdef Py_ssize_t _restart, k = best.centres.n, trials = usual_trials(settings.method, k)
    cdef Data data = in_blocks(rows[0], weights, k)
    cdef double passes = min(settings.max_iter + 1.0, LLOYD_PASSES)
    cdef Py_ssize_t spare = breathing_depth(rows, k) if settings.refine else 0
    if settings.refine:
        passes *= REFINING_RUNS
    cdef Demand demand = seeding_demand(k, trials)
    demand = Demand(settings.n_init * (demand.passes + passes),
                    settings.n_init * (demand.scores + passes * k))
    cdef Call call = begin_call(team_size(settings.threads, pass_cycles(rows, k) * 4), callbacks)

    refuse_underflow(&call, &data)
    cdef double tolerance = settings.tol * mean_variance(&call, &data) if settings.tol else 0
    cdef Screen screen
    cdef Random random
    cdef Seeder seeder
    cdef Lloyd iterations
    cdef Refiner refiner
    open_screen(&screen, &call, &data, max(k + spare, trials), demand)
    open_random(&random, &call, settings.seed)
    open_seeder(&seeder, &screen, &random, settings.method, k, trials)
    open_lloyd(&iterations, &screen, k, spare, settings.max_iter, tolerance, settings.spherical)
    if settings.refine:
        open_refiner(&refiner, &iterations, k, settings.tol)

    cdef Clustering other
    if settings.n_init > 1:
        other = Clustering(new_rows(&call, k, rows), new_ints(&call, rows.n), NULL, 0, 0, 0)
        if best.squares:
            other.squares = new_doubles(&call, rows.n)
    run_once(settings, &seeder, &iterations, &refiner, best)
    for _restart in range(1, settings.n_init):
        run_once(settings, &seeder, &iterations, &refiner, &other)
        if call.status:
            break
        # The same partition can differ in inertia by rounding, and that is no improvement.
        if other.inertia < best.inertia and (
            settings.refine or not same_partition(&call, &data, &other, best)
        ):
            copy_rows(&best.centres, &other.centres)
            memcpy(best.labels, other.labels, rows.n * sizeof(int32_t))
            if best.squares:
                memcpy(best.squares, other.squares, rows.n * sizeof(double))
            best.inertia, best.n_iter = other.inertia, other.n_iter
    best.populated = count_populated(&call, &data, best)
    return end_call(&call)


cdef void run_once(const Settings* settings, Seeder* seeder, Lloyd* iterations, Refiner* refiner,
                   Clustering* result) noexcept nogil:
    cdef Screen* screen = seeder.screen
    cdef bint labelled = seeding.seed(seeder, &result.centres, result.labels)
    if settings.verbose:
        report(screen.call, Progress(SEEDED, 0, 0, 0, 0, 0))
    result.n_iter = lloyd(iterations, &result.centres, result.labels, labelled, settings.verbose)
    result.inertia = inertia(&iterations.assigner, result.squares)
    if settings.refine:
        result.inertia = refine(refiner, &result.centres, result.inertia)
        if settings.verbose:
            report(screen.call, Progress(REFINED, 0, 0, result.inertia, 0, 0))


cdef int32_t* new_unset(Call* call, Py_ssize_t count) noexcept nogil:
    cdef int32_t* table = new_ints(call, count)
    if table:
        memset(table, -1, count * sizeof(int32_t))
    return table


cdef bint same_partition(Call* call, const Data* data, const Clustering* a,
                         const Clustering* b) noexcept nogil:
    cdef Py_ssize_t i, k = a.centres.n
    cdef int32_t* a_to_b = new_unset(call, 2 * k)
    if call.status:
        return True
    cdef int32_t* b_to_a = a_to_b + k
    cdef bint same = True
    for i in range(data.rows.n):
        if has_weight(data, i) and a_to_b[a.labels[i]] != b.labels[i]:
            if a_to_b[a.labels[i]] >= 0 or b_to_a[b.labels[i]] >= 0:
                same = False
                break
            a_to_b[a.labels[i]], b_to_a[b.labels[i]] = b.labels[i], a.labels[i]
    release(call, a_to_b)
    return same


cdef Py_ssize_t count_populated(Call* call, const Data* data,
                                const Clustering* result) noexcept nogil:
    cdef Py_ssize_t i, populated = 0
    cdef int32_t* unseen = new_unset(call, result.centres.n)
    if call.status:
        return 0
    for i in range(data.rows.n):
        if has_weight(data, i) and unseen[result.labels[i]]:
            unseen[result.labels[i]] = 0
            populated += 1
            if populated == result.centres.n:
                break
    return populated


cdef Status seed_only(const Rows* rows, const double* weights, Method method, Py_ssize_t trials,
                      int64_t seed, int threads, const Callbacks* callbacks, Rows* centres,
                      Py_ssize_t* indices) noexcept nogil:
    """With 0 `trials`, the seeds are those that `fit` would start from."""
    cdef Py_ssize_t k = centres.n
    cdef Data data = in_blocks(rows[0], weights, k)
    cdef Call call = begin_call(team_size(threads, pass_cycles(rows, k) * 4), callbacks)
    cdef Screen screen
    cdef Random random
    cdef Seeder seeder
    trials = trials or usual_trials(method, k)
    refuse_underflow(&call, &data)
    open_screen(&screen, &call, &data, trials, seeding_demand(k, trials))
    open_random(&random, &call, seed)
    open_seeder(&seeder, &screen, &random, method, k, trials)
    seeding.seed(&seeder, centres, new_ints(&call, rows.n))
    if not call.status:
        memcpy(indices, seeder.chosen, k * sizeof(Py_ssize_t))
    return end_call(&call)

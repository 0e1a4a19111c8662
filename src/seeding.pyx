"""Starting centres. Each method draws the same random numbers as scikit-learn's."""

from libc.math cimport isfinite, log

from .calls cimport CANCELLED, NOT_FINITE, fail, keep_going, new_counts, new_doubles
from .costs cimport worth_postings
from .coverage cimport add_best, open_coverage, start_cover
from .masses cimport (
    largest, open_masses, remove_row, sample, sample_by_weight, summarise_all, total_mass
)
from .postings cimport add_by_postings, open_postings
from .random cimport draw
from .rows cimport copy_row
from .threads cimport run


cdef Py_ssize_t usual_trials(Method method, Py_ssize_t k) noexcept nogil:
    """How many candidates are tried for each seed."""
    return 2 + <Py_ssize_t>log(k) if method == PLUS_PLUS else 1 if method == FARTHEST else 0


cdef Demand seeding_demand(Py_ssize_t k, Py_ssize_t trials) noexcept nogil:
    return Demand(k - 1 if trials else 0, (k - 1.0) * trials)


cdef void open_seeder(Seeder* it, Screen* screen, Random* random, Method method, Py_ssize_t k,
                      Py_ssize_t trials) noexcept nogil:
    it.call = screen.call
    it.screen = screen
    it.random = random
    it.method = method
    it.trials = trials
    if method == GIVEN or method == CALLBACK:
        return
    it.uniforms = new_doubles(it.call, max(k, trials))
    it.drawn = new_counts(it.call, max(k, trials))
    it.chosen = new_counts(it.call, k)
    open_masses(&it.masses, it.call, screen.data, by_peak=method == FARTHEST)
    it.posted = method != RANDOM and worth_postings(&screen.data.rows, k, trials)
    if it.posted:
        open_postings(&it.postings, &it.masses, trials)
    elif method != RANDOM:
        open_coverage(&it.coverage, screen, &it.masses, k, trials)


cdef bint seed(Seeder* it, Rows* centres, int32_t* labels) noexcept nogil:
    """Return whether that also gave each row the label of its nearest seed."""
    if it.call.status or it.method == GIVEN:
        return False
    if it.method == CALLBACK:
        if not it.call.callbacks.start(it.call.callbacks.context, centres):
            fail(it.call, CANCELLED)
    elif it.method == RANDOM:
        pick_at_random(it, centres)
    else:
        spread_out(it, centres, labels)
        return not it.posted
    return False


cdef void spread_out(Seeder* it, Rows* centres, int32_t* labels) noexcept nogil:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), or always the farthest row."""
    cdef Py_ssize_t c, t
    draw(it.random, it.uniforms, 1)
    if it.call.status:
        return
    it.chosen[0] = sample_by_weight(it.screen.data, it.uniforms[0])
    if it.posted:
        it.postings.seeds = 0
        add_by_postings(&it.postings, it.chosen, 1)
    else:
        start_cover(&it.coverage, centres, labels, it.chosen[0])
    refuse_overflow(it)
    for c in range(1, centres.n):
        if it.method == PLUS_PLUS:
            draw(it.random, it.uniforms, it.trials)
        if it.call.status:
            return
        if it.method == FARTHEST:
            it.drawn[0] = largest(&it.masses)
        else:
            for t in range(it.trials):
                it.drawn[t] = sample(&it.masses, it.uniforms[t])
        if it.posted:
            it.chosen[c] = add_by_postings(&it.postings, it.drawn, it.trials)
        else:
            it.chosen[c] = add_best(&it.coverage, it.drawn)
        refuse_overflow(it)
    if it.posted:  # which needed no dense copies on the way
        it.centres = centres
        run(it.call, copy_seed, it, centres.n, <double>centres.n * centres.d)


cdef inline void refuse_overflow(Seeder* it) noexcept nogil:
    if not it.call.status and not isfinite(total_mass(&it.masses)):
        fail(it.call, NOT_FINITE)


cdef void copy_seed(void* job, Py_ssize_t c, int thread) noexcept nogil:
    cdef Seeder* it = <Seeder*>job
    copy_row(it.centres, c, &it.screen.data.rows, it.chosen[c])


cdef void pick_at_random(Seeder* it, Rows* centres) noexcept nogil:
    """Different rows, by weight: draw as many as are missing, drop repeats, and again."""
    cdef Masses* unchosen = &it.masses
    cdef Py_ssize_t i, missing, found = 0
    cdef bint exhausted
    for i in range(unchosen.data.rows.n):
        unchosen.values[i] = 1
    summarise_all(unchosen)
    while found < centres.n:
        missing = centres.n - found
        draw(it.random, it.uniforms, missing)
        for i in range(missing):
            if not keep_going(it.call, 0):
                return
            it.drawn[i] = sample(unchosen, it.uniforms[i])
        exhausted = total_mass(unchosen) == 0  # too few rows have weight: repeat one
        for i in range(missing):
            if unchosen.values[it.drawn[i]] or exhausted:
                remove_row(unchosen, it.drawn[i])
                it.chosen[found] = it.drawn[i]
                copy_row(centres, found, &unchosen.data.rows, it.drawn[i])
                found += 1

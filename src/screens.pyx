"""Screens: fast scores with a proven error, which rule centres out and decide nothing else.

Whatever the precision, a user prepares the centres, scores a tile of rows, and hands the
scores to the kernels in simd/tile_rank.h for bounds and candidates.
"""

from libc.math cimport INFINITY
from libc.string cimport memset

from .calls cimport allocate, new_doubles, new_floats, release
from .centres cimport note_norms, tabulate, with_norms
from .costs cimport (
    cheapest_plan, finer_plan, pass_cycles, recheck_cycles, record_words, setup_cycles, tile_cycles
)
from .frames cimport find_frame, sparse_scale
from .rows cimport MAX_BLOCK, ceil_div, dense_rows, point_at
from .simd cimport EXACT, HALF_NORM, MAX_TERMS, MAX_TILE, PAD, RESIDUAL, list_range, relative_error
from .threads cimport run

# Rechecks thin out as seeds are added and centres settle, so a change of screen can wait.
cdef double PATIENCE = 2


cdef struct Preparation:
    Screen* screen
    const Rows* centres
    const int32_t* order


cdef void open_screen(Screen* screen, Call* call, const Data* data, Py_ssize_t most_centres,
                      Demand demand) noexcept nogil:
    cdef Py_ssize_t d = data.rows.d, tile_rows = call.kernels.tile_rows
    cdef bint sparse = data.rows.indptr != NULL
    cdef Py_ssize_t most_words = record_words((most_centres if sparse else d) + MAX_TILE, FLOAT32)
    cdef Rows room = dense_rows(NULL, most_centres, d, False)
    cdef Plan plan = cheapest_plan(call.kernels, &data.rows, demand)
    cdef Desk* desk
    cdef int thread
    screen[0] = Screen(call, data, plan, 0, NULL, 1, NULL, with_norms(call, &room, &data.rows),
                       NULL, <Desk*>allocate(call, call.threads, sizeof(Desk)), 0)
    if call.status:
        return
    memset(screen.desks, 0, call.threads * sizeof(Desk))
    if plan.precision == EXACT:
        return

    screen.origin = new_doubles(call, d + 8)
    screen.centres = new_floats(call, (d + 8 if sparse else most_centres) * most_words)
    for thread in range(call.threads):
        desk = &screen.desks[thread]
        desk.scored.tile = new_floats(call, most_words * tile_rows)
        desk.scored.scores = new_floats(call, (most_centres + 8) * tile_rows)
        desk.candidates = <Candidate*>allocate(call, most_centres + 1, sizeof(Candidate))
    if call.status:
        return
    if sparse:
        screen.scale = sparse_scale(&data.rows)
        return
    memset(screen.origin + d, 0, 8 * sizeof(double))
    screen.scale = find_frame(call.kernels, &data.rows, screen.origin)
    adopt(screen, plan)


cdef void adopt(Screen* screen, Plan plan) noexcept nogil:
    cdef const Data* data = screen.data
    release(screen.call, screen.records)
    screen.plan = plan
    screen.words = record_words(data.rows.d, plan.precision)
    screen.records = NULL
    screen.debt = 0
    if plan.copied:
        screen.records = new_floats(screen.call, data.rows.n * (screen.words - HALF_NORM) + PAD)
        run(screen.call, copy_block, screen, data.blocks, pass_cycles(&data.rows, 1))


cdef void record(const Screen* screen, const Rows* rows, const int32_t* listed, Py_ssize_t count,
                 float* records, bint are_centres, int thread) noexcept nogil:
    cdef float* tile = screen.desks[thread].scored.tile
    cdef Py_ssize_t at = 0, tile_rows = screen.call.kernels.tile_rows
    cdef Py_ssize_t first = 0 if are_centres else HALF_NORM, words = screen.words - first
    while at < count:
        encode_tile(screen, rows, listed + at, tile, not are_centres)
        screen.call.kernels.store_records(tile + first * tile_rows, words,
                                          min(tile_rows, count - at), records + at * words)
        at += tile_rows


cdef void copy_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Screen* screen = <Screen*>job
    cdef Rows rows = block_rows(screen.data, block)
    cdef int32_t listed[MAX_BLOCK + PAD]
    list_range(listed, rows.n)
    record(screen, &rows, listed, rows.n, records_of(screen, block), False, thread)


cdef void prepare_some(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Preparation* it = <Preparation*>job
    cdef Py_ssize_t first = index * MAX_TILE
    record(it.screen, it.centres, it.order + first, min(MAX_TILE, it.centres.n - first),
           it.screen.centres + first * it.screen.words, True, thread)


cdef void prepare_centres(Screen* screen, const Rows* centres, const int32_t* order) noexcept nogil:
    """Encode the centres. The screen knows them by their place in `order`, a padded list."""
    cdef Preparation job = Preparation(screen, centres, order)
    point_at(&screen.targets, centres)
    note_norms(screen.call, &screen.targets)
    if screen.plan.precision == EXACT or screen.call.status:
        return
    if screen.targets.norms:  # CSR rows have one group of bounds, so `order` is the centres' own
        screen.words = tabulate(screen.call, &screen.targets, screen.scale, screen.centres)
    else:
        run(screen.call, prepare_some, &job, ceil_div(centres.n, MAX_TILE), pass_cycles(centres, 1))


cdef Error error_for(const Screen* screen, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """The error of scores against these prepared centres; simd/tile_rank.h derives it."""
    cdef Py_ssize_t c, d = screen.data.rows.d
    cdef bint sparse = screen.data.rows.indptr != NULL
    cdef Error error = Error(relative_error(d), 0)
    cdef float half_norm, residual = 0
    if screen.plan.precision == EXACT or screen.call.status or (d > MAX_TERMS and not sparse):
        return Error(0, INFINITY)
    for c in range(first, first + count):
        if sparse:
            half_norm = screen.centres[d * screen.words + c]
        else:
            half_norm = screen.centres[c * screen.words + HALF_NORM]
            residual = screen.centres[c * screen.words + RESIDUAL]
        if not half_norm + residual < 2.0**100:
            return Error(0, INFINITY)
        error.residual = max(error.residual, residual)
    return error


cdef bint review(Screen* screen, double extrapolation) noexcept nogil:
    """Change to a finer screen once rechecks have cost well more than the change would.

    The work since the last review counts `extrapolation` times. Returns whether the
    screen changed, in which case the centres need preparing again.
    """
    cdef const Rows* rows = &screen.data.rows
    cdef Plan finer = finer_plan(screen.plan)
    cdef Desk* desk
    cdef int thread
    if screen.call.status or finer.precision == screen.plan.precision:
        return False
    for thread in range(screen.call.threads):
        desk = &screen.desks[thread]
        screen.debt += extrapolation * (
            desk.wasted_pairs * recheck_cycles(rows, screen.plan)
            + tile_cycles(screen.call.kernels, rows, screen.plan, desk.screened)
            - tile_cycles(screen.call.kernels, rows, finer, desk.screened)
        )
        desk.wasted_pairs = 0
        desk.screened = Demand(0, 0)
    screen.debt = max(screen.debt, 0)
    if screen.debt <= PATIENCE * setup_cycles(screen.call.kernels, rows, finer):
        return False
    adopt(screen, finer)
    return True

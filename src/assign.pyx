"""Each row's nearest centre: bounds skip, the screen rules out, the reference decides."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from .bounds cimport (
    forget, form_groups, members, note_drift, open_bounds, set_count, upper_bounds
)
from .calls cimport Call, allocate, new_counts, new_ints
from .costs cimport MAX_GROUPS, group_count, pass_cycles
from .direct cimport Nearest, nearest_of
from .distance cimport measure
from .gaps cimport choose_horizon, gap_of, note_closings
from .handicap cimport handicap_tile
from .recheck cimport Recheck, challenge, settle
from .rows cimport MAX_BLOCK, Data, block_rows, some_rows
from .screens cimport (
    Desk, begin_scan, bound_above, bound_below, error_for, prepare_centres, review, score_tile,
    warm_up,
)
from .simd cimport (
    EXACT, FLOAT32, MAX_TILE, PAD, Kernels, first_lanes, list_range, lowest_bit, pad_list
)
from .threads cimport fetch_and_add, run

cdef enum:
    PILOT_TILES = 32
    PILOT_SHARE = 64  # and at most one tile in so many


cdef struct Block:
    Assigner* assigner
    Py_ssize_t index
    Desk* desk
    bint in_order  # whether the screen knows the centres by their own numbers
    Recheck recheck  # also holds the block's rows, labels and bounds


cdef void open_assigner(Assigner* it, Screen* screen, Py_ssize_t most,
                        bint remembers) noexcept nogil:
    """For up to `most` centres. Only an assigner that `remembers` can `reassign`."""
    cdef Call* call = screen.call
    cdef const Data* data = screen.data
    it.screen, it.handicap = screen, NULL
    if remembers:
        open_bounds(&it.bounds, call, data, most,
                    group_count(call.kernels, &data.rows, most, screen.plan), kept=True)
        it.moves = Moves(new_ints(call, 3 * data.rows.n), new_counts(call, data.blocks),
                         new_counts(call, data.blocks), 0)
    else:
        open_bounds(&it.bounds, call, data, most, 1, kept=False)
    it.errors = <Error*>allocate(call, it.bounds.most_groups, sizeof(Error))


cdef void assign(Assigner* it, const Rows* centres, int32_t* labels, bint labelled) noexcept nogil:
    """Compare every row with every centre, unless the rows are rightly `labelled` already."""
    cdef Screen* screen = it.screen
    cdef Py_ssize_t blocks = screen.data.blocks
    it.centres = centres
    it.labels = labels
    it.grouped = False
    it.moves.total = screen.data.rows.n
    if screen.call.status:
        return
    it.bounds.k = 0
    set_count(&it.bounds, centres.n)
    choose_horizon(&it.bounds, screen.call, &screen.data.rows, centres, screen.scale)
    prepare(it)
    if labelled:
        run(screen.call, forget_block, it, blocks, screen.data.rows.n * it.bounds.groups)
        return
    if screen.plan.precision < FLOAT32:
        pilot(it)
    run(screen.call, assign_block, it, blocks, pass_cycles(&screen.data.rows, centres.n))


cdef void pilot(Assigner* it) noexcept nogil:
    """A few tiles, from all over the rows, show whether a coarse screen decides enough."""
    cdef const Data* data = it.screen.data
    cdef double all_tiles = data.rows.n / <double>it.screen.call.kernels.tile_rows
    it.samples = <Py_ssize_t>min(all_tiles / PILOT_SHARE, data.blocks, PILOT_TILES)
    if it.samples < 4:
        return
    run(it.screen.call, sample_block, it, it.samples,
        pass_cycles(&data.rows, it.centres.n) * it.samples / all_tiles)
    if review(it.screen, all_tiles / it.samples):
        prepare(it)


cdef void reassign(Assigner* it, const double* shifts) noexcept nogil:
    """Bring the labels up to date after the centres moved by these squared distances.

    Centres may also have been added at the end, with an infinite shift, or dropped again.
    """
    cdef Call* call = it.screen.call
    cdef const Data* data = it.screen.data
    if call.status:
        return
    if not it.grouped:
        form_groups(&it.bounds, call, it.centres)
        it.grouped = True
    set_count(&it.bounds, it.centres.n)
    note_drift(&it.bounds, shifts, it.screen.scale)
    if it.bounds.gaps:
        note_closings(&it.bounds, call, it.centres, it.screen.scale)
    review(it.screen, 1)
    prepare(it)
    it.moves.total = 0
    run(call, reassign_block, it, data.blocks, pass_cycles(&data.rows, it.centres.n) / 2)


cdef double inertia(const Assigner* it, double* each) noexcept nogil:
    """Of the present labels. Also fills in `each` row's squared distance, unless that is NULL."""
    return measure(it.screen.call, it.screen.data, &it.screen.targets, it.labels, each)


cdef void prepare(Assigner* it) noexcept nogil:
    cdef Py_ssize_t g
    prepare_centres(it.screen, it.centres, it.bounds.order)
    if it.screen.call.status:
        return
    if not it.grouped:
        it.errors[0] = error_for(it.screen, 0, it.centres.n)
        if it.handicap and not it.handicap.screenable:
            it.errors[0].residual = INFINITY
        return
    for g in range(it.bounds.groups):
        it.errors[g] = error_for(it.screen, g * it.bounds.group_size, members(&it.bounds, g))


cdef void forget_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Assigner* it = <Assigner*>job
    forget(&it.bounds, it.screen.data, block * it.screen.data.block,
           block_rows(it.screen.data, block).n)


cdef void open_block(Block* block, Assigner* it, Py_ssize_t index, int thread) noexcept nogil:
    cdef Recheck* recheck = &block.recheck
    block.assigner = it
    block.index = index
    block.desk = &it.screen.desks[thread]
    block.in_order = not it.grouped or it.bounds.most_groups == 1
    recheck.call = it.screen.call
    recheck.rows = block_rows(it.screen.data, index)
    recheck.start = index * it.screen.data.block
    recheck.centres = &it.screen.targets
    recheck.handicap = it.handicap
    recheck.labels = it.labels + recheck.start
    recheck.upper = upper_bounds(&it.bounds, index, thread)
    recheck.lower = recheck.upper + it.bounds.stride
    recheck.stride = it.bounds.stride if it.grouped else 0
    recheck.group_of = it.bounds.group_of
    recheck.scale = it.screen.scale
    recheck.settled = recheck.queued = 0
    memset(recheck.challenged, 0, recheck.rows.n)


cdef void sample_block(void* job, Py_ssize_t sample, int thread) noexcept nogil:
    cdef Assigner* it = <Assigner*>job
    cdef Block block
    cdef int32_t listed[MAX_TILE + PAD]
    open_block(&block, it, sample * it.screen.data.blocks // it.samples, thread)
    cdef Py_ssize_t n = min(block.recheck.rows.n, it.screen.call.kernels.tile_rows)
    list_range(listed, n)
    scan(&block, listed, n, 0, True)
    block.desk.wasted_pairs += block.recheck.settled


cdef void assign_block(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Assigner* it = <Assigner*>job
    cdef Block block
    cdef int32_t listed[MAX_BLOCK + PAD]
    cdef Py_ssize_t group
    open_block(&block, it, index, thread)
    cdef Py_ssize_t n = block.recheck.rows.n
    list_range(listed, n)
    scan(&block, listed, n, 0, True)
    if it.bounds.gaps:
        note_gaps(&block, listed, n)
    for group in range(1, it.bounds.groups):
        memcpy(block.recheck.lower + group * it.bounds.stride, block.recheck.lower,
               n * sizeof(float))
    block.desk.wasted_pairs += block.recheck.settled


cdef void note_gaps(Block* block, const int32_t* listed, Py_ssize_t count) noexcept nogil:
    cdef float* gaps = block.assigner.bounds.gaps + block.recheck.start
    cdef const float* lower = block.recheck.lower
    cdef const float* upper = block.recheck.upper
    cdef float horizon = block.assigner.bounds.horizon
    cdef Py_ssize_t i
    if count == block.recheck.rows.n:  # which the compiler can do in vectors
        for i in range(count):
            gaps[i] = gap_of(lower[i], upper[i], horizon)
        return
    for i in range(count):
        gaps[listed[i]] = gap_of(lower[listed[i]], upper[listed[i]], horizon)


cdef void reassign_block(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Assigner* it = <Assigner*>job
    cdef const Bounds* bounds = &it.bounds
    cdef const Kernels* kernels = it.screen.call.kernels
    cdef Block block
    cdef int32_t doubtful[MAX_BLOCK + PAD]
    cdef int32_t previous[MAX_BLOCK]
    open_block(&block, it, index, thread)

    cdef const int32_t* labels = block.recheck.labels
    cdef Py_ssize_t i, count, n = block.recheck.rows.n
    if bounds.gaps:
        count = kernels.narrow(labels, n, bounds.closing, bounds.most,
                               bounds.gaps + block.recheck.start, doubtful)
    else:
        count = kernels.loosen(labels, n, bounds.drift, bounds.most, bounds.group_drift,
                               bounds.groups, block.recheck.upper, block.recheck.lower,
                               bounds.stride, doubtful)
    warm_up(it.screen, index, doubtful, count)
    for i in range(count):
        previous[i] = labels[doubtful[i]]
    if bounds.gaps:
        scan(&block, doubtful, count, 0, True)
        note_gaps(&block, doubtful, count)
    elif count:
        scan_groups(&block, doubtful, previous, count)
    note_moves(&block, doubtful, previous, count)


cdef void note_moves(Block* block, int32_t* rows, int32_t* previous,
                     Py_ssize_t count) noexcept nogil:
    cdef Moves* moves = &block.assigner.moves
    cdef const int32_t* labels = block.recheck.labels
    cdef Py_ssize_t i, moved = 0
    cdef int32_t row, source
    for i in range(count):
        row, source = rows[i], previous[i]
        rows[moved], previous[moved] = row, source
        moved += labels[row] != source
    moves.counts[block.index] = moved
    moves.starts[block.index] = 3 * fetch_and_add(&moves.total, moved) if moved else 0
    cdef int32_t* lists = moves.lists + moves.starts[block.index]
    for i in range(moved):
        lists[i], lists[moved + i], lists[2 * moved + i] = rows[i], previous[i], labels[rows[i]]
    block.desk.wasted_pairs += block.recheck.settled - 2 * moved


cdef void scan_groups(Block* block, const int32_t* doubtful, const int32_t* labels,
                      Py_ssize_t count) noexcept nogil:
    """Each row's own group first: the tight upper bound then rules out most others."""
    cdef const Bounds* bounds = &block.assigner.bounds
    cdef Recheck* recheck = &block.recheck
    cdef int32_t listed[MAX_BLOCK + PAD]
    cdef int32_t heads[MAX_GROUPS]
    cdef int32_t links[MAX_BLOCK]
    cdef Py_ssize_t i, group, found
    for group in range(bounds.groups):
        heads[group] = -1
    for i in reversed(range(count)):
        group = bounds.group_of[labels[i]]
        links[i] = heads[group]
        heads[group] = i
    for group in range(bounds.groups):
        found, i = 0, heads[group]
        while i >= 0:
            listed[found] = doubtful[i]
            found, i = found + 1, links[i]
        scan(block, listed, found, group, True)
    for group in range(bounds.groups):
        found = recheck.call.kernels.overlapping(recheck.lower + group * bounds.stride,
                                                 recheck.upper, recheck.rows.n, listed)
        scan(block, listed, found, group, False)


cdef void scan(Block* block, int32_t* listed, Py_ssize_t count, Py_ssize_t group,
               bint at_home) noexcept nogil:
    """Compare the listed rows with a group of centres, and renew their bounds for it.

    `at_home`, the group holds each row's label, so the best of it replaces that label.
    Elsewhere a centre has to win by the reference distance.
    """
    if count == 0:
        return
    cdef Assigner* it = block.assigner
    cdef Py_ssize_t at = 0, first = group * it.bounds.group_size
    cdef Py_ssize_t tile_rows = it.screen.call.kernels.tile_rows
    cdef float* lower = block.recheck.lower + group * it.bounds.stride
    if it.screen.plan.precision == EXACT:
        compare_with_all(&block.recheck, listed, count)
        return
    pad_list(listed, count)
    begin_scan(block.desk, count, members(&it.bounds, group) if it.grouped else it.bounds.k,
               it.errors[group])
    while at < count:
        score_tile(it.screen, block.desk, block.index, listed + at, first)
        if it.handicap:
            handicap_tile(it.handicap, it.screen.call.kernels, &block.desk.scored,
                          block.recheck.start, listed + at)
        judge_tile(block, listed + at, min(tile_rows, count - at), it.bounds.order + first, lower,
                   at_home)
        at += tile_rows
    settle(&block.recheck)


cdef inline void judge_tile(Block* block, const int32_t* listed, Py_ssize_t count,
                            const int32_t* centres, float* lower, bint at_home) noexcept nogil:
    cdef const Kernels* kernels = block.recheck.call.kernels
    cdef Desk* desk = block.desk
    cdef int32_t* labels = block.recheck.labels
    cdef float* upper = block.recheck.upper
    cdef int32_t best[MAX_TILE]
    cdef float above[MAX_TILE]
    cdef float below[MAX_TILE]
    cdef Py_ssize_t i, found = 0
    cdef uint32_t lanes, in_doubt = first_lanes(count)

    if at_home:
        in_doubt &= kernels.rank(&desk.scored, best, above, below)
        if not in_doubt and block.in_order and listed[count - 1] - listed[0] == count - 1:
            # Certain and consecutive rows, as most are in a full pass.
            memcpy(labels + listed[0], best, count * sizeof(int32_t))
            memcpy(upper + listed[0], above, count * sizeof(float))
            memcpy(lower + listed[0], below, count * sizeof(float))
            return
        for i in range(count):
            labels[listed[i]] = centres[best[i]]
            upper[listed[i]] = above[i]
    else:
        for i in range(kernels.tile_rows):
            above[i] = upper[listed[i]]
    if in_doubt:
        found = kernels.sift(&desk.scored, above, below, desk.candidates)
    for i in range(count):
        lower[listed[i]] = below[i]

    for i in range(found):
        lanes = desk.candidates[i].lanes & first_lanes(count)
        while lanes:
            challenge(&block.recheck, listed[lowest_bit(lanes)], centres[desk.candidates[i].centre])
            lanes &= lanes - 1


cdef void compare_with_all(Recheck* it, const int32_t* listed, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    cdef Rows row
    cdef Nearest found
    cdef int32_t c
    if it.handicap:
        for i in range(count):
            it.labels[listed[i]] = 0
            for c in range(1, it.centres.n):
                challenge(it, listed[i], c)
        settle(it)
        return
    for i in range(count):
        row = some_rows(&it.rows, listed[i], 1)
        found = nearest_of(it.call, &row, it.centres)
        it.labels[listed[i]] = found.label
        it.upper[listed[i]] = bound_above(found.best, it.scale)
        it.lower[listed[i]] = bound_below(found.second, it.scale)

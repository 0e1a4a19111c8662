"""Adding seeds one by one, each the candidate that lowers the potential the most.

The potential is the weighted sum of squared distances to the nearest seed, and a
candidate's gain is its fall. The screen bounds all the gains in one pass. Reference
distances are computed only to part gains that overlap, and for the rows the winner takes.
"""

from libc.math cimport INFINITY, isfinite
from libc.string cimport memset

from . cimport distance
from .calls cimport (
    NOT_FINITE, Call, allocate, fail, new_counts, new_doubles, new_floats, new_ints, new_rows
)
from .costs cimport Demand, pair_cycles, pass_cycles, tile_cycles
from .distance cimport weighted_total
from .masses cimport summarise
from .rows cimport (
    MAX_BLOCK, Data, block_rows, block_weights, ceil_div, copy_row, replace_row, row_bytes,
    some_rows,
)
from .screens cimport (
    Desk, begin_scan, bound_above, bound_below, error_for, prepare_centres, review, score_tile,
    warm_up,
)
from .simd cimport EXACT, MAX_TILE, PAD, Kernels, first_lanes, list_range, lowest_bit, pad_list
from .threads cimport run

# Covers the float32 additions within a block's tallies.
cdef double TALLY_ROUNDING = 2.0**-13
# Gains this close are a tie, which goes to the first candidate.
cdef double TIE = 2.0**-48

cdef int32_t FIRST[PAD + 1]  # all zeros: the padded list of one row


cdef void open_coverage(Coverage* it, Screen* screen, Masses* closest, Py_ssize_t k,
                        Py_ssize_t trials) noexcept nogil:
    cdef Call* call = screen.call
    cdef const Data* data = screen.data
    it.screen, it.closest = screen, closest
    it.reach = new_floats(call, data.rows.n + PAD)
    it.candidates = new_rows(call, trials, &data.rows)
    it.candidate_order = new_ints(call, trials + PAD)
    it.safe = new_floats(call, k + PAD)
    it.listed = new_ints(call, data.blocks * (data.block + PAD))
    it.listed_counts = new_counts(call, data.blocks)
    it.lanes = <uint32_t*>new_ints(call, data.blocks * block_lanes(it))
    it.tallies = <Tally*>allocate(call, data.blocks * trials, sizeof(Tally))
    it.scratch = new_floats(call, call.threads * trials * MAX_TILE)
    it.gains = new_doubles(call, trials)
    it.contenders = <uint8_t*>allocate(call, trials, 1)
    it.picks = new_counts(call, trials)
    if not call.status:
        list_range(it.candidate_order, trials)
        memset(it.candidates.data, 0, trials * row_bytes(&it.candidates))
        memset(it.picks, 0, trials * sizeof(Py_ssize_t))


cdef void propose(Coverage* it, const Py_ssize_t* picks, Py_ssize_t count) noexcept nogil:
    """Make these rows the candidates, ready to be scored and measured against."""
    cdef Screen* screen = it.screen
    cdef const Rows* rows = &screen.data.rows
    cdef Rows candidates = some_rows(&it.candidates, 0, count)
    cdef Py_ssize_t t
    for t in range(count):
        replace_row(&candidates, t, rows, it.picks[t], picks[t])
        it.picks[t] = picks[t]
    prepare_centres(screen, &candidates, it.candidate_order if count > 1 else FIRST)
    it.error = error_for(screen, 0, count)


cdef inline Py_ssize_t block_lanes(const Coverage* it) noexcept nogil:
    return ceil_div(it.screen.data.block, it.screen.call.kernels.tile_rows) * it.candidates.n


cdef void start_cover(Coverage* it, Rows* seeds, int32_t* nearest, Py_ssize_t row) noexcept nogil:
    """Make a row the first seed. Seeds are written to `seeds`, and rows' labels to `nearest`."""
    it.nearest = nearest
    it.seeds = seeds[0]
    it.seeds.n = 0
    it.pruning = False
    it.winner = -1
    propose(it, &row, 1)
    commit(it)


cdef Py_ssize_t add_best(Coverage* it, const Py_ssize_t* rows) noexcept nogil:
    """Make the best of these candidate rows a seed, and return it."""
    cdef Screen* screen = it.screen
    cdef Py_ssize_t trials = it.candidates.n
    review(screen, 1)
    propose(it, rows, trials)
    prepare_pruning(it)
    run(screen.call, try_block, it, screen.data.blocks, pass_cycles(&screen.data.rows, trials))
    if screen.call.status:
        return rows[0]
    it.winner = pick_winner(it)
    commit(it)
    return rows[it.winner]


cdef void prepare_pruning(Coverage* it) noexcept nogil:
    """A row within half the way from its seed to a candidate is nearer to the seed.

    In many dimensions that holds for few rows. So it is tried each time the seeds
    double, and goes on for as long as it spares more than it costs.
    """
    cdef Screen* screen = it.screen
    cdef const Rows* rows = &screen.data.rows
    cdef Py_ssize_t block, count = it.seeds.n, trials = it.candidates.n
    cdef double spared = rows.n, cycles = count * trials * pair_cycles(&it.seeds)
    if it.pruning:
        for block in range(screen.data.blocks):
            spared -= it.listed_counts[block]
    elif count < 2 or count & (count - 1):
        return
    it.pruning = cycles + 2 * rows.n < tile_cycles(
        screen.call.kernels, rows, screen.plan, Demand(spared, spared * trials)
    )
    if it.pruning:
        run(screen.call, find_safe_reaches, it, ceil_div(count, PAD), cycles)


cdef void find_safe_reaches(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Coverage* it = <Coverage*>job
    cdef Py_ssize_t t, i, first = index * PAD, count = min(PAD, it.seeds.n - first)
    cdef int32_t listed[PAD]
    cdef double distances[PAD]
    cdef double least[PAD]
    for i in range(count):
        listed[i], least[i] = first + i, INFINITY
    for t in range(it.candidates.n):
        measure_to(it, &it.seeds, listed, count, t, distances)
        for i in range(count):
            least[i] = min(least[i], distances[i])
    for i in range(count):
        it.safe[first + i] = bound_below(least[i], it.screen.scale) / 2


cdef inline void measure_to(const Coverage* it, const Rows* rows, const int32_t* listed,
                            Py_ssize_t count, Py_ssize_t candidate, double* out) noexcept nogil:
    cdef Rows target = some_rows(&it.screen.targets, candidate, 1)
    distance.distances(it.screen.call, rows, listed, &target, NULL, count, out)


cdef inline void measure_block(const Coverage* it, Py_ssize_t block, const int32_t* listed,
                               Py_ssize_t count, Py_ssize_t candidate, double* out) noexcept nogil:
    cdef Rows rows = block_rows(it.screen.data, block)
    measure_to(it, &rows, listed, count, candidate, out)


cdef Py_ssize_t list_unpruned(Coverage* it, Py_ssize_t block, int32_t* listed) noexcept nogil:
    cdef Py_ssize_t i, start = block * it.screen.data.block
    cdef Py_ssize_t count = block_rows(it.screen.data, block).n
    cdef float safe[MAX_BLOCK]
    if not it.pruning:
        list_range(listed, count)
        return count
    for i in range(count):
        safe[i] = it.safe[it.nearest[start + i]]
    count = it.screen.call.kernels.overlapping(safe, it.reach + start, count, listed)
    pad_list(listed, count)
    warm_up(it.screen, block, listed, count)
    return count


cdef void try_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    """Bound each candidate's gain in a block, and mark the rows that it might take."""
    cdef Coverage* it = <Coverage*>job
    cdef Screen* screen = it.screen
    cdef const Kernels* kernels = screen.call.kernels
    cdef Desk* desk = &screen.desks[thread]
    cdef int32_t* listed = it.listed + block * (screen.data.block + PAD)
    cdef uint32_t* lanes = it.lanes + block * block_lanes(it)
    cdef Py_ssize_t i, t, at = 0, trials = it.candidates.n, tile_rows = kernels.tile_rows
    cdef Py_ssize_t count = list_unpruned(it, block, listed)
    cdef Tally* tallies = it.tallies + block * trials
    it.listed_counts[block] = count
    if screen.plan.precision == EXACT:
        memset(lanes, 0xFF, block_lanes(it) * sizeof(uint32_t))
        for t in range(trials):
            tallies[t] = Tally(0, INFINITY)
        return

    cdef const float* reach = it.reach + block * screen.data.block
    cdef const double* weights = block_weights(screen.data, block)
    cdef float* sums = it.scratch + thread * trials * MAX_TILE
    cdef float tile_reach[MAX_TILE]
    cdef float tile_weights[MAX_TILE]
    memset(sums, 0, trials * tile_rows * sizeof(float))
    for i in range(MAX_TILE):
        tile_weights[i] = 1
    begin_scan(desk, count, trials, it.error)
    while at < count:
        for i in range(tile_rows):
            tile_reach[i] = reach[listed[at + i]]
        if weights:
            for i in range(tile_rows):
                tile_weights[i] = <float>weights[listed[at + i]]
        for i in range(count - at, tile_rows):
            tile_weights[i] = 0
        score_tile(screen, desk, block, listed + at, 0)
        kernels.weigh(&desk.scored, tile_reach, tile_weights, lanes, sums)
        at, lanes = at + tile_rows, lanes + trials

    for t in range(trials):
        tallies[t] = Tally(0, 0)
        for i in range(tile_rows // 2):
            tallies[t].gain += sums[t * tile_rows + i]
            tallies[t].error += sums[t * tile_rows + tile_rows // 2 + i]


cdef Tally total_tally(const Coverage* it, Py_ssize_t candidate) noexcept nogil:
    cdef Tally total = Tally(0, 0)
    cdef Py_ssize_t block
    for block in range(it.screen.data.blocks):
        total.gain += it.tallies[block * it.candidates.n + candidate].gain
        total.error += it.tallies[block * it.candidates.n + candidate].error
    total.error += (total.gain + total.error) * TALLY_ROUNDING
    return total


cdef Py_ssize_t pick_winner(Coverage* it) noexcept nogil:
    cdef const Data* data = it.screen.data
    cdef Py_ssize_t t, winner = 0, contenders = 0, trials = it.candidates.n
    cdef double assured = 0
    cdef Tally tally
    for t in range(trials):
        tally = total_tally(it, t)
        it.gains[t] = tally.gain + tally.error
        if tally.gain - tally.error > assured:  # false for the NaN of an unsound screen
            assured = tally.gain - tally.error
    for t in range(trials):
        it.contenders[t] = not it.gains[t] < assured
        if it.contenders[t]:
            winner, contenders = t, contenders + 1
    if contenders == 1:
        return winner

    run(it.screen.call, contest_block, it, data.blocks, marked_cycles(it) * contenders)
    for t in range(trials):
        it.gains[t] = total_tally(it, t).gain if it.contenders[t] else -1
    return first_of_best(it.gains, trials)


cdef Py_ssize_t first_of_best(const double* gains, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t t
    cdef double best = 0
    for t in range(count):
        best = max(best, gains[t])
    for t in range(count):
        if gains[t] >= best * (1 - TIE):
            return t
    return 0


cdef inline double marked_cycles(const Coverage* it) noexcept nogil:
    cdef const Rows* rows = &it.screen.data.rows
    return rows.n * (1 + 2 * pair_cycles(rows) / (it.seeds.n + 1))


cdef Py_ssize_t list_marked(const Coverage* it, Py_ssize_t block, Py_ssize_t candidate,
                            int32_t* marked) noexcept nogil:
    """The rows of a block that may be nearer to a candidate than to any seed."""
    cdef const int32_t* listed = it.listed + block * (it.screen.data.block + PAD)
    cdef const uint32_t* tiles = it.lanes + block * block_lanes(it) + candidate
    cdef Py_ssize_t at = 0, found = 0, count = it.listed_counts[block]
    cdef Py_ssize_t tile_rows = it.screen.call.kernels.tile_rows
    cdef uint32_t lanes
    while at < count:
        lanes = tiles[0] & first_lanes(min(tile_rows, count - at))
        while lanes:
            marked[found] = listed[at + lowest_bit(lanes)]
            found += 1
            lanes &= lanes - 1
        at, tiles = at + tile_rows, tiles + it.candidates.n
    return found


cdef void contest_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    """The contenders' exact gains. Extra marked rows add 0, so any screen gives these bits."""
    cdef Coverage* it = <Coverage*>job
    cdef const double* weights = block_weights(it.screen.data, block)
    cdef const double* closest = it.closest.values + block * it.screen.data.block
    cdef int32_t marked[MAX_BLOCK]
    cdef double distances[MAX_BLOCK]
    cdef Py_ssize_t t, i, count
    cdef double gain, fall
    for t in range(it.candidates.n):
        if it.contenders[t]:
            count = list_marked(it, block, t, marked)
            measure_block(it, block, marked, count, t, distances)
            gain = 0
            for i in range(count):
                fall = closest[marked[i]] - min(distances[i], closest[marked[i]])
                gain += fall * weights[marked[i]] if weights else fall
            it.tallies[block * it.candidates.n + t] = Tally(gain, 0)
            it.screen.desks[thread].wasted_pairs += count


cdef void commit(Coverage* it) noexcept nogil:
    run(it.screen.call, commit_block, it, it.screen.data.blocks, marked_cycles(it))
    it.seeds.n += 1


cdef void commit_block(void* job, Py_ssize_t block, int thread) noexcept nogil:
    cdef Coverage* it = <Coverage*>job
    cdef Py_ssize_t i, taken = 0, start = block * it.screen.data.block
    cdef Py_ssize_t count = block_rows(it.screen.data, block).n
    cdef double* closest = it.closest.values + start
    cdef float* reach = it.reach + start
    cdef int32_t* nearest = it.nearest + start
    cdef int32_t seed = it.seeds.n
    cdef double scale = it.screen.scale
    cdef int32_t marked[MAX_BLOCK + PAD]
    cdef double distances[MAX_BLOCK]
    if block == 0:
        copy_row(&it.seeds, seed, &it.screen.data.rows, it.picks[max(it.winner, 0)])
    if it.winner < 0:
        list_range(marked, count)
        measure_block(it, block, marked, count, 0, distances)
        if not isfinite(weighted_total(distances, NULL, count)):
            fail(it.screen.call, NOT_FINITE)
        for i in range(count):
            closest[i], reach[i], nearest[i] = distances[i], bound_above(distances[i], scale), 0
    else:
        count = list_marked(it, block, it.winner, marked)
        measure_block(it, block, marked, count, it.winner, distances)
        for i in range(count):
            if distances[i] < closest[marked[i]]:
                closest[marked[i]] = distances[i]
                reach[marked[i]] = bound_above(distances[i], scale)
                nearest[marked[i]] = seed
                taken += 1
        it.screen.desks[thread].wasted_pairs += count - taken
        if not taken:
            return
    summarise(it.closest, block)

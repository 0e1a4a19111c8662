"""The cost model, in rough cycles of one core. It picks paths and never changes a result."""

from libc.math cimport INFINITY, sqrt

from .memory cimport has_room_for
from .rows cimport ceil_div, entries_per_row, row_bytes
from .simd cimport EXACT, FLOAT32, MAX_TERMS

# The share of rows that each screen leaves in doubt, on typical data.
cdef double[3] DOUBT = [0.4, 0.01, 0.002]
cdef double PAIRS_PER_DOUBT = 2.3
cdef double CACHE_BYTES = 16e6

cdef int forced_precision = -1
cdef Py_ssize_t forced_groups = 0


cdef inline double fetch_cycles(double n, double size) noexcept nogil:
    """To read one of n rows of this size."""
    return size / (8 if n * size > CACHE_BYTES else 24)


cdef double pair_cycles(const Rows* rows) noexcept nogil:
    """For one reference distance, with its bookkeeping, on a row in cache."""
    return 12 + (3 * entries_per_row(rows) if rows.indptr else rows.d / 6.0)


cdef double recheck_cycles(const Rows* rows, Plan plan) noexcept nogil:
    """For one candidate: mispredicted branches, and a share in fetching its row."""
    cdef double fetch = fetch_cycles(rows.n, row_bytes(rows)) if plan.copied else 0
    return 30 + pair_cycles(rows) + fetch / PAIRS_PER_DOUBT


cdef double pass_cycles(const Rows* rows, Py_ssize_t k) noexcept nogil:
    """For a pass that compares every row with k centres; only good for sizing a team."""
    if rows.indptr:
        return rows.n * (20 + entries_per_row(rows) * (3 + k / 8.0)) + 2.0 * k * rows.d
    return rows.n * (8 + rows.d * 0.5 + k * (rows.d + 6) / 32.0) + 0.5 * k * rows.d


cdef inline double encode_cycles(const Kernels* kernels, const Rows* rows,
                                 Precision precision) noexcept nogil:
    cdef double lanes = kernels.tile_rows // 2
    cdef double cycles = ceil_div(rows.d, 8) * 48 / lanes + fetch_cycles(rows.n, row_bytes(rows))
    return cycles if precision == FLOAT32 else cycles + (rows.d * 4 + 40) / lanes


cdef double tile_cycles(const Kernels* kernels, const Rows* rows, Plan plan,
                        Demand demand) noexcept nogil:
    """To load and score tiles, for the given numbers of rows and scores."""
    if rows.indptr and plan.precision == EXACT:
        return demand.scores * pair_cycles(rows)
    if rows.indptr:
        return (20 + entries_per_row(rows)) * (2 * demand.passes + demand.scores / 8)
    if plan.precision == EXACT:
        return (demand.passes * (40 + fetch_cycles(rows.n, row_bytes(rows)))
                + demand.scores * (6 + rows.d / 4.0))
    cdef double lanes = kernels.tile_rows // 2
    cdef Py_ssize_t words = record_words(rows.d, plan.precision)
    cdef Py_ssize_t stored = row_words(rows.d, plan.precision)
    cdef double load = (
        ceil_div(stored, 8) * 24 / lanes + fetch_cycles(rows.n, 4 * stored) if plan.copied
        else encode_cycles(kernels, rows, plan.precision)
    )
    cdef double score = ((words - HEADER) / 2.0 + (2 if plan.precision == FLOAT32 else 3)) / lanes
    return demand.passes * (load + 5) + demand.scores * score


cdef double setup_cycles(const Kernels* kernels, const Rows* rows, Plan plan) noexcept nogil:
    """To find a frame, and to make the copy if there is one."""
    if plan.precision == EXACT:
        return 0
    cdef double cycles = 2000 + min(rows.n, 64) * rows.d * 2
    if plan.copied:
        cycles += rows.n * (
            encode_cycles(kernels, rows, plan.precision) + 2 * row_words(rows.d, plan.precision)
        )
    return cycles


cdef inline Plan plan_for(const Rows* rows, Precision precision, Demand demand) noexcept nogil:
    cdef bint fits = 4 * row_words(rows.d, precision) <= row_bytes(rows)
    # An int8 copy may have to give way to one of int16.
    return Plan(precision, precision < FLOAT32 and demand.passes > 1 and fits
                and has_room_for(4.0 * rows.n * row_words(rows.d, INT16)))


cdef double plan_cycles(const Kernels* kernels, const Rows* rows, Plan plan,
                        Demand demand) noexcept nogil:
    if plan.precision == EXACT:
        return rows.n * tile_cycles(kernels, rows, plan, demand)
    if rows.indptr:
        return rows.n * tile_cycles(kernels, rows, plan, demand) + 2 * demand.scores * rows.d
    if rows.d > MAX_TERMS:
        return INFINITY
    cdef double lanes = ceil_div(rows.n, kernels.tile_rows) * kernels.tile_rows
    cdef double centres = demand.scores * (
        encode_cycles(kernels, rows, plan.precision) + record_words(rows.d, plan.precision)
    )
    cdef double recheck = 50 + PAIRS_PER_DOUBT * recheck_cycles(rows, plan)
    cdef double passes = demand.passes
    if plan.precision == INT8:  # fewer levels leave more doubt, but hardly in seeding's many passes
        passes += min(passes, 20) * ((127.0 / kernels.byte_levels) ** 2 - 1)
    return (
        setup_cycles(kernels, rows, plan) + centres
        + lanes * tile_cycles(kernels, rows, plan, demand)
        + rows.n * passes * DOUBT[<int>plan.precision] * recheck
    )


cdef Plan cheapest_plan(const Kernels* kernels, const Rows* rows, Demand demand) noexcept nogil:
    cdef int coarsest = FLOAT32 if rows.indptr else kernels.coarsest
    if forced_precision >= 0:
        return plan_for(rows, <Precision>max(forced_precision, coarsest), demand)
    cdef Plan plan, best = Plan(EXACT, False)
    cdef double cycles, least = plan_cycles(kernels, rows, best, demand)
    cdef int precision
    for precision in range(coarsest, <int>EXACT):
        plan = plan_for(rows, <Precision>precision, demand)
        cycles = plan_cycles(kernels, rows, plan, demand)
        if cycles < least:
            best, least = plan, cycles
    return best


cdef Plan finer_plan(Plan plan) noexcept nogil:
    """The next screen to try, or the same one if there is none."""
    if forced_precision >= 0 or plan.precision >= FLOAT32:
        return plan
    return Plan(INT16, plan.copied) if plan.precision == INT8 else Plan(FLOAT32, False)


cdef bint worth_postings(const Rows* rows, Py_ssize_t k, Py_ssize_t trials) noexcept nogil:
    """Listing CSR rows by feature costs a few passes, and pays where rows have few in common.

    Their distances differ from the reference's by rounding, so only the rows' shape may decide.
    """
    if not rows.indptr or k < 4:
        return False
    cdef double entries = entries_per_row(rows)
    # A slab counts its entries in 32 bits.
    return entries * trials < rows.d and min(entries * rows.n, 2.0**16 * rows.d) < 2.0**32


cdef Py_ssize_t group_count(const Kernels* kernels, const Rows* rows, Py_ssize_t k,
                            Plan plan) noexcept nogil:
    """How many groups of centres get a lower bound of their own."""
    if plan.precision == EXACT or rows.indptr:
        return 1
    if forced_groups:
        return min(forced_groups, k, MAX_GROUPS)
    # Each group that a row visits costs a load, so more groups pay only as scores outweigh it.
    cdef double load = tile_cycles(kernels, rows, plan, Demand(1, 0))
    cdef double scores = tile_cycles(kernels, rows, plan, Demand(0, k))
    cdef double room = max(16e6 / rows.n, row_bytes(rows) / 4.0) / sizeof(float)
    cdef double groups = min(2 * sqrt(scores / load) - 1, room, k // 16, MAX_GROUPS)
    while groups >= 2 and not has_room_for(groups * rows.n * sizeof(float)):
        groups /= 2
    return <Py_ssize_t>groups if groups >= 4 or (groups >= 2 and scores > 150) else 1


cdef bint worth_horizon(const Rows* rows, Py_ssize_t k) noexcept nogil:
    """It costs the distances between all centres, at each iteration."""
    return not rows.indptr and (forced_groups or rows.n >= max(4096, 8.0 * k * k))


def force(precision=None, groups=None):
    """Overrule the model, for tests and benchmarks. Call with no arguments to restore it."""
    global forced_precision, forced_groups
    names = ["int8", "int16", "float32", "exact"]
    forced_precision = names.index(precision) if precision else -1
    forced_groups = groups or 0

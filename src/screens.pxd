from libc.math cimport sqrtf
from libc.stdint cimport int32_t

from .calls cimport Call
from .costs cimport Demand, Plan
from .rows cimport Data, Rows, block_rows, prefetch_rows, row_bytes
from .simd cimport FLOAT32, HALF_NORM, Candidate, Error, Scored


cdef struct Desk:  # one thread's scratch
    Scored scored
    Candidate* candidates
    Demand screened  # since the last review, as are the pairs
    double wasted_pairs
    char padding[128]  # keeps threads off each other's cache lines


cdef struct Screen:
    Call* call
    const Data* data
    Plan plan
    Py_ssize_t words  # in a centre's record, or in a line of the table
    double* origin
    double scale  # all float32 bounds are distances times this
    float* records  # of the rows, where the plan keeps a copy
    Rows targets  # the centres last prepared, with their norms if the rows are CSR
    float* centres  # their records; for CSR, the table that simd/tile_sparse.h describes
    Desk* desks
    double debt  # cycles lost to rechecks that a finer screen would have spared


cdef void open_screen(Screen* screen, Call* call, const Data* data, Py_ssize_t most_centres,
                      Demand demand) noexcept nogil
cdef void prepare_centres(Screen* screen, const Rows* centres, const int32_t* order) noexcept nogil
cdef Error error_for(const Screen* screen, Py_ssize_t first, Py_ssize_t count) noexcept nogil
cdef bint review(Screen* screen, double extrapolation) noexcept nogil


cdef inline float* records_of(const Screen* screen, Py_ssize_t block) noexcept nogil:
    return screen.records + block * screen.data.block * (screen.words - HALF_NORM)


cdef inline void encode_tile(const Screen* screen, const Rows* rows, const int32_t* listed,
                             float* tile, bint are_rows) noexcept nogil:
    screen.call.kernels.encode(rows, listed, screen.origin, screen.scale, tile)
    if screen.plan.precision != FLOAT32:
        screen.call.kernels.quantise(tile, rows.d, screen.plan.precision, are_rows)


cdef inline void score_tile(const Screen* screen, Desk* desk, Py_ssize_t block,
                            const int32_t* listed, Py_ssize_t first) noexcept nogil:
    """Score a tile of a block's rows against `desk.scored.count` centres from `first` on."""
    cdef Rows rows = block_rows(screen.data, block)
    if rows.indptr:
        screen.call.kernels.score_sparse(&desk.scored, &rows, listed, screen.scale, screen.centres,
                                         screen.words)
        return
    if screen.records:
        screen.call.kernels.load_records(
            records_of(screen, block), screen.words - HALF_NORM, listed,
            desk.scored.tile + HALF_NORM * screen.call.kernels.tile_rows,
        )
    else:
        encode_tile(screen, &rows, listed, desk.scored.tile, True)
    screen.call.kernels.score(&desk.scored, screen.centres + first * screen.words, screen.words,
                              screen.plan.precision)


cdef inline void warm_up(const Screen* screen, Py_ssize_t block, const int32_t* listed,
                         Py_ssize_t count) noexcept nogil:
    cdef Rows rows = block_rows(screen.data, block)
    if screen.records:
        prefetch_rows(<char*>records_of(screen, block), (screen.words - HALF_NORM) * sizeof(float),
                      listed, count)
    elif not rows.indptr:
        prefetch_rows(rows.data, row_bytes(&rows), listed, count)


cdef inline void begin_scan(Desk* desk, Py_ssize_t rows, Py_ssize_t centres,
                            Error error) noexcept nogil:
    desk.scored.count = centres
    desk.scored.error = error
    desk.screened.passes += rows
    desk.screened.scores += rows * centres


# Bounds from a reference distance. The factor covers three float32 roundings and the
# reference's own; the offset covers underflow, and the cap overflow.

cdef inline float bound_above(double square, double scale) noexcept nogil:
    return sqrtf(<float>(square * scale * scale)) * <float>(1 + 2.0**-22) + <float>2.0**-40


cdef inline float bound_below(double square, double scale) noexcept nogil:
    cdef float capped = <float>min(square * scale * scale, 1e36)
    return sqrtf(capped) * <float>(1 - 2.0**-22) - <float>2.0**-40

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from .calls cimport Call
from .rows cimport Rows
from .simd cimport HALF_NORM, MAX_TILE, RESIDUAL, Error, Scored


cdef packed struct Posting:
    float value  # in the screen's units
    uint16_t row  # counted from the start of its slab


cdef struct Postings:
    Call* call
    const Rows* rows
    double scale
    Py_ssize_t slab  # rows in each
    Py_ssize_t slabs
    Posting* lists  # slab after slab, and within one, feature after feature
    uint32_t* starts  # for each slab, of each feature's list, and the end of the last
    double* squares  # each row's squared length
    float* half_norms  # the same in the screen's units, halved

    # The present candidates, and for each a line of all rows.
    const Py_ssize_t* picks
    Rows dense  # copies of those rows, with their norms
    Py_ssize_t stride
    float* scores
    uint8_t* shares  # whether the row has a feature in common with the candidate


cdef void open_postings(Postings* it, Call* call, const Rows* rows, double scale,
                        Py_ssize_t most_picks) noexcept nogil
cdef Error score_picks(Postings* it, const Py_ssize_t* picks, const Rows* dense) noexcept nogil
cdef void distances_to_pick(const Postings* it, Py_ssize_t pick, Py_ssize_t start,
                            const int32_t* listed, Py_ssize_t count, double* out) noexcept nogil


cdef inline void load_scores(const Postings* it, Py_ssize_t start, Scored* scored) noexcept nogil:
    """What `score_tile` would give for the rows from `start` on."""
    cdef Py_ssize_t t, tile_rows = it.call.kernels.tile_rows
    # A fixed size needs no call. What spills past a narrow tile is overwritten or never read.
    memcpy(scored.tile + HALF_NORM * tile_rows, it.half_norms + start, MAX_TILE * sizeof(float))
    memset(scored.tile + RESIDUAL * tile_rows, 0, MAX_TILE * sizeof(float))
    for t in range(it.dense.n):
        memcpy(scored.scores + t * tile_rows, it.scores + t * it.stride + start,
               MAX_TILE * sizeof(float))

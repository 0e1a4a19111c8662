/* Every kernel, written once over the vector operations of the file that includes this.
 *
 * An INLINE function whose last arguments are flags is a template: its caller passes
 * constants, so that the flags cost nothing in the inner loop. */

#define TILE (2 * LANES)

INLINE const char *row_at(const kc_rows *rows, ptrdiff_t i, int single)
{
    return rows->data + i * rows->d * (single ? sizeof(float) : sizeof(double));
}

/* Features j to j + count of a row, widened exactly. */
INLINE vd load_features(const char *row, ptrdiff_t j, int count, int single)
{
    const float *floats = (const float *)row + j;
    const double *doubles = (const double *)row + j;
    if (count == 8)
        return single ? d_widen(floats) : d_load(doubles);
    return single ? d_widen_part(floats, count) : d_load_part(doubles, count);
}

INLINE void prefetch_bytes(const char *start, ptrdiff_t bytes)
{
    for (ptrdiff_t at = 0; at < bytes; at += 64)
        prefetch(start + at);
    prefetch(start + bytes - 1);
}

/* How far down a list to prefetch, so that memory answers in time. */
INLINE ptrdiff_t rows_ahead(ptrdiff_t bytes) { return bytes > 512 ? 2 : bytes > 128 ? 16 : bytes > 32 ? 32 : 64; }

#include "tile_bounds.h"
#include "tile_distance.h"
#include "tile_encode.h"
#include "tile_rank.h"
#include "tile_score.h"
#include "tile_sparse.h"
#include "tile_sums.h"
#include "tile_tally.h"

#include "tile_centres.h" /* after two_sum */

#define SINGLE 0
#include "tile_transform.h"
#undef SINGLE
#define SINGLE 1
#include "tile_transform.h"

#define KERNEL_TABLE(coarsest_) { \
    .name = NAME, \
    .tile_rows = TILE, \
    .coarsest = coarsest_, \
    .byte_levels = BYTE_LEVELS, \
    .distances = distances, \
    .encode = encode, \
    .quantise = QUANTISE, \
    .store_records = store_records, \
    .load_records = load_records, \
    .score = score, \
    .score_sparse = score_sparse, \
    .norm = norm, \
    .tabulate = tabulate, \
    .rank = rank, \
    .sift = sift, \
    .weigh = weigh, \
    .handicap = handicap, \
    .loosen = loosen, \
    .narrow = narrow, \
    .overlapping = overlapping, \
    .accumulate = accumulate, \
    .merge = merge, \
    .divide = divide, \
    .tally = tally, \
    .gain = gain, \
    .panel_width = {8, LANES}, \
    .transform = {transform_doubles, transform_floats}, \
}

const kc_kernels KERNELS = KERNEL_TABLE(COARSEST);

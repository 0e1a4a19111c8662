/* From rows to tiles and records. A `list` names this tile's rows, and goes on for two
 * more tiles with rows to prefetch. Tiles have room for words up to the next multiple of eight. */

/* Prefetches one byte of each of LANES later rows. A tile of short rows is done before
 * memory answers, so those look further ahead. */
INLINE void prefetch_later(const void *rows, ptrdiff_t bytes, const int32_t *list, ptrdiff_t offset)
{
    const int32_t *later = list + (bytes <= 128 ? 2 * TILE : TILE);
    UNROLL for (int i = 0; i < LANES; i++)
        prefetch((const char *)rows + later[i] * bytes + offset);
}

INLINE void store_header(float *tile, vf norm)
{
    f_store(tile + KC_HALF_NORM * TILE, f_mul(norm, f_set(0.5f)));
    f_store(tile + KC_RESIDUAL * TILE, f_set(0.0f));
}

/* Stores four features of LANES rows, and returns the sum of their squares. */
INLINE vf store_four(float *tile, ptrdiff_t j, const vf columns[4])
{
    vf sum = f_mul(columns[0], columns[0]);
    UNROLL for (int c = 0; c < 4; c++) {
        f_store(tile + (KC_HEADER + j + c) * TILE, columns[c]);
        sum = c ? f_muladd(columns[c], columns[c], sum) : sum;
    }
    return sum;
}

/* Up to eight features of half a tile. */
INLINE vf encode_eight(const kc_rows *rows, const int32_t *list, ptrdiff_t j, int count,
                       const double *origin, double scale, float *tile, int single)
{
    v8 narrow[LANES];
    vf columns[8];
    vd from = d_load(origin + j), by = d_set(scale);
    UNROLL for (int i = 0; i < LANES; i++) {
        vd x = load_features(row_at(rows, list[i], single), j, count, single);
        narrow[i] = d_narrow(d_mul(d_sub(x, from), by));
    }
    transpose(narrow, columns);
    return f_add(store_four(tile, j, columns), store_four(tile, j + 4, columns + 4));
}

/* Up to four of a whole tile: rows go two to a vector, so that one transposition does. */
INLINE void encode_four(const kc_rows *rows, const int32_t *list, ptrdiff_t j, int count,
                        const double *origin, double scale, float *tile, vf norms[2], int single)
{
    v8 narrow[LANES];
    vf columns[8];
    vd from = d_join(d_load(origin + j), d_load(origin + j)), by = d_set(scale);
    UNROLL for (int i = 0; i < LANES; i++) {
        vd x = d_join(load_features(row_at(rows, list[i], single), j, count, single),
                      load_features(row_at(rows, list[LANES + i], single), j, count, single));
        narrow[i] = d_narrow(d_mul(d_sub(x, from), by));
    }
    transpose(narrow, columns);
    UNROLL for (int v = 0; v < 2; v++)
        norms[v] = f_add(norms[v], store_four(tile + v * LANES, j, columns + 4 * v));
}

INLINE void encode_as(kc_rows rows, const int32_t *list, const double *origin, double scale,
                      float *tile, int single)
{
    const int rest = rows.d & 7;
    const ptrdiff_t size = single ? 4 : 8, bytes = rows.d * size, whole = rows.d - rest;
    vf norms[2];
    for (int at = 0; at < TILE; at += LANES) {
        vf norm = f_set(0.0f);
        for (ptrdiff_t j = 0; j < whole; j += 8) {
            if (j * size % 64 == 0)
                prefetch_later(rows.data, bytes, list + at, j * size);
            norm = f_add(norm, encode_eight(&rows, list + at, j, 8, origin, scale, tile + at, single));
        }
        prefetch_later(rows.data, bytes, list + at, bytes - 1);
        if (rest > 4)
            norm = f_add(norm, encode_eight(&rows, list + at, whole, rest, origin, scale, tile + at, single));
        norms[at / LANES] = norm;
    }
    if (rest && rest <= 4)
        encode_four(&rows, list, whole, rest, origin, scale, tile, norms, single);
    UNROLL for (int v = 0; v < 2; v++)
        store_header(tile + v * LANES, norms[v]);
}

/* The float32 tile of (row - origin) * scale. `origin` is padded with zeros. */
static void encode(const kc_rows *rows, const int32_t *list, const double *origin, double scale,
                   float *tile)
{
    if (rows->single)
        encode_as(*rows, list, origin, scale, tile, 1);
    else
        encode_as(*rows, list, origin, scale, tile, 0);
}

#ifdef i_short_dot4
/* Here int8 products are summed in int16 for a run of words, each sum taking 32 features.
 * Two products saturate unless 2 L (128 + L) < 2^15, which gives the levels. The sums may wrap
 * on the way, and end right if the true one fits: by Cauchy-Schwarz, if on both sides those
 * 32 levels have a length of at most 181. Rounding adds up to sqrt(32) / 2 to that length. */
#define SHORT_RUN 16
#define BYTE_LEVELS 79
#define SHORT_LENGTH 178.0f

INLINE vf longest_in_a_sum(const float *features, ptrdiff_t d)
{
    vf most = f_set(0.0f);
    for (ptrdiff_t start = 0; start < d; start += 4 * SHORT_RUN) {
        vf squares[4] = {f_set(0.0f), f_set(0.0f), f_set(0.0f), f_set(0.0f)};
        for (ptrdiff_t j = start; j < MIN(start + 4 * SHORT_RUN, d); j += 4)
            UNROLL for (int c = 0; c < 4; c++) {
                vf x = f_load(features + (j + c) * TILE);
                squares[c] = f_muladd(x, x, squares[c]);
            }
        most = f_max(most, f_max(f_add(squares[0], squares[1]), f_add(squares[2], squares[3])));
    }
    return f_sqrt(most);
}
#else
#define BYTE_LEVELS 127
#endif

#ifdef i_dot2
INLINE void quantise_lanes(float *tile, ptrdiff_t d, int are_rows, int bits)
{
    const int per_word = 32 / bits;
    float *features = tile + KC_HEADER * TILE;
    /* Few enough levels that a product of two vectors, at most d * levels^2, fits int32. */
    float levels = MIN(bits == 8 ? BYTE_LEVELS : INT16_MAX, (int)(46340 / sqrt((double)d)));

    vf peaks[4] = {f_set(0x1p-60f), f_set(0.0f), f_set(0.0f), f_set(0.0f)};
    for (ptrdiff_t j = 0; j < d; j += 4)
        UNROLL for (int c = 0; c < 4; c++)
            peaks[c] = f_max(peaks[c], f_abs(f_load(features + (j + c) * TILE)));
    vf peak = f_max(f_max(peaks[0], peaks[1]), f_max(peaks[2], peaks[3]));
#ifdef i_short_dot4
    if (bits == 8)
        peak = f_max(peak, f_mul(longest_in_a_sum(features, d), f_set(levels / SHORT_LENGTH)));
#endif
    vf step = f_div(peak, f_set(levels)), inverse = f_div(f_set(levels), peak);

    vf norm = f_set(0.0f), lost = f_set(0.0f);
    vi total = i_set(0);
    for (ptrdiff_t w = 0; w * per_word < d; w++) {
        vi word = i_set(bits == 8 && are_rows == BIASED ? (int32_t)0x80808080 : 0);
        vf word_norm = f_set(0.0f), word_lost = f_set(0.0f);
        UNROLL for (int c = 0; c < per_word; c++) {
            vf x = f_load(features + (w * per_word + c) * TILE);
            vi level = f_round(f_mul(x, inverse));
            vf kept = i_to_float(level), rest = f_mulsub(kept, step, x);
            word_norm = f_muladd(kept, kept, word_norm);
            word_lost = f_muladd(rest, rest, word_lost);
            total = i_add(total, level);
            word = i_xor(word, i_shift(i_and(level, i_set((1 << bits) - 1)), bits * c));
        }
        norm = f_add(norm, word_norm);
        lost = f_add(lost, word_lost);
        f_store(features + w * TILE, i_as_float(word));
    }
    /* A NaN or infinite feature makes the residual so too, and the vector undecidable. */
    f_store(tile + KC_RESIDUAL * TILE, f_sqrt(lost));
    f_store(tile + KC_HALF_NORM * TILE, f_mul(f_mul(f_mul(norm, step), step), f_set(0.5f)));
    f_store(tile + KC_STEP * TILE, step);
    f_store(tile + KC_UNBIAS * TILE, i_as_float(i_shift(i_add(i_xor(total, i_set(-1)), i_set(1)), 7)));
}

/* Turns a float32 tile into integers in place, with a step for each vector. */
static void quantise(float *tile, ptrdiff_t d, kc_precision precision, int are_rows)
{
    for (int at = 0; at < TILE; at += LANES) {
        if (precision == KC_INT8)
            quantise_lanes(tile + at, d, are_rows, 8);
        else
            quantise_lanes(tile + at, d, are_rows, 16);
    }
}
#define QUANTISE quantise
#else
#define QUANTISE NULL
#endif

static void store_records(const float *tile, ptrdiff_t words, ptrdiff_t count, float *records)
{
    /* Eight words at a time, so that the tile's lines are still cached for the next row. */
    ptrdiff_t w = 0;
    for (; w + 8 <= words; w += 8)
        for (ptrdiff_t i = 0; i < count; i++)
            UNROLL for (int c = 0; c < 8; c++)
                memcpy(records + i * words + w + c, tile + (w + c) * TILE + i, sizeof *tile);
    for (; w < words; w++)
        for (ptrdiff_t i = 0; i < count; i++)
            memcpy(records + i * words + w, tile + w * TILE + i, sizeof *tile);
}

static void load_records(const float *records, ptrdiff_t words, const int32_t *list, float *tile)
{
    for (int at = 0; at < TILE; at += LANES) {
        for (ptrdiff_t w = 0; w < words; w += 8) {
            v8 rows[LANES];
            vf columns[8];
            UNROLL for (int i = 0; i < LANES; i++)
                rows[i] = v8_load(records + list[at + i] * words + w);
            transpose(rows, columns);
            UNROLL for (int c = 0; c < 8; c++)
                f_store(tile + (w + c) * TILE + at, columns[c]);
            if (w % 16 == 0)
                prefetch_later(records, 4 * words, list + at, 4 * w);
        }
        prefetch_later(records, 4 * words, list + at, 4 * words - 1);
    }
}

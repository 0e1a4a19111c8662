/* The screens' matrix product. A score is |c|^2 / 2 - x.c: adding the row's own half
 * norm, which changes no ranking, gives half the squared distance. */

#define PANEL (ACCUMULATORS / 2)

INLINE void score_floats(const float *tile, const float *centres, ptrdiff_t words, float *scores, int count)
{
    vf sums[PANEL][2];
    UNROLL for (int c = 0; c < count; c++)
        sums[c][0] = sums[c][1] = f_set(centres[c * words + KC_HALF_NORM]);
    for (ptrdiff_t w = KC_HEADER; w < words; w++) {
        vf x[2] = {f_load(tile + w * TILE), f_load(tile + w * TILE + LANES)};
        UNROLL for (int c = 0; c < count; c++)
            UNROLL for (int v = 0; v < 2; v++)
                sums[c][v] = f_mulsub(x[v], f_set(centres[c * words + w]), sums[c][v]);
    }
    UNROLL for (int c = 0; c < count; c++)
        UNROLL for (int v = 0; v < 2; v++)
            f_store(scores + c * TILE + v * LANES, sums[c][v]);
}

#ifdef i_dot2
INLINE vi broadcast_word(const float *word)
{
    int32_t bits;
    memcpy(&bits, word, sizeof bits);
    return i_set(bits);
}

INLINE vi add_products(vi sum, vi row, vi centre, int bytes)
{
#ifdef i_dot4
    if (bytes)
        return i_dot4(sum, row, centre);
#elif defined(i_short_dot4)
    if (bytes)
        return i_short_dot4(sum, centre, row);
#endif
    (void)bytes;
    return i_dot2(sum, row, centre);
}

/* Adds the products of a range of words to `sums`. */
INLINE void multiply(const float *tile, const float *centres, ptrdiff_t words, ptrdiff_t first,
                     ptrdiff_t end, vi sums[PANEL][2], int count, int bytes)
{
    for (ptrdiff_t w = first; w < end; w++) {
        vi x[2] = {f_as_int(f_load(tile + w * TILE)), f_as_int(f_load(tile + w * TILE + LANES))};
        UNROLL for (int c = 0; c < count; c++)
            UNROLL for (int v = 0; v < 2; v++)
                sums[c][v] = add_products(sums[c][v], x[v], broadcast_word(centres + c * words + w), bytes);
    }
}

#ifdef i_short_dot4
/* For each run, what cancels the centres' bias. These go in the tile's room after its words. */
static void note_unbiases(float *tile, ptrdiff_t words)
{
    float *out = tile + words * TILE;
    for (ptrdiff_t first = KC_HEADER; first < words; first += SHORT_RUN, out += TILE)
        UNROLL for (int at = 0; at < TILE; at += LANES) {
            vi sum = i_set(0);
            for (ptrdiff_t w = first; w < MIN(first + SHORT_RUN, words); w++)
                sum = i_short_dot4(sum, i_set((int32_t)0x80808080), f_as_int(f_load(tile + w * TILE + at)));
            f_store(out + at, i_as_float(i_short_negate(sum)));
        }
}

INLINE void multiply_in_runs(const float *tile, const float *centres, ptrdiff_t words,
                             vi sums[PANEL][2], int count)
{
    const float *unbias = tile + words * TILE;
    for (ptrdiff_t first = KC_HEADER; first < words; first += SHORT_RUN, unbias += TILE) {
        vi run[PANEL][2];
        UNROLL for (int c = 0; c < count; c++)
            UNROLL for (int v = 0; v < 2; v++)
                run[c][v] = f_as_int(f_load(unbias + v * LANES));
        multiply(tile, centres, words, first, MIN(first + SHORT_RUN, words), run, count, 1);
        UNROLL for (int c = 0; c < count; c++)
            UNROLL for (int v = 0; v < 2; v++)
                sums[c][v] = i_dot2(sums[c][v], run[c][v], i_set(0x10001));
    }
}
#endif

INLINE void score_integers(const float *tile, const float *centres, ptrdiff_t words, float *scores,
                           int count, int bytes)
{
    vi sums[PANEL][2];
    UNROLL for (int c = 0; c < count; c++)
        sums[c][0] = sums[c][1] = bytes && BIASED == KC_ROWS ? broadcast_word(centres + c * words + KC_UNBIAS) : i_set(0);
#ifdef i_short_dot4
    if (bytes)
        multiply_in_runs(tile, centres, words, sums, count);
    else
#endif
        multiply(tile, centres, words, KC_HEADER, words, sums, count, bytes);
    UNROLL for (int c = 0; c < count; c++) {
        const float *header = centres + c * words;
        UNROLL for (int v = 0; v < 2; v++) {
            vf product = f_mul(i_to_float(sums[c][v]), f_load(tile + KC_STEP * TILE + v * LANES));
            f_store(scores + c * TILE + v * LANES,
                    f_mulsub(product, f_set(header[KC_STEP]), f_set(header[KC_HALF_NORM])));
        }
    }
}
#endif

INLINE void score_panel(const float *tile, const float *centres, ptrdiff_t words, float *scores,
                        kc_precision precision, int count)
{
    if (precision == KC_FLOAT32)
        score_floats(tile, centres, words, scores, count);
#ifdef i_dot2
    else if (precision == KC_INT16)
        score_integers(tile, centres, words, scores, count, 0);
#endif
#if defined(i_dot4) || defined(i_short_dot4)
    else
        score_integers(tile, centres, words, scores, count, 1);
#endif
}

static void score(kc_scored *scored, const float *centres, ptrdiff_t words, kc_precision precision)
{
    const float *tile = scored->tile;
    float *scores = scored->scores;
    ptrdiff_t left = scored->count;
#ifdef i_short_dot4
    if (precision == KC_INT8)
        note_unbiases(scored->tile, words);
#endif
    for (; left >= PANEL; left -= PANEL, centres += PANEL * words, scores += PANEL * TILE)
        score_panel(tile, centres, words, scores, precision, PANEL);
    UNROLL for (int count = 1; count < PANEL; count++)
        if (left == count)
            score_panel(tile, centres, words, scores, precision, count);
}

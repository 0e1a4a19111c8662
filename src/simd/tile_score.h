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
#endif
    (void)bytes;
    return i_dot2(sum, row, centre);
}

INLINE void score_integers(const float *tile, const float *centres, ptrdiff_t words, float *scores,
                           int count, int bytes)
{
    vi sums[PANEL][2];
    UNROLL for (int c = 0; c < count; c++)
        sums[c][0] = sums[c][1] = bytes && BIAS ? broadcast_word(centres + c * words + KC_UNBIAS) : i_set(0);
    for (ptrdiff_t w = KC_HEADER; w < words; w++) {
        vi x[2] = {f_as_int(f_load(tile + w * TILE)), f_as_int(f_load(tile + w * TILE + LANES))};
        UNROLL for (int c = 0; c < count; c++)
            UNROLL for (int v = 0; v < 2; v++)
                sums[c][v] = add_products(sums[c][v], x[v], broadcast_word(centres + c * words + w), bytes);
    }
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
#ifdef i_dot4
    else
        score_integers(tile, centres, words, scores, count, 1);
#endif
}

static void score(kc_scored *scored, const float *centres, ptrdiff_t words, kc_precision precision)
{
    const float *tile = scored->tile;
    float *scores = scored->scores;
    ptrdiff_t left = scored->count;
    for (; left >= PANEL; left -= PANEL, centres += PANEL * words, scores += PANEL * TILE)
        score_panel(tile, centres, words, scores, precision, PANEL);
    UNROLL for (int count = 1; count < PANEL; count++)
        if (left == count)
            score_panel(tile, centres, words, scores, precision, count);
}

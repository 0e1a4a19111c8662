/* From scores to proven bounds on the distance, and to candidates.
 *
 * Let x and c be a row and a centre as encoded, t = |x - c|, u = 2^-24, and
 * s = 2 (score + half norm of x), the screen's estimate of t^2.
 *
 * Rounding. The two norms err by d u (|x|^2 + |c|^2), the product by
 * (d + 1) u (|c|^2 + 2 |x| |c|), and narrowing the features to float32 moves t^2 by
 * 3 u (|x| + |c|)^2. With y = (2d + 16) u, and since |c| <= |x| + t,
 *
 *     |s - t^2| <= y (|x| + |c|)^2 <= y (2 |x| + t)^2 <= 4.8 y |x|^2 + 6 y t^2.
 *
 * Quantising. By the triangle inequality, the true distance is within the two
 * residuals' lengths of t.
 *
 * So with g = 6y (kc_error.relative), A = g |x|^2 and R the residuals' sum,
 *
 *     sqrt(s - A) (1 - g) - R  <  distance  <  sqrt(s + A) (1 + g) + R.
 *
 * Only 0.8 A and about g / 2 are needed. The rest covers the rounding of these formulas
 * and of the reference distance, so that a gap between bounds is a gap between reference
 * distances. Underflow moves s by less than 2^-100, and so its root by less than the
 * floor on R. A lane that could overflow, or holds a NaN, is not `sound`: its bounds are
 * 0 and infinity. */

typedef struct {
    vf half_norm, absolute, residual;
    float relative;
    vm sound;
} margin;

INLINE margin margin_of(const kc_scored *scored, int at)
{
    margin m;
    m.relative = scored->error.relative;
    m.half_norm = f_load(scored->tile + KC_HALF_NORM * TILE + at);
    m.absolute = f_mul(m.half_norm, f_set(2 * m.relative));
    vf residuals = f_add(f_load(scored->tile + KC_RESIDUAL * TILE + at), f_set(scored->error.residual));
    m.residual = f_muladd(residuals, f_set(1 + m.relative), f_set(0x1p-38f));
    m.sound = f_less(f_add(m.half_norm, m.residual), f_set(0x1p100f));
    return m;
}

INLINE vf root_of(const margin *m, vf score, float sign)
{
    vf square = f_muladd(f_add(score, m->half_norm), f_set(2.0f), f_mul(m->absolute, f_set(sign)));
    return f_mul(f_sqrt(f_max(square, f_set(0.0f))), f_set(1 + sign * m->relative));
}

INLINE vf upper_of(const margin *m, vf score)
{
    return f_select(m->sound, f_add(root_of(m, score, 1), m->residual), f_set(INFINITY));
}

INLINE vf lower_of(const margin *m, vf score)
{
    return f_select(m->sound, f_sub(root_of(m, score, -1), m->residual), f_set(0.0f));
}

/* The inverse of lower_of: a centre that scores more than this is farther than `distance`. */
INLINE vf cut_of(const margin *m, vf distance)
{
    vf root = f_mul(f_add(distance, m->residual), f_set(1 + 2 * m->relative));
    vf cut = f_sub(f_mul(f_muladd(root, root, m->absolute), f_set(0.5f)), m->half_norm);
    return f_select(m->sound, cut, f_set(INFINITY));
}

#define ALL_LANES ((uint32_t)((1ull << TILE) - 1))

typedef struct { vf first, second, index; } podium;

INLINE void place(podium *p, vf score, int32_t index)
{
    p->index = f_select(f_less(score, p->first), f_set_bits(index), p->index);
    p->second = f_min(f_max(score, p->first), p->second);
    p->first = f_min(score, p->first);
}

/* Placing a score takes five operations, but this takes two. Lay the scores out eight to
 * a line. The least is where the least line and the least column cross, and the next
 * lies in another line or another column. If several tie for least the crossing may be
 * none of them, but then first equals second, and the row goes to the recheck. */
INLINE podium place_grid(const float *scores, ptrdiff_t lines)
{
    podium by_line = {f_set(INFINITY), f_set(INFINITY), f_set_bits(0)}, by_column = by_line;
    vf columns[8];
    UNROLL for (int c = 0; c < 8; c++)
        columns[c] = f_set(INFINITY);
    for (ptrdiff_t line = 0; line < lines; line++) {
        vf s[8];
        UNROLL for (int c = 0; c < 8; c++) {
            s[c] = f_load(scores + (8 * line + c) * TILE);
            columns[c] = f_min(s[c], columns[c]);
        }
        place(&by_line, f_min(f_min(f_min(s[0], s[1]), f_min(s[2], s[3])),
                              f_min(f_min(s[4], s[5]), f_min(s[6], s[7]))), (int32_t)(8 * line));
    }
    UNROLL for (int c = 0; c < 8; c++)
        place(&by_column, columns[c], c);
    return (podium){by_line.first, f_min(by_line.second, by_column.second),
                    f_or(by_line.index, by_column.index)};
}

/* Each row's `best` centre, an upper bound for it and a lower bound for the others.
 * Returns the lanes where these overlap. If any do, hides the best scores from `sift`. */
static uint32_t rank(kc_scored *scored, int32_t *best, float *upper, float *lower)
{
    const ptrdiff_t lines = scored->count >= 24 ? scored->count / 8 : 0;
    podium top[2];
    UNROLL for (int v = 0; v < 2; v++)
        top[v] = lines ? place_grid(scored->scores + v * LANES, lines)
                       : (podium){f_set(INFINITY), f_set(INFINITY), f_set_bits(0)};
    for (ptrdiff_t c = 8 * lines; c < scored->count; c++)
        UNROLL for (int v = 0; v < 2; v++)
            place(&top[v], f_load(scored->scores + c * TILE + v * LANES), (int32_t)c);

    uint32_t certain = 0;
    UNROLL for (int v = 0; v < 2; v++) {
        margin m = margin_of(scored, v * LANES);
        vf above = upper_of(&m, top[v].first), below = lower_of(&m, top[v].second);
        f_store(best + v * LANES, top[v].index);
        f_store(upper + v * LANES, above);
        f_store(lower + v * LANES, below);
        certain |= m_bits(f_less(above, below)) << v * LANES;
    }
    if (certain != ALL_LANES)
        for (int i = 0; i < TILE; i++)
            scored->scores[(ptrdiff_t)best[i] * TILE + i] = INFINITY;
    return certain ^ ALL_LANES;
}

/* Lists the centres that may be the nearest of these and within `upper`, and returns how
 * many. `lower` bounds the distance to the rest. May write one candidate more. */
static ptrdiff_t sift(const kc_scored *scored, const float *upper, float *lower, kc_candidate *candidates)
{
    const float *scores = scored->scores;
    const ptrdiff_t count = scored->count;
    vf least[2] = {f_set(INFINITY), f_set(INFINITY)}, cut[2];
    for (ptrdiff_t c = 0; c < count; c++)
        UNROLL for (int v = 0; v < 2; v++)
            least[v] = f_min(f_load(scores + c * TILE + v * LANES), least[v]);

    margin m[2];
    uint32_t clear = 0;
    UNROLL for (int v = 0; v < 2; v++) {
        m[v] = margin_of(scored, v * LANES);
        cut[v] = cut_of(&m[v], f_min(f_load(upper + v * LANES), upper_of(&m[v], least[v])));
        clear |= m_bits(f_less(cut[v], least[v])) << v * LANES;
    }

    ptrdiff_t found = 0;
    if (clear != ALL_LANES) {
        least[0] = least[1] = f_set(INFINITY);
        for (ptrdiff_t c = 0; c < count; c++) {
            clear = 0;
            UNROLL for (int v = 0; v < 2; v++) {
                vf s = f_load(scores + c * TILE + v * LANES);
                vm beyond = f_less(cut[v], s);
                least[v] = f_min(f_select(beyond, s, f_set(INFINITY)), least[v]);
                clear |= m_bits(beyond) << v * LANES;
            }
            candidates[found] = (kc_candidate){(int32_t)c, clear ^ ALL_LANES};
            found += clear != ALL_LANES;
        }
    }
    UNROLL for (int v = 0; v < 2; v++)
        f_store(lower + v * LANES, lower_of(&m[v], least[v]));
    return found;
}

/* For seeding, where a row's nearest seed is `reach` away. Sets lanes[c] to the rows that
 * centre c may be nearer to. To tallies[c], TILE floats, it adds half the weighted fall
 * in squared distance (first LANES) and a bound on that estimate's error (the rest).
 *
 * Only distances within reach gain anything, and the bounds widen with distance, so a
 * row's estimate errs by no more than the cut exceeds the score of a centre at `reach`. */
static void weigh(const kc_scored *scored, const float *reach, const float *weights,
                  uint32_t *lanes, float *tallies)
{
    vf weight[2], even[2], cut[2], doubt[2], zero = f_set(0.0f);
    UNROLL for (int v = 0; v < 2; v++) {
        margin m = margin_of(scored, v * LANES);
        vf distance = f_load(reach + v * LANES), square = f_mul(distance, distance);
        weight[v] = f_load(weights + v * LANES);
        even[v] = f_sub(f_mul(square, f_set(0.5f)), m.half_norm);
        cut[v] = cut_of(&m, distance);
        /* The last term covers a weight or a product that underflows. */
        doubt[v] = f_muladd(weight[v], f_sub(cut[v], even[v]),
                            f_mul(f_add(square, f_set(1.0f)), f_set(0x1p-120f)));
    }
    for (ptrdiff_t c = 0; c < scored->count; c++, tallies += TILE) {
        vf gain = f_load(tallies), error = f_load(tallies + LANES);
        uint32_t clear = 0;
        UNROLL for (int v = 0; v < 2; v++) {
            vf s = f_load(scored->scores + c * TILE + v * LANES);
            vm beyond = f_less(cut[v], s);
            gain = f_muladd(weight[v], f_max(f_sub(even[v], s), zero), gain);
            error = f_select(beyond, error, f_add(error, doubt[v]));
            clear |= m_bits(beyond) << v * LANES;
        }
        f_store(tallies, gain);
        f_store(tallies + LANES, error);
        lanes[c] = clear ^ ALL_LANES;
    }
}

/* Makes the scores those of m / (m + w) times the squared distance, for a centre of mass m
 * and a row of weight w, and hides each row's `barred` centre. The factor is at most 1, so
 * it shrinks the errors with the distance; its own few roundings fit in the margins' slack. */
static void handicap(kc_scored *scored, const float *masses, const float *weights, const int32_t *barred)
{
    UNROLL for (int v = 0; v < 2; v++) {
        vf half_norm = f_load(scored->tile + KC_HALF_NORM * TILE + v * LANES);
        vf weight = f_load(weights + v * LANES);
        for (ptrdiff_t c = 0; c < scored->count; c++) {
            float *scores = scored->scores + c * TILE + v * LANES;
            vf factor = f_div(f_set(masses[c]), f_add(f_set(masses[c]), weight));
            f_store(scores, f_sub(f_mul(f_add(f_load(scores), half_norm), factor), half_norm));
        }
    }
    for (int i = 0; i < TILE; i++)
        scored->scores[(ptrdiff_t)barred[i] * TILE + i] = INFINITY;
}

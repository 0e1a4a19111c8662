/* Running sums that rows can join and leave. A chunk holds eight features three times
 * over: a high part, a low part with the high part's rounding errors, and a bound on
 * what even the low part has lost. Every instruction set gives the same bits. */

typedef struct { vd high, low, lost; } chunk;

INLINE chunk load_chunk(const double *p) { return (chunk){d_load(p), d_load(p + 8), d_load(p + 16)}; }

INLINE void store_chunk(double *p, chunk sum)
{
    d_store(p, sum.high);
    d_store(p + 8, sum.low);
    d_store(p + 16, sum.lost);
}

/* Knuth's TwoSum: adds x and returns the exact rounding error. */
INLINE vd two_sum(vd *sum, vd x)
{
    vd total = d_add(*sum, x), taken = d_sub(total, *sum);
    vd error = d_add(d_sub_aside(*sum, d_sub_aside(total, taken)), d_sub_aside(x, taken));
    *sum = total;
    return error;
}

INLINE void add_low(chunk *sum, vd x) { sum->lost = d_add(sum->lost, d_abs(two_sum(&sum->low, x))); }

INLINE void add_high(chunk *sum, vd x) { add_low(sum, two_sum(&sum->high, x)); }

INLINE void add_product(double *p, vd weight, vd x, int inexact)
{
    chunk sum = load_chunk(p);
    vd product = d_mul(weight, x);
    add_high(&sum, product);
    if (inexact)
        add_low(&sum, d_fused_excess(weight, x, product));
    store_chunk(p, sum);
}

INLINE void accumulate_as(kc_rows rows, const double *weights, const int32_t *list,
                          const int32_t *clusters, ptrdiff_t count, double sign, double *sums,
                          ptrdiff_t stride, int single, int weighted)
{
    const ptrdiff_t lead = rows_ahead(rows.d * (single ? 4 : 8));
    for (ptrdiff_t i = 0; i < count; i++) {
        const char *row = row_at(&rows, list[i], single);
        const char *later = row_at(&rows, list[MIN(i + lead, count - 1)], single);
        double *sum = sums + clusters[i] * stride;
        vd weight = d_set(weighted ? sign * weights[list[i]] : sign);
        ptrdiff_t j = 0;
        for (; j + 8 <= rows.d; j += 8, sum += KC_SUM_CHUNK) {
            prefetch(later + j * (single ? 4 : 8));
            add_product(sum, weight, load_features(row, j, 8, single), weighted);
        }
        prefetch(later + rows.d * (single ? 4 : 8) - 1);
        if (rows.d & 7) {
            add_product(sum, weight, load_features(row, j, rows.d & 7, single), weighted);
            sum += KC_SUM_CHUNK;
        }
        if (weighted)
            add_product(sum, weight, d_set(1.0), 0);
    }
}

/* Adds sign * weight * rows[list[i]] to the sum of clusters[i]. With weights, one more
 * chunk after the features sums the weights themselves. */
static void accumulate(const kc_rows *rows, const double *weights, const int32_t *list,
                       const int32_t *clusters, ptrdiff_t count, double sign, double *sums,
                       ptrdiff_t stride)
{
    if (rows->single && weights)
        accumulate_as(*rows, weights, list, clusters, count, sign, sums, stride, 1, 1);
    else if (rows->single)
        accumulate_as(*rows, weights, list, clusters, count, sign, sums, stride, 1, 0);
    else if (weights)
        accumulate_as(*rows, weights, list, clusters, count, sign, sums, stride, 0, 1);
    else
        accumulate_as(*rows, weights, list, clusters, count, sign, sums, stride, 0, 0);
}

/* Totals one cluster's partial sums, `stride` apart. Returns whether so much has
 * cancelled that what was lost could show in a float64 result. */
static int merge(const double *sums, ptrdiff_t parts, ptrdiff_t stride, ptrdiff_t chunks, double *total)
{
    vd excess = d_set(0.0);
    for (ptrdiff_t at = 0; at < chunks * KC_SUM_CHUNK; at += KC_SUM_CHUNK) {
        chunk sum = load_chunk(sums + at);
        for (ptrdiff_t p = 1; p < parts; p++) {
            chunk part = load_chunk(sums + p * stride + at);
            add_high(&sum, part.high);
            add_low(&sum, part.low);
            sum.lost = d_add(sum.lost, part.lost);
        }
        sum.low = two_sum(&sum.high, sum.low);
        store_chunk(total + at, sum);
        excess = d_max(d_sub(sum.lost, d_mul(d_abs(sum.high), d_set(0x1p-62))), excess);
    }
    double lanes[8];
    int spoiled = 0;
    d_store(lanes, excess);
    for (int i = 0; i < 8; i++)
        spoiled |= lanes[i] > 0;
    return spoiled;
}

/* total / (high + low), corrected by its remainder, so that equal rows average to
 * themselves exactly. Writes whole chunks of eight. */
static void divide(const double *total, ptrdiff_t chunks, double high, double low, double *mean)
{
    for (ptrdiff_t c = 0; c < chunks; c++) {
        chunk sum = load_chunk(total + c * KC_SUM_CHUNK);
        vd quotient = d_div(sum.high, d_set(high));
        vd excess = d_add(d_fused_excess(quotient, d_set(high), sum.high),
                          d_sub(d_mul(quotient, d_set(low)), sum.low));
        d_store(mean + 8 * c, d_sub(quotient, d_div(excess, d_set(high))));
    }
}

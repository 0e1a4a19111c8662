/* Weighted totals of distances: for the silhouette, along both sides of a matrix; and for seeding. */

INLINE void tally_as(kc_rows matrix, const double *row_weights, const double *column_weights,
                     double *row_totals, double *column_totals, int single)
{
    for (ptrdiff_t i = 0; i < matrix.n; i += 4) {
        vd along[4], weights[4];
        const char *rows[4];
        double totals[4];
        UNROLL for (int p = 0; p < 4; p++) {
            along[p] = d_set(0.0);
            rows[p] = row_at(&matrix, MIN(i + p, matrix.n - 1), single);
            weights[p] = d_set(i + p < matrix.n ? row_weights[i + p] : 0.0);
        }
        for (ptrdiff_t j = 0; j < matrix.d; j += 8) {
            const int count = (int)MIN(8, matrix.d - j);
            vd down = d_load(column_totals + j), weight = d_load_part(column_weights + j, count);
            UNROLL for (int p = 0; p < 4; p++) {
                vd distance = load_features(rows[p], j, count, single);
                along[p] = d_muladd(distance, weight, along[p]);
                down = d_muladd(distance, weights[p], down);
            }
            d_store(column_totals + j, down);
        }
        d_totals(along, totals);
        for (ptrdiff_t p = 0; p < MIN(4, matrix.n - i); p++)
            row_totals[i + p] += totals[p];
    }
}

/* Adds to both totals. `column_totals` has room up to a multiple of eight. */
static void tally(const kc_rows *matrix, const double *row_weights, const double *column_weights,
                  double *row_totals, double *column_totals)
{
    if (matrix->single)
        tally_as(*matrix, row_weights, column_weights, row_totals, column_totals, 1);
    else
        tally_as(*matrix, row_weights, column_weights, row_totals, column_totals, 0);
}

INLINE vd falls(const double *closest, const double *distances, const double *weights, ptrdiff_t i, int count)
{
    vd fall = d_max(d_sub(load_features((const char *)closest, i, count, 0),
                          load_features((const char *)distances, i, count, 0)), d_set(0.0));
    return weights ? d_mul(fall, load_features((const char *)weights, i, count, 0)) : fall;
}

/* By how much the rows' weighted `closest` distances would fall, if each could take its
 * `distances` instead. `weights` may be NULL. Every instruction set gives the same bits. */
static double gain(const double *closest, const double *distances, const double *weights, ptrdiff_t count)
{
    vd sums[4] = {d_set(0.0), d_set(0.0), d_set(0.0), d_set(0.0)};
    double totals[4];
    ptrdiff_t i = 0;
    for (; i + 32 <= count; i += 32)
        UNROLL for (int p = 0; p < 4; p++)
            sums[p] = d_add(sums[p], falls(closest, distances, weights, i + 8 * p, 8));
    for (; i < count; i += 8)
        sums[0] = d_add(sums[0], falls(closest, distances, weights, i, (int)MIN(8, count - i)));
    d_totals(sums, totals);
    return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

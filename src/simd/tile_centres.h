/* The forms in which CSR rows meet dense centres. */

INLINE vd chunk_of(const kc_rows *rows, ptrdiff_t i, ptrdiff_t j, int single)
{
    const char *row = row_at(rows, i, single);
    return j + 8 <= rows->d ? load_features(row, j, 8, single)
                            : load_features(row, j, (int)(rows->d - j), single);
}

INLINE void norm_as(kc_rows centres, ptrdiff_t c, const int32_t *features, ptrdiff_t count,
                    double *out, int single)
{
    vd high = d_set(0.0), low = high, nonzero = high;
    for (ptrdiff_t i = 0; i < count; i++) {
        if (features && i && features[i] / 8 == features[i - 1] / 8)
            continue;
        vd x = chunk_of(&centres, c, features ? features[i] / 8 * 8 : 8 * i, single);
        vd square = d_mul(x, x);
        low = d_add(low, two_sum(&high, square));
        /* Any square but 0 passes 1 when scaled so. */
        nonzero = d_sub(nonzero, d_max(d_mul(d_mul(square, d_set(-0x1p600)), d_set(0x1p600)), d_set(-1.0)));
    }
    double highs[8];
    vd total = d_set(0.0), lost = total;
    d_store(highs, high);
    for (int lane = 0; lane < 8; lane++)
        lost = d_add(lost, two_sum(&total, d_set(highs[lane])));
    double totals[4], losses[8];
    d_store(highs, total), d_store(losses, lost); /* their lanes are all equal */
    d_totals((vd[4]){low, nonzero, low, nonzero}, totals);
    out[0] = highs[0], out[1] = losses[0] + totals[0], out[2] = totals[1];
}

/* |c|^2 as a high and a low part, and how many squares in it are not 0. If `features` isn't
 * NULL it lists all that may be non-zero, which saves time and changes no bit. */
static void norm(const kc_rows *centres, ptrdiff_t c, const int32_t *features, ptrdiff_t count,
                 double *out)
{
    count = features ? count : (centres->d + 7) / 8;
    if (centres->single)
        norm_as(*centres, c, features, count, out, 1);
    else
        norm_as(*centres, c, features, count, out, 0);
}

INLINE void tabulate_as(kc_rows centres, double scale, ptrdiff_t first, ptrdiff_t end, float *table,
                        ptrdiff_t stride, int single)
{
    for (ptrdiff_t c = 0; c < centres.n; c += LANES)
        for (ptrdiff_t j = first; j < end; j += 8) {
            v8 narrow[LANES];
            vf lines[8];
            UNROLL for (int i = 0; i < LANES; i++)
                narrow[i] = d_narrow(d_mul(chunk_of(&centres, MIN(c + i, centres.n - 1), j, single), d_set(scale)));
            transpose(narrow, lines);
            UNROLL for (int i = 0; i < 8; i++)
                f_store_part(table + (j + i) * stride + c, lines[i], (int)MIN(LANES, stride));
        }
}

/* Fills the lines of tile_sparse.h's table for a range of features, eight at a time. */
static void tabulate(const kc_rows *centres, double scale, ptrdiff_t first, ptrdiff_t end,
                     float *table, ptrdiff_t stride)
{
    if (centres->single)
        tabulate_as(*centres, scale, first, end, table, stride, 1);
    else
        tabulate_as(*centres, scale, first, end, table, stride, 0);
}

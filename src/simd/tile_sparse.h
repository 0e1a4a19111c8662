/* The float32 screen for CSR rows. Here the lanes first run along the centres, which come
 * as a table with a line for each feature, so that a stored entry reads one line. A last
 * line holds their half norms. The scores are then transposed to what tile_rank.h takes. */

#define RUN_ENTRIES 256

/* Short lines lie close, and a whole vector of one would nearly always span two cache lines. */
INLINE vf load_line(const float *line, int is_short) { return is_short ? f_load_quad(line) : f_load(line); }

/* Adds the products of a row's entries with `vectors` vectors of centres. Entries take
 * turns at spare accumulators, since each sum waits for the last. */
INLINE void add_entries(const float *values, const int32_t *features, ptrdiff_t count,
                        const float *table, ptrdiff_t stride, float *out, int vectors, int is_short)
{
    const int turns = 4 / vectors;
    vf sums[4];
    UNROLL for (int a = 0; a < 4; a++)
        sums[a] = a < vectors ? f_load(out + a * LANES) : f_set(0.0f);
    ptrdiff_t e = 0;
    for (; e + turns <= count; e += turns)
        UNROLL for (int t = 0; t < turns; t++)
            UNROLL for (int v = 0; v < vectors; v++)
                sums[t * vectors + v] = f_mulsub(f_set(values[e + t]),
                    load_line(table + features[e + t] * stride + v * LANES, is_short), sums[t * vectors + v]);
    for (; e < count; e++)
        UNROLL for (int v = 0; v < vectors; v++)
            sums[v] = f_mulsub(f_set(values[e]),
                load_line(table + features[e] * stride + v * LANES, is_short), sums[v]);
    UNROLL for (int v = 0; v < vectors; v++) {
        UNROLL for (int t = 1; t < turns; t++)
            sums[v] = f_add(sums[v], sums[t * vectors + v]);
        f_store(out + v * LANES, sums[v]);
    }
}

/* Writes one row's scores along `out`, and returns its squared norm in eight parts. */
INLINE vd score_row(const kc_rows *rows, ptrdiff_t i, double scale, const float *table,
                    ptrdiff_t stride, ptrdiff_t width, float *out)
{
    vd norm = d_set(0.0);
    for (ptrdiff_t c = 0; c < width; c += LANES)
        f_store(out + c, f_load(table + rows->d * stride + c));
    for (int64_t start = rows->indptr[i]; start < rows->indptr[i + 1]; start += RUN_ENTRIES) {
        const ptrdiff_t count = MIN(RUN_ENTRIES, rows->indptr[i + 1] - start);
        const int32_t *features = rows->indices + start;
        float values[RUN_ENTRIES];
        for (ptrdiff_t e = 0; e < count; e += 8) {
            vd x = d_mul(load_features(rows->data, start + e, (int)MIN(8, count - e), rows->single), d_set(scale));
            v8 narrow = d_narrow(x);
            memcpy(values + e, &narrow, sizeof narrow);
            norm = d_muladd(x, x, norm);
        }
        if (stride < LANES) {
            add_entries(values, features, count, table, stride, out, 1, 1);
            continue;
        }
        ptrdiff_t c = 0;
        for (; c + 4 * LANES <= width; c += 4 * LANES)
            add_entries(values, features, count, table + c, stride, out + c, 4, 0);
        UNROLL for (int vectors = 1; vectors < 4; vectors++)
            if (width - c == vectors * LANES)
                add_entries(values, features, count, table + c, stride, out + c, vectors, 0);
    }
    return norm;
}

INLINE void prefetch_entries(const kc_rows *rows, ptrdiff_t i)
{
    const int64_t first = rows->indptr[i], count = MIN(rows->indptr[i + 1] - first, RUN_ENTRIES);
    const ptrdiff_t size = rows->single ? 4 : 8;
    prefetch_bytes(rows->data + first * size, count * size);
    prefetch_bytes((const char *)(rows->indices + first), count * 4);
}

/* Lines are `stride` apart; if less than a vector, at most 4, and spare lanes are ignored.
 * After its header the tile needs room for LANES rows' scores, in whole vectors, and the
 * scores need room for eight centres more. */
static void score_sparse(kc_scored *scored, const kc_rows *rows, const int32_t *list, double scale,
                         const float *table, ptrdiff_t stride)
{
    const ptrdiff_t width = stride < LANES ? LANES : stride;
    float *by_row = scored->tile + KC_HEADER * TILE;
    int64_t longest = 0;
    for (int at = 0; at < TILE; at += LANES) {
        for (int i = 0; i < LANES; i += 4) {
            vd norms[4];
            double totals[4];
            for (int p = 0; p < 4; p++) {
                const int32_t row = list[at + i + p];
                const int64_t entries = rows->indptr[row + 1] - rows->indptr[row];
                longest = entries > longest ? entries : longest;
                prefetch_entries(rows, list[at + i + p + 4]);
                norms[p] = score_row(rows, row, scale, table, stride, width, by_row + (i + p) * width);
            }
            d_totals(norms, totals);
            for (int p = 0; p < 4; p++)
                scored->tile[KC_HALF_NORM * TILE + at + i + p] = (float)(totals[p] / 2);
        }
        for (ptrdiff_t c = 0; c < scored->count; c += 8) {
            v8 parts[LANES];
            vf columns[8];
            UNROLL for (int i = 0; i < LANES; i++)
                parts[i] = v8_load(by_row + i * width + c);
            transpose(parts, columns);
            UNROLL for (int j = 0; j < 8; j++)
                f_store(scored->scores + (c + j) * TILE + at, columns[j]);
        }
    }
    /* The norms come from float64, so the error grows with the entries, not with d. */
    scored->error.relative = kc_relative_error(longest);
    for (int i = 0; i < TILE; i++)
        scored->tile[KC_RESIDUAL * TILE + i] = longest <= KC_MAX_TERMS ? 0.0f : INFINITY;
}

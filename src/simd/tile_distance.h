/* The reference distance: the float64 sum of (x - c)^2, never fused. Feature j adds
 * into lane j mod 8 and the lanes combine in one fixed tree, so every instruction set
 * gives the same bits. Four pairs run side by side to hide the additions' latency. */

INLINE void add_squares(const char *a[4], const char *b[4], ptrdiff_t j, int count, vd lanes[4],
                        int a_single, int b_single)
{
    UNROLL for (int p = 0; p < 4; p++) {
        vd gap = d_sub_aside(load_features(a[p], j, count, a_single), load_features(b[p], j, count, b_single));
        lanes[p] = d_add(lanes[p], d_mul(gap, gap));
    }
}

INLINE void distances_of(kc_rows a, const int32_t *a_list, kc_rows b, const int32_t *b_list,
                         ptrdiff_t count, double *out, int a_single, int b_single, int paired)
{
    const ptrdiff_t bytes = a.d * (a_single ? 4 : 8), lead = rows_ahead(bytes);
    for (ptrdiff_t i = 0; i < count; i += 4) {
        const char *a_rows[4], *b_rows[4];
        vd lanes[4];
        UNROLL for (int p = 0; p < 4; p++) {
            ptrdiff_t pair = MIN(i + p, count - 1);
            a_rows[p] = row_at(&a, a_list[pair], a_single);
            b_rows[p] = paired ? row_at(&b, b_list[pair], b_single) : b.data;
            lanes[p] = d_set(0.0);
        }
        if (i + lead + 4 <= count && bytes < 512) /* longer rows stream in by themselves */
            UNROLL for (int p = 0; p < 4; p++)
                prefetch_bytes(row_at(&a, a_list[i + lead + p], a_single), bytes);
        ptrdiff_t j = 0;
        for (; j + 8 <= a.d; j += 8)
            add_squares(a_rows, b_rows, j, 8, lanes, a_single, b_single);
        if (a.d & 7)
            add_squares(a_rows, b_rows, j, a.d & 7, lanes, a_single, b_single);
        d_totals(lanes, out + i);
    }
}

INLINE void distances_by_type(const kc_rows *a, const int32_t *a_list, const kc_rows *b,
                              const int32_t *b_list, ptrdiff_t count, double *out, int paired)
{
    if (a->single && b->single)
        distances_of(*a, a_list, *b, b_list, count, out, 1, 1, paired);
    else if (a->single)
        distances_of(*a, a_list, *b, b_list, count, out, 1, 0, paired);
    else if (b->single)
        distances_of(*a, a_list, *b, b_list, count, out, 0, 1, paired);
    else
        distances_of(*a, a_list, *b, b_list, count, out, 0, 0, paired);
}

/* out[i] is the distance from a[a_list[i]] to b[b_list[i]], or to b's first row if
 * b_list is NULL. Writes up to three more. */
static void distances(const kc_rows *a, const int32_t *a_list, const kc_rows *b,
                      const int32_t *b_list, ptrdiff_t count, double *out)
{
    if (b_list)
        distances_by_type(a, a_list, b, b_list, count, out, 1);
    else
        distances_by_type(a, a_list, b, NULL, count, out, 0);
}

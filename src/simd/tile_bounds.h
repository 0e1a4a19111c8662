/* Triangle bounds for a block of rows. The float arrays are padded to whole vectors. */

/* The processor's own prefetching stops at each page, and starts slowly. */
#define AHEAD 512

/* Rows are listed 64 at a time. A processor may hold loads back until it knows where earlier
 * stores go, and where a list's next entry goes depends on every comparison before it. */
typedef struct {
    int32_t *list;
    ptrdiff_t found;
    uint64_t pending;
} lister;

/* Lists the lanes of rows i onward, up to `count`, where lower does not exceed upper. */
INLINE void list_overlaps(lister *it, vf lower, vf upper, ptrdiff_t i, ptrdiff_t count)
{
    const uint32_t lanes = (1u << LANES) - 1;
    it->pending |= (uint64_t)(m_bits(f_less(upper, lower)) ^ lanes) << (i & 63);
    if ((i + LANES) & 63 && i + LANES < count)
        return;
    const ptrdiff_t first = i & ~63;
    it->pending &= ~0ull >> (64 - MIN(64, count - first));
    UNROLL for (int at = 0; at < 64; at += LANES)
        it->found += list_bits(it->pending >> at & lanes, (int32_t)(first + at), it->list + it->found);
    it->pending = 0;
}

static ptrdiff_t overlapping(const float *lower, const float *upper, ptrdiff_t count, int32_t *list)
{
    lister doubts = {list, 0, 0};
    for (ptrdiff_t i = 0; i < count; i += LANES)
        list_overlaps(&doubts, f_load(lower + i), f_load(upper + i), i, count);
    return doubts.found;
}

/* table[labels[i]] for the vector of rows at i. `last` stands in for a partial one. */
INLINE vf by_label(const float *table, ptrdiff_t k, const int32_t *labels, ptrdiff_t i,
                   ptrdiff_t count, const int32_t *last)
{
    prefetch(labels + i + AHEAD);
    return f_look_up(table, k, i + LANES <= count ? labels + i : last);
}

INLINE void copy_last(int32_t last[LANES], const int32_t *labels, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < LANES; i++)
        last[i] = i < count % LANES ? labels[count / LANES * LANES + i] : 0;
}

/* Rounds down, stops at 0, and so also clears infinity minus infinity. */
INLINE vf lessen(float *bound, vf by)
{
    vf less = f_max(f_sub(f_mul(f_load(bound), f_set(1 - 0x1p-22f)), by), f_set(0.0f));
    f_store(bound, less);
    prefetch(bound + AHEAD);
    return less;
}

/* When a centre drifts, its distance to a row changes by no more than the drift. Widens
 * each row's bounds so, rounding outward, and lists the rows whose label is now in doubt. */
static ptrdiff_t loosen(const int32_t *labels, ptrdiff_t count, const float *drift, ptrdiff_t k,
                        const float *group_drift, ptrdiff_t groups, float *upper, float *lower,
                        ptrdiff_t stride, int32_t *list)
{
    int32_t last[LANES];
    lister doubts = {list, 0, 0};
    copy_last(last, labels, count);
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vf own = by_label(drift, k, labels, i, count, last), least = f_set(INFINITY);
        vf above = f_mul(f_add(f_load(upper + i), own), f_set(1 + 0x1p-22f));
        f_store(upper + i, above);
        for (ptrdiff_t g = 0; g < groups; g++)
            least = f_min(lessen(lower + g * stride + i, f_set(group_drift[g])), least);
        list_overlaps(&doubts, least, above, i, count);
    }
    return doubts.found;
}

/* The same for one group, where only the gap between a row's two bounds is kept. */
static ptrdiff_t narrow(const int32_t *labels, ptrdiff_t count, const float *closing, ptrdiff_t k,
                        float *gaps, int32_t *list)
{
    int32_t last[LANES];
    lister doubts = {list, 0, 0};
    copy_last(last, labels, count);
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vf gap = lessen(gaps + i, by_label(closing, k, labels, i, count, last));
        list_overlaps(&doubts, gap, f_set(0.0f), i, count);
    }
    return doubts.found;
}

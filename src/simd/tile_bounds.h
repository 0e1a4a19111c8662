/* Triangle bounds for a block of rows. The float arrays are padded to whole vectors. */

/* Appends the lanes of rows i onward, up to `count`, where lower does not exceed upper. */
INLINE int list_overlaps(vf lower, vf upper, ptrdiff_t i, ptrdiff_t count, int32_t *list)
{
    uint32_t present = (1u << MIN(LANES, count - i)) - 1;
    return list_bits(~m_bits(f_less(upper, lower)) & present, (int32_t)i, list);
}

static ptrdiff_t overlapping(const float *lower, const float *upper, ptrdiff_t count, int32_t *list)
{
    ptrdiff_t found = 0;
    for (ptrdiff_t i = 0; i < count; i += LANES)
        found += list_overlaps(f_load(lower + i), f_load(upper + i), i, count, list + found);
    return found;
}

/* When a centre drifts, its distance to a row changes by no more than the drift. Widens
 * each row's bounds so, rounding outward, and lists the rows whose label is now in doubt. */
static ptrdiff_t loosen(const int32_t *labels, ptrdiff_t count, const float *drift, ptrdiff_t k,
                        const float *group_drift, ptrdiff_t groups, float *upper, float *lower,
                        ptrdiff_t stride, int32_t *list)
{
    int32_t last[LANES] = {0};
    memcpy(last, labels + count / LANES * LANES, count % LANES * sizeof *labels);

    ptrdiff_t found = 0;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vf own = f_look_up(drift, k, i + LANES <= count ? labels + i : last);
        vf above = f_mul(f_add(f_load(upper + i), own), f_set(1 + 0x1p-22f));
        vf least = f_set(INFINITY);
        f_store(upper + i, above);
        for (ptrdiff_t g = 0; g < groups; g++) {
            float *bound = lower + g * stride + i;
            vf below = f_muladd(f_load(bound), f_set(1 - 0x1p-22f), f_set(-group_drift[g]));
            below = f_max(below, f_set(0.0f)); /* also clears infinity minus infinity */
            f_store(bound, below);
            least = f_min(below, least);
        }
        found += list_overlaps(least, above, i, count, list + found);
    }
    return found;
}

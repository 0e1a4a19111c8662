/* Distances from rows to every centre, in the rows' own float type; included once for
 * each type. Summing (x - c)^2 directly cancels nothing, so the relative error is the
 * same near zero as anywhere: (RUN + d / RUN + 3) / 2 roundings at most.
 *
 * Centres come in panels, each WIDTH centres feature by feature, padded with copies of
 * the last. Returns whether some square overflowed, was NaN or was small enough to have
 * underflowed, in which case the caller looks for it and mends it. */

#define RUN 1024

#if SINGLE
#define TRANSFORM transform_floats
#define real float
#define vector vf
#define op(name) f_##name
#define WIDTH LANES
#define ROWS 8
#else
#define TRANSFORM transform_doubles
#define real double
#define vector vd
#define op(name) d_##name
#define WIDTH 8
#define ROWS DOUBLE_ACCUMULATORS
#endif

static int TRANSFORM(const kc_rows *rows, const void *panels, ptrdiff_t k, void *out)
{
    const ptrdiff_t n = rows->n, d = rows->d;
    const vector zero = op(set)(0);
    vector poison = zero, least = op(set)(1);
    for (ptrdiff_t c = 0; c < k; c += WIDTH) {
        const real *panel = (const real *)panels + c * d;
        for (ptrdiff_t i = 0; i < n; i += ROWS) {
            const real *x[ROWS];
            vector totals[ROWS];
            UNROLL for (int r = 0; r < ROWS; r++) {
                x[r] = (const real *)rows->data + MIN(i + r, n - 1) * d;
                totals[r] = zero;
            }
            for (ptrdiff_t start = 0; start < d; start += RUN) {
                vector sums[ROWS];
                UNROLL for (int r = 0; r < ROWS; r++)
                    sums[r] = zero;
                for (ptrdiff_t j = start; j < MIN(start + RUN, d); j++) {
                    vector centres = op(load)(panel + j * WIDTH);
                    UNROLL for (int r = 0; r < ROWS; r++) {
                        vector gap = op(sub)(centres, op(set)(x[r][j]));
                        sums[r] = op(muladd)(gap, gap, sums[r]);
                    }
                }
                UNROLL for (int r = 0; r < ROWS; r++)
                    totals[r] = op(add)(totals[r], sums[r]);
            }
            vector worst = zero;
            UNROLL for (int r = 0; r < ROWS; r++) {
                real *to = (real *)out + MIN(i + r, n - 1) * k + c;
                if (c + WIDTH <= k)
                    op(store)(to, op(sqrt)(totals[r]));
                else
                    op(store_part)(to, op(sqrt)(totals[r]), (int)(k - c));
                worst = op(add)(worst, totals[r]);
#if SINGLE
                least = f_min(totals[r], least);
#endif
            }
            poison = op(muladd)(worst, zero, poison); /* NaN once anything is not finite */
        }
    }
    real poisons[WIDTH], smallest[WIDTH];
    int suspect = 0;
    op(store)(poisons, poison);
    op(store)(smallest, least);
    for (int i = 0; i < WIDTH; i++)
        suspect |= poisons[i] != 0 || smallest[i] < 0x1p-80;
    return suspect;
}

#undef TRANSFORM
#undef real
#undef vector
#undef op
#undef WIDTH
#undef ROWS

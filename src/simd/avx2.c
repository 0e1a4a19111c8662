/* AVX2 with FMA. generic.c says what each operation does. */
#include "prelude.h"

#ifdef KC_X86
#include <immintrin.h>

#include "integers.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define KERNELS kc_avx2
#define NAME "avx2"
#define COARSEST KC_INT8
#define BIASED KC_CENTRES
#define LANES 8
#define ACCUMULATORS 10
#define DOUBLE_ACCUMULATORS 4

typedef __m256 vf, vm;
typedef struct { __m128 low, high; } v8; /* in halves, which `transpose` joins at no cost */
typedef uint32_t vi __attribute__((vector_size(32)));
typedef struct { __m256d low, high; } vd;

#define i_load(p) _mm256_loadu_si256((const __m256i *)(p))
#define FIRST(count) _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
#define FIRST_DOUBLES(count) _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3))

#define f_load(p) _mm256_loadu_ps((const float *)(p))
#define f_load_quad(p) _mm256_set_m128(_mm_loadu_ps(p), _mm_loadu_ps(p))
#define f_store(p, a) _mm256_storeu_ps((float *)(p), a)
#define f_set _mm256_set1_ps
#define f_set_bits(x) i_as_float(i_set(x))
#define f_add _mm256_add_ps
#define f_sub _mm256_sub_ps
#define f_mul _mm256_mul_ps
#define f_div _mm256_div_ps
#define f_muladd _mm256_fmadd_ps
#define f_mulsub _mm256_fnmadd_ps
#define f_min _mm256_min_ps
#define f_max _mm256_max_ps
#define f_or _mm256_or_ps
#define f_abs(a) _mm256_andnot_ps(f_set(-0.0f), a)
#define f_sqrt _mm256_sqrt_ps
#define f_less(a, b) _mm256_cmp_ps(a, b, _CMP_LT_OQ)
#define f_select(m, yes, no) _mm256_blendv_ps(no, yes, m)
#define f_round(a) ((vi)_mm256_cvtps_epi32(a))
#define m_bits(m) ((uint32_t)_mm256_movemask_ps(m))

#define i_set(x) ((vi)_mm256_set1_epi32(x))
#define i_to_float(a) _mm256_cvtepi32_ps((__m256i)(a))
#define i_dot2(sum, a, b) i_add(sum, (vi)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#define i_short_dot4(sum, a, b) \
    ((vi)_mm256_add_epi16((__m256i)(sum), _mm256_maddubs_epi16((__m256i)(a), (__m256i)(b))))
#define i_short_negate(a) ((vi)_mm256_sub_epi16(_mm256_setzero_si256(), (__m256i)(a)))

#define BOTH(op, a, b) return (vd){op(a.low, b.low), op(a.high, b.high)}
#define BOTH3(op, a, b, c) return (vd){op(a.low, b.low, c.low), op(a.high, b.high, c.high)}

INLINE vd d_set(double x) { return (vd){_mm256_set1_pd(x), _mm256_set1_pd(x)}; }
INLINE vd d_load(const double *p) { return (vd){_mm256_loadu_pd(p), _mm256_loadu_pd(p + 4)}; }
INLINE void d_store(double *p, vd a) { _mm256_storeu_pd(p, a.low); _mm256_storeu_pd(p + 4, a.high); }
INLINE vd d_add(vd a, vd b) { BOTH(_mm256_add_pd, a, b); }
INLINE vd d_sub(vd a, vd b) { BOTH(_mm256_sub_pd, a, b); }
INLINE vd d_mul(vd a, vd b) { BOTH(_mm256_mul_pd, a, b); }
INLINE vd d_div(vd a, vd b) { BOTH(_mm256_div_pd, a, b); }
INLINE vd d_max(vd a, vd b) { BOTH(_mm256_max_pd, a, b); }
INLINE vd d_abs(vd a) { vd sign = d_set(-0.0); BOTH(_mm256_andnot_pd, sign, a); }
INLINE vd d_sqrt(vd a) { return (vd){_mm256_sqrt_pd(a.low), _mm256_sqrt_pd(a.high)}; }
INLINE vd d_muladd(vd a, vd b, vd c) { BOTH3(_mm256_fmadd_pd, a, b, c); }
INLINE vd d_fused_excess(vd a, vd b, vd c) { BOTH3(_mm256_fmsub_pd, a, b, c); }
INLINE vd d_sub_aside(vd a, vd b) { return d_fused_excess(a, d_set(1.0), b); }
INLINE vd d_join(vd a, vd b) { return (vd){a.low, b.low}; }
INLINE v8 d_narrow(vd a) { return (v8){_mm256_cvtpd_ps(a.low), _mm256_cvtpd_ps(a.high)}; }
INLINE v8 v8_load(const float *p) { return (v8){_mm_loadu_ps(p), _mm_loadu_ps(p + 4)}; }

INLINE vd d_widen(const float *p)
{
    return (vd){_mm256_cvtps_pd(_mm_loadu_ps(p)), _mm256_cvtps_pd(_mm_loadu_ps(p + 4))};
}

INLINE vd d_widen_part(const float *p, int count)
{
    vf a = _mm256_maskload_ps(p, FIRST(count));
    return (vd){_mm256_cvtps_pd(_mm256_castps256_ps128(a)), _mm256_cvtps_pd(_mm256_extractf128_ps(a, 1))};
}

INLINE vd d_load_part(const double *p, int count)
{
    return (vd){_mm256_maskload_pd(p, FIRST_DOUBLES(count)), _mm256_maskload_pd(p + 4, FIRST_DOUBLES(count - 4))};
}

/* Masked stores take dozens of cycles on AMD's processors, so these go in pieces. */
INLINE void f_store_part(float *p, vf a, int count)
{
    __m128 rest = _mm256_castps256_ps128(a);
    if (count == 8)
        f_store(p, a);
    if (count & 4)
        _mm_storeu_ps(p, rest), rest = _mm256_extractf128_ps(a, 1), p += 4;
    if (count & 2)
        _mm_storel_pi((__m64 *)p, rest), rest = _mm_movehl_ps(rest, rest), p += 2;
    if (count & 1)
        _mm_store_ss(p, rest);
}

INLINE void d_store_part(double *p, vd a, int count)
{
    if (count >= 4)
        _mm256_storeu_pd(p, a.low), a.low = a.high, p += 4, count -= 4;
    f_store_part((float *)p, _mm256_castpd_ps(a.low), 2 * count);
}

INLINE int list_bits(uint32_t bits, int32_t first, int32_t *list)
{
    /* The positions of a nibble's set bits, a byte each. */
    static const uint32_t positions[16] = {
        0, 0, 1, 0x100, 2, 0x200, 0x201, 0x20100, 3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100,
    };
    int count = 0;
    UNROLL for (int at = 0; at < LANES; at += 4) {
        __m128i found = _mm_cvtepu8_epi32(_mm_cvtsi32_si128(positions[bits >> at & 15]));
        _mm_storeu_si128((__m128i *)(list + count), _mm_add_epi32(found, _mm_set1_epi32(first + at)));
        count += __builtin_popcount(bits >> at & 15);
    }
    return count;
}

INLINE void transpose(const v8 rows[LANES], vf columns[8])
{
    /* With rows i and i + 4 in one vector, no shuffle crosses its halves. */
    UNROLL for (int half = 0; half < 2; half++) {
        vf in[4], *out = columns + 4 * half;
        UNROLL for (int i = 0; i < 4; i++)
            in[i] = half ? _mm256_set_m128(rows[i + 4].high, rows[i].high)
                         : _mm256_set_m128(rows[i + 4].low, rows[i].low);
        vf a = _mm256_unpacklo_ps(in[0], in[1]), b = _mm256_unpacklo_ps(in[2], in[3]);
        vf c = _mm256_unpackhi_ps(in[0], in[1]), d = _mm256_unpackhi_ps(in[2], in[3]);
        out[0] = _mm256_shuffle_ps(a, b, 0x44), out[1] = _mm256_shuffle_ps(a, b, 0xEE);
        out[2] = _mm256_shuffle_ps(c, d, 0x44), out[3] = _mm256_shuffle_ps(c, d, 0xEE);
    }
}

/* The gather instruction is slower than this on many of these processors. */
INLINE vf f_look_up(const float *table, ptrdiff_t size, const int32_t *index)
{
    if (size > 16)
        return _mm256_setr_ps(table[index[0]], table[index[1]], table[index[2]], table[index[3]],
                              table[index[4]], table[index[5]], table[index[6]], table[index[7]]);
    __m256i at = i_load(index);
    return f_select(_mm256_castsi256_ps(_mm256_slli_epi32(at, 28)), _mm256_permutevar8x32_ps(f_load(table + 8), at),
                    _mm256_permutevar8x32_ps(f_load(table), at));
}

INLINE __m256d half_totals(__m256d a, __m256d b, __m256d c, __m256d d)
{
    __m256d ab = _mm256_hadd_pd(a, b), cd = _mm256_hadd_pd(c, d);
    return _mm256_add_pd(_mm256_permute2f128_pd(ab, cd, 0x20), _mm256_permute2f128_pd(ab, cd, 0x31));
}

INLINE void d_totals(const vd a[4], double *out)
{
    _mm256_storeu_pd(out, _mm256_add_pd(half_totals(a[0].low, a[1].low, a[2].low, a[3].low),
                                        half_totals(a[0].high, a[1].high, a[2].high, a[3].high)));
}

#include "tiles.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif

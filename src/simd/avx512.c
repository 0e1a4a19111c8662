/* AVX-512 with VNNI. generic.c says what each operation does. */
#include "prelude.h"

#ifdef KC_X86
#include <immintrin.h>

#include "integers.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512vl,avx512dq,avx512vnni"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512vl,avx512dq,avx512vnni")
#endif

#define KERNELS kc_avx512
#define NAME "avx512"
#define COARSEST KC_INT8
#define BIASED KC_ROWS
#define LANES 16
#define ACCUMULATORS 16
#define DOUBLE_ACCUMULATORS 8

typedef __m512 vf;
typedef __mmask16 vm;
/* Not __m512i, whose 64-bit lanes make GCC copy every accumulator on every pass. */
typedef uint32_t vi __attribute__((vector_size(64)));
typedef __m512d vd;
typedef __m256 v8;

#define FIRST(count) ((1u << (count)) - 1)

#define f_load _mm512_loadu_ps
#define f_load_quad(p) _mm512_broadcast_f32x4(_mm_loadu_ps(p))
#define f_store _mm512_storeu_ps
#define f_store_part(p, a, count) _mm512_mask_storeu_ps(p, FIRST(count), a)
#define f_set _mm512_set1_ps
#define f_set_bits(x) i_as_float(i_set(x))
#define f_add _mm512_add_ps
#define f_sub _mm512_sub_ps
#define f_mul _mm512_mul_ps
#define f_div _mm512_div_ps
#define f_muladd _mm512_fmadd_ps
#define f_mulsub _mm512_fnmadd_ps
#define f_min _mm512_min_ps
#define f_max _mm512_max_ps
#define f_or _mm512_or_ps
#define f_abs _mm512_abs_ps
#define f_sqrt _mm512_sqrt_ps
#define f_less(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define f_select(m, yes, no) _mm512_mask_blend_ps(m, no, yes)
#define f_round(a) ((vi)_mm512_cvtps_epi32(a))
#define m_bits(m) ((uint32_t)(m))

#define i_set(x) ((vi)_mm512_set1_epi32(x))
#define i_to_float(a) _mm512_cvtepi32_ps((__m512i)(a))
#define i_dot2(sum, a, b) ((vi)_mm512_dpwssd_epi32((__m512i)(sum), (__m512i)(a), (__m512i)(b)))
#define i_dot4(sum, a, b) ((vi)_mm512_dpbusd_epi32((__m512i)(sum), (__m512i)(a), (__m512i)(b)))

#define v8_load _mm256_loadu_ps
#define d_load _mm512_loadu_pd
#define d_load_part(p, count) _mm512_maskz_loadu_pd(FIRST(count), p)
#define d_widen(p) _mm512_cvtps_pd(v8_load(p))
#define d_widen_part(p, count) _mm512_cvtps_pd(_mm256_maskz_loadu_ps(FIRST(count), p))
#define d_join(a, b) _mm512_insertf64x4(a, _mm512_castpd512_pd256(b), 1)
#define d_narrow _mm512_cvtpd_ps
#define d_store _mm512_storeu_pd
#define d_store_part(p, a, count) _mm512_mask_storeu_pd(p, FIRST(count), a)
#define d_set _mm512_set1_pd
#define d_add _mm512_add_pd
#define d_sub _mm512_sub_pd
#define d_sub_aside(a, b) d_fused_excess(a, d_set(1.0), b)
#define d_mul _mm512_mul_pd
#define d_div _mm512_div_pd
#define d_max _mm512_max_pd
#define d_abs _mm512_abs_pd
#define d_sqrt _mm512_sqrt_pd
#define d_muladd _mm512_fmadd_pd
#define d_fused_excess _mm512_fmsub_pd

INLINE vf f_look_up(const float *table, ptrdiff_t size, const int32_t *index)
{
    __m512i at = _mm512_loadu_si512(index);
    if (size <= 32)
        return _mm512_permutex2var_ps(f_load(table), at, f_load(table + 16));
    return _mm512_i32gather_ps(at, table, 4);
}

INLINE int list_bits(uint32_t bits, int32_t first, int32_t *list)
{
    vi lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    _mm512_storeu_si512(list, _mm512_maskz_compress_epi32(bits, (__m512i)(lanes + (uint32_t)first)));
    return __builtin_popcount(bits);
}

INLINE void transpose(const v8 rows[LANES], vf columns[8])
{
    /* Transposes 4x4 within each quarter, then puts the quarters in order. */
    vf quads[2][4];
    UNROLL for (int half = 0; half < 2; half++) {
        vf in[4];
        UNROLL for (int i = 0; i < 4; i++)
            in[i] = _mm512_insertf32x8(_mm512_castps256_ps512(rows[8 * half + i]),
                                       rows[8 * half + i + 4], 1);
        vf a = _mm512_unpacklo_ps(in[0], in[1]), b = _mm512_unpacklo_ps(in[2], in[3]);
        vf c = _mm512_unpackhi_ps(in[0], in[1]), d = _mm512_unpackhi_ps(in[2], in[3]);
        quads[half][0] = _mm512_shuffle_ps(a, b, 0x44);
        quads[half][1] = _mm512_shuffle_ps(a, b, 0xEE);
        quads[half][2] = _mm512_shuffle_ps(c, d, 0x44);
        quads[half][3] = _mm512_shuffle_ps(c, d, 0xEE);
    }
    UNROLL for (int j = 0; j < 4; j++) {
        columns[j] = _mm512_shuffle_f32x4(quads[0][j], quads[1][j], 0x88);
        columns[j + 4] = _mm512_shuffle_f32x4(quads[0][j], quads[1][j], 0xDD);
    }
}

INLINE void d_totals(const vd a[4], double *out)
{
    vd ab = d_add(_mm512_unpacklo_pd(a[0], a[1]), _mm512_unpackhi_pd(a[0], a[1]));
    vd cd = d_add(_mm512_unpacklo_pd(a[2], a[3]), _mm512_unpackhi_pd(a[2], a[3]));
    vd halves = d_add(_mm512_shuffle_f64x2(ab, cd, 0x88), _mm512_shuffle_f64x2(ab, cd, 0xDD));
    vd totals = d_add(_mm512_shuffle_f64x2(halves, halves, 0x88),
                      _mm512_shuffle_f64x2(halves, halves, 0xDD));
    _mm256_storeu_pd(out, _mm512_castpd512_pd256(totals));
}

#include "tiles.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif

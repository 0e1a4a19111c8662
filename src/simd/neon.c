/* NEON, with int8 screens where the CPU has dot products. generic.c says what each operation does. */
#include "prelude.h"

#ifdef KC_ARM
#include <arm_neon.h>

#include "integers.h"

/* Only the one instruction is enabled, and only the int8 screen runs it. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("dotprod"))), apply_to = function)
#define SDOT "sdot"
#else
#define SDOT ".arch armv8.2-a+dotprod\n\tsdot"
#endif

#define KERNELS kc_neon
#define NAME "neon"
#define COARSEST KC_FLOAT32 /* int16 products take more instructions than float32's */
#define BIASED KC_NEITHER
#define LANES 4
#define ACCUMULATORS 16
#define DOUBLE_ACCUMULATORS 4

typedef float32x4_t vf;
typedef uint32x4_t vm;
typedef int32x4_t vi;
typedef struct { float64x2_t v[4]; } vd;
typedef struct { vf low, high; } v8;

#define f_load(p) vld1q_f32((const float *)(p))
#define f_store(p, a) vst1q_f32((float *)(p), a)
#define f_set vdupq_n_f32
#define f_set_bits(x) i_as_float(i_set(x))
#define f_add vaddq_f32
#define f_sub vsubq_f32
#define f_mul vmulq_f32
#define f_div vdivq_f32
#define f_muladd(a, b, c) vfmaq_f32(c, a, b)
#define f_mulsub(a, b, c) vfmsq_f32(c, a, b)
#define f_or(a, b) i_as_float(f_as_int(a) | f_as_int(b))
#define f_abs vabsq_f32
#define f_sqrt vsqrtq_f32
#define f_less vcltq_f32
#define f_select vbslq_f32
#define f_round vcvtnq_s32_f32
#define i_set vdupq_n_s32
#define i_to_float vcvtq_f32_s32

/* NEON's own minimum and maximum treat NaN otherwise. */
INLINE vf f_min(vf a, vf b) { return f_select(f_less(a, b), a, b); }
INLINE vf f_max(vf a, vf b) { return f_select(f_less(b, a), a, b); }
INLINE uint32_t m_bits(vm m) { return vaddvq_u32(m & (vm){1, 2, 4, 8}); }

#define i_dot2 dot_halves
INLINE vi dot_halves(vi sum, vi a, vi b)
{
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return sum + vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

#define i_dot4 dot_bytes
INLINE vi dot_bytes(vi sum, vi a, vi b)
{
    __asm__(SDOT " %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
}

#define EACH(value)                        \
    vd r;                                  \
    UNROLL for (int i = 0; i < 4; i++)     \
        r.v[i] = (value);                  \
    return r

INLINE v8 v8_load(const float *p) { return (v8){f_load(p), f_load(p + 4)}; }
INLINE vd d_set(double x) { EACH(vdupq_n_f64(x)); }
INLINE vd d_load(const double *p) { EACH(vld1q_f64(p + 2 * i)); }
INLINE vd d_widen(const float *p) { EACH(vcvt_f64_f32(vld1_f32(p + 2 * i))); }
INLINE vd d_add(vd a, vd b) { EACH(vaddq_f64(a.v[i], b.v[i])); }
INLINE vd d_sub(vd a, vd b) { EACH(vsubq_f64(a.v[i], b.v[i])); }
#define d_sub_aside d_sub
INLINE vd d_mul(vd a, vd b) { EACH(vmulq_f64(a.v[i], b.v[i])); }
INLINE vd d_div(vd a, vd b) { EACH(vdivq_f64(a.v[i], b.v[i])); }
INLINE vd d_max(vd a, vd b) { EACH(vbslq_f64(vcgtq_f64(a.v[i], b.v[i]), a.v[i], b.v[i])); }
INLINE vd d_abs(vd a) { EACH(vabsq_f64(a.v[i])); }
INLINE vd d_sqrt(vd a) { EACH(vsqrtq_f64(a.v[i])); }
INLINE vd d_muladd(vd a, vd b, vd c) { EACH(vfmaq_f64(c.v[i], a.v[i], b.v[i])); }
INLINE vd d_fused_excess(vd a, vd b, vd c) { EACH(vfmaq_f64(vnegq_f64(c.v[i]), a.v[i], b.v[i])); }

INLINE void d_store(double *p, vd a)
{
    UNROLL for (int i = 0; i < 4; i++)
        vst1q_f64(p + 2 * i, a.v[i]);
}

INLINE v8 d_narrow(vd a)
{
    return (v8){vcvt_high_f32_f64(vcvt_f32_f64(a.v[0]), a.v[1]), vcvt_high_f32_f64(vcvt_f32_f64(a.v[2]), a.v[3])};
}

#define PAIR_OF(p) ((float64x2_t){2 * i < count ? p[2 * i] : 0, 2 * i + 1 < count ? p[2 * i + 1] : 0})
INLINE vd d_load_part(const double *p, int count) { EACH(PAIR_OF(p)); }
INLINE vd d_widen_part(const float *p, int count) { EACH(PAIR_OF(p)); }

INLINE void transpose(const v8 rows[LANES], vf columns[8])
{
    UNROLL for (int half = 0; half < 2; half++) {
        vf in[4];
        UNROLL for (int i = 0; i < 4; i++)
            in[i] = half ? rows[i].high : rows[i].low;
        vf a = vzip1q_f32(in[0], in[2]), b = vzip1q_f32(in[1], in[3]);
        vf c = vzip2q_f32(in[0], in[2]), d = vzip2q_f32(in[1], in[3]);
        columns[4 * half] = vzip1q_f32(a, b);
        columns[4 * half + 1] = vzip2q_f32(a, b);
        columns[4 * half + 2] = vzip1q_f32(c, d);
        columns[4 * half + 3] = vzip2q_f32(c, d);
    }
}

INLINE void d_totals(const vd a[4], double *out)
{
    UNROLL for (int i = 0; i < 4; i++) {
        const float64x2_t *v = a[i].v;
        out[i] = vpaddd_f64(vpaddq_f64(vpaddq_f64(v[0], v[1]), vpaddq_f64(v[2], v[3])));
    }
}

#include "by_lane.h"
#include "tiles.h"

const kc_kernels kc_neon_with_dot = KERNEL_TABLE(KC_INT8);

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif

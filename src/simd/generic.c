/* The portable kernel set. Its plain loops also define each vector operation.
 *
 *   vf  LANES floats      vm  a truth value for each of them
 *   vd  eight doubles     v8  eight floats
 */
#include "prelude.h"

#define KERNELS kc_generic
#define NAME "generic"
#define COARSEST KC_FLOAT32
#define LANES 4
#define ACCUMULATORS 8 /* how many vf a kernel may keep in registers */
#define DOUBLE_ACCUMULATORS 2

typedef struct { float v[LANES]; } vf;
typedef struct { int32_t v[LANES]; } vm;
typedef struct { double v[8]; } vd;
typedef struct { float v[8]; } v8;

#define EACH(type, value)                                          \
    type r;                                                        \
    for (int i = 0; i < (int)(sizeof r.v / sizeof *r.v); i++)      \
        r.v[i] = (value);                                          \
    return r

INLINE vf f_load(const void *p) { vf r; memcpy(&r, p, sizeof r); return r; }
INLINE void f_store(void *p, vf a) { memcpy(p, &a, sizeof a); }
INLINE vf f_set(float x) { EACH(vf, x); }
INLINE vf f_set_bits(int32_t x) { float f; memcpy(&f, &x, sizeof f); return f_set(f); }
INLINE vf f_add(vf a, vf b) { EACH(vf, a.v[i] + b.v[i]); }
INLINE vf f_sub(vf a, vf b) { EACH(vf, a.v[i] - b.v[i]); }
INLINE vf f_mul(vf a, vf b) { EACH(vf, a.v[i] * b.v[i]); }
INLINE vf f_div(vf a, vf b) { EACH(vf, a.v[i] / b.v[i]); }
/* These two may be fused or not. */
INLINE vf f_muladd(vf a, vf b, vf c) { return f_add(c, f_mul(a, b)); }
INLINE vf f_mulsub(vf a, vf b, vf c) { return f_sub(c, f_mul(a, b)); }
/* With a NaN, these two give b. */
INLINE vf f_min(vf a, vf b) { EACH(vf, a.v[i] < b.v[i] ? a.v[i] : b.v[i]); }
INLINE vf f_max(vf a, vf b) { EACH(vf, a.v[i] > b.v[i] ? a.v[i] : b.v[i]); }
INLINE vf f_sqrt(vf a) { EACH(vf, sqrtf(a.v[i])); }
INLINE vm f_less(vf a, vf b) { EACH(vm, -(a.v[i] < b.v[i])); }

INLINE vm bits_of(vf a) { vm r; memcpy(&r, &a, sizeof r); return r; }
INLINE vf from_bits(vm a) { return f_load(&a); }
INLINE vm m_or(vm a, vm b) { EACH(vm, a.v[i] | b.v[i]); }
INLINE vm m_select(vm m, vm a, vm b) { EACH(vm, (m.v[i] & a.v[i]) | (~m.v[i] & b.v[i])); }
INLINE vf f_or(vf a, vf b) { return from_bits(m_or(bits_of(a), bits_of(b))); }
INLINE vf f_select(vm m, vf yes, vf no) { return from_bits(m_select(m, bits_of(yes), bits_of(no))); }
INLINE uint32_t m_bits(vm m) { return (m.v[0] & 1) | (m.v[1] & 2) | (m.v[2] & 4) | (m.v[3] & 8); }

INLINE v8 v8_load(const float *p) { v8 r; memcpy(&r, p, sizeof r); return r; }

INLINE void transpose(const v8 rows[LANES], vf columns[8])
{
    for (int j = 0; j < 8; j++)
        for (int i = 0; i < LANES; i++)
            columns[j].v[i] = rows[i].v[j];
}

/* The `_part` operations touch only `count` values; loads fill the rest with zeros. */
INLINE vd d_load_part(const double *p, int count) { EACH(vd, i < count ? p[i] : 0.0); }
INLINE vd d_widen_part(const float *p, int count) { EACH(vd, i < count ? p[i] : 0.0); }
INLINE vd d_load(const double *p) { return d_load_part(p, 8); }
INLINE vd d_widen(const float *p) { return d_widen_part(p, 8); }
INLINE v8 d_narrow(vd a) { EACH(v8, (float)a.v[i]); }
INLINE void d_store(double *p, vd a) { memcpy(p, &a, sizeof a); }
INLINE vd d_set(double x) { EACH(vd, x); }
INLINE vd d_add(vd a, vd b) { EACH(vd, a.v[i] + b.v[i]); }
INLINE vd d_sub(vd a, vd b) { EACH(vd, a.v[i] - b.v[i]); }
/* The same bits as d_sub, from the multipliers where adders have pipes of their own. */
#define d_sub_aside d_sub
INLINE vd d_mul(vd a, vd b) { EACH(vd, a.v[i] * b.v[i]); }
INLINE vd d_div(vd a, vd b) { EACH(vd, a.v[i] / b.v[i]); }
INLINE vd d_max(vd a, vd b) { EACH(vd, a.v[i] > b.v[i] ? a.v[i] : b.v[i]); }
INLINE vd d_abs(vd a) { EACH(vd, fabs(a.v[i])); }
INLINE vd d_sqrt(vd a) { EACH(vd, sqrt(a.v[i])); }
INLINE vd d_muladd(vd a, vd b, vd c) { return d_add(c, d_mul(a, b)); }
/* a * b - c, always with one rounding. */
INLINE vd d_fused_excess(vd a, vd b, vd c) { EACH(vd, fma(a.v[i], b.v[i], -c.v[i])); }

/* Each vector's total, by the reference distance's tree. */
INLINE void d_totals(const vd a[4], double *out)
{
    for (int i = 0; i < 4; i++) {
        const double *v = a[i].v;
        out[i] = ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
    }
}

#include "by_lane.h"
#include "tiles.h"

/* Which kernel sets this machine can run. */
#include "kernels.h"

#if defined(KC_ARM) && defined(__linux__)
#include <sys/auxv.h>
#define HAS_DOT_PRODUCTS (getauxval(AT_HWCAP) >> 20 & 1) /* HWCAP_ASIMDDP */
#elif defined(__APPLE__)
#define HAS_DOT_PRODUCTS 1 /* every Mac with an Arm processor does */
#else
#define HAS_DOT_PRODUCTS 0
#endif

extern const kc_kernels kc_generic, kc_avx2, kc_avx512, kc_neon, kc_neon_with_dot;

const kc_kernels *kc_runnable(int index)
{
    const kc_kernels *sets[3];
    int count = 0;
#ifdef KC_X86
    /* The builtin also asks XGETBV whether the system saves the wide registers. */
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vnni"))
        sets[count++] = &kc_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        sets[count++] = &kc_avx2;
#elif defined(KC_ARM)
    sets[count++] = HAS_DOT_PRODUCTS ? &kc_neon_with_dot : &kc_neon;
#endif
    sets[count++] = &kc_generic;
    return index < count ? sets[index] : NULL;
}

/* Which kernel sets this machine can run. */
#include "kernels.h"

extern const kc_kernels kc_generic, kc_avx2, kc_avx512;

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
#endif
    sets[count++] = &kc_generic;
    return index < count ? sets[index] : NULL;
}

/* What every kernel set needs before it defines its vector operations. */
#include <math.h>
#include <string.h>

#include "kernels.h"

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
#define prefetch(address) __builtin_prefetch(address)
#else
#define INLINE static __forceinline
#define UNROLL
#define prefetch(address) ((void)(address))
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))

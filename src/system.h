/* What the engine needs from the compiler, the system and the OpenMP runtime. */
#ifndef KC_SYSTEM_H
#define KC_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_num_procs() 1
#endif

#if !defined(_OPENMP)
#define KC_OPENMP ""
#elif defined(KMP_VERSION_MAJOR)
#define KC_OPENMP "libomp"
#elif defined(_MSC_VER)
#define KC_OPENMP "vcomp"
#else
#define KC_OPENMP "libgomp"
#ifndef _WIN32
#define KC_FORK_NEEDS_PAUSE
#endif
#endif

/* libgomp's threads don't survive a fork, and the child would wait for them for ever.
 * So dismiss them first; if that fails, the child keeps to one thread. */
#ifdef KC_FORK_NEEDS_PAUSE
#include <pthread.h>
static int kc_pause_failed, kc_threads_lost;
static inline void kc_before_fork(void) { kc_pause_failed = omp_pause_resource_all(omp_pause_soft); }
static inline void kc_in_child(void) { kc_threads_lost |= kc_pause_failed; }
#define kc_guard_fork() pthread_atfork(kc_before_fork, NULL, kc_in_child)
#else
#define kc_threads_lost 0
#define kc_guard_fork() 0
#endif

/* Faulting a large array in page by page can cost more than filling it. */
#ifdef __linux__
#include <sys/mman.h>
#define kc_use_huge_pages(start, size) madvise(start, size, MADV_HUGEPAGE)
#else
#define kc_use_huge_pages(start, size) ((void)0)
#endif

/* An allocation's padding would hide an overrun from AddressSanitizer. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define kc_forbid ASAN_POISON_MEMORY_REGION
#else
#define kc_forbid(start, size) ((void)0)
#endif

#ifdef __linux__
#include <sys/resource.h>
#include <unistd.h>
static inline double kc_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) ? 1e300 : (double)limit.rlim_cur;
}
#define kc_page_bytes() ((double)sysconf(_SC_PAGESIZE))
#define kc_physical_bytes() (sysconf(_SC_PHYS_PAGES) * kc_page_bytes())
#define kc_address_space_limit() kc_limit(RLIMIT_AS)
#define kc_data_limit() kc_limit(RLIMIT_DATA)
#else /* other systems page out what doesn't fit */
#define kc_page_bytes() 0.0
#define kc_physical_bytes() 1e300
#define kc_address_space_limit() 1e300
#define kc_data_limit() 1e300
#endif

#ifdef _MSC_VER
#include <intrin.h>
#define kc_lowest_bit _tzcnt_u32
#define kc_fetch_and_add _InterlockedExchangeAdd64
#define kc_prefetch(address) ((void)(address))
#else
#define kc_prefetch __builtin_prefetch
#define kc_fetch_and_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)
#define kc_lowest_bit __builtin_ctz
#endif

static inline double kc_seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

#endif

"""How many threads a call gets, and the one OpenMP loop that all work goes through."""

from cython.parallel cimport parallel, threadid
from libc.stdlib cimport getenv

from .calls cimport Share, allocate, keep_going


cdef extern from "system.h" nogil:
    const char* KC_OPENMP
    bint kc_threads_lost
    int kc_guard_fork()
    double kc_seconds()
    int omp_get_max_threads()
    int omp_get_num_procs()


# Below these estimates, waking a team, or meeting at a barrier, costs more than it saves.
cdef double CYCLES_WORTH_A_THREAD = 100_000
cdef double CYCLES_WORTH_A_BARRIER = 15_000

# A team waits for its last thread, which on a busy machine may get no core for a whole time
# slice. So once a thread has come late, short loops do without a team for a while.
cdef double LATE_SECONDS = 0.001
cdef double CYCLES_WORTH_A_WAIT = 10_000_000
cdef double crowded_until = 0

cdef int cpu_quota = 1 << 30

if kc_guard_fork() != 0:
    raise MemoryError("Could not register the fork handlers.")


cdef int usual_threads() noexcept nogil:
    # omp_get_max_threads follows OMP_NUM_THREADS and threadpoolctl.
    if getenv("OMP_NUM_THREADS"):
        return omp_get_max_threads()
    return min(omp_get_max_threads(), omp_get_num_procs(), cpu_quota)


cdef int team_size(int requested, double cycles) noexcept nogil:
    """Threads for a call of about so many cycles. A request of 0 asks for the default."""
    cdef double useful = cycles / CYCLES_WORTH_A_THREAD
    if useful < 2 or kc_threads_lost or not KC_OPENMP[0]:
        return 1
    # The runtime aborts the process if it can't start a thread, so refuse absurd numbers.
    cdef int most = max(64, omp_get_max_threads())
    return <int>min(useful, min(requested, most) if requested else usual_threads())


cdef void run(Call* call, Task task, void* job, Py_ssize_t count, double cycles) noexcept nogil:
    """Call `task` for each index below `count`, in any order, until the call fails."""
    cdef Py_ssize_t index
    cdef int share
    if call.threads == 1 or count == 1 or not worth_a_team(cycles):
        for index in range(count):
            if not keep_going(call, 0):
                return
            task(job, index, 0)
        return
    if call.shares == NULL:
        call.shares = <Share*>allocate(call, call.threads, sizeof(Share))
    if call.status:
        return
    for share in range(call.threads):
        call.shares[share].next = count * share // call.threads
        call.shares[share].end = count * (share + 1) // call.threads
    cdef double summoned = kc_seconds()
    with parallel(num_threads=call.threads):
        note_arrival(summoned)
        work(call, task, job, threadid())


cdef inline bint worth_a_team(double cycles) noexcept nogil:
    return cycles >= CYCLES_WORTH_A_BARRIER and (
        cycles >= CYCLES_WORTH_A_WAIT or not 0 < crowded_until - kc_seconds() < 1
    )


cdef inline void note_arrival(double summoned) noexcept nogil:
    global crowded_until
    cdef double delay = kc_seconds() - summoned
    if delay > LATE_SECONDS:
        crowded_until = summoned + min(20 * delay, 0.5)


cdef void work(Call* call, Task task, void* job, int thread) noexcept nogil:
    """A thread's own share first, which it still has in cache from last time; then it helps."""
    cdef Py_ssize_t index
    cdef Share* share
    cdef int turn
    for turn in range(call.threads):
        share = &call.shares[(thread + turn) % call.threads]
        while share.next < share.end:
            index = fetch_and_add(&share.next, 1)
            if not keep_going(call, thread):
                return
            if index < share.end:
                task(job, index, thread)


def set_cpu_quota(int cpus):
    global cpu_quota
    cpu_quota = cpus


def default_threads():
    return team_size(0, 1e30)


def openmp_runtime():
    return KC_OPENMP.decode() or None

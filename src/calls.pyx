"""The life of one call into the engine: its memory, its callbacks and its status."""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.math cimport fabs
from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, malloc

from .simd cimport kernels_in_use


cdef extern from "system.h" nogil:
    double kc_seconds()
    void kc_use_huge_pages(void* start, size_t size)
    void kc_forbid(void* start, size_t size)


cdef enum:
    CACHE_LINE = 64
    HUGE_PAGE = 1 << 21

cdef double POLL_SECONDS = 0.05


cdef struct Allocation:  # the head of what malloc gave
    Allocation* next
    void* memory


# For tests: a call fails on purpose, at an allocation or where it could be cancelled.
cdef struct Drill:
    Py_ssize_t failing  # the number of the chance that is taken, or 0 for no drill
    Py_ssize_t chances
    Py_ssize_t held  # allocations


cdef Drill drill = Drill(0, 0, 0)


cdef Call begin_call(int threads, const Callbacks* callbacks) noexcept nogil:
    return Call(OK, kernels_in_use(), threads, callbacks, NULL, kc_seconds(), NULL)


cdef Status end_call(Call* call) noexcept nogil:
    while call.allocations:
        release(call, (<Allocation*>call.allocations).memory)
    return call.status


cdef void* allocate(Call* call, Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    """Uninitialised memory on its own cache lines, which lasts until the call ends."""
    if call.status:
        return NULL
    cdef Allocation* head = NULL
    cdef uintptr_t total = count * size
    cdef uintptr_t unit = HUGE_PAGE if total >= HUGE_PAGE // 2 else CACHE_LINE
    total = (total + unit - 1) & ~(unit - 1)
    if <double>count * size < PY_SSIZE_T_MAX // 2 and passes_drill():
        head = <Allocation*>malloc(sizeof(Allocation) + unit + total)
    if head == NULL:
        fail(call, NO_MEMORY)
        return NULL
    head.memory = <void*>((<uintptr_t>(head + 1) + unit - 1) & ~(unit - 1))
    head.next = <Allocation*>call.allocations
    call.allocations = head
    if drill.failing:
        drill.held += 1
    kc_forbid(head + 1, <char*>head.memory - <char*>(head + 1))
    kc_forbid(<char*>head.memory + count * size,
              <char*>(head + 1) + unit + total - <char*>head.memory - count * size)
    if unit == HUGE_PAGE:
        kc_use_huge_pages(head.memory, total)
    return head.memory


cdef void release(Call* call, void* memory) noexcept nogil:
    """Free an allocation early. NULL is ignored."""
    cdef Allocation** link = <Allocation**>&call.allocations
    while link[0] and link[0].memory != memory:
        link = &link[0].next
    cdef Allocation* head = link[0]
    if head:
        link[0] = head.next
        free(head)
        if drill.failing:
            drill.held -= 1


cdef void report(Call* call, Progress progress) noexcept nogil:
    if call.status == OK and call.callbacks.progress:
        if not call.callbacks.progress(call.callbacks.context, &progress):
            fail(call, CANCELLED)


cdef bint keep_going(Call* call, int thread) noexcept nogil:
    """Whether all is well so far. Thread 0, the caller's, also offers the chance to cancel."""
    if thread == 0 and fabs(kc_seconds() - call.last_poll) > POLL_SECONDS:
        report(call, Progress(WORKING, 0, 0, 0, 0, 0))
        call.last_poll = kc_seconds()
    if thread == 0 and not passes_drill():
        fail(call, NO_MEMORY)
    return call.status == OK


cdef inline bint passes_drill() noexcept nogil:
    if drill.failing == 0:
        return True
    drill.chances += 1
    return drill.chances != drill.failing


def start_drill(Py_ssize_t failing):
    """Return the last drill's chances to fail, and how many of its allocations are still held."""
    global drill
    outcome = drill.chances, drill.held
    drill = Drill(failing, 0, 0)
    return outcome

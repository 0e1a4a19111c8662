"""A row's nearest centre with no screen, where one would cost more to set up than it saves."""

from libc.math cimport INFINITY

from .calls cimport NOT_FINITE, allocate, fail
from .distance cimport distances
from .rows cimport ceil_div, some_rows
from .simd cimport PAD, list_range
from .threads cimport run

cdef enum:
    BATCH = 256

cdef int32_t IN_ORDER[BATCH + PAD]
list_range(IN_ORDER, BATCH)


cdef struct Search:
    Call* call
    const Rows* row
    const Rows* centres
    Py_ssize_t share  # centres for each thread
    Nearest* found


cdef Nearest nearest_of(Call* call, const Rows* row, const Rows* centres) noexcept nogil:
    cdef Nearest found = Nearest(0, INFINITY, INFINITY)
    cdef double squares[BATCH]
    cdef Py_ssize_t i, batch
    cdef Rows some
    for batch in range(ceil_div(centres.n, BATCH)):
        some = some_rows(centres, batch * BATCH, BATCH)
        distances(call, &some, IN_ORDER, row, NULL, some.n, squares)
        for i in range(some.n):
            if squares[i] < found.best:
                found = Nearest(batch * BATCH + i, squares[i], found.best)
            elif squares[i] < found.second:
                found.second = squares[i]
            elif not squares[i] < INFINITY:
                fail(call, NOT_FINITE)
    return found


cdef void search_share(void* job, Py_ssize_t index, int thread) noexcept nogil:
    cdef Search* it = <Search*>job
    cdef Rows some = some_rows(it.centres, index * it.share, it.share)
    it.found[index] = nearest_of(it.call, it.row, &some)


cdef int32_t label_one_row(Call* call, const Rows* row, const Rows* centres) noexcept nogil:
    """One row is no work to share, so the threads share the centres."""
    if call.threads == 1:
        return nearest_of(call, row, centres).label
    cdef Py_ssize_t i, best = 0, share = ceil_div(centres.n, call.threads)
    cdef Search job = Search(call, row, centres, share,
                             <Nearest*>allocate(call, call.threads, sizeof(Nearest)))
    run(call, search_share, &job, ceil_div(centres.n, share), <double>centres.n * centres.d)
    if call.status:
        return 0
    for i in range(1, ceil_div(centres.n, share)):
        if job.found[i].best < job.found[best].best:
            best = i
    return best * share + job.found[best].label

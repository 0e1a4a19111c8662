from .calls cimport Call


cdef extern from "system.h" nogil:
    Py_ssize_t fetch_and_add "kc_fetch_and_add"(Py_ssize_t* counter, Py_ssize_t amount)


ctypedef void (*Task)(void* job, Py_ssize_t index, int thread) noexcept nogil

cdef int team_size(int requested, double cycles) noexcept nogil
cdef void run(Call* call, Task task, void* job, Py_ssize_t count, double cycles) noexcept nogil

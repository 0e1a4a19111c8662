from .calls cimport Call

ctypedef void (*Task)(void* job, Py_ssize_t index, int thread) noexcept nogil

cdef int team_size(int requested, double cycles) noexcept nogil
cdef void run(Call* call, Task task, void* job, Py_ssize_t count, double cycles) noexcept nogil

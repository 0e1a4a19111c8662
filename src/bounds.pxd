from libc.stdint cimport int32_t

from .calls cimport Call
from .rows cimport Data, Rows


# For each row, an upper bound on the distance to its own centre and, for each group of
# centres, a lower bound on the distance to the others in that group. With one group
# only the gap between the two is kept, which halves the memory that each pass goes through.
cdef struct Bounds:
    Py_ssize_t k
    Py_ssize_t groups
    Py_ssize_t most  # the centres and the groups that there is room for
    Py_ssize_t most_groups
    Py_ssize_t group_size
    int32_t* order  # the centres, group after group; a padded list
    int32_t* group_of
    float* drift  # how far each centre went in the last update
    float* group_drift  # the most in each group
    Py_ssize_t stride  # from one bound's array to the next
    float* values  # upper, then lower bounds: for each block or, with one group, each thread

    # See gaps.pyx.
    float* gaps  # NULL with several groups, or when nothing is kept
    float horizon
    float* closing  # for each centre, of its rows' gaps
    double* squares  # room for a distance to each centre


cdef void open_bounds(Bounds* bounds, Call* call, const Data* data, Py_ssize_t most,
                      Py_ssize_t groups, bint kept) noexcept nogil
cdef void set_count(Bounds* bounds, Py_ssize_t k) noexcept nogil
cdef void form_groups(Bounds* bounds, Call* call, const Rows* centres) noexcept nogil
cdef void note_drift(Bounds* bounds, const double* shifts, double scale) noexcept nogil
cdef void forget(Bounds* bounds, const Data* data, Py_ssize_t row, Py_ssize_t count) noexcept nogil


cdef inline float* upper_bounds(const Bounds* bounds, Py_ssize_t block, int thread) noexcept nogil:
    return bounds.values + (block if bounds.most_groups > 1 else thread) * (
        (1 + bounds.most_groups) * bounds.stride
    )


cdef inline Py_ssize_t members(const Bounds* bounds, Py_ssize_t group) noexcept nogil:
    return min(bounds.group_size, bounds.k - group * bounds.group_size)

from libc.stdint cimport int32_t, uint8_t, uint32_t

from .masses cimport Masses
from .rows cimport Rows
from .screens cimport Screen
from .simd cimport Error


cdef struct Tally:  # of one candidate in one block
    double gain
    double error


# How near each row is to the seeds chosen so far.
cdef struct Coverage:
    Screen* screen
    Masses* closest  # the reference distance to the nearest seed
    float* reach  # an upper bound on its root, in the screen's units
    int32_t* nearest
    Rows seeds  # n counts those chosen

    # The trial of the present candidates.
    Rows candidates
    Py_ssize_t* picks  # the rows that they are
    int32_t* candidate_order
    Error error
    bint pruning
    float* safe  # for each seed, a reach within which no candidate is nearer
    int32_t* listed  # for each block, the rows that pruning left
    Py_ssize_t* listed_counts
    uint32_t* lanes  # for each tile of those and candidate, the rows it may be nearer to
    Tally* tallies
    float* scratch
    double* gains
    uint8_t* contenders
    Py_ssize_t winner  # negative for the first seed, which has no trial


cdef void open_coverage(Coverage* it, Screen* screen, Masses* closest, Py_ssize_t k,
                        Py_ssize_t trials) noexcept nogil
cdef void start_cover(Coverage* it, Rows* seeds, int32_t* nearest, Py_ssize_t row) noexcept nogil
cdef Py_ssize_t add_best(Coverage* it, const Py_ssize_t* rows) noexcept nogil
cdef Py_ssize_t first_of_best(const double* gains, Py_ssize_t count) noexcept nogil
cdef Tally total_tally(const Coverage* it, Py_ssize_t candidate) noexcept nogil

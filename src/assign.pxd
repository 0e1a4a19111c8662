from libc.stdint cimport int32_t

from .bounds cimport Bounds
from .handicap cimport Handicap
from .rows cimport Rows
from .screens cimport Screen
from .simd cimport Error


# The rows that changed label. Blocks append theirs in whatever order they finish.
cdef struct Moves:
    int32_t* lists  # for a block: its rows, counted from its start; their old labels; their new
    Py_ssize_t* starts
    Py_ssize_t* counts
    Py_ssize_t total


cdef struct Assigner:
    Screen* screen
    Bounds bounds
    Moves moves
    Error* errors  # of each group's scores
    const Rows* centres
    int32_t* labels
    Py_ssize_t samples  # tiles in the pilot
    bint grouped
    const Handicap* handicap  # usually NULL; only for an assigner that doesn't remember


cdef void open_assigner(Assigner* it, Screen* screen, Py_ssize_t most,
                        bint remembers) noexcept nogil
cdef void assign(Assigner* it, const Rows* centres, int32_t* labels, bint labelled) noexcept nogil
cdef void reassign(Assigner* it, const double* shifts) noexcept nogil
cdef double inertia(const Assigner* it, double* each) noexcept nogil

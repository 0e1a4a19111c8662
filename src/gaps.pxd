from .bounds cimport Bounds
from .calls cimport Call
from .rows cimport Rows


cdef void choose_horizon(Bounds* bounds, Call* call, const Rows* rows, const Rows* centres,
                         double scale) noexcept nogil
cdef void note_closings(Bounds* bounds, Call* call, const Rows* centres,
                        double scale) noexcept nogil


cdef inline float gap_of(float lower, float upper, float horizon) noexcept nogil:
    """Its rounding is covered when it is first narrowed, and by HORIZON_ROUNDING."""
    return min(lower, horizon - upper) - upper

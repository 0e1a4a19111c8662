from .calls cimport Callbacks, Status
from .rows cimport Rows

cdef Status transform(const Rows* rows, const Rows* centres, int threads,
                      const Callbacks* callbacks, Rows* out) noexcept nogil

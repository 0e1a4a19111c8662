from .calls cimport Callbacks, Status
from .rows cimport Rows

cdef Status take(const Rows* rows, const Py_ssize_t* picks, int threads,
                 const Callbacks* callbacks, Rows* out) noexcept nogil

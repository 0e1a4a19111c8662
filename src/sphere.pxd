from .calls cimport Callbacks, Status
from .rows cimport Rows

cdef double length_of(const Rows* rows, Py_ssize_t i) noexcept nogil
cdef void rescale_row(Rows* to, const Rows* rows, Py_ssize_t i, double length) noexcept nogil
cdef Status lengths(const Rows* rows, int threads, const Callbacks* callbacks,
                    double* out) noexcept nogil
cdef Status rescale(const Rows* rows, const double* by, int threads, const Callbacks* callbacks,
                    Rows* out) noexcept nogil

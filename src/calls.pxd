from libc.stdint cimport int32_t

from .rows cimport Rows, dense_rows, item_bytes
from .simd cimport Kernels


cpdef enum Status:
    OK
    NO_MEMORY
    CANCELLED  # by a callback
    NOT_FINITE  # NaN or infinity, in the input or by overflow
    UNDERFLOW  # the rows differ by too little for float64 to square


cpdef enum Stage:
    WORKING  # only a chance to cancel
    SEEDED
    ASSIGNED
    CONVERGED
    REFINED


cdef struct Progress:
    Stage stage
    Py_ssize_t iteration
    Py_ssize_t moved
    double inertia  # when ASSIGNED or REFINED
    double shift  # when CONVERGED, as is the tolerance
    double tolerance


# Each returns false to cancel, and is only ever called from the caller's own thread.
cdef struct Callbacks:
    void* context
    bint (*progress)(void* context, const Progress* progress) noexcept nogil
    bint (*draw)(void* context, double* uniforms, Py_ssize_t count) noexcept nogil
    bint (*start)(void* context, Rows* centres) noexcept nogil


cdef struct Share:  # the tasks of a parallel loop that one thread starts with
    Py_ssize_t next
    Py_ssize_t end
    char padding[112]  # keeps threads off each other's cache lines


# One call into the engine. The first failure stays in `status`, and turns all later
# allocations and parallel loops into no-ops; so code checks it only before it touches
# their results, and `end_call` frees everything.
cdef struct Call:
    Status status
    const Kernels* kernels
    int threads
    const Callbacks* callbacks
    Share* shares
    double last_poll
    void* allocations


cdef Call begin_call(int threads, const Callbacks* callbacks) noexcept nogil
cdef Status end_call(Call* call) noexcept nogil
cdef void* allocate(Call* call, Py_ssize_t count, Py_ssize_t size) noexcept nogil
cdef void release(Call* call, void* memory) noexcept nogil
cdef void report(Call* call, Progress progress) noexcept nogil
cdef bint keep_going(Call* call, int thread) noexcept nogil


cdef inline void fail(Call* call, Status status) noexcept nogil:
    if call.status == OK:
        call.status = status


cdef inline double* new_doubles(Call* call, Py_ssize_t count) noexcept nogil:
    return <double*>allocate(call, count, sizeof(double))


cdef inline float* new_floats(Call* call, Py_ssize_t count) noexcept nogil:
    return <float*>allocate(call, count, sizeof(float))


cdef inline int32_t* new_ints(Call* call, Py_ssize_t count) noexcept nogil:
    return <int32_t*>allocate(call, count, sizeof(int32_t))


cdef inline Py_ssize_t* new_counts(Call* call, Py_ssize_t count) noexcept nogil:
    return <Py_ssize_t*>allocate(call, count, sizeof(Py_ssize_t))


cdef inline Rows new_rows(Call* call, Py_ssize_t n, const Rows* like) noexcept nogil:
    """Dense rows with the features and float type of others."""
    return dense_rows(allocate(call, n * like.d, item_bytes(like)), n, like.d, like.single)

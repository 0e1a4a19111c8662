from .calls cimport Callbacks, Status
from .rows cimport Rows


cdef struct Learning:
    Rows centres
    double* seen  # the weight that each centre has learnt from
    bint spherical
    double* distances  # out: each row's, to its centre before the step
    double inertia  # out: before the step
    double shift  # out: the centres' total squared shift


cdef Status learn(const Rows* rows, const double* weights, int threads,
                  const Callbacks* callbacks, Learning* state) noexcept nogil

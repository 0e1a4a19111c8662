# Asks an assigner for each row's cheapest cluster other than its own. A row of weight w
# that joins a cluster of mass m adds only m / (m + w) of its weighted squared distance to
# the inertia, since the centre comes to meet it.

from libc.float cimport DBL_MAX
from libc.stdint cimport int32_t

from .simd cimport MAX_TILE, Kernels, Scored


cdef struct Handicap:
    const int32_t* barred  # each row's own cluster
    const double* weights
    double* masses
    float* narrow_masses
    bint screenable  # whether float32 holds the masses


cdef inline double handicapped(const Handicap* it, Py_ssize_t row, int32_t centre,
                               double square) noexcept nogil:
    if centre == it.barred[row]:
        return DBL_MAX
    cdef double mass = it.masses[centre]
    return square * (mass / (mass + (it.weights[row] if it.weights else 1)))


cdef inline void handicap_tile(const Handicap* it, const Kernels* kernels, Scored* scored,
                               Py_ssize_t start, const int32_t* listed) noexcept nogil:
    cdef float weights[MAX_TILE]
    cdef int32_t barred[MAX_TILE]
    cdef Py_ssize_t i
    for i in range(kernels.tile_rows):
        weights[i] = <float>it.weights[start + listed[i]] if it.weights else 1
        barred[i] = it.barred[start + listed[i]]
    kernels.handicap(scored, it.narrow_masses, weights, barred)

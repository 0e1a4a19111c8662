from libc.stdint cimport int32_t, uint32_t

from .rows cimport Rows


cdef extern from "simd/kernels.h" nogil:
    ctypedef enum Precision "kc_precision":
        INT8 "KC_INT8"
        INT16 "KC_INT16"
        FLOAT32 "KC_FLOAT32"
        EXACT "KC_EXACT"

    enum:
        HALF_NORM "KC_HALF_NORM"
        RESIDUAL "KC_RESIDUAL"
        HEADER "KC_HEADER"
        MAX_TERMS "KC_MAX_TERMS"
        MAX_TILE "KC_MAX_TILE"
        PAD "KC_PAD"
        SUM_CHUNK "KC_SUM_CHUNK"

    float relative_error "kc_relative_error"(Py_ssize_t terms)

    ctypedef struct Error "kc_error":
        float relative
        float residual

    ctypedef struct Scored "kc_scored":
        float* tile
        float* scores
        Py_ssize_t count
        Error error

    ctypedef struct Candidate "kc_candidate":
        int32_t centre
        uint32_t lanes

    ctypedef struct Kernels "kc_kernels":
        const char* name
        int tile_rows
        Precision coarsest
        int byte_levels
        void distances(const Rows*, const int32_t*, const Rows*, const int32_t*,
                       Py_ssize_t, double*) nogil
        void encode(const Rows*, const int32_t*, const double*, double, float*) nogil
        void quantise(float*, Py_ssize_t, Precision, bint) nogil
        void store_records(const float*, Py_ssize_t, Py_ssize_t, float*) nogil
        void load_records(const float*, Py_ssize_t, const int32_t*, float*) nogil
        void score(Scored*, const float*, Py_ssize_t, Precision) nogil
        void score_sparse(Scored*, const Rows*, const int32_t*, double, const float*,
                          Py_ssize_t) nogil
        void norm(const Rows*, Py_ssize_t, const int32_t*, Py_ssize_t, double*) nogil
        void tabulate(const Rows*, double, Py_ssize_t, Py_ssize_t, float*, Py_ssize_t) nogil
        uint32_t rank(Scored*, int32_t*, float*, float*) nogil
        Py_ssize_t sift(const Scored*, const float*, float*, Candidate*) nogil
        void weigh(const Scored*, const float*, const float*, uint32_t*, float*) nogil
        void handicap(Scored*, const float*, const float*, const int32_t*) nogil
        Py_ssize_t loosen(const int32_t*, Py_ssize_t, const float*, Py_ssize_t,
                          const float*, Py_ssize_t, float*, float*, Py_ssize_t, int32_t*) nogil
        Py_ssize_t narrow(const int32_t*, Py_ssize_t, const float*, Py_ssize_t, float*,
                          int32_t*) nogil
        Py_ssize_t overlapping(const float*, const float*, Py_ssize_t, int32_t*) nogil
        void accumulate(const Rows*, const double*, const int32_t*, const int32_t*,
                        Py_ssize_t, double, double*, Py_ssize_t) nogil
        bint merge(const double*, Py_ssize_t, Py_ssize_t, Py_ssize_t, double*) nogil
        void divide(const double*, Py_ssize_t, double, double, double*) nogil
        void tally(const Rows*, const double*, const double*, double*, double*) nogil
        double gain(const double*, const double*, const double*, Py_ssize_t) nogil
        int panel_width[2]
        bint (*transform[2])(const Rows*, const void*, Py_ssize_t, void*) noexcept nogil


cdef extern from "system.h" nogil:
    int lowest_bit "kc_lowest_bit"(uint32_t)


cdef const Kernels* kernels_in_use() noexcept nogil


cdef inline uint32_t first_lanes(Py_ssize_t count) noexcept nogil:
    return <uint32_t>((1ULL << min(count, MAX_TILE)) - 1)


cdef inline void pad_list(int32_t* listed, Py_ssize_t count) noexcept nogil:
    """Repeat the last entry, so that whole tiles can be read from a list."""
    cdef int32_t last = listed[count - 1] if count else 0
    cdef Py_ssize_t i
    for i in range(PAD):
        listed[count + i] = last


cdef inline void list_range(int32_t* listed, Py_ssize_t count) noexcept nogil:
    cdef int32_t i
    for i in range(<int32_t>count):
        listed[i] = i
    pad_list(listed, count)

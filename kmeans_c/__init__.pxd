# The C API for Cython. kmeans_c.h, in kmeans_c.get_include(), documents it.

from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, uint32_t


cdef extern from "kmeans_c.h" nogil:
    enum:
        KMEANS_C_VERSION

    ctypedef enum kmeans_c_status:
        KMEANS_C_OK
        KMEANS_C_NO_MEMORY
        KMEANS_C_CANCELLED
        KMEANS_C_NOT_FINITE
        KMEANS_C_UNDERFLOW
        KMEANS_C_NULL_POINTER
        KMEANS_C_BAD_SIZE
        KMEANS_C_BAD_PARAMS
        KMEANS_C_BAD_WEIGHTS
        KMEANS_C_BAD_LABELS

    ctypedef enum kmeans_c_type:
        KMEANS_C_FLOAT64
        KMEANS_C_FLOAT32

    ctypedef enum kmeans_c_init:
        KMEANS_C_PLUS_PLUS
        KMEANS_C_FARTHEST
        KMEANS_C_RANDOM
        KMEANS_C_GIVEN

    ctypedef struct kmeans_c_rows:
        const void* values
        ptrdiff_t n
        ptrdiff_t d
        int type
        const double* weights

    ctypedef int (*kmeans_c_progress)(void* context, ptrdiff_t iteration,
                                      double inertia) noexcept nogil

    ctypedef struct kmeans_c_params:
        size_t size
        int init
        int refine
        ptrdiff_t n_init
        ptrdiff_t max_iter
        double tol
        uint32_t seed
        int n_threads
        kmeans_c_progress progress
        void* context

    ctypedef struct kmeans_c_summary:
        double inertia
        ptrdiff_t n_iter
        ptrdiff_t populated

    ctypedef struct kmeans_c_api:
        int version
        size_t size
        const char* (*message)(int status) noexcept nogil
        kmeans_c_status (*init_params)(kmeans_c_params* params, size_t size) noexcept nogil
        kmeans_c_status (*fit)(
            const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params, void* centers,
            int32_t* labels, kmeans_c_summary* summary) noexcept nogil
        kmeans_c_status (*predict)(
            const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
            const void* centers, int32_t* labels, double* inertia) noexcept nogil
        kmeans_c_status (*transform)(
            const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
            const void* centers, void* distances) noexcept nogil
        kmeans_c_status (*plus_plus)(
            const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params, void* centers,
            ptrdiff_t* indices) noexcept nogil
        kmeans_c_status (*step)(
            const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params, void* centers,
            int32_t* labels, double* inertia, double* shift) noexcept nogil
        kmeans_c_status (*silhouette)(
            const kmeans_c_rows* rows, ptrdiff_t k, const kmeans_c_params* params,
            const int32_t* labels, double* score, double* each) noexcept nogil


cdef extern from "kmeans_c.h":
    const kmeans_c_api* kmeans_c_import() except NULL

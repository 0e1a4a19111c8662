/* The C API of kmeans_c, for C99 and C++. Nothing is linked: call kmeans_c_import() once,
 * with the GIL, and keep the table. Its functions need no GIL, and may run from several
 * threads at once. The caller owns every buffer; after a failure, outputs hold no result. */
#ifndef KMEANS_C_H
#define KMEANS_C_H

#include <Python.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It changes when old callers would break. Adding to the end of a struct doesn't change it. */
#define KMEANS_C_VERSION 1

typedef enum {
    KMEANS_C_OK,
    KMEANS_C_NO_MEMORY,
    KMEANS_C_CANCELLED,
    KMEANS_C_NOT_FINITE,
    KMEANS_C_UNDERFLOW,
    KMEANS_C_NULL_POINTER,
    KMEANS_C_BAD_SIZE,
    KMEANS_C_BAD_PARAMS,
    KMEANS_C_BAD_WEIGHTS,
    KMEANS_C_BAD_LABELS
} kmeans_c_status;

typedef enum { KMEANS_C_FLOAT64, KMEANS_C_FLOAT32 } kmeans_c_type;

typedef enum {
    KMEANS_C_PLUS_PLUS,
    KMEANS_C_FARTHEST,
    KMEANS_C_RANDOM,
    KMEANS_C_GIVEN /* start from what `centers` holds */
} kmeans_c_init;

/* n rows of d values, row after row. Centres (k by d) and distances have the same type. */
typedef struct {
    const void *values;
    ptrdiff_t n, d;
    int type;              /* a kmeans_c_type */
    const double *weights; /* n of them, or NULL */
} kmeans_c_rows;

/* Return nonzero to cancel. It runs on the calling thread: once at the start, about every
 * 0.05 s with iteration -1, and in a fit for each iteration, from 0, with its inertia. */
typedef int (*kmeans_c_progress)(void *context, ptrdiff_t iteration, double inertia);

/* Set up with init_params. Wherever these are taken, NULL gives the defaults. */
typedef struct {
    size_t size;
    int init;           /* a kmeans_c_init; KMEANS_C_PLUS_PLUS */
    int refine;         /* 0 */
    ptrdiff_t n_init;   /* 0, which is 10 for KMEANS_C_RANDOM and otherwise 1 */
    ptrdiff_t max_iter; /* 300 */
    double tol;         /* 1e-4 */
    uint32_t seed;      /* 0; gives the same bits as this random_state in Python */
    int n_threads;      /* 0, which follows OMP_NUM_THREADS and the machine */
    kmeans_c_progress progress;
    void *context;
} kmeans_c_params;

typedef struct {
    double inertia;
    ptrdiff_t n_iter;
    ptrdiff_t populated; /* less than k if there are too few distinct rows */
} kmeans_c_summary;

/* `labels` has n entries. A pointer marked optional may be NULL. */
typedef struct {
    int version;
    size_t size;
    const char *(*message)(int status);
    /* Pass sizeof *params. */
    kmeans_c_status (*init_params)(kmeans_c_params *params, size_t size);

    kmeans_c_status (*fit)(const kmeans_c_rows *rows, ptrdiff_t k, const kmeans_c_params *params,
                           void *centers, int32_t *labels, kmeans_c_summary *optional_summary);
    kmeans_c_status (*predict)(const kmeans_c_rows *rows, ptrdiff_t k, const kmeans_c_params *params,
                               const void *centers, int32_t *labels, double *optional_inertia);
    /* `distances` is n by k. */
    kmeans_c_status (*transform)(const kmeans_c_rows *rows, ptrdiff_t k, const kmeans_c_params *params,
                                 const void *centers, void *distances);
    /* The indices are the k rows that became the centres. */
    kmeans_c_status (*plus_plus)(const kmeans_c_rows *rows, ptrdiff_t k, const kmeans_c_params *params,
                                 void *centers, ptrdiff_t *optional_indices);
    /* Labels the rows, and moves each centre to the mean of its own. The inertia is from
     * after the move, and the shift is the centres' total squared one: 0 at a fixed point. */
    kmeans_c_status (*step)(const kmeans_c_rows *rows, ptrdiff_t k, const kmeans_c_params *params,
                            void *centers, int32_t *labels, double *optional_inertia,
                            double *optional_shift);
    /* For labels from 0 to k - 1: the weighted mean, and each of the n rows' own. */
    kmeans_c_status (*silhouette)(const kmeans_c_rows *rows, ptrdiff_t k, const kmeans_c_params *params,
                                  const int32_t *labels, double *score, double *optional_each);
} kmeans_c_api;

/* The table, valid until Python is finalised; or NULL, with an exception set. */
static inline const kmeans_c_api *kmeans_c_import(void)
{
    PyObject *module = PyImport_ImportModule("kmeans_c._capi");
    PyObject *capsule = module ? PyObject_GetAttrString(module, "table") : NULL;
    const kmeans_c_api *api =
        capsule ? (const kmeans_c_api *)PyCapsule_GetPointer(capsule, "kmeans_c._capi.table") : NULL;
    Py_XDECREF(capsule);
    Py_XDECREF(module);
    if (api && (api->version != KMEANS_C_VERSION || api->size < sizeof *api)) {
        PyErr_Format(PyExc_ImportError,
                     "This code was compiled for version %d of the C API of kmeans_c (a table of %zu "
                     "bytes), but version %d (%zu bytes) is installed. Compile it again.",
                     KMEANS_C_VERSION, sizeof *api, api->version, api->size);
        return NULL;
    }
    return api;
}

#ifdef __cplusplus
}
#endif

#endif

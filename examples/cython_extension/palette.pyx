"""A Cython extension that finds an image's main colours."""

from libc.stdint cimport int32_t

from kmeans_c cimport (
    KMEANS_C_FLOAT32, kmeans_c_api, kmeans_c_import, kmeans_c_params, kmeans_c_rows, kmeans_c_status
)

import numpy as np

cdef const kmeans_c_api* api = kmeans_c_import()


def palette(const float[:, ::1] pixels, Py_ssize_t k, unsigned seed=0):
    """Return k colours, and which one each pixel gets."""
    cdef float[:, ::1] colours = np.empty((k, pixels.shape[1]), np.float32)
    cdef int32_t[::1] labels = np.empty(pixels.shape[0], np.int32)
    cdef kmeans_c_rows rows = kmeans_c_rows(
        &pixels[0, 0], pixels.shape[0], pixels.shape[1], KMEANS_C_FLOAT32, NULL
    )
    cdef kmeans_c_params params
    cdef kmeans_c_status status
    api.init_params(&params, sizeof(params))
    params.seed = seed
    with nogil:
        status = api.fit(&rows, k, &params, &colours[0, 0], &labels[0], NULL)
    if status:
        raise ValueError(api.message(status).decode())
    return np.asarray(colours), np.asarray(labels)

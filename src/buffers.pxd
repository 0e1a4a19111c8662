# Python arrays as the engine's views. The caller keeps each array alive while it is used.

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS, PyBUF_FORMAT, PyBuffer_Release, PyObject_GetBuffer
)
from libc.stdint cimport int32_t, int64_t
from libc.string cimport strlen

from .rows cimport Rows, dense_rows


cdef inline Rows rows_of(array) except *:
    """A view of a matrix, or of CSR as a tuple of data, int32 indices, int64 indptr and shape."""
    if not isinstance(array, tuple):
        return dense_view(array)
    data, indices, indptr, (n, d) = array
    return Rows(
        <char*>data_of(data, data.nbytes), n, d, data.itemsize == 4,
        <int64_t*>data_of(indptr, 8 * (n + 1)), <int32_t*>data_of(indices, 4 * len(data)),
        NULL, NULL,
    )


cdef inline Rows dense_view(array) except *:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)
    try:
        if view.ndim != 2 or view.len == 0 or view.format[strlen(view.format) - 1] not in b"df":
            raise TypeError("Expected a non-empty matrix of float64 or float32.")
        return dense_rows(start_of(&view), view.shape[0], view.shape[1], view.itemsize == 4)
    finally:
        PyBuffer_Release(&view)


cdef inline void* data_of(array, Py_ssize_t size) except? NULL:
    """The address of an array that must hold `size` bytes, or NULL for None."""
    if array is None:
        return NULL
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    try:
        if view.len != size:
            raise ValueError(f"Expected an array of {size} bytes, got {view.len}.")
        return start_of(&view)
    finally:
        PyBuffer_Release(&view)


cdef inline void* start_of(const Py_buffer* view) except? NULL:
    if view.len and <size_t>view.buf & (view.itemsize - 1):
        raise ValueError("Expected an array that is aligned to the size of its items.")
    return view.buf

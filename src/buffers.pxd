# Python arrays as the engine's views. The caller keeps each array alive while it is used.

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS, PyBUF_FORMAT, PyBuffer_Release, PyObject_GetBuffer
)
from libc.string cimport strlen

from .rows cimport Rows


cdef inline Rows rows_of(array) except *:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)
    try:
        if view.ndim != 2 or view.len == 0 or view.format[strlen(view.format) - 1] not in b"df":
            raise TypeError("Expected a non-empty matrix of float64 or float32.")
        return Rows(<char*>view.buf, view.shape[0], view.shape[1], view.itemsize == 4)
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
        return view.buf
    finally:
        PyBuffer_Release(&view)

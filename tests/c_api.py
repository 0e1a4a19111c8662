"""kmeans_c.h in ctypes, which calls it without the GIL."""

import ctypes as c

import numpy as np

from kmeans_c._capi import table

(OK, NO_MEMORY, CANCELLED, NOT_FINITE, UNDERFLOW) = range(5)
(NULL_POINTER, BAD_SIZE, BAD_PARAMS, BAD_WEIGHTS, BAD_LABELS) = range(5, 10)
Progress = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_ssize_t, c.c_double)


def struct(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


def function(outputs):
    return c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_ssize_t, *[c.c_void_p] * (1 + outputs))


Rows = struct(values=c.c_void_p, n=c.c_ssize_t, d=c.c_ssize_t, type=c.c_int, weights=c.c_void_p)
Params = struct(
    size=c.c_size_t,
    init=c.c_int,
    refine=c.c_int,
    n_init=c.c_ssize_t,
    max_iter=c.c_ssize_t,
    tol=c.c_double,
    seed=c.c_uint32,
    n_threads=c.c_int,
    progress=Progress,
    context=c.c_void_p,
)
SUMMARY = np.dtype([("inertia", "f8"), ("n_iter", "n"), ("populated", "n")])
Api = struct(
    version=c.c_int,
    size=c.c_size_t,
    message=c.CFUNCTYPE(c.c_char_p, c.c_int),
    init_params=c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_size_t),
    fit=function(3),
    predict=function(3),
    transform=function(2),
    plus_plus=function(2),
    step=function(4),
    silhouette=function(3),
)
_unwrap = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))
api = Api.from_address(_unwrap(table, b"kmeans_c._capi.table"))


def address(array):
    return None if array is None else array.ctypes.data


def outputs_for(name, X, k):
    """With centres and labels that are fit to be inputs too."""
    centres, labels = X[:k].copy(), np.arange(len(X), dtype="i4") % max(k, 1)
    return {
        "fit": lambda: [centres, labels, np.zeros(1, SUMMARY)],
        "predict": lambda: [centres, labels, np.zeros(1)],
        "transform": lambda: [centres, np.zeros((len(X), max(k, 0)), X.dtype)],
        "plus_plus": lambda: [centres, np.zeros(max(k, 0), np.intp)],
        "step": lambda: [centres, labels, np.zeros(1), np.zeros(1)],
        "silhouette": lambda: [labels, np.zeros(1), np.zeros(len(X))],
    }[name]()


def call(name, X, k, weights=None, outputs=None, shape=None, **settings):
    """The status, and then the outputs."""
    rows = Rows(address(X), *(shape or X.shape), X.dtype == np.float32, address(weights))
    outputs, params = outputs or outputs_for(name, X, k), Params()
    assert api.init_params(c.byref(params), c.sizeof(params)) == OK
    for key, value in settings.items():
        setattr(params, key, value)
    return getattr(api, name)(c.byref(rows), k, c.byref(params), *map(address, outputs)), *outputs

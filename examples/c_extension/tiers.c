/* A C extension: tiers.of(array("d", prices), k) gives the best k price levels. */
#include <kmeans_c.h>

static const kmeans_c_api *api;

static PyObject *tiers_of(PyObject *self, PyObject *arguments)
{
    Py_buffer prices;
    int k;
    (void)self;
    if (!PyArg_ParseTuple(arguments, "y*i", &prices, &k))
        return NULL;
    kmeans_c_rows rows = {prices.buf, prices.len / (Py_ssize_t)sizeof(double), 1, KMEANS_C_FLOAT64, NULL};
    double *centers = PyMem_New(double, rows.n); /* the call refuses a k above n */
    int32_t *labels = PyMem_New(int32_t, rows.n);
    kmeans_c_params params;
    kmeans_c_status status = KMEANS_C_NO_MEMORY;
    api->init_params(&params, sizeof params);
    params.refine = 1;

    Py_BEGIN_ALLOW_THREADS
    if (centers && labels)
        status = api->fit(&rows, k, &params, centers, labels, NULL);
    Py_END_ALLOW_THREADS

    PyObject *result = status ? PyErr_Format(PyExc_ValueError, "%s", api->message(status))
                              : PyBytes_FromStringAndSize((char *)centers, k * (Py_ssize_t)sizeof(double));
    PyMem_Free(labels);
    PyMem_Free(centers);
    PyBuffer_Release(&prices);
    return result;
}

static PyMethodDef methods[] = {
    {"of", tiers_of, METH_VARARGS, "The levels, as the bytes of k doubles."},
    {NULL, NULL, 0, NULL},
};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "tiers", .m_methods = methods};

PyMODINIT_FUNC PyInit_tiers(void)
{
    api = kmeans_c_import();
    return api ? PyModuleDef_Init(&module) : NULL;
}

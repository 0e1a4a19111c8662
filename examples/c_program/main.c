/* A C program that starts Python only to get the function table. The Makefile builds it. */
#include <kmeans_c.h>
#include <stdio.h>

static int show(void *context, ptrdiff_t iteration, double inertia)
{
    if (iteration >= 0)
        fprintf(context, "iteration %td: inertia %g\n", iteration, inertia);
    return 0;
}

int main(void)
{
    Py_Initialize();
    const kmeans_c_api *api = kmeans_c_import();
    if (!api) {
        PyErr_Print();
        return 1;
    }
    PyThreadState *python = PyEval_SaveThread(); /* nothing below needs the GIL */

    const double points[6][2] = {{0, 0}, {1, 1}, {2, 2}, {10, 10}, {11, 11}, {12, 12}};
    const double weights[6] = {1, 1, 1, 2, 2, 2};
    kmeans_c_rows rows = {points, 6, 2, KMEANS_C_FLOAT64, weights};
    double centers[2][2], silhouette;
    int32_t labels[6];
    kmeans_c_summary summary;
    kmeans_c_params params;
    api->init_params(&params, sizeof params);
    params.seed = 7;
    params.progress = show;
    params.context = stdout;

    kmeans_c_status status = api->fit(&rows, 2, &params, centers, labels, &summary);
    if (!status)
        status = api->silhouette(&rows, 2, NULL, labels, &silhouette, NULL);
    if (status)
        fprintf(stderr, "%s\n", api->message(status));
    else
        printf("inertia %g, silhouette %.3f\n", summary.inertia, silhouette);

    PyEval_RestoreThread(python);
    return Py_FinalizeEx() < 0 || status;
}

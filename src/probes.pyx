"""Single kernels and small parts of the engine, exposed so that tests can check them alone."""

from libc.stdint cimport int32_t, uint32_t

from .bounds cimport Bounds, note_drift, open_bounds, set_count
from .buffers cimport data_of, rows_of
from .calls cimport Call, Callbacks, begin_call, end_call, new_ints, new_rows
from .costs cimport Demand, cheapest_plan, group_count
from .coverage cimport Coverage, add_best, open_coverage, start_cover, total_tally
from .gaps cimport note_closings
from .masses cimport Masses, open_masses
from .random cimport Random, draw, open_random
from .rows cimport Data, Rows, ceil_div, in_blocks
from .screens cimport (
    Desk, Screen, begin_scan, bound_above, bound_below, error_for, open_screen, prepare_centres,
    score_tile,
)
from .simd cimport MAX_TILE, PAD, SUM_CHUNK, Kernels, kernels_in_use

import numpy as np

cdef Callbacks SILENT = Callbacks(NULL, NULL, NULL, NULL)


cdef void* at(array) except? NULL:
    return NULL if array is None else data_of(array, array.nbytes)


def _padded(values, dtype):
    return np.pad(np.asarray(values, dtype), (0, PAD), mode="edge")


def tile_rows():
    return kernels_in_use().tile_rows


def plan(X, Py_ssize_t k, double passes):
    """The precision (0 is int8, 3 is exact), whether X is copied, and the number of groups."""
    cdef Rows rows = rows_of(X)
    chosen = cheapest_plan(kernels_in_use(), &rows, Demand(passes, passes * k))
    return chosen.precision, chosen.copied, group_count(kernels_in_use(), &rows, k, chosen)


def uniforms(seed, Py_ssize_t count):
    cdef Call call = begin_call(1, &SILENT)
    cdef Random random
    out = np.empty(count)
    open_random(&random, &call, seed)
    draw(&random, <double*>at(out), count)
    return out


def distances(a, a_list, b, b_list):
    cdef Rows first = rows_of(a), second = rows_of(b)
    a_list, b_list = np.array(a_list, np.int32), np.array(b_list, np.int32)
    out = np.empty(len(a_list) + 3)
    kernels_in_use().distances(&first, <int32_t*>at(a_list), &second, <int32_t*>at(b_list),
                               len(a_list), <double*>at(out))
    return out[:len(a_list)]


def screen_tile(X, centres, reach, weights, bint copied):
    """What the forced screen says of the first tile of X. Lengths are in X's own units."""
    cdef Call call = begin_call(1, &SILENT)
    cdef const Kernels* kernels = call.kernels
    cdef Rows targets = rows_of(centres)
    cdef Py_ssize_t i, k = targets.n, n = min(len(X), kernels.tile_rows)
    cdef Data data = in_blocks(rows_of(X), NULL, k)
    cdef Screen screen
    listed, order = _padded(range(n), np.int32), _padded(range(k), np.int32)
    best, lanes = np.empty(MAX_TILE, np.int32), np.empty(k, np.uint32)
    upper, lower, rest = np.empty((3, MAX_TILE), np.float32)
    tallies = np.zeros((k, 2, kernels.tile_rows // 2), np.float32)
    weights = np.pad(np.asarray(weights, np.float32)[:n], (0, PAD))

    open_screen(&screen, &call, &data, k, Demand(2 if copied else 1, k))
    prepare_centres(&screen, &targets, <int32_t*>at(order))
    cdef Desk* desk = screen.desks
    begin_scan(desk, n, k, error_for(&screen, 0, k))
    score_tile(&screen, desk, 0, <int32_t*>at(listed), 0)
    reach = _padded(reach[:n] * screen.scale, np.float32)
    kernels.weigh(&desk.scored, <float*>at(reach), <float*>at(weights), <uint32_t*>at(lanes),
                  <float*>at(tallies))
    kernels.rank(&desk.scored, <int32_t*>at(best), <float*>at(upper), <float*>at(lower))
    score_tile(&screen, desk, 0, <int32_t*>at(listed), 0)
    candidates = np.zeros(k, np.uint32)
    for i in range(kernels.sift(&desk.scored, <float*>at(upper), <float*>at(rest),
                                desk.candidates)):
        candidates[desk.candidates[i].centre] = desk.candidates[i].lanes
    end_call(&call)

    unit = np.float64(1 / screen.scale)
    gain, error = 2 * unit**2 * tallies.sum(axis=2, dtype=np.float64).T
    return {
        "best": best[:n], "upper": upper[:n] * unit, "lower": lower[:n] * unit,
        "candidates": (candidates >> np.arange(n)[:, None]) & 1 == 1, "rest": rest[:n] * unit,
        "reach": reach[:n] * unit, "marked": (lanes >> np.arange(n)[:, None]) & 1 == 1,
        "gain": gain, "error": error,
    }


def tally(X, weights, Py_ssize_t seed, Py_ssize_t candidate):
    """The forced screen's estimate of a second seed's gain over all rows, and its error."""
    cdef Call call = begin_call(1, &SILENT)
    cdef Data data = in_blocks(rows_of(X), <double*>at(weights), 2)
    cdef Rows seeds = new_rows(&call, 2, &data.rows)
    cdef Screen screen
    cdef Masses closest
    cdef Coverage coverage
    open_screen(&screen, &call, &data, 1, Demand(1, 1))
    open_masses(&closest, &call, &data, by_peak=False)
    open_coverage(&coverage, &screen, &closest, 2, 1)
    start_cover(&coverage, &seeds, new_ints(&call, len(X)), seed)
    add_best(&coverage, &candidate)
    said = total_tally(&coverage, 0)
    end_call(&call)
    return 2 * said.gain / screen.scale**2, 2 * said.error / screen.scale**2


def bounds_of(double square, double scale):
    """The float32 bounds on a distance, below and above."""
    return bound_below(square, scale), bound_above(square, scale)


def closing(shifts, places, float horizon):
    """By how much the gaps of each centre's rows close, after these squared shifts."""
    cdef Call call = begin_call(1, &SILENT)
    cdef Data data = in_blocks(rows_of(places), NULL, len(shifts))
    cdef Bounds bounds
    open_bounds(&bounds, &call, &data, len(shifts), 1, kept=True)
    bounds.k = 0
    set_count(&bounds, len(shifts))
    note_drift(&bounds, <double*>at(shifts), 1)
    bounds.horizon = horizon
    note_closings(&bounds, &call, &data.rows, 1)
    closings = np.array([bounds.closing[c] for c in range(bounds.k)])
    end_call(&call)
    return closings


def loosen(labels, drift, group_drift, upper, lower):
    """The widened bounds, the rows in doubt, and those in doubt of the first group."""
    cdef Py_ssize_t n = len(labels)
    labels, group_drift = np.array(labels, np.int32), np.array(group_drift, np.float32)
    table, upper = _padded(drift, np.float32), _padded(upper, np.float32)
    lower = np.array([_padded(group, np.float32) for group in lower])
    doubtful, first = np.empty((2, n + PAD), np.int32)
    count = kernels_in_use().loosen(
        <int32_t*>at(labels), n, <float*>at(table), len(drift), <float*>at(group_drift),
        len(lower), <float*>at(upper), <float*>at(lower), n + PAD, <int32_t*>at(doubtful),
    )
    found = kernels_in_use().overlapping(<float*>at(lower), <float*>at(upper), n,
                                         <int32_t*>at(first))
    return upper[:n], lower[:, :n], doubtful[:count], first[:found]


def narrow(labels, closing, gaps):
    """The narrowed gaps, and the rows in doubt."""
    cdef Py_ssize_t n = len(labels)
    labels, doubtful = np.array(labels, np.int32), np.empty(n + PAD, np.int32)
    table, gaps = _padded(closing, np.float32), _padded(gaps, np.float32)
    count = kernels_in_use().narrow(<int32_t*>at(labels), n, <float*>at(table), len(closing),
                                    <float*>at(gaps), <int32_t*>at(doubtful))
    return gaps[:n], doubtful[:count]


def mean(X, weights, added, removed):
    """The mean after some rows join a sum and some leave it, and whether it is spoiled."""
    cdef const Kernels* kernels = kernels_in_use()
    cdef Rows rows = rows_of(X)
    cdef Py_ssize_t chunks = ceil_div(rows.d, 8)
    sums, total, out = np.zeros((3, (chunks + 1) * SUM_CHUNK))
    for sign, listed in (1, added), (-1, removed):
        listed, clusters = np.array(listed, np.int32), np.zeros(len(listed), np.int32)
        kernels.accumulate(&rows, <double*>at(weights), <int32_t*>at(listed),
                           <int32_t*>at(clusters), len(listed), sign, <double*>at(sums), 0)
    spoiled = kernels.merge(<double*>at(sums), 1, 0, chunks + 1, <double*>at(total))
    high, low = len(added) - len(removed), 0
    if weights is not None:
        high, low = total[chunks * SUM_CHUNK], total[chunks * SUM_CHUNK + 8]
    kernels.divide(<double*>at(total), chunks, high, low, <double*>at(out))
    return out[:rows.d], spoiled

"""`make campaign`: generated cases aimed at the error bounds, on every screen of every kernel set.

A case is its number, so a failure can be run again with `--first NUMBER --cases 1`.
"""

import argparse
import os
from multiprocessing import Pool

import numpy as np
from scipy.sparse import csr_array

import reference
import tables
from kmeans_c._engine import bindings, probes
from kmeans_c._inputs import as_rows, as_weights
from paths import SCREENED, SPARSE_PATHS, forced


def on_bisectors(rng, centres, n):
    """Rows as near to one centre as to another, give or take an ulp, however far from both."""
    a, b = centres[rng.integers(len(centres), size=(2, n))].astype(float)
    apart = np.abs(a - b).max(axis=1, keepdims=True)
    axis = (a - b) / np.where(apart > 0, apart, 1)
    aside = rng.standard_normal(a.shape)
    aside -= axis * ((aside * axis).sum(axis=1) / np.maximum((axis**2).sum(axis=1), 1))[:, None]
    X = ((a + b) / 2 + aside * apart * rng.choice([0, 0.01, 1, 100])).astype(centres.dtype)
    return X + np.spacing(X) * rng.integers(-1, 2, X.shape).astype(X.dtype)


def generate(number):
    """Rows, weights or None, and centres."""
    rng = np.random.default_rng(number)
    n, d = rng.integers(2, 70), tables.FEATURES[rng.integers(len(tables.FEATURES))]
    k = min(n, rng.integers(2, 34 if number % 8 == 0 else 10))
    turn, kind = divmod(number, len(tables.ALL_KINDS))
    X = tables.ALL_KINDS[kind](rng, n, d).astype("f4" if turn % 3 else "f8")
    centres = X[rng.integers(n, size=k)]
    centres[0] = X[0]  # never tiny: centres that all are would be refused
    if rng.random() < 0.3 and X[0].any():  # twins an ulp apart
        centres[1::2] = np.nextafter(centres[::2][: k // 2], np.inf)
    if rng.random() < 0.5:
        X[n // 2 + 1 :] = on_bisectors(rng, centres, n - n // 2 - 1)
    weights = None
    if rng.random() < 0.4:
        weights = rng.lognormal(0, rng.choice([1, 10, 40]), n) * (rng.random(n) > 0.1)
        weights[:2] += weights.max() / 2 or 1
    return X, as_weights(weights, n).values, centres


def screen(X, centres, weights, copied):
    """What the screen in force says of the first tile, and the true distances and weights."""
    distances = np.sqrt(reference.squared_distances(X[: probes.tile_rows()], centres))
    weights = np.ones(len(X)) if weights is None else weights
    reach = np.sort(distances)[:, len(centres) // 2]
    with np.errstate(all="ignore"):
        said = probes.screen_tile(X, centres, reach, weights, copied)
    return said, distances, weights[: len(distances)]


def assert_bounds_hold(X, centres, weights, copied):
    said, distances, weights = screen(X, centres, weights, copied)
    is_best = np.arange(len(centres)) == said["best"][:, None]
    certain = said["upper"] < said["lower"]
    assert (distances.min(axis=1) <= said["upper"]).all()
    assert (distances[is_best] <= said["upper"])[certain].all()
    assert (is_best | (distances >= said["lower"][:, None])).all()

    assert said["candidates"][distances == distances.min(axis=1, keepdims=True)].all()
    assert (said["candidates"] | (distances >= said["rest"][:, None])).all()

    assert said["marked"][distances <= said["reach"][:, None]].all()
    if np.isfinite(said["error"]).all():
        gain = weights @ np.maximum(said["reach"][:, None] ** 2 - distances**2, 0)
        assert (abs(gain - said["gain"]) <= said["error"] + 1e-5 * gain).all()


def outcome(X, weights, centres, number):
    """The labels by these centres, and a short fit from them or from seeds."""
    start = [centres, "k-means++", "k-means++", "farthest"][number // 7 % 4]
    fit = bindings.fit(X, weights, len(centres), start, 1, 4, 0, number, 1, False, False, None)
    return bindings.predict(X, centres, 1), *fit


def bits(outcome):
    return [part.tobytes() if isinstance(part, np.ndarray) else part for part in outcome]


def check(number):
    X, weights, centres = generate(number)
    with forced(SCREENED[0][0], "exact"):
        labels, found, fitted_labels, *_ = unscreened = outcome(X, weights, centres, number)
    assert (labels == reference.labels(X, centres)).all()
    assert (fitted_labels == reference.labels(X, found)).all()
    for turn, path in enumerate(SCREENED):
        with forced(*path, groups=1 + 2 * ((number // 13 + turn) % 2)):
            assert bits(outcome(X, weights, centres, number)) == bits(unscreened), path
            if (number // 11 + turn) % (4 * len(SCREENED)) == 0:
                assert_bounds_hold(X, centres, weights, copied=number % 2)
    if number % 11 == 0:
        check_sparse(X, weights, centres, number)


def check_sparse(X, weights, centres, number):
    """CSR has its own reference distance, so here the unscreened path is the oracle."""
    kept = np.random.default_rng(number).random(X.shape) < [1, 0.5, 0.1][number // 11 % 3]
    kept[:2, 0] = True
    rows, outcomes = as_rows(csr_array(X * kept)), []
    for path in SPARSE_PATHS:
        with forced(*path):
            outcomes.append(bits(outcome(rows, weights, centres, number)))
        assert outcomes[-1] == outcomes[0], path


def failures(numbers):
    found = []
    for number in numbers:
        try:
            check(number)
        except Exception as error:
            found.append(f"case {number}: {error!r}")
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--first", type=int, default=0)
    options, jobs = parser.parse_args(), os.process_cpu_count()
    numbers = range(options.first, options.first + options.cases)
    with Pool(jobs) as pool:
        shares = pool.map(failures, [numbers[job::jobs] for job in range(jobs)])
    failed = [line for share in shares for line in share]
    print(*failed[:50], f"{len(failed):,} of {len(numbers):,} cases failed on {SCREENED}", sep="\n")
    raise SystemExit(bool(failed))

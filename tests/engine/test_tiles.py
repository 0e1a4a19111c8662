"""Each kernel alone, in each kernel set."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal

import reference
import tables
from campaign import assert_bounds_hold, screen
from kmeans_c._engine import probes
from paths import SCREENED, forced


@given(tables.problems(tables.ALL_KINDS))
def test_distances_have_the_reference_bits(isa, problem):
    X, _, k, seed = problem
    rng = np.random.default_rng(seed)
    centres = (X[:k] * 0.999).astype(rng.choice(["f4", "f8"]))
    rows, targets = rng.integers(len(X), size=len(X)), rng.integers(k, size=len(X))
    expected = reference.squared_distances(X, centres)[rows, targets]
    assert_array_equal(probes.distances(X, rows, centres, targets), expected)


@pytest.mark.parametrize(("kernels", "precision"), SCREENED)
@given(tables.problems(tables.ALL_KINDS))
def test_screen_bounds_hold(kernels, precision, problem):
    X, weights, k, seed = problem
    rng = np.random.default_rng(seed)
    centres = (X[rng.integers(len(X), size=k)] + X[rng.integers(len(X), size=k)]) / 2
    with forced(kernels, precision):
        assert_bounds_hold(X, centres, weights, copied=seed % 2)


@pytest.mark.parametrize(("kernels", "precision"), SCREENED)
@pytest.mark.parametrize("d", [3, 32, 200])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_screen_bounds_are_tight(kernels, precision, d, offset):
    X = tables.noise(np.random.default_rng(d), 100, d) + offset
    X[-1] = 1e25  # must not drag the screen's origin away
    with forced(kernels, precision):
        said, distances, _ = screen(X, X[50:70], None, copied=True)
    nearest, second = np.sort(distances)[:, :2].T
    slack = {"int8": 0.04, "int16": 0.002, "float32": 0.001}[precision] * np.sqrt(d)
    assert (said["upper"] < nearest + slack).all()
    assert (said["lower"] > second - slack).all()


@pytest.mark.parametrize(("kernels", "precision"), SCREENED)
@pytest.mark.parametrize("d", [2, 64, 65, 300, 5000])
def test_integer_products_neither_wrap_nor_saturate(kernels, precision, d):
    for seed in range(4):
        X = tables.signs(np.random.default_rng(seed), 64, d)
        with forced(kernels, precision):
            assert_bounds_hold(X, X[:12], None, copied=seed % 2)


@pytest.mark.parametrize(("kernels", "precision"), SCREENED)
@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30, 1e17])
def test_screen_decides_nothing_on_overflow_or_nan(kernels, precision, poison):
    X = tables.noise(np.random.default_rng(0), 1000, 20)
    centres = X[50:55].copy()
    X[2, 11] = poison
    with forced(kernels, precision), np.errstate(invalid="ignore"):
        said = screen(X, centres, None, copied=False)[0]
        assert_array_equal(np.flatnonzero(said["candidates"].all(axis=1)), [2])
        assert (said["lower"][2], said["upper"][2]) == (0, np.inf)
        centres[3, 0] = poison
        assert screen(X, centres, None, copied=False)[0]["candidates"].all()


@pytest.mark.parametrize(("kernels", "precision"), SCREENED)
def test_a_gain_is_within_its_error_when_float32_drops_every_light_row(kernels, precision):
    X, weights = np.zeros((2048, 1)), np.full(2048, 0.99 * 2.0**-24)
    X[-1], weights[:4] = 1, 1
    with forced(kernels, precision):
        gain, error = probes.tally(X, weights, seed=2047, candidate=0)
    assert abs(gain - weights[:-1].sum()) <= error < 1e-3 * gain


def test_bounds_from_a_reference_distance_enclose_it():
    rng = np.random.default_rng(0)
    for square in [0, *10.0 ** rng.uniform(-60, 60, 3000)]:
        below, above = probes.bounds_of(square, 0.125)
        assert below < np.sqrt(square) / 8 < above


@pytest.mark.parametrize("k", [2, 3, 500])
def test_a_gap_closes_by_the_drift_of_its_centre_and_of_any_other(k):
    for shifts in np.random.default_rng(k).random((1000 // k, k)):
        drifts = np.array([probes.bounds_of(shift, 1)[1] for shift in shifts])
        exact = drifts + np.where(np.eye(k), 0, drifts).max(axis=1)
        closing = probes.closing(shifts, np.zeros((k, 1)), np.inf)
        assert ((exact <= closing) & (closing < exact + 1e-5)).all()


@pytest.mark.parametrize(("place", "in_sight"), [(9, True), (10.000005, True), (10.001, False)])
def test_a_gap_ignores_only_centres_well_past_the_horizon(place, in_sight):
    closing = probes.closing(np.array([1.0, 25.0]), np.array([[0.0], [place]]), 10)
    assert closing == pytest.approx([6 if in_sight else 2, 10])


@pytest.mark.parametrize("n", tables.ROWS)
@pytest.mark.parametrize(("k", "groups"), [(3, 1), (32, 2), (33, 5)])
def test_bounds_loosen_outward(isa, n, k, groups):
    rng = np.random.default_rng(n)
    labels, drift = rng.integers(k, size=n), rng.random(k, "f4")
    upper, lower = rng.random(n, "f4"), 5 * rng.random((groups, n), "f4")
    above, below, doubtful, first = probes.loosen(labels, drift, drift[:groups], upper, lower)

    exact = upper.astype(float) + drift[labels]
    assert ((exact <= above) & (above < exact + 1e-5)).all()
    exact = np.maximum(lower.astype(float) - drift[:groups, None], 0)
    assert ((exact >= below) & (below > exact - 1e-5)).all()
    assert_array_equal(doubtful, np.flatnonzero(below.min(axis=0) <= above))
    assert_array_equal(first, np.flatnonzero(below[0] <= above))

    gaps, doubtful = probes.narrow(labels, drift, upper)
    exact = np.maximum(upper.astype(float) - drift[labels], 0)
    assert ((exact >= gaps) & (gaps > exact - 1e-5)).all()
    assert_array_equal(doubtful, np.flatnonzero(gaps == 0))


@given(tables.problems())
def test_sums_give_the_exact_mean_or_say_that_they_are_spoiled(isa, problem):
    X, weights, _, seed = problem
    stays = np.random.default_rng(seed).random(len(X)) < 0.5
    stays[0 if weights is None else weights.argmax()] = True
    mean, spoiled = probes.mean(X, weights, range(len(X)), np.flatnonzero(~stays))
    exact = reference.mean(X[stays], None if weights is None else weights[stays])
    assert spoiled or (abs(mean - exact) <= np.spacing(abs(exact))).all()


def test_sums_are_spoiled_only_when_something_was_lost(isa):
    X = np.array([[0.1], [1e40], [1e20], [0.2]])
    mean, spoiled = probes.mean(X, None, [0, 3], [3])
    assert (mean[0], spoiled) == (0.1, False)
    assert probes.mean(X, None, [1, 2, 0, 3], [1, 2])[1]


def test_sums_are_exact_or_spoiled_whatever_the_size_of_rows_that_left(isa):
    for size in 3.0 ** np.arange(40):
        mean, spoiled = probes.mean(np.array([[1e40], [size], [0.1]]), None, [0, 1, 2], [0, 1])
        assert spoiled or mean[0] == 0.1


@pytest.mark.parametrize("seed", [0, 1, 42, 2**31, 2**32 - 1])
def test_random_stream_is_numpys(seed):
    expected = np.random.RandomState(seed).random_sample(2000)
    assert_array_equal(probes.uniforms(seed, 2000), expected)

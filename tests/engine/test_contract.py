"""Every path gives the oracle's answer, and the same bits as every other."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import reference
import tables
from kmeans_c import KMeans, kmeans_plusplus
from kmeans_c._engine import bindings
from paths import PATHS, fitted_bits, forced

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@given(tables.problems())
def test_predict_is_the_reference_argmin(problem):
    X, weights, k, seed = problem
    centres = X[np.random.default_rng(seed).integers(len(X), size=k)]
    model, expected = KMeans.from_centers(centres), reference.labels(X, centres)
    scores = set()
    for path in PATHS:
        with forced(*path):
            assert_array_equal(model.predict(X), expected)
            assert model.predict(X[-1:]) == expected[-1]
            scores.add(model.score(X, sample_weight=weights))
    assert len(scores) == 1
    assert_allclose(-scores.pop(), reference.inertia(X, centres, weights), rtol=1e-13)


@pytest.mark.parametrize("threads", [1, 2, 3, 7])
def test_one_row_against_many_centres(threads):
    centres = np.tile(tables.ties(np.random.default_rng(0), 1500, 500), (2, 1))
    model = KMeans.from_centers(centres, n_threads=threads)
    for row in (0, 777, 1499):
        assert model.predict(centres[row : row + 1] + 0.01) == [row]


@given(tables.problems())
def test_lloyd_is_the_oracles(problem):
    X, weights, k, seed = problem
    start = X[np.random.default_rng(seed).integers(len(X), size=k)]
    options = {"max_iter": 1 + seed % 12, "tol": [0, 1e-4, 0.05][seed % 3]}
    results = set()
    for path in PATHS:
        with forced(*path):
            model = KMeans(k, init=start, **options).fit(X, sample_weight=weights)
        results.add(fitted_bits(model))
    assert len(results) == 1
    assert_array_equal(model.labels_, reference.labels(X, model.cluster_centers_))

    centres, labels, n_iter = reference.lloyd(X, start, weights, **options)
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.cluster_centers_, centres, rtol=np.finfo(X.dtype).eps, atol=0)
    assert model.n_iter_ == n_iter


@given(tables.problems())
def test_plus_plus_is_the_oracles(problem):
    X, weights, k, seed = problem
    expected = reference.spread_out(X, k, seed, weights)
    for path in PATHS:
        with forced(*path):
            centres, rows = kmeans_plusplus(X, k, sample_weight=weights, random_state=seed)
        assert_array_equal(rows, expected)
        assert_array_equal(centres, X[rows])


@given(tables.problems())
def test_farthest_is_the_oracles(problem):
    X, weights, k, seed = problem
    start = X[reference.spread_out(X, k, seed, weights, farthest=True)]
    expected = KMeans(k, init=start, max_iter=1).fit(X, sample_weight=weights)
    for path in PATHS:
        with forced(*path):
            model = KMeans(k, init="farthest", max_iter=1, random_state=seed)
            assert fitted_bits(model.fit(X, sample_weight=weights)) == fitted_bits(expected)


@pytest.mark.parametrize("kind", tables.KINDS)
@pytest.mark.parametrize(
    ("n", "d", "k", "dtype"), [(40_961, 3, 7, "f8"), (4097, 40, 70, "f4"), (6000, 17, 33, "f8")]
)
def test_many_blocks_give_the_same_bits_on_any_path_and_thread_count(kind, n, d, k, dtype):
    rng = np.random.default_rng(n)
    X = kind(rng, n, d).astype(dtype)
    weights = rng.integers(3, size=n) * rng.random(n) if n == 6000 else None
    results = set()
    for turn, path in enumerate(PATHS):
        model = KMeans(k, n_init=2, max_iter=12, random_state=0, n_threads=[1, 2, 3, 7][turn % 4])
        with forced(*path):
            results.add(fitted_bits(model.fit(X, sample_weight=weights)))
    assert len(results) == 1
    assert_array_equal(model.labels_, reference.labels(X, model.cluster_centers_))


@pytest.mark.parametrize("place", [-0.52, -0.6, -0.9, -40])
def test_a_centre_past_the_horizon_still_takes_rows_from_far_out(place):
    X = np.r_[np.arange(5000) % 2, place, 1.96 * place][:, None]
    for path in PATHS:
        with forced(*path):
            model = KMeans(3, init=[[0], [1], [3.5 * place]], max_iter=1).fit(X)
        assert_array_equal(model.labels_[-2:], 2)


@pytest.mark.parametrize("kind", [tables.blobs, tables.heavy_tails, tables.far_groups])
def test_long_runs_with_pruning_and_groups_are_the_oracles(kind):
    X = kind(np.random.default_rng(1), 5000, 4)
    centres, labels, n_iter = reference.lloyd(X, X[reference.spread_out(X, 60, 3)], tol=0)
    for path in PATHS:
        with forced(*path):
            model = KMeans(60, tol=0, random_state=3).fit(X)
        assert_array_equal(model.labels_, labels)
        assert_array_equal(model.cluster_centers_, centres)
        assert model.n_iter_ == n_iter


def test_one_huge_column_changes_the_screen_and_not_the_result():
    X = tables.blobs(np.random.default_rng(0), 6000, 128)
    X[:, 5] += 3000 * (np.arange(6000) % 2)
    model = KMeans(200, max_iter=10, random_state=0).fit(X)
    assert_array_equal(model.predict(X), model.labels_)
    with forced("generic", "exact"):
        assert fitted_bits(KMeans(200, max_iter=10, random_state=0).fit(X)) == fitted_bits(model)


def test_huge_rows_passing_through_a_cluster_leave_no_trace():
    ordinary = np.random.default_rng(0).random((50, 1))
    X = np.vstack([[[1e40]], [[1e20]], ordinary])
    model = KMeans(3, init=[[0.5], [1e41], [1e42]], tol=0).fit(X)
    assert_array_equal(model.cluster_centers_[0], reference.mean(ordinary))

    # Here they leave in later iterations, when only moved rows are summed.
    X = np.vstack([[[1e40]], [[2.1e40]], [[1e20 + 2**14]], [[-1e20]], ordinary])
    model = KMeans(2, init=[[0.5], [2.1e40]], tol=0).fit(X)
    assert_array_equal(model.cluster_centers_, reference.lloyd(X, [[0.5], [2.1e40]], tol=0)[0])


@given(tables.problems())
def test_transform_is_accurate_and_ignores_the_batch(isa, problem):
    X, _, k, seed = problem
    centres = X[:k].copy()
    centres[1::2] = np.nextafter(centres[1::2], 1, dtype=X.dtype)
    model = KMeans.from_centers(centres)
    distances = model.transform(X)
    exact = np.sqrt(reference.squared_distances(X, centres))
    tolerance = 1e-4 if X.dtype == np.float32 else 1e-10
    assert distances.dtype == X.dtype
    assert_allclose(distances, exact, rtol=tolerance, atol=np.finfo(X.dtype).smallest_subnormal)
    assert distances[0, 0] == 0
    row = seed % len(X)
    assert_array_equal(model.transform(X[row : row + 1])[0], distances[row])


@pytest.mark.parametrize("tiny", [1e-15, 1e-21, 1e-30])
def test_transform_of_float32_rows_whose_squares_underflow(isa, tiny):
    X = np.float32([[3 * tiny, 4 * tiny], [1, 1]])
    distances = KMeans.from_centers(np.float32([[0, 0], [2, 2]])).transform(X)
    assert_allclose(distances[0, 0], 5 * tiny, rtol=1e-6)


def test_transform_stays_accurate_on_long_float32_rows(isa):
    X = np.full((3, 300_000), 1.1, np.float32)
    distances = KMeans.from_centers(np.zeros_like(X[:1])).transform(X)
    assert_allclose(distances, 1.1 * np.sqrt(300_000), rtol=1e-4)


@given(tables.problems())
def test_stateless_step(problem):
    X, weights, k, _ = problem
    labels, means, masses = bindings.assign_and_sum(X, weights, X[:k], 0)
    assert_array_equal(labels, reference.labels(X, X[:k]))
    members = (labels == np.arange(k)[:, None]) * (1.0 if weights is None else weights)
    assert_allclose(masses, members.sum(axis=1), rtol=1e-13)
    assert (abs(means * masses[:, None] - members @ X) <= 1e-13 * (members @ abs(X))).all()

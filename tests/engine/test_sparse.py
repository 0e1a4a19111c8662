"""CSR rows give the same bits on every path, and the dense answer to rounding."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import reference
import tables
from kmeans_c import KMeans, kmeans_plusplus
from paths import SPARSE_PATHS, fitted_bits, forced

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def on_every_path(call):
    results = []
    for path in SPARSE_PATHS:
        with forced(*path):
            results.append(call())
    assert len(set(results)) == 1


def assert_nearest(X, centres, labels):
    squares = reference.squared_distances(X, centres)
    assert_allclose(squares[np.arange(len(X)), labels], squares.min(axis=1), rtol=1e-13)


@given(tables.sparse_problems())
def test_predict_and_score(problem):
    X, weights, k, seed = problem
    rng, rows = np.random.default_rng(seed), csr_array(X)
    centres = (X[rng.integers(len(X), size=k)] + X[rng.integers(len(X), size=k)]) / 2
    model = KMeans.from_centers(centres)
    on_every_path(lambda: (model.predict(rows).tobytes(), model.score(rows, None, weights)))
    assert_nearest(X, centres, model.predict(rows))
    assert model.predict(rows[-1:]) == model.predict(rows)[-1]
    expected = reference.inertia(X, centres, weights)
    assert_allclose(-model.score(rows, None, weights), expected, rtol=1e-13)


@given(tables.sparse_problems())
def test_fit(problem):
    X, weights, k, seed = problem
    init = ["k-means++", "random", "farthest"][seed % 3]
    model, rows = KMeans(k, init=init, n_init=1, tol=0, random_state=seed), csr_array(X)
    on_every_path(lambda: fitted_bits(model.fit(rows, sample_weight=weights)))
    assert_array_equal(model.predict(rows), model.labels_)
    assert_nearest(X, model.cluster_centers_, model.labels_)
    weights = np.ones(len(X)) if weights is None else weights
    for c in np.unique(model.labels_[weights > 0]):
        exact = reference.mean(X[model.labels_ == c], weights[model.labels_ == c])
        assert_allclose(model.cluster_centers_[c], exact.astype(X.dtype), np.finfo(X.dtype).eps)


@given(tables.sparse_problems())
def test_transform(problem):
    X, _, k, seed = problem
    centres = X[:k].copy()
    centres[1::2] *= 1 + np.finfo(X.dtype).eps
    model, rows = KMeans.from_centers(centres), csr_array(X)
    distances, exact = model.transform(rows), np.sqrt(reference.squared_distances(X, centres))
    tolerance = 1e-4 if X.dtype == np.float32 else 1e-10
    assert distances.dtype == X.dtype
    assert_allclose(distances, exact, rtol=tolerance, atol=np.finfo(X.dtype).smallest_subnormal)
    row = seed % len(X)
    assert_array_equal(model.transform(rows[row : row + 1])[0], distances[row])


@pytest.mark.parametrize(
    ("n", "d", "words", "k"), [(6000, 500, 12, 7), (3000, 2000, 400, 70), (5000, 40, 9, 130)]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_documents_get_the_dense_answer(n, d, words, k, weighted):
    rng = np.random.default_rng(n)
    X = tables.documents(rng, n, d, words) * rng.uniform(1, 1.1, (n, d))  # so that nothing ties
    rows, weights = csr_array(X), rng.integers(3, size=n) * rng.random(n) if weighted else None
    options = {"sample_weight": weights, "random_state": 0}
    expected = KMeans(k, max_iter=15, random_state=0).fit(X, sample_weight=weights)
    results = set()
    for turn, path in enumerate(SPARSE_PATHS[::2] + SPARSE_PATHS[:2]):
        model = KMeans(k, max_iter=15, random_state=0, n_threads=[1, 2, 3, 7][turn % 4])
        with forced(*path):
            results.add(fitted_bits(model.fit(rows, sample_weight=weights)))
    assert len(results) == 1
    assert_array_equal(kmeans_plusplus(rows, k, **options)[1], kmeans_plusplus(X, k, **options)[1])
    assert_array_equal(model.labels_, expected.labels_)
    assert_allclose(model.cluster_centers_, expected.cluster_centers_, rtol=1e-15)
    assert model.n_iter_ == expected.n_iter_


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("farthest", [False, True])
def test_short_documents_whose_distances_tie(dtype, farthest):
    """Most have no word in common. Their lengths are powers of two, so rounding plays no part."""
    rng = np.random.default_rng(0)
    words = rng.integers(1200, size=(70_000, 4)) + 1200 * np.arange(4)
    rows = csr_array((np.full(words.size, 0.5, dtype), words.ravel(), 4 * np.arange(70_001)))
    model = KMeans(9, init="farthest" if farthest else "k-means++", max_iter=2, random_state=0)
    on_every_path(lambda: fitted_bits(model.fit(rows)))
    centres = rows[:40].toarray()
    expected = (rows @ centres.T).argmax(axis=1)
    assert_array_equal(KMeans.from_centers(centres).predict(rows), expected)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("shared", [0, 30, 1e9])
@pytest.mark.parametrize("n", [50, 4500])
def test_seeds_by_postings_are_the_oracles(isa, dtype, shared, n):
    """A feature that all rows share, and copies of rows, make their products cancel."""
    rng = np.random.default_rng(n)
    X = tables.documents(rng, n, 90, 5) * rng.standard_normal((n, 90))
    X[:, 7] = shared
    X[::3] = X[rng.integers(10, size=len(X[::3]))]
    weights = rng.integers(3, size=n) * rng.random(n)
    X, rows = X.astype(dtype), csr_array(X.astype(dtype))
    for seed, some in enumerate([None, weights]):
        centres, picks = kmeans_plusplus(rows, 12, sample_weight=some, random_state=seed)
        assert_array_equal(picks, reference.spread_out(X, 12, seed, some))
        assert_array_equal(centres, X[picks])


def test_long_rows_whose_distances_do_not_overflow(isa):
    X = tables.documents(np.random.default_rng(0), 4500, 90, 5) * 1e140
    X[:, 7] = 6e153
    centres, picks = kmeans_plusplus(csr_array(X), 12, random_state=0)
    assert_array_equal(picks, reference.spread_out(X, 12, 0, None))
    labels = KMeans.from_centers(centres).predict(csr_array(X))
    assert_array_equal(labels[picks], range(12))


def test_distances_are_accurate_however_much_of_the_norms_cancels(isa):
    rng = np.random.default_rng(0)
    for size in 1.5 ** np.arange(100):
        centre = np.r_[size * rng.random(12), rng.random(4)][None]
        row = centre * (np.arange(16) < 12)
        model, square = KMeans.from_centers(centre), (centre[0, 12:] ** 2).sum()
        assert_allclose(-model.score(csr_array(row)), square, rtol=2e-14)
        assert_allclose(model.transform(csr_array(row)), np.sqrt(square), rtol=1e-10)


def test_a_remainder_that_would_cancel():
    centres = np.array([[1e20, 1e10, 0.0, 3e-10], [1e20, 1e10, 2e-10, 0.0]])
    model, rows = KMeans.from_centers(centres), csr_array([[1e20, 1e10, 0, 0]])
    assert model.predict(rows) == [1]
    assert_allclose(model.transform(rows), [[3e-10, 2e-10]], rtol=1e-15)

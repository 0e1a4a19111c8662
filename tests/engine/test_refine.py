"""Refinement is never worse, ends at a fixed point, and has the same bits on every path."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

import reference
import tables
from kmeans_c import KMeans
from paths import PATHS, fitted_bits, forced

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
each_form = pytest.mark.parametrize("form", [np.asarray, csr_array])


@each_form
@given(tables.sparse_problems())
def test_never_worse_and_the_same_on_every_path(form, problem):
    X, weights, k, seed = problem
    metric = "cosine" if seed % 3 == 0 and X[weights is None or weights > 0].any() else "euclidean"
    model = KMeans(k, n_init=1 + seed % 2, metric=metric, random_state=seed)
    ordinary, results = model.fit(form(X), sample_weight=weights).inertia_, set()
    for path in PATHS[seed % 3 :: 3]:
        with forced(*path):
            results.add(fitted_bits(model.set_params(refine=True).fit(form(X), None, weights)))
    assert len(results) == 1
    assert model.inertia_ <= ordinary
    assert_array_equal(model.predict(form(X)), model.labels_)
    assert model.score(form(X), sample_weight=weights) == -model.inertia_


@pytest.mark.parametrize("kind", [tables.blobs, tables.heavy_tails, tables.ties])
@pytest.mark.parametrize(("n", "d", "k"), [(5000, 3, 30), (2100, 40, 17)])
def test_many_blocks_give_the_same_bits_and_a_fixed_point(kind, n, d, k):
    rng = np.random.default_rng(n)
    X, weights, results = kind(rng, n, d), rng.integers(3, size=n) * rng.random(n), set()
    for turn, path in enumerate(PATHS):
        model = KMeans(k, tol=0, refine=True, random_state=0, n_threads=[1, 2, 3][turn % 3])
        with forced(*path):
            results.add(fitted_bits(model.fit(X, sample_weight=weights)))
    assert len(results) == 1
    centres, labels, _ = reference.lloyd(X, model.cluster_centers_, weights, max_iter=1)
    assert_array_equal(model.labels_, labels)
    assert_allclose(model.cluster_centers_, centres, rtol=1e-15)


@pytest.mark.parametrize("seed", range(5))
def test_every_group_of_a_grid_gets_one_centre(seed):
    grid = np.indices((7, 7)).reshape(2, -1).T
    X = np.random.default_rng(seed).normal(np.repeat(grid, 40, axis=0), 0.12)
    best = KMeans(49, init=grid).fit(X).inertia_
    model = KMeans(49, init="random", n_init=1, random_state=seed)
    assert model.fit(X).inertia_ > 1.2 * best
    assert model.set_params(refine=True).fit(X).inertia_ < 1.0001 * best


@each_form
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_no_single_row_can_move_with_gain(form, metric):
    rng = np.random.default_rng(0)
    X, weights = reference.unit(tables.noise(rng, 60, 40)), rng.lognormal(0, 0.5, 60)

    def inertia(labels):
        members = (labels == np.arange(5)[:, None]) * weights
        squares, masses = ((members @ X) ** 2).sum(axis=1), members.sum(axis=1) + 1e-300
        return weights.sum() - (np.sqrt(squares) if metric == "cosine" else squares / masses).sum()

    def best_after_a_move(labels):
        return min(inertia(np.where(row, c, labels)) for row in np.eye(60) for c in range(5))

    model = KMeans(5, metric=metric, random_state=0).fit(form(X), sample_weight=weights)
    assert best_after_a_move(model.labels_) < model.inertia_ * 0.999
    model.set_params(refine=True).fit(form(X), sample_weight=weights)
    assert best_after_a_move(model.labels_) == pytest.approx(model.inertia_, rel=1e-10)


@each_form
@given(tables.problems())
def test_one_feature_gets_the_optimum(form, problem):
    X, weights, k, seed = problem
    X, k = X[:70, :1].astype("f8"), min(k, 9)
    if weights is not None:
        weights = np.clip(weights[:70], 0, 1e3) * (weights[:70] > 1e-3) + np.eye(len(X))[0]
    model = KMeans(k, init="random", n_init=1, refine=True, random_state=seed)
    model.fit(form(X), sample_weight=weights)
    # Centres are rounded, which shows at large offsets.
    rounding = np.spacing(abs(X[:, 0])) ** 2 * (1 if weights is None else weights)
    assert model.inertia_ <= reference.least_inertia(X[:, 0], k, weights) * (1 + 1e-9) + sum(
        rounding
    )


def test_many_values_at_scales_far_apart():
    rng = np.random.default_rng(0)
    near = rng.integers(60, size=20_000) + 10.0 * rng.integers(3, size=20_000) ** 3
    values, counts = np.unique(np.concatenate([near, near + 1e13, [-1e15]]), return_counts=True)
    X = rng.permutation(np.repeat(values, counts))[:, None]
    model = KMeans(14, init="random", n_init=1, refine=True, random_state=0).fit(X)
    assert model.inertia_ == pytest.approx(reference.least_inertia(values, 14, counts), rel=1e-7)


def test_faint_groups_of_few_rows_in_many_features():
    truth = np.arange(90) % 3
    rng = np.random.default_rng(0)
    X = tables.noise(rng, 90, 200) + 0.25 * tables.noise(rng, 3, 200)[truth]
    model = KMeans(3, n_init=3, random_state=0)
    assert adjusted_rand_score(truth, model.fit_predict(X)) < 0.7
    assert adjusted_rand_score(truth, model.set_params(refine=True).fit_predict(X)) > 0.75


def test_verbose_reports_the_refined_inertia(capsys):
    model = KMeans(refine=True, verbose=1).fit(tables.noise(np.random.default_rng(0), 300, 3))
    assert capsys.readouterr().out.splitlines()[-1] == f"Refined to inertia {model.inertia_}."

"""MiniBatchKMeans."""

import pickle

import numpy as np
import pytest
import sklearn.cluster as peer
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning

import reference
import tables
from kmeans_c import MiniBatchKMeans
from paths import PATHS, fitted_bits, forced

X = tables.blobs(np.random.default_rng(0), 6000, 9)
each_form = pytest.mark.parametrize("form", [np.asarray, csr_array])


def test_inertia_is_as_low_as_scikit_learns():
    rows = load_digits().data
    ours, theirs = (
        np.mean([api(20, batch_size=256, random_state=s).fit(rows).inertia_ for s in range(10)])
        for api in (MiniBatchKMeans, peer.MiniBatchKMeans)
    )
    assert ours < 1.01 * theirs


@each_form
@pytest.mark.parametrize("init", ["k-means++", "random", "farthest"])
def test_every_path_gives_the_same_bits(form, init):
    results = set()
    for turn, path in enumerate(PATHS):
        model = MiniBatchKMeans(30, init=init, max_iter=2, random_state=0, n_threads=1 + turn % 3)
        with forced(*path):
            results.add(fitted_bits(model.fit(form(X))))
    assert len(results) == 1
    assert_array_equal(model.labels_, reference.labels(X, model.cluster_centers_))
    assert model.inertia_ == pytest.approx(reference.inertia(X, model.cluster_centers_), rel=1e-13)


@each_form
@pytest.mark.parametrize("unit", [1, 2.0**80])
def test_a_centre_is_the_running_mean_of_the_rows_it_has_won(form, unit):
    weights = np.random.default_rng(0).integers(4, size=len(X)) * unit
    model = MiniBatchKMeans(5, init=X[:5], reassignment_ratio=0)
    centres, sums, seen = X[:5], np.zeros((5, 9)), np.zeros((5, 1))
    for batch in np.array_split(np.arange(len(X)), 7):
        won = (reference.labels(X[batch], centres) == np.arange(5)[:, None]) * weights[batch]
        sums, seen = sums + won @ X[batch], seen + won.sum(axis=1, keepdims=True)
        centres = sums / seen
        model.partial_fit(form(X[batch]), sample_weight=weights[batch])
        assert_allclose(model.cluster_centers_, centres, atol=1e-13)
        assert_array_equal(model.labels_, reference.labels(X[batch], model.cluster_centers_))
    assert model.n_steps_ == 7


@pytest.mark.parametrize("unit", [1, 2.0**80])
def test_partial_fit_goes_on_from_fit_and_from_a_pickle(unit):
    model = MiniBatchKMeans(6, random_state=0).fit(X, sample_weight=unit)
    fitted = model.cluster_centers_
    copy = pickle.loads(pickle.dumps(model.partial_fit(X[:1], sample_weight=unit)))
    assert 0 < abs(model.cluster_centers_ - fitted).max() < 0.01
    assert fitted_bits(copy.partial_fit(X[:99])) == fitted_bits(model.partial_fit(X[:99]))


@pytest.mark.parametrize("seed", range(10))
def test_one_common_row_and_some_rare_ones_fill_every_cluster(seed):
    rows = np.repeat(X[:16], [5000] + [20] * 15, axis=0)
    assert len(set(MiniBatchKMeans(12, random_state=seed).fit(rows).labels_)) == 12


def test_fewer_distinct_rows_than_clusters():
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(4\)"):
        model = MiniBatchKMeans(6, random_state=0).fit(np.repeat(X[:4], 300, axis=0))
    assert model.inertia_ == 0


def test_weight_three_is_the_row_three_times():
    counts = np.where(X[:, 0] > X[:, 0].mean(), 3, 1)
    model = MiniBatchKMeans(1, max_iter=10, max_no_improvement=None, random_state=0)
    weighted = model.fit(X, sample_weight=counts).cluster_centers_
    assert_allclose(weighted, model.fit(np.repeat(X, counts, axis=0)).cluster_centers_, atol=0.08)
    assert abs(weighted - X.mean(axis=0)).max() > 0.5


def test_an_outlier_of_weight_zero_affects_nothing():
    rows, weights = np.insert(X, 50, 1e9, axis=0), np.insert(np.ones(len(X)), 50, 0)
    model = MiniBatchKMeans(tol=1e-3, random_state=0)
    centres = model.fit(rows, sample_weight=weights).cluster_centers_
    assert_array_equal(centres, model.fit(X).cluster_centers_)


def test_each_rule_stops_the_fit(capsys):
    def steps(**options):
        model = MiniBatchKMeans(6, batch_size=100, max_iter=5, verbose=1, random_state=0)
        return model.set_params(**options).fit(X).n_steps_, capsys.readouterr().out.splitlines()[-1]

    count, said = steps(max_no_improvement=None)
    assert (count, said[:22]) == (300, "Minibatch step 300/300")
    count, said = steps(max_no_improvement=None, tol=0.01)
    assert said == f"Converged (small centers change) at step {count}/300"
    count, said = steps()
    assert said == f"Converged (lack of improvement in inertia) at step {count}/300"


def test_without_labels_the_inertia_is_an_estimate():
    model = MiniBatchKMeans(6, random_state=0).fit(X)
    exact = model.inertia_
    model.set_params(compute_labels=False).fit(X)
    assert not hasattr(model, "labels_")
    assert model.inertia_ == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize("compute_labels", [True, False])
def test_a_bad_row_is_found_though_no_batch_holds_it(compute_labels):
    rows = X.copy()
    rows[4321, 2] = np.nan
    model = MiniBatchKMeans(2, batch_size=5, tol=0, compute_labels=compute_labels, random_state=0)
    with pytest.raises(ValueError, match="X contains NaN, first in row 4321"):
        model.fit(rows)


def test_a_failed_step_changes_nothing():
    model, twin = (MiniBatchKMeans(random_state=0).partial_fit(X[:500]) for _ in range(2))
    with pytest.raises(ValueError, match="X contains infinity"):
        model.partial_fit(np.vstack([X[:50], np.full(9, np.inf)]))
    assert fitted_bits(model.partial_fit(X[500:])) == fitted_bits(twin.partial_fit(X[500:]))


def test_too_small_an_init_size_is_raised():
    with pytest.warns(RuntimeWarning, match="init_size=3 should be larger"):
        assert len(set(MiniBatchKMeans(init_size=3, random_state=0).fit(X).labels_)) == 8

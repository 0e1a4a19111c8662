"""BisectingKMeans."""

import numpy as np
import pytest
import sklearn.cluster as peer
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning

import reference
import tables
from kmeans_c import BisectingKMeans
from paths import PATHS, fitted_bits, forced

X = tables.blobs(np.random.default_rng(0), 3000, 9)
WEIGHTS = np.random.default_rng(0).lognormal(size=len(X))
each_form = pytest.mark.parametrize("form", [np.asarray, csr_array])


@each_form
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": 1},
        {"n_clusters": 25},
        {"init": "k-means++", "n_init": 3},
        {"bisecting_strategy": "largest_cluster"},
        {"init": lambda rows, k, random_state: csr_array(rows)[:k].toarray()},
    ],
)
def test_the_tree_is_scikit_learns_when_each_split_converges(form, weights, options):
    ours, theirs = (
        api(tol=0, random_state=0, **options).fit(form(X), sample_weight=weights)
        for api in (BisectingKMeans, peer.BisectingKMeans)
    )
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_array_equal(ours.predict(form(X)), ours.labels_)
    assert_array_equal(ours.predict(form(X[::9] + 1)), theirs.predict(form(X[::9] + 1)))
    own = ((X - ours.cluster_centers_[ours.labels_]) ** 2).sum(axis=1)
    assert_allclose(ours.inertia_, own.sum() if weights is None else own @ weights, rtol=1e-12)
    for c, centre in enumerate(ours.cluster_centers_):
        members = ours.labels_ == c
        exact = reference.mean(X[members], None if weights is None else weights[members])
        assert_allclose(centre, exact, rtol=1e-15)


@each_form
@pytest.mark.parametrize("kind", [tables.ties, tables.heavy_tails, tables.far_groups])
def test_every_path_gives_the_same_bits(form, kind):
    rows, results = form(kind(np.random.default_rng(0), 5000, 12).astype("f4")), set()
    for turn, path in enumerate(PATHS):
        model = BisectingKMeans(3, random_state=0, n_threads=1 + turn % 3)
        with forced(*path):
            results.add(fitted_bits(model.fit(rows)))
            assert_array_equal(model.predict(rows), model.labels_)
    assert len(results) == 1


def test_the_unit_of_the_data_changes_no_label():
    plain, small = (BisectingKMeans(random_state=0).fit(X * unit) for unit in (1, 2.0**-30))
    assert_array_equal(plain.labels_, small.labels_)


@pytest.mark.parametrize("strategy", ["biggest_inertia", "largest_cluster"])
def test_equal_rows_are_not_split_while_others_can_be(strategy):
    rows = np.repeat(X[:6], [500, 2, 2, 2, 2, 2], axis=0)
    model = BisectingKMeans(6, bisecting_strategy=strategy, random_state=0).fit(rows)
    assert (len(set(model.labels_)), model.inertia_) == (6, 0)
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(6\)"):
        model.set_params(n_clusters=9).fit(rows)
    assert_array_equal(model.predict(rows), model.labels_)


def test_an_outlier_of_weight_zero_affects_nothing():
    rows, weights = np.insert(X, 50, 1e9, axis=0), np.insert(np.ones(len(X)), 50, 0)
    model = BisectingKMeans(bisecting_strategy="largest_cluster", random_state=0)
    centres = model.fit(rows, sample_weight=weights).cluster_centers_
    assert_array_equal(model.predict(rows), model.labels_)
    assert_array_equal(centres, model.fit(X).cluster_centers_)


def test_predict_reads_the_live_centres():
    model = BisectingKMeans(2, random_state=0).fit([[0.0], [10.0]])
    model.cluster_centers_[:] = [[3], [1]]
    assert_array_equal(model.predict([[0], [10]]), [1, 0])
    model.cluster_centers_ = [[5], [0], [9]]
    with pytest.raises(ValueError, match="cluster_centers_ no longer has the shape"):
        model.predict([[0]])

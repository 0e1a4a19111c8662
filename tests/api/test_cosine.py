"""Spherical k-means."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import reference
import tables
from kmeans_c import KMeans, MiniBatchKMeans
from paths import PATHS, fitted_bits, forced

RNG = np.random.default_rng(0)
X = tables.blobs(RNG, 1500, 12) * (RNG.random((1500, 12)) < 0.7) * RNG.lognormal(0, 2, (1500, 1))
WEIGHTS = RNG.lognormal(size=len(X))
each_form = pytest.mark.parametrize("form", [np.asarray, csr_array])
each_estimator = pytest.mark.parametrize("estimator", [KMeans, MiniBatchKMeans])


@each_form
@each_estimator
@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-12), ("f4", 1e-5)])
def test_labels_inertia_and_distances_are_cosines(form, estimator, dtype, tolerance):
    rows = form(X.astype(dtype))
    model = estimator(6, metric="cosine", random_state=0).fit(rows, sample_weight=WEIGHTS)
    assert_allclose(np.linalg.norm(model.cluster_centers_, axis=1), 1, rtol=tolerance)
    distances = 1 - reference.unit(X) @ model.cluster_centers_.T
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert_array_equal(model.predict(rows), model.labels_)
    assert_allclose(model.transform(rows), distances, atol=tolerance)
    assert_allclose(model.inertia_, WEIGHTS @ distances.min(axis=1), rtol=tolerance)
    assert model.score(rows, sample_weight=WEIGHTS) == -model.inertia_


@each_form
def test_each_iteration_is_the_textbooks(form):
    rows, centres = reference.unit(X), reference.unit(X[:6])
    for _ in range(4):
        members = reference.labels(rows, centres) == np.arange(6)[:, None]
        centres = reference.unit((members * WEIGHTS) @ rows)
    model = KMeans(6, init=X[:6], max_iter=4, tol=0, metric="cosine")
    assert_allclose(model.fit(form(X), None, WEIGHTS).cluster_centers_, centres, atol=1e-14)


def test_every_path_gives_the_same_bits():
    results = set()
    for turn, path in enumerate(PATHS):
        with forced(*path):
            model = KMeans(40, metric="cosine", random_state=0, n_threads=1 + turn % 3)
            results.add(fitted_bits(model.fit(X)))
    assert len(results) == 1


@each_form
def test_the_length_of_a_row_changes_nothing(form):
    rows = np.ldexp(X, np.random.default_rng(0).integers(-900, 900, (len(X), 1)))
    model = KMeans(metric="cosine", random_state=0)
    assert fitted_bits(model.fit(form(rows))) == fitted_bits(model.fit(form(X)))


@each_form
@each_estimator
def test_a_zero_row_gets_label_zero_and_no_weight(form, estimator):
    rows = form(np.insert(X, [0, 700], 0, axis=0))
    model, without = (estimator(metric="cosine", random_state=0).fit(r) for r in (rows, form(X)))
    assert_array_equal(model.cluster_centers_, without.cluster_centers_)
    assert_array_equal(model.labels_, np.insert(without.labels_, [0, 700], 0))
    assert_array_equal(model.predict(rows), model.labels_)
    assert model.inertia_ == pytest.approx(without.inertia_, rel=1e-14)
    assert (model.transform(rows)[[0, 701]] == 1).all()


def test_rows_that_cancel_leave_their_centre_where_it_is():
    model = KMeans(1, init=[[0, 2]], metric="cosine").fit([[1, 0], [-3, 0]])
    assert (model.cluster_centers_.tolist(), model.inertia_) == ([[0, 1]], pytest.approx(2))


def test_centres_from_elsewhere_are_scaled():
    model = KMeans.from_centers([[100, 0], [0, 0.5]], metric="cosine")
    assert_array_equal(model.predict([[2, 1], [50, 60]]), [0, 1])


def test_what_has_no_direction_is_refused():
    with pytest.raises(ValueError, match="Every row of X"):
        KMeans(2, metric="cosine").fit(np.zeros((5, 3)))
    with pytest.raises(ValueError, match="Row 1 of init is zero"):
        KMeans(2, init=[[1, 1], [0, 0]], metric="cosine").fit(X[:, :2])
    with pytest.raises(ValueError, match="'metric' parameter"):
        KMeans(metric="manhattan").fit(X)

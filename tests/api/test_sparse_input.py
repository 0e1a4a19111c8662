"""Sparse matrices in every form that SciPy allows."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn.cluster as peer
from numpy.testing import assert_allclose, assert_array_equal

import tables
from kmeans_c import BisectingKMeans, KMeans, MiniBatchKMeans, kmeans_plusplus, silhouette_score
from paths import SPARSE_PATHS, fitted_bits, forced

ESTIMATORS = [KMeans, MiniBatchKMeans, BisectingKMeans]
DENSE = np.round(64 * tables.documents(np.random.default_rng(0), 400, 60, 10))
DENSE[[0, 7, 399]] = 0
X = sp.csr_array(DENSE)


def wide_indices(rows):
    rows = rows.copy()
    rows.indices, rows.indptr = rows.indices.astype("i8"), rows.indptr.astype("i8")
    return rows


def unsorted(rows):
    mirrored = rows[:, ::-1].sorted_indices()
    return sp.csr_array((mirrored.data, 59 - mirrored.indices, mirrored.indptr), rows.shape)


def with_duplicates(rows):
    parts = np.repeat(rows.data / 2, 2), np.repeat(rows.indices, 2), 2 * rows.indptr
    return sp.csr_array(parts, rows.shape)


def with_stale_flags(rows):
    rows = unsorted(rows)
    rows.has_canonical_format = True
    return rows


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    "convert",
    [
        *(sp.csr_matrix, sp.csc_array, sp.coo_array, sp.lil_array, sp.dok_array, sp.bsr_array),
        *(wide_indices, unsorted, with_duplicates, with_stale_flags),
        lambda rows: rows.astype(int),
        lambda rows: pd.DataFrame(rows.toarray()).astype(pd.SparseDtype(float, 0)),
    ],
)
def test_every_form_gives_the_same_bits(estimator, convert):
    model = estimator(5, random_state=0).fit(convert(X))
    assert fitted_bits(model) == fitted_bits(estimator(5, random_state=0).fit(X))
    assert_array_equal(model.predict(convert(X)), model.labels_)


@pytest.mark.parametrize("convert", [unsorted, with_duplicates])
def test_the_matrix_is_left_as_it_was(convert):
    rows = convert(X)
    KMeans(metric="cosine").fit(rows)
    for part in ("data", "indices", "indptr"):
        assert_array_equal(getattr(rows, part), getattr(convert(X), part))


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_same_seed_same_fit_as_scikit_learn(init):
    rows = X.multiply(np.random.default_rng(0).uniform(1, 2, X.shape)).tocsr()[8:399]
    ours, theirs = (api(6, init=init, random_state=1).fit(rows) for api in (KMeans, peer.KMeans))
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert ours.n_iter_ == theirs.n_iter_


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_no_entries_at_all(estimator):
    model = estimator(2).fit(sp.csr_array((50, 4)))
    assert (model.inertia_, model.labels_.any()) == (0, False)


def test_a_callable_init_may_return_sparse_rows():
    expected = fitted_bits(KMeans(3, init=DENSE[1:4]).fit(X))
    assert fitted_bits(KMeans(3, init=lambda rows, *_, **__: rows[1:4]).fit(X)) == expected


@pytest.mark.parametrize("path", SPARSE_PATHS)
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_non_finite_entries_are_found(path, value, word):
    rows, model = X.copy(), KMeans.from_centers(DENSE[1:4])
    rows.data[rows.indptr[300]] = value
    calls = [
        *(estimator(tol=0).fit for estimator in ESTIMATORS),
        KMeans(metric="cosine").fit,
        lambda rows: kmeans_plusplus(rows, 1),
        lambda rows: silhouette_score(rows, np.arange(400) % 2),
        model.predict,
        model.transform,
    ]
    with forced(*path):
        for call in calls:
            with pytest.raises(ValueError, match=f"X contains {word}, first in row 300"):
                call(rows)


@pytest.mark.parametrize("index", [-1, 60, 2**32 + 3])
@pytest.mark.parametrize("at", [0, 3, -1])
def test_an_index_out_of_range_is_refused(index, at):
    rows, model = wide_indices(X), KMeans.from_centers(DENSE[1:4])
    rows.indices[at] = index
    for call in (KMeans().fit, model.predict):
        with pytest.raises(ValueError, match=r"X.*indices"):
            call(rows)

"""Bad input gets an error that names the argument, and costs no earlier fit."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.utils._param_validation import InvalidParameterError

import tables
from kmeans_c import KMeans, kmeans_plusplus
from paths import PATHS, fitted_bits, forced

X = tables.blobs(np.random.default_rng(0), 500, 12)


def spoiled(array, value, at=-2):
    array = np.array(array, float)
    array.flat[at] = value
    return array


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("row", [0, 499])
def test_non_finite_rows_are_found_on_every_path(path, value, word, row):
    rows, model = spoiled(X, value, at=12 * row + 9), KMeans.from_centers(X[1:4])
    weightless = np.arange(500) != row
    calls = [
        KMeans().fit,
        KMeans(1, tol=0).fit,
        KMeans(init="random", tol=0).fit,
        lambda rows: KMeans().fit(rows, sample_weight=weightless),
        lambda rows: kmeans_plusplus(rows, 1),
        model.predict,
        model.transform,
        model.score,
    ]
    with forced(*path):
        for call in calls:
            with pytest.raises(ValueError, match=f"X contains {word}, first in row {row}"):
                call(rows)


@pytest.mark.parametrize("path", PATHS)
def test_non_finite_centres_are_found_on_every_path(path):
    with forced(*path):
        with pytest.raises(ValueError, match="init contains NaN"):
            KMeans(3, init=spoiled(X[:3], np.nan)).fit(X)
        with pytest.raises(ValueError, match="init contains NaN"):
            KMeans(3, init=lambda *_, **__: spoiled(X[:3], np.nan)).fit(X)
        model = KMeans.from_centers(X[:3])
        model.cluster_centers_[2, 2] = np.nan
        with pytest.raises(ValueError, match="cluster_centers_ contains NaN"):
            model.predict(X)


@pytest.mark.parametrize(
    ("options", "rows", "weights", "message"),
    [
        ({}, X[:0], None, r"X.*0 sample\(s\)"),
        ({}, X[:, :0], None, r"X.*0 feature\(s\)"),
        ({}, X[0], None, "X.*Expected 2D array"),
        ({}, [["a", "b"]] * 9, None, "X.*could not convert string"),
        ({}, X[:5], None, "n_samples=5 should be >= n_clusters=8"),
        ({}, spoiled(X, np.nan), None, "X contains NaN"),
        ({}, X, spoiled(np.ones(500), -3), "sample_weight.*row 498 has -3"),
        ({}, X, spoiled(np.ones(500), np.nan), "sample_weight.*row 498 has NaN"),
        ({}, X, np.zeros(500), "sample_weight.*zero"),
        ({}, X, np.ones(499), r"sample_weight.shape == \(499,\)"),
        ({}, X, np.ones((500, 1)), r"sample_weight.shape == \(500, 1\)"),
        ({}, X, 1e308, "sample_weight is so large"),
        ({"init": X[:7]}, X, None, r"init.*\(7, 12\).*number of clusters 8"),
        ({"init": X[:8, :2]}, X, None, r"init.*\(8, 2\).*number of features of the data 12"),
        ({"init": lambda *_, **__: X[:2]}, X, None, r"init.*\(2, 12\)"),
    ],
)
def test_a_failed_fit_names_the_argument_and_keeps_the_earlier_fit(options, rows, weights, message):
    table = pd.DataFrame(X[:, :2], columns=["a", "b"])
    model = KMeans(random_state=0).fit(table)
    before = fitted_bits(model)
    with pytest.raises(ValueError, match=message):
        model.set_params(**options).fit(rows, sample_weight=weights)
    assert fitted_bits(model) == before
    assert (list(model.feature_names_in_), model.n_features_in_) == (["a", "b"], 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_clusters", 0),
        ("n_clusters", 2.0),
        ("init", "kmeans++"),
        ("init", None),
        ("n_init", 0),
        ("n_init", "many"),
        ("max_iter", 0),
        ("tol", -1),
        ("tol", np.nan),
        ("tol", np.inf),
        ("verbose", -1),
        ("random_state", -1),
        ("random_state", 2**32),
        ("random_state", np.random.default_rng(0)),
        ("copy_x", 1),
        ("algorithm", "full"),
        ("n_threads", 0),
        ("n_threads", "2"),
    ],
)
def test_bad_parameters(name, value):
    with pytest.raises(InvalidParameterError, match=f"'{name}' parameter of KMeans"):
        KMeans(**{name: value}).fit(X)


def test_huge_counts_are_no_limit():
    model = KMeans(max_iter=10**30, n_threads=10**30, random_state=0).fit(X)
    assert fitted_bits(model) == fitted_bits(KMeans(random_state=0).fit(X))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 501}, "n_samples=500 should be >= n_clusters=501"),
        ({"n_clusters": 0}, "'n_clusters' parameter"),
        ({"n_clusters": 2, "n_local_trials": 0}, "'n_local_trials' parameter"),
        ({"n_clusters": 2, "x_squared_norms": [1]}, "length of x_squared_norms 1"),
    ],
)
def test_bad_seeding_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        kmeans_plusplus(X, **options)


@pytest.mark.parametrize("method", ["predict", "transform", "score"])
def test_using_a_model_wrongly(method):
    with pytest.raises(NotFittedError):
        getattr(KMeans(), method)(X)
    with pytest.raises(ValueError, match="X has 3 features, but KMeans is expecting 12"):
        getattr(KMeans().fit(X), method)(np.ones((4, 3)))


@pytest.mark.parametrize("centres", [[[0, np.nan]], [], [1, 2]])
def test_bad_centres(centres):
    with pytest.raises(ValueError, match="centers"):
        KMeans.from_centers(centres)


def test_restarts_from_one_array_are_pointless():
    with pytest.warns(RuntimeWarning, match="only one init"):
        KMeans(init=X[:8], n_init=3).fit(X)


def test_an_error_in_a_callable_init_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        KMeans(init=lambda *_, **__: 1 / 0).fit(X)

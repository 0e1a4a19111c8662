"""The silhouette and the two scores of dispersion."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics as peer
from hypothesis import assume, given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import reference
import tables
from kmeans_c import (
    calinski_harabasz_score,
    davies_bouldin_score,
    silhouette_samples,
    silhouette_score,
)

X = tables.blobs(np.random.default_rng(0), 900, 7)
LABELS = reference.labels(X, X[:5])
SCORES = [silhouette_score, calinski_harabasz_score, davies_bouldin_score]
each_form = pytest.mark.parametrize("form", [np.asarray, csr_array])
each_metric = pytest.mark.parametrize("metric", ["euclidean", "cosine"])


@each_form
@given(tables.sparse_problems())
def test_euclidean_silhouettes_are_exact(isa, form, problem):
    rows, _, k, _ = problem
    labels = reference.labels(rows, rows[:k])
    assume(1 < len(set(labels)) < len(rows))
    values = silhouette_samples(form(rows), labels)
    assert values.dtype == rows.dtype
    tolerance = 1e-5 if rows.dtype == np.float32 else 1e-9
    assert_allclose(values, reference.silhouettes(rows, labels), atol=tolerance, rtol=0)


@each_form
@each_metric
@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-9), ("f4", 1e-5)])
@pytest.mark.parametrize(("d", "k"), [(3, 2), (70, 5), (700, 300)])
@pytest.mark.parametrize("offset", [0, 1000])
def test_silhouettes_of_many_pieces(form, metric, dtype, tolerance, d, k, offset):
    rng = np.random.default_rng(d)
    rows = (tables.blobs(rng, 400, d) + offset).astype(dtype)
    rows[:40], rows[40:43] = rows[-1], 0
    labels = reference.labels(rows, rows[-k:])
    expected = reference.silhouettes(rows, labels, metric)
    one, three = (silhouette_samples(form(rows), labels, metric=metric, n_jobs=n) for n in (1, 3))
    assert_allclose(one, expected, atol=tolerance, rtol=0)
    assert_array_equal(one, three)


@each_form
@pytest.mark.parametrize("seed", range(4))
def test_tiny_clusters_among_large_ones(form, seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 1, 2, 3, 15, 16, 31, 32, 33, 130], 30)
    labels = rng.permutation(np.repeat(np.arange(30), sizes))
    rows, copies = tables.blobs(rng, len(labels), 3), rng.integers(3, size=len(labels))
    values = silhouette_samples(form(rows), labels, sample_weight=copies)
    expected = reference.silhouettes(rows.repeat(copies, axis=0), labels.repeat(copies))
    assert_allclose(values.repeat(copies), expected, atol=1e-9, rtol=0)


def test_three_points():
    assert_allclose(silhouette_samples([[0], [1], [10]], [1, 1, 3]), [0.9, 8 / 9, 0])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("size", [None, 100, 5000])
def test_the_score_and_its_sample_are_scikit_learns(metric, size):
    options = {"metric": metric, "sample_size": size, "random_state": 4}
    expected = peer.silhouette_score(X, LABELS, **options)
    assert silhouette_score(X, LABELS, **options) == pytest.approx(expected, abs=1e-9)


def test_precomputed_distances():
    distances = np.sqrt(reference.squared_distances(X, X))
    values = silhouette_samples(distances, LABELS, metric="precomputed")
    assert_allclose(values, silhouette_samples(X, LABELS), atol=1e-12)
    sample = {"sample_size": 50, "random_state": 0}
    score = silhouette_score(distances, LABELS, metric="precomputed", **sample)
    assert score == pytest.approx(silhouette_score(X, LABELS, **sample))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("size", [1, 2, 100])
def test_a_sample_that_misses_a_rare_cluster_is_topped_up(metric, size):
    rows, labels = np.tile(X, (6, 1))[:5000], np.arange(5000) < 2
    assert (
        -1 <= silhouette_score(rows, labels, metric=metric, sample_size=size, random_state=0) <= 1
    )


@each_form
@each_metric
def test_whole_weights_are_repeated_rows(form, metric):
    counts = np.random.default_rng(0).integers(4, size=len(X))
    repeated = reference.silhouettes(np.repeat(X, counts, 0), np.repeat(LABELS, counts), metric)
    options = {"metric": metric, "sample_weight": counts}
    values = silhouette_samples(form(X), LABELS, **options)
    assert_allclose(np.repeat(values, counts), repeated, atol=1e-12)
    assert silhouette_score(form(X), LABELS, **options) == pytest.approx(repeated.mean())


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(
    "names",
    [
        list("abcde"),
        [-7, 0.5, 3, 1e9, 2],
        [1, "1", None, (1, 2), "x"],
        [2**70 + i for i in range(5)],
    ],
)
@pytest.mark.parametrize("container", [list, lambda labels: pd.Series(labels, dtype=object)])
def test_labels_of_any_type(score, names, container):
    labels = container([names[label] for label in LABELS])
    assert score(X, labels) == pytest.approx(score(X, LABELS), rel=1e-12)


@each_form
@pytest.mark.parametrize("score", SCORES[1:])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_dispersion_is_scikit_learns_on_the_centred_rows(form, score, offset):
    rows = X + offset
    expected = getattr(peer, score.__name__)(rows - offset, LABELS)
    assert score(form(rows), LABELS) == pytest.approx(expected, rel=1e-7 if offset else 1e-12)


@pytest.mark.parametrize(("score", "expected"), list(zip(SCORES, [0, 1, 0], strict=True)))
def test_equal_rows(score, expected):
    assert score(np.ones((10, 2)), [0] * 5 + [1] * 5) == expected


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        (X, np.zeros(900), "Number of labels is 1"),
        (X, np.arange(900), "Number of labels is 900"),
        (X, LABELS[1:], "X has 900 rows and labels has 899"),
        (X, np.where(LABELS, LABELS, np.nan), "labels contains NaN"),
        (np.where(X > 9, np.nan, X), LABELS, "X contains NaN"),
    ],
)
def test_bad_input(score, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        score(rows, labels)


def test_weights_need_one_of_our_metrics():
    with pytest.raises(ValueError, match=r"sample_weight.*'manhattan'"):
        silhouette_score(X, LABELS, metric="manhattan", sample_weight=np.ones(900))

"""choose_k."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics as peer
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs
from sklearn.preprocessing import scale

import tables
from kmeans_c import choose_k

FOUR = scale(make_blobs(500, centers=4, random_state=42)[0])


def on_a_grid(sizes, d=2):
    side = int(np.ceil(np.sqrt(len(sizes))))
    centres = np.pad(10 * np.indices((side, side)).reshape(2, -1).T, [(0, 0), (0, d - 2)])
    return np.random.default_rng(0).normal(np.repeat(centres[: len(sizes)], sizes, axis=0))


def test_four_blobs():
    choice = choose_k(FOUR)
    assert (choice.k, choice.elbow, choice.silhouette_k, choice.verdict) == (4, 4, 4, "groups")
    assert (choice.runners_up, choice.sample_size) == ([], None)
    assert list(choice.table["k"]) == list(range(1, 11))
    row, labels = choice.table.loc[4], choice.model.labels_
    assert row["inertia"] == choice.model.inertia_
    assert row["silhouette"] == pytest.approx(peer.silhouette_score(FOUR, labels))
    assert row["calinski_harabasz"] == pytest.approx(peer.calinski_harabasz_score(FOUR, labels))
    assert "The criteria agree" in str(choice)
    assert "<table" in choice._repr_html_()
    assert [ax.get_xlabel() for ax in choice.plot().axes] == ["k", "k", "silhouette"]


@pytest.mark.parametrize("X", [FOUR, np.random.default_rng(0).random((600, 2))])
def test_a_longer_sweep_makes_the_same_choice(X):
    short, long = (choose_k(X, range(1, most + 1)) for most in (10, 25))
    assert (short.k, short.elbow, short.verdict) == (long.k, long.elbow, long.verdict)


@pytest.mark.parametrize(
    ("sizes", "d"), [([40] * 10, 2), ([30] * 36, 2), ([50] * 13, 5), ([1000, 1000, 30, 30, 30], 2)]
)
def test_many_or_unequal_groups(sizes, d):
    choice = choose_k(on_a_grid(sizes, d))
    assert (choice.k, choice.verdict) == (len(sizes), "groups")
    assert choice.table["k"].max() > choice.k


@pytest.mark.parametrize("d", [1, 2, 10])
@pytest.mark.parametrize("cloud", ["random", "normal", "lognormal", "ratings"])
def test_one_cloud_has_no_groups_and_no_elbow(cloud, d):
    rng = np.random.default_rng(d)
    X = rng.binomial(6, 0.5, (800, d)) if cloud == "ratings" else getattr(rng, cloud)(size=(800, d))
    choice = choose_k(X)
    assert (choice.verdict, choice.elbow) == ("continuum", None)
    assert 2 <= choice.k <= choice.table["k"].max() == 10


def test_few_rows_are_unclear():
    assert choose_k(np.random.default_rng(0).normal(size=(25, 3))).verdict == "unclear"


def test_criteria_that_disagree_give_runners_up():
    X = on_a_grid([100] * 4)
    X[200:, 0] += 30
    choice = choose_k(X)
    assert {choice.k, *choice.runners_up} == {2, 4}
    assert "disagree" in choice.agreement


def test_a_large_table_keeps_its_small_group_and_says_that_it_sampled():
    X = on_a_grid([15_000, 15_000, 12])
    X[-12:] += 90
    choice = choose_k(X, [3, 4])
    assert sorted(np.bincount(choice.model.labels_)) == [12, 15_000, 15_000]
    assert "a sample of 20,000 rows" in str(choice)


def test_few_distinct_rows():
    choice = choose_k(np.repeat([[0, 0], [5, 1], [9, 9]], 40, axis=0))
    assert (choice.k, choice.model.inertia_, choice.verdict) == (3, 0, "groups")


def test_a_data_frame_names_the_models_features():
    table = pd.DataFrame(FOUR, columns=["a", "b"])
    model = choose_k(table).model
    assert_array_equal(model.predict(table), model.labels_)


def test_sparse_documents_by_cosine():
    rows = csr_array(tables.documents(np.random.default_rng(0), 300, 400, 60))
    choice = choose_k(rows, metric="cosine")
    assert (choice.k, choice.verdict) == (5, "groups")


@pytest.mark.parametrize(
    ("X", "ks", "message"),
    [
        (FOUR, 5, "ks must be a list"),
        (FOUR, [2, 501], "ks must be a list"),
        (FOUR, [1], "ks must include"),
        (FOUR[:2], None, "at least 3"),
        (np.ones((50, 2)), None, "All rows of X are the same"),
        (np.where(FOUR > 1, np.nan, FOUR), None, "X contains NaN"),
    ],
)
def test_bad_input(X, ks, message):
    with pytest.raises(ValueError, match=message):
        choose_k(X, ks)

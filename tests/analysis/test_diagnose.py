"""diagnose."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from kmeans_c import KMeans, diagnose

BLOBS = make_blobs(600, centers=[[0, 0], [9, 0], [4, 9]], random_state=0)[0]


def findings_for(X, k):
    return diagnose(X, KMeans(k, refine=True, random_state=0).fit_predict(X))


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (BLOBS, 3),
        (BLOBS + 1.7e9, 3),
        (make_blobs([1000, 10], centers=[[0, 0], [11, 0]], random_state=0)[0], 2),
        (make_blobs(400, centers=[[0, 0], [60, 0]], random_state=0)[0], 2),
        (make_blobs(2000, 30, centers=40, random_state=0)[0], 40),
        (np.repeat([[0, 0], [5, 1], [9, 9]], 40, axis=0), 3),
    ],
)
def test_good_fits_have_no_findings(X, k):
    findings = findings_for(X, k)
    assert findings == []
    assert str(findings) == "No findings."


@pytest.mark.parametrize(
    ("X", "truth"),
    [
        make_moons(300, noise=0.05, random_state=42),
        make_circles(30_000, noise=0.03, factor=0.4, random_state=0),
    ],
)
def test_curved_groups_get_a_second_opinion_that_recovers_them(X, truth):
    (finding,) = findings_for(X, 2)
    assert finding.kind == "shape"
    assert adjusted_rand_score(truth, finding.second_opinion) > 0.97


def test_long_groups_side_by_side():
    X = np.random.default_rng(0).normal(size=(600, 2)) * [12, 1]
    X[300:, 1] += 7
    assert [finding.kind for finding in findings_for(X, 2)] == ["shape"]


def test_a_small_group_that_was_swallowed():
    X = make_blobs([1000, 10], centers=[[0, 0], [7, 0]], shuffle=False, random_state=0)[0]
    (finding,) = findings_for(X, 2)
    assert finding.kind == "sizes"
    assert len(finding.rows) >= 9
    assert set(finding.rows) <= set(range(1000, 1010))


@pytest.mark.parametrize("distance", [60, 1e6])
def test_an_outlier_whether_or_not_it_took_a_centre(distance):
    X = BLOBS.copy()
    X[17, 1] += distance
    finding = findings_for(X, 3)[0]
    assert finding.kind == "outliers"
    assert_array_equal(finding.rows, [17])


def test_the_column_that_dominates_is_named():
    income = np.random.default_rng(0).normal(5e4, 1e4, 600)
    table = pd.DataFrame({"x": BLOBS[:, 0], "<income>": income, "y": BLOBS[:, 1], "year": 2020})
    finding = findings_for(table, 3)[0]
    assert (finding.kind, finding.columns) == ("scale", ["<income>"])
    assert "&lt;income&gt;" in finding._repr_html_()


def test_one_cloud():
    X = np.random.default_rng(0).normal(size=(1000, 5))
    assert [finding.kind for finding in findings_for(X, 4)] == ["continuum"]


def test_labels_must_match_the_rows():
    with pytest.raises(ValueError, match="X has 600 rows and labels has 2"):
        diagnose(BLOBS, [0, 1])

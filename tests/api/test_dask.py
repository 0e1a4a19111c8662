"""kmeans_c.dask.KMeans gives the in-memory answer, however the rows are chunked."""

import os
import pickle
import signal

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning

import kmeans_c
import tables
from kmeans_c.dask import KMeans
from kmeans_c.dask import _kmeans as estimator

X = tables.blobs(np.random.default_rng(0), 3000, 4)
WEIGHTS = np.random.default_rng(0).integers(3, size=len(X)) * (np.arange(len(X)) >= 700) * 1.5
CHUNKED = da.from_array(X, (700, 4))


def unknown_sizes(rows):
    rows = da.from_array(np.vstack([np.full((500, 4), np.nan), rows]).astype(rows.dtype), (450, 4))
    return rows[~da.isnan(rows[:, 0])]


def assert_same_fit(ours, expected):
    assert_array_equal(ours.labels_.compute(), expected.labels_, strict=True)
    tolerance = 1e-12 if expected.cluster_centers_.dtype == "f8" else 1e-6
    assert_allclose(ours.cluster_centers_, expected.cluster_centers_, tolerance, strict=True)
    assert ours.inertia_ == pytest.approx(expected.inertia_, rel=max(tolerance, 1e-9))
    assert ours.n_iter_ == expected.n_iter_


@pytest.mark.parametrize(
    "chunk",
    [
        da.asarray,
        lambda rows: da.from_array(rows, (97, 3)),
        lambda rows: da.from_array(rows, ((0, 1, 0, 2999, 0), (4,))),
        unknown_sizes,
        lambda rows: dd.from_pandas(pd.DataFrame(rows), 5),
        pd.DataFrame,
    ],
)
@pytest.mark.parametrize(
    ("rows", "weights", "options"),
    [
        (X, None, {}),
        (X.astype("f4"), 2.5, {"tol": 0}),
        (X + 1e6, WEIGHTS, {"max_iter": 3}),
        (X, WEIGHTS * 1e300, {"metric": "cosine"}),
    ],
)
def test_the_same_start_gives_the_same_fit(chunk, rows, weights, options):
    ours, expected = (api(7, init=rows[:7], **options) for api in (KMeans, kmeans_c.KMeans))
    assert_same_fit(ours.fit(chunk(rows), None, weights), expected.fit(rows, None, weights))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_empty_clusters_are_refilled_as_in_memory(weights):
    rows, start = X.copy(), np.vstack([X[:2], X[:1], np.full((3, 4), 1e30), np.full((1, 4), 900)])
    rows[[800, 2999]] = [[1e20], [999]]
    ours, expected = (api(7, init=start, tol=0) for api in (KMeans, kmeans_c.KMeans))
    assert_same_fit(
        ours.fit(da.from_array(rows, 700), None, weights), expected.fit(rows, None, weights)
    )


def test_denormal_weights_and_rows_with_no_cosine():
    rows = X.copy()
    rows[[900, 901]] = 0  # so only one block has such rows
    for weights in None, WEIGHTS * 2.0**-1060:
        ours, expected = (api(7, init=X[:7], metric="cosine") for api in (KMeans, kmeans_c.KMeans))
        assert_same_fit(
            ours.fit(da.from_array(rows, 700), None, weights), expected.fit(rows, None, weights)
        )


@pytest.mark.parametrize("init", ["k-means||", "random"])
def test_fewer_distinct_rows_than_clusters(init):
    rows = da.from_array(np.tile(X[:4], (300, 1)), 500)
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(4\)"):
        model = KMeans(6, init=init, n_init=1, tol=0, random_state=0).fit(rows)
    assert model.inertia_ == 0
    assert model.n_iter_ <= 5


def test_seeding_is_as_good_as_in_memory():
    ours = [KMeans(12, random_state=seed).fit(CHUNKED).inertia_ for seed in range(10)]
    expected = [kmeans_c.KMeans(12, random_state=seed).fit(X).inertia_ for seed in range(10)]
    assert np.mean(ours) < 1.01 * np.mean(expected)
    assert KMeans(12, random_state=9).fit(CHUNKED).inertia_ == ours[9]


def test_parquet_with_a_column_of_weights(tmp_path):
    table = pd.DataFrame(X, columns=list("abcd"))
    dd.from_pandas(table.assign(w=WEIGHTS), 4).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    model = KMeans(5, init=X[:5]).fit(frame[list("abcd")], sample_weight=frame["w"])
    expected = kmeans_c.KMeans(5, init=X[:5]).fit(table, sample_weight=WEIGHTS)
    assert_same_fit(model, expected)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(table), expected.labels_)
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[list("dcba")])


def test_results_are_lazy_for_dask_and_plain_for_numpy():
    model = KMeans(3, random_state=0).fit(CHUNKED)
    labels, distances = model.predict(unknown_sizes(X)), model.transform(unknown_sizes(X))
    assert isinstance(labels, da.Array)
    assert_array_equal(labels.compute(), model.predict(X), strict=True)
    assert_array_equal(distances.compute(), model.transform(X), strict=True)
    assert model.score(CHUNKED) == pytest.approx(model.score(X))
    with pytest.raises(ValueError, match="X has 3 features, but KMeans is expecting 4"):
        model.predict(CHUNKED[:, :3])


@pytest.mark.parametrize(
    ("rows", "weights", "message"),
    [
        (
            da.where(X[1500, 2] == CHUNKED, np.nan, CHUNKED),
            None,
            "X contains NaN.*row 100.*block 2",
        ),
        (CHUNKED[:0], None, "no rows"),
        (CHUNKED[:5], None, "n_samples=5 should be >= n_clusters=8"),
        (CHUNKED[:, 0], None, "2-D"),
        (dd.from_pandas(pd.Series(X[:, 0]), 2), None, "2-D"),
        (CHUNKED, -WEIGHTS, "sample_weight must be finite and not negative"),
        (CHUNKED, 0 * WEIGHTS, "No row of X has weight"),
        (CHUNKED, WEIGHTS[1:], r"sample_weight.shape == \(2999,\)"),
    ],
)
def test_bad_input(rows, weights, message):
    with pytest.raises(ValueError, match=message):
        KMeans().fit(rows, sample_weight=weights)


def test_sparse_rows_are_refused():
    with pytest.raises(TypeError, match="X must be dense"):
        KMeans().fit(csr_array(X))


@pytest.mark.filterwarnings("ignore")
def test_killing_a_worker_in_mid_fit_changes_nothing(monkeypatch):
    expected, update, killed = KMeans(9, random_state=0).fit(CHUNKED), estimator.update, []
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:

        def update_and_kill(blocks, centres):
            centres = update(blocks, centres)
            if not killed:
                holder = max((has := client.has_what()), key=lambda worker: len(has[worker]))
                killed.append(len(has[holder]))
                os.kill(client.run(os.getpid)[holder], getattr(signal, "SIGKILL", signal.SIGTERM))
            return centres

        monkeypatch.setattr(estimator, "update", update_and_kill)
        model = KMeans(9, random_state=0).fit(CHUNKED)
        assert_array_equal(model.labels_.compute(), expected.labels_.compute())
    assert killed[0] > 0
    assert model.n_iter_ == expected.n_iter_ > 1
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)

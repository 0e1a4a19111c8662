"""Changing the import changes nothing else."""

import inspect
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.cluster as peer
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine, make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import kmeans_c
from kmeans_c import BisectingKMeans, KMeans, MiniBatchKMeans, k_means, kmeans_plusplus
from paths import fitted_bits

X = make_blobs(3000, 6, centers=9, cluster_std=3, random_state=0)[0]
WEIGHTS = np.random.default_rng(0).lognormal(size=len(X))
SEEDS_DIFFER = "repeating a row changes the random draws, as it does for scikit-learn"


@parametrize_with_checks(
    [
        KMeans(2, n_init=2, max_iter=5),
        KMeans(2, init="farthest"),
        KMeans(2, metric="cosine"),
        KMeans(2, refine=True),
        MiniBatchKMeans(2, n_init=2, max_iter=5, batch_size=10),
        BisectingKMeans(2, n_init=2, max_iter=5),
    ],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": SEEDS_DIFFER,
        "check_sample_weight_equivalence_on_sparse_data": SEEDS_DIFFER,
    },
    xfail_strict=False,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_estimator_checks(estimator, check):
    check(estimator)


def assert_same_fit(ours, theirs):
    assert_array_equal(ours.labels_, theirs.labels_, strict=True)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10, strict=True)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-12)
    assert ours.n_iter_ == theirs.n_iter_


def random_rows(X, n_clusters, random_state):
    return X[random_state.permutation(len(X))[:n_clusters]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weights", [None, WEIGHTS, 2.5], ids=["plain", "weighted", "scalar"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": 1},
        {"n_clusters": 50},
        {"tol": 0},
        {"tol": 0.1},
        {"max_iter": 3},
        {"n_init": 4},
        {"init": "random"},
        {"init": "random", "n_clusters": 200, "n_init": 2},
        {"init": random_rows, "n_init": 3},
        {"init": X[:8]},
        {"init": [*X[:7].tolist(), [1000] * 6]},
        {"algorithm": "elkan"},
    ],
)
def test_same_seed_same_fit(options, weights, seed):
    ours = KMeans(random_state=seed, **options).fit(X, sample_weight=weights)
    theirs = peer.KMeans(random_state=seed, **options).fit(X, sample_weight=weights)
    assert_same_fit(ours, theirs)
    assert_array_equal(ours.predict(X[::7] + 1), theirs.predict(X[::7] + 1))
    assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-6)
    assert ours.score(X, sample_weight=weights) == pytest.approx(-theirs.inertia_, rel=1e-12)


@pytest.mark.parametrize("init", ["k-means++", "random", random_rows])
def test_a_random_state_is_left_where_scikit_learn_leaves_it(init):
    ours, theirs = np.random.RandomState(3), np.random.RandomState(3)
    assert_same_fit(
        KMeans(100, init=init, n_init=2, random_state=ours).fit(X),
        peer.KMeans(100, init=init, n_init=2, random_state=theirs).fit(X),
    )
    assert ours.random_sample() == theirs.random_sample()


def test_no_seed_follows_numpys_global_state():
    np.random.seed(5)
    assert fitted_bits(KMeans().fit(X)) == fitted_bits(KMeans(random_state=np.int64(5)).fit(X))


@pytest.mark.parametrize("trials", [None, 1, 19])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_kmeans_plusplus(trials, weights):
    options = {"sample_weight": weights, "n_local_trials": trials, "random_state": 2}
    results = kmeans_plusplus(X, 30, **options), peer.kmeans_plusplus(X, 30, **options)
    for ours, theirs in zip(*results, strict=True):
        assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("return_n_iter", [False, True])
def test_k_means(return_n_iter):
    options = {"sample_weight": WEIGHTS, "random_state": 1, "return_n_iter": return_n_iter}
    for ours, theirs in zip(k_means(X, 4, **options), peer.k_means(X, 4, **options), strict=True):
        assert_allclose(ours, theirs)


@pytest.mark.parametrize(
    "name", ["KMeans", "MiniBatchKMeans", "BisectingKMeans", "k_means", "kmeans_plusplus"]
)
def test_signatures(name):
    ours, theirs = (inspect.signature(getattr(api, name)).parameters for api in (kmeans_c, peer))
    assert [(p.name, p.kind, p.default) for p in list(ours.values())[: len(theirs)]] == [
        (p.name, p.kind, p.default) for p in theirs.values()
    ]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_data_frames_and_feature_names(frame):
    table = frame(dict(zip("abcdef", X.T, strict=True)))
    model = KMeans(3, random_state=0).set_output(transform=frame.__module__.split(".")[0])
    distances = model.fit_transform(table)
    assert isinstance(distances, frame)
    assert list(distances.columns) == ["kmeans0", "kmeans1", "kmeans2"]
    assert list(model.feature_names_in_) == list("abcdef")
    assert_array_equal(model.predict(table), model.labels_)
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(table[list("fedcba")])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        model.predict(X)
    assert not hasattr(model.fit(X), "feature_names_in_")


def test_pipeline_and_grid_search():
    wine = load_wine().data
    grid = {"kmeans__n_clusters": [2, 3, 4]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), api.KMeans(random_state=0)), grid).fit(wine)
        for api in (kmeans_c, peer)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_array_equal(ours.predict(wine), theirs.predict(wine))


@pytest.mark.parametrize("estimator", [KMeans, MiniBatchKMeans, BisectingKMeans])
def test_a_pickle_names_only_the_public_class_and_numpy(estimator):
    model = estimator(random_state=0, n_threads=2).fit(X)
    modules = {
        argument.split()[0]
        for operation, argument, _ in pickletools.genops(pickle.dumps(model, protocol=3))
        if operation.name == "GLOBAL"
    }
    assert {module for module in modules if not module.startswith("numpy")} == {"kmeans_c"}
    assert fitted_bits(pickle.loads(pickle.dumps(model))) == fitted_bits(model)
    assert fitted_bits(clone(model).fit(X)) == fitted_bits(model)


def test_a_model_pickled_by_version_0_1_opens():
    model = pickle.loads((Path(__file__).parent / "kmeans-0.1.pickle").read_bytes())
    table = pd.DataFrame({"x": [0, 0, 9, 9], "y": [0, 2, 0, 2]})
    assert_array_equal(model.predict(table), [1, 1, 0, 0])
    assert model.inertia_ == 4
    assert fitted_bits(clone(model).fit(table)) == fitted_bits(model)


def test_verbose_reports_what_scikit_learn_does(capsys):
    for options in ({"tol": 0}, {"tol": 0.05}):
        peer.KMeans(verbose=1, random_state=0, **options).fit(X)
        theirs = capsys.readouterr().out.splitlines()
        KMeans(verbose=1, random_state=0, **options).fit(X)
        ours = capsys.readouterr().out.splitlines()
        assert [line[:26] for line in ours] == [line[:26] for line in theirs]
        assert ours[1].endswith(", 3000 rows moved.")

"""Inputs that k-means libraries are known to get wrong."""

from hashlib import sha256

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning

import reference
import tables
from kmeans_c import BisectingKMeans, KMeans, MiniBatchKMeans, kmeans_plusplus, silhouette_score
from paths import PATHS, fitted_bits, forced

INITS = ["k-means++", "random", "farthest"]
X = tables.blobs(np.random.default_rng(0), 3000, 5)


@pytest.mark.parametrize(("dtype", "offset"), [("f4", 1e5), ("f8", 1.7e9)])
@pytest.mark.parametrize("init", INITS)
def test_tight_groups_at_a_large_offset(isa, dtype, offset, init):
    group = np.arange(2000) % 2
    rows = np.random.default_rng(0).normal(offset + group[:, None], 0.02, (2000, 3)).astype(dtype)
    model = KMeans(2, init=init, random_state=0).fit(rows)
    assert_array_equal(model.labels_ ^ model.labels_[0], group)
    assert_array_equal(model.predict(rows), model.labels_)


@pytest.mark.parametrize(("dtype", "offset"), [("f4", 1e5), ("f8", 1.7e9)])
@pytest.mark.parametrize("estimator", [KMeans, MiniBatchKMeans, BisectingKMeans])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_every_estimator_and_the_silhouette_at_a_large_offset(dtype, offset, estimator, form):
    group = np.arange(600) % 2
    rows = np.random.default_rng(0).normal(offset + group[:, None], 0.02, (600, 3)).astype(dtype)
    model = estimator(2, random_state=0).fit(form(rows))
    assert_array_equal(model.labels_ ^ model.labels_[0], group)
    assert_array_equal(model.predict(form(rows)), model.labels_)
    centred = reference.silhouettes(rows - np.float64(offset), group).mean()
    assert silhouette_score(form(rows), group) == pytest.approx(centred, abs=1e-6)


def test_a_zero_that_loses_its_sign_is_no_move():
    X = np.array([[1.0, -0.0], [5.0, -0.0]])
    assert KMeans(2, init=X, tol=0).fit(X).n_iter_ == 1


def test_small_float32_inertia():
    rows = np.float32([[-1.0001], [-0.9999], [0.9999], [1.0001]])
    assert KMeans(2, random_state=0).fit(rows).inertia_ == pytest.approx(4e-8, rel=1e-3)


def test_mean_of_millions_of_float32_rows():
    rows = np.random.default_rng(0).normal(1000, 1, (5_000_000, 1)).astype("f4")
    assert KMeans(1).fit(rows).cluster_centers_[0, 0] == np.float32(rows.mean(dtype="f8"))


@pytest.mark.parametrize("scale", [1e164, 1e-170, 1e300, 1e-310])
@pytest.mark.parametrize("options", [{}, {"init": "random", "tol": 0}, {"init": "farthest"}])
def test_out_of_range_values_are_refused(scale, options):
    rows = np.column_stack([X * scale, np.ones(len(X))])
    given = KMeans.from_centers(rows[:3])
    for call in (KMeans(3, **options).fit, given.predict, given.transform, given.score):
        with pytest.raises(ValueError, match="out of range"):
            call(rows)
    with pytest.raises(ValueError, match="out of range"):
        kmeans_plusplus(rows, 3)


@pytest.mark.parametrize("scale", [1e164, 1e-170])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_out_of_range_values_are_refused_by_the_rest(scale, form):
    rows = form(X * scale)
    for estimator in (KMeans, MiniBatchKMeans, BisectingKMeans):
        with pytest.raises(ValueError, match="out of range"):
            estimator(3).fit(rows)
    with pytest.raises(ValueError, match="out of range"):
        silhouette_score(rows, np.arange(len(X)) % 3)


@pytest.mark.parametrize(("dtype", "power"), [("f8", 480), ("f8", -430), ("f4", 120), ("f4", -100)])
def test_extreme_values_in_range_scale_the_result(isa, dtype, power):
    rows = X.astype(dtype)
    plain, scaled = (KMeans(random_state=0).fit(np.ldexp(rows, p)) for p in (0, power))
    assert_array_equal(scaled.labels_, plain.labels_)
    assert_array_equal(scaled.cluster_centers_, np.ldexp(plain.cluster_centers_, power))
    distances = scaled.transform(np.ldexp(rows, power))
    assert_allclose(np.ldexp(distances, -power), plain.transform(rows), rtol=1e-5)


def test_tiny_differences_among_ordinary_rows_are_accepted():
    rows = np.array([[1, 0], [1, 1e-200], [0, 1], [1e-250, 1]])
    assert KMeans(2, init=rows[:2]).fit(rows).inertia_ == 0


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_cluster_that_empties_is_refilled(form):
    rows = form([[1], [2], [3]])
    model = KMeans(3, init=[[4], [0], [1]], tol=0).fit(rows)
    assert (sorted(model.labels_), model.inertia_) == ([0, 1, 2], 0)
    assert_array_equal(model.predict(rows), model.labels_)


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 3, 1200)])
@pytest.mark.parametrize("init", INITS)
def test_fewer_distinct_rows_than_clusters(weights, init):
    rows = np.repeat([[0.1], [0.7], [1 / 3], [5.3]], 300, axis=0)
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(4\)"):
        model = KMeans(6, init=init, tol=0, random_state=0).fit(rows, sample_weight=weights)
    assert model.inertia_ == 0
    assert model.n_iter_ <= (5 if init == "random" else 1)


def test_elkan_has_the_same_bits():
    lloyd, elkan = (KMeans(algorithm=name, random_state=0).fit(X) for name in ("lloyd", "elkan"))
    assert fitted_bits(lloyd) == fitted_bits(elkan)


@pytest.mark.parametrize("init", [*INITS, np.vstack([X[:7], X[:1]])])
@pytest.mark.parametrize("position", [0, 1500, 3000])
def test_an_outlier_of_weight_zero_affects_nothing(init, position):
    rows, weights = np.insert(X, position, 1e9, axis=0), np.insert(np.ones(3000), position, 0)
    without = KMeans(init=init, random_state=0).fit(X)
    model = KMeans(init=init, random_state=0).fit(rows, sample_weight=weights)
    assert_array_equal(model.cluster_centers_, without.cluster_centers_)
    assert_array_equal(model.labels_, without.predict(rows))
    assert model.n_iter_ == without.n_iter_


@pytest.mark.parametrize("init", INITS)
def test_fewer_rows_with_weight_than_clusters(init):
    with pytest.warns(ConvergenceWarning, match=r"\(2\)"):
        model = KMeans(4, init=init, random_state=0).fit(X[:6], sample_weight=[0, 0, 1, 0, 2, 0])
    assert {tuple(centre) for centre in model.cluster_centers_} == {tuple(X[2]), tuple(X[4])}


@pytest.mark.parametrize("unit", [1, 2.0**1000, 2.0**-1060])
def test_weighted_inertia(unit):
    rows = np.repeat([[0], [1], [2], [10], [11], [12]], 2, axis=1)
    model = KMeans(2, random_state=0).fit(rows, sample_weight=np.repeat([unit, 2 * unit], 3))
    assert model.inertia_ == 12 * unit
    assert sorted(model.cluster_centers_[:, 0]) == [1, 11]


def test_whole_weights_are_repeated_rows():
    counts = np.random.default_rng(0).integers(4, size=len(X))
    weighted = KMeans(init=X[:8], tol=0).fit(X, sample_weight=counts)
    repeated = KMeans(init=X[:8], tol=0).fit(np.repeat(X, counts, axis=0))
    assert_array_equal(weighted.cluster_centers_, repeated.cluster_centers_)


@pytest.mark.parametrize("uniform", [0.0, 1 - 2.0**-53])
def test_draws_at_the_ends_of_the_cumulative_sum(uniform):
    class Stuck(np.random.RandomState):
        def random_sample(self, size=None):
            return np.full(size, uniform)

    weights = np.pad(np.full(2000, 0.1), 500)
    rows = kmeans_plusplus(X, 20, sample_weight=weights, random_state=Stuck())[1]
    assert weights[rows].all()
    assert len(set(rows)) == 20


def test_read_only_and_memory_mapped_input(tmp_path):
    weights = np.linspace(1e30, 2e30, len(X))
    np.save(tmp_path / "X.npy", X)
    np.save(tmp_path / "weights.npy", weights)
    mapped = [np.load(tmp_path / name, mmap_mode="r") for name in ("X.npy", "weights.npy")]
    model = KMeans(copy_x=False, random_state=0).fit(mapped[0], sample_weight=mapped[1])
    assert fitted_bits(model) == fitted_bits(KMeans(random_state=0).fit(X, sample_weight=weights))


def test_inputs_are_left_alone_and_not_shared():
    rows, start = X.copy(), X[:8].copy()
    model = KMeans(init=start, copy_x=False).fit(rows)
    assert_array_equal(rows, X)
    assert_array_equal(start, X[:8])
    assert not np.shares_memory(model.cluster_centers_, start)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        unaligned,
        pd.DataFrame,
        np.ndarray.tolist,
        lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
        lambda rows: rows.astype(">f8"),
        lambda rows: rows.astype(np.dtype("f8").newbyteorder("<")),
        lambda rows: rows.astype(int),
        lambda rows: rows.astype("f2"),
        lambda rows: rows.astype(object),
    ],
)
def test_layout_and_type_change_no_bit(convert):
    rows = np.round(X * 10)
    model = KMeans(random_state=0).fit(convert(rows))
    assert fitted_bits(model) == fitted_bits(KMeans(random_state=0).fit(rows))
    assert_array_equal(model.predict(convert(rows)), model.labels_)


@pytest.mark.parametrize(("fitted", "given"), [("f4", "f8"), ("f8", "f4")])
def test_predicting_on_the_other_float_type(fitted, given):
    model, rows = KMeans(random_state=0).fit(X.astype(fitted)), X.astype(given)
    assert model.cluster_centers_.dtype == fitted
    squares = reference.squared_distances(rows, model.cluster_centers_)
    assert_array_equal(model.predict(rows), squares.argmin(axis=1))
    assert_allclose(model.transform(rows), np.sqrt(squares), rtol=1e-10, strict=True)


def test_a_callable_init_sees_the_rows_as_given():
    seen = []

    def init(rows, n_clusters, random_state):
        seen.append(np.array_equal(rows, X + 100))
        return rows[:n_clusters]

    KMeans(init=init).fit(X + 100)
    assert seen == [True] * 10


def test_centres_from_elsewhere():
    centres = pd.DataFrame({"x": [0, 10], "y": [0, 0]})
    model = KMeans.from_centers(centres, n_threads=1)
    assert (model.n_clusters, model.n_features_in_, model.n_threads) == (2, 2, 1)
    assert_array_equal(model.predict(pd.DataFrame({"x": [5, 6], "y": [1, 1]})), [0, 1])
    assert list(model.get_feature_names_out()) == ["kmeans0", "kmeans1"]


def test_predict_reads_the_live_centres():
    model = KMeans(2, random_state=0).fit([[0.0], [10.0]])
    model.cluster_centers_[:] = [[3], [1]]
    assert_array_equal(model.predict([[0], [10]]), [1, 0])
    model.cluster_centers_ = [[5], [0], [9]]
    assert_array_equal(model.predict([[0], [10]]), [1, 2])


def test_golden_bits():
    """The same on every machine: the rows are exact, so nothing hangs on a maths library."""
    rows = (np.arange(6000).reshape(-1, 3) ** 2 % 1009) / 7
    model = KMeans(5, random_state=0).fit(rows)
    assert (model.inertia_.hex(), model.n_iter_) == ("0x1.dfd65a7a89f95p+21", 11)


@pytest.mark.parametrize("path", PATHS)
def test_golden_bits_on_every_path(path):
    rows, weights = (np.arange(12_600).reshape(-1, 21) ** 2 % 1009) / 7, np.arange(600) % 5 / 3
    with forced(*path):
        fits = [
            KMeans(9, refine=True, random_state=0).fit(form(rows), sample_weight=weights)
            for form in (np.asarray, np.float32, csr_array)
        ]
    assert (
        sha256(repr(list(map(fitted_bits, fits))).encode()).hexdigest()[:16] == "e4bdd8a9c7af7daa"
    )

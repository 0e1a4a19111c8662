"""Each of the engine's allocations fails in turn, as does each step that could be cancelled.

The outcome is always a MemoryError or a status, and nothing leaks.
"""

from itertools import count

import numpy as np
import pytest
from scipy.sparse import csr_array

import c_api
import kmeans_c
import tables
from kmeans_c import BisectingKMeans, KMeans, MiniBatchKMeans
from kmeans_c._engine import calls, simd
from paths import forced

RNG = np.random.default_rng(0)
DENSE = tables.blobs(RNG, 1500, 20)
WEIGHTS = 1e30 * RNG.random(len(DENSE))
LABELS = np.arange(len(DENSE)) % 4
FORMS = {"dense": DENSE, "sparse": csr_array(tables.documents(RNG, len(DENSE), 200, 8))}
QUICK = {"max_iter": 2, "random_state": 0, "n_threads": 2}


def fitted(model, X):
    return model.fit(X, sample_weight=WEIGHTS).cluster_centers_


def given(X, **options):
    return KMeans.from_centers(X[:5], **options)


JOBS = {
    "restarts": lambda X: fitted(KMeans(6, n_init=3, **QUICK), X),
    "random": lambda X: fitted(KMeans(6, init="random", n_init=1, **QUICK), X),
    "farthest": lambda X: fitted(KMeans(6, init="farthest", metric="cosine", **QUICK), X),
    "empty clusters": lambda X: fitted(given(X[[0, 0, 0, 1, 2]], **QUICK), X),
    "refine": lambda X: KMeans(2, refine=True, **QUICK).fit(X[:40]).cluster_centers_,
    "refine a line": lambda X: fitted(KMeans(3, refine=True, **QUICK), X.sum(axis=1)[:, None]),
    "minibatch": lambda X: fitted(MiniBatchKMeans(4, tol=1e-9, **QUICK), X),
    "bisecting": lambda X: BisectingKMeans(3, **QUICK).fit(X).predict(X),
    "seeding": lambda X: kmeans_c.kmeans_plusplus(X, 6, random_state=0)[1],
    "one row": lambda X: KMeans.from_centers(np.eye(1000), n_threads=2).predict(np.eye(1, 1000)),
    "score": lambda X: given(X).score(X),
    "transform": lambda X: given(X).transform(X),
    "silhouette": lambda X: kmeans_c.silhouette_samples(X[:300], LABELS[:300]),
    "cosine silhouette": lambda X: kmeans_c.silhouette_samples(X, LABELS, metric="cosine"),
    "davies_bouldin": lambda X: kmeans_c.davies_bouldin_score(X, LABELS),
}


def fail_at_each_chance(job):
    """Returns the result of the first run that had no chance left to fail."""
    for number in count(1):
        calls.start_drill(number)
        try:
            result = job()
        except MemoryError:
            result = None
        finally:
            chances, held = calls.start_drill(0)
        assert held == 0
        assert (result is None) == (chances >= number)
        if result is not None:
            assert number > 1
            return result


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("job", JOBS)
def test_python(job, form):
    result = fail_at_each_chance(lambda: JOBS[job](FORMS[form]))
    np.testing.assert_array_equal(result, JOBS[job](FORMS[form]))


@pytest.mark.parametrize("precision", ["int8", "exact"])
def test_copies_and_groups(precision):
    with forced(simd.in_use(), precision, groups=3):
        fail_at_each_chance(lambda: JOBS["restarts"](DENSE))


def test_changing_to_a_finer_screen():
    X = tables.blobs(RNG, 2000, 128)
    X[:, 5] += 3000 * (np.arange(len(X)) % 2)
    fail_at_each_chance(lambda: KMeans(100, init=X[:100], max_iter=3, n_threads=1).fit(X))


@pytest.mark.parametrize("name", ["fit", "predict", "transform", "plus_plus", "step", "silhouette"])
def test_c(name):
    def job():
        status = c_api.call(name, DENSE[:600], 5, WEIGHTS[:600], n_threads=2)[0]
        assert status in (c_api.OK, c_api.NO_MEMORY)
        return None if status else status

    fail_at_each_chance(job)

"""Each library's public call for each job. A job that it can't do is simply missing.

A method prepares what is not timed and returns the call that is. Where that call finds
centres it returns them, or else its inertia or score, to be shown beside the time.
"""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from .workloads import Data

type Timed = Callable[[], Any]

ITERATIONS = 20


class ScikitLearn:
    exact = sparse = True
    thorough: ClassVar[dict[str, Any]] = {"n_init": 10}

    def __init__(self) -> None:
        from sklearn import cluster, metrics

        self.api, self.metrics = cluster, metrics

    def convert(self, X: Data) -> Data:
        return X

    def lloyd(self, X: Data, start: Data) -> Timed:
        model = self.api.KMeans(len(start), init=start, n_init=1, max_iter=ITERATIONS, tol=0)
        return lambda: model.fit(X).cluster_centers_

    def fit(self, X: Data, k: int, seed: int) -> Timed:
        model = self.api.KMeans(k, random_state=seed)
        return lambda: model.fit(X).cluster_centers_

    def seeding(self, X: Data, k: int, seed: int) -> Timed:
        return lambda: self.api.kmeans_plusplus(X, k, random_state=seed)[0]

    def refine(self, X: Data, k: int, seed: int) -> Timed:
        model = self.api.KMeans(k, random_state=seed, **self.thorough)
        return lambda: model.fit(X).cluster_centers_

    def minibatch(self, X: Data, k: int, seed: int) -> Timed:
        model = self.api.MiniBatchKMeans(k, random_state=seed)
        return lambda: model.fit(X).inertia_

    def bisecting(self, X: Data, k: int, seed: int) -> Timed:
        model = self.api.BisectingKMeans(k, random_state=seed)
        return lambda: model.fit(X).inertia_

    def silhouette(self, X: Data, labels: Data) -> Timed:
        return lambda: self.metrics.silhouette_score(X, labels)

    def _fitted(self, centres: Data) -> Any:
        model = self.api.KMeans(len(centres), init=centres, n_init=1, max_iter=1)
        return model.fit(np.tile(centres, (2, 1)))

    def predict(self, X: Data, centres: Data) -> Timed:
        model = self._fitted(centres)
        return lambda: model.predict(X)

    def transform(self, X: Data, centres: Data) -> Timed:
        model = self._fitted(centres)
        return lambda: model.transform(X)


class KMeansC(ScikitLearn):
    thorough: ClassVar[dict[str, Any]] = {"refine": True}

    def __init__(self) -> None:
        import kmeans_c

        self.api = self.metrics = kmeans_c


class Intelex(ScikitLearn):
    seeding = minibatch = bisecting = silhouette = None  # it has none of its own

    def __init__(self) -> None:
        from sklearnex import cluster

        self.api = cluster


class BKMeans:
    exact, convert = True, ScikitLearn.convert

    def refine(self, X: Data, k: int, seed: int) -> Timed:
        from bkmeans import BKMeans

        return lambda: BKMeans(n_clusters=k, random_state=seed).fit(X).cluster_centers_


class CKWrap:
    exact, convert = True, ScikitLearn.convert

    def refine(self, X: Data, k: int, _seed: int) -> Timed:
        from ckwrap import ckmeans

        return lambda: ckmeans(X[:, 0], k).centers[:, None]


class Float32:
    """These get their float32 copy of the data for free."""

    exact, sparse = True, False

    def convert(self, X: Data) -> Data:
        return X.astype(np.float32)


class Faiss(Float32):
    def __init__(self) -> None:
        import faiss

        self.api = faiss

    def lloyd(self, X: Data, start: Data) -> Timed:
        model = self.api.Kmeans(
            X.shape[1],
            len(start),
            niter=ITERATIONS,
            min_points_per_centroid=1,
            max_points_per_centroid=len(X),
        )

        def train() -> Data:
            model.train(X, init_centroids=start)
            return model.centroids

        return train

    def predict(self, X: Data, centres: Data) -> Timed:
        index = self.api.IndexFlatL2(X.shape[1])
        index.add(centres)
        return lambda: index.search(X, 1)


class FastKMeansPP(Float32):
    def __init__(self) -> None:
        import fastkmeanspp

        self.api = fastkmeanspp

    def lloyd(self, X: Data, start: Data) -> Timed:
        model = self.api.KMeans(len(start), n_iter=ITERATIONS)
        model._init_centroids = lambda _: start
        return lambda: model.fit(X).cluster_centers_

    def seeding(self, X: Data, k: int, seed: int) -> Timed:
        model, columns = self.api.KMeans(k, random_state=seed), np.asfortranarray(X)
        return lambda: model._init_centroids(columns)


class SuperKMeans(Float32):
    """It prunes by a statistical test, and takes no start, so it draws its own rows."""

    exact = False

    def __init__(self) -> None:
        import superkmeans

        self.api = superkmeans

    def lloyd(self, X: Data, start: Data) -> Timed:
        return lambda: self.api.SuperKMeans(
            len(start),
            X.shape[1],
            iters=ITERATIONS,
            hierarchical=False,
            sampling_fraction=1.0,
            max_points_per_cluster=len(X),
            early_termination=False,
        ).train(X)


OURS = "kmeans_c"
LIBRARIES = {
    OURS: KMeansC,
    "scikit-learn": ScikitLearn,
    "intelex": Intelex,
    "faiss": Faiss,
    "fastkmeanspp": FastKMeansPP,
    "superkmeans": SuperKMeans,
    "bkmeans": BKMeans,
    "ckwrap": CKWrap,
}

"""Refined fits for one k after another, each starting from the last, and their scores."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from .._inputs import as_rows
from .._kmeans import KMeans
from .._rows import Doubles, Matrix, dense
from .._silhouette import silhouette_samples
from .samples import SAMPLE, coreset, fit_quietly, nearest


class Scores(NamedTuple):
    inertia: float
    silhouette: float
    calinski_harabasz: float


def variance_ratio(total: float, within: float, n: int, k: int) -> float:
    """Calinski and Harabasz's, from the inertia with one cluster and with k."""
    return (total - within) / within * (n - k) / (k - 1) if within else np.inf


class Sweep:
    """A large X is refined on a coreset, and Lloyd's algorithm then finishes on all of it."""

    def __init__(self, X: Any, metric: str, stream: RandomState) -> None:
        self.X, self.metric = X, metric
        # The sample that `silhouette_score` would draw with this stream.
        self.sampled = np.sort(stream.permutation(X.shape[0])[:SAMPLE]).astype(np.intp)
        self.sample = X if len(self.sampled) == X.shape[0] else X[self.sampled]
        self.core, self.weights = coreset(X, stream)
        self.seed = int(stream.randint(2**31))
        self.scores: dict[int, Scores] = {}
        self.starts: dict[int, Matrix] = {}
        self.labels: dict[int, NDArray[np.int32]] = {}  # of the sample, as are the silhouettes
        self.silhouettes: dict[int, Doubles] = {}
        self.total = self.add(1).inertia

    def add(self, k: int) -> Scores:
        if k not in self.scores:
            self.starts[k] = self._refined(k)
            self.scores[k] = self._score(self.model(k))
        return self.scores[k]

    def model(self, k: int) -> KMeans:
        """Fitted anew, since keeping all rows' labels for each k would take too much memory."""
        return fit_quietly(self.X, k, init=self.starts[k], metric=self.metric)

    def _silhouettes(self, labels: NDArray[np.int32]) -> Doubles:
        if not 1 < len(np.unique(labels)) < len(labels):
            return np.full(len(labels), np.nan)
        return np.asarray(silhouette_samples(self.sample, labels, metric=self.metric), np.float64)

    def _refined(self, k: int) -> Matrix:
        init: Any = "k-means++"
        if k > 2 and k - 1 in self.starts and self.metric == "euclidean":
            farthest = nearest(self.core, self.starts[k - 1])[1].argmax(keepdims=True)
            init = np.vstack([self.starts[k - 1], dense(as_rows(self.core[farthest]))])
        params = {"init": init, "metric": self.metric, "refine": True, "random_state": self.seed}
        return fit_quietly(self.core, k, self.weights, **params).cluster_centers_

    def _score(self, model: KMeans) -> Scores:
        k, inertia = model.n_clusters, model.inertia_
        self.labels[k] = model.labels_[self.sampled]
        if k == 1 or not np.bincount(model.labels_, minlength=k).all():
            return Scores(inertia, np.nan, np.nan)
        ratio = variance_ratio(self.total, inertia, self.X.shape[0], k)
        self.silhouettes[k] = self._silhouettes(self.labels[k])
        return Scores(inertia, float(self.silhouettes[k].mean()), ratio)

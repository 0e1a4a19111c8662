"""The rows that the checks look at: all of a small table, or a sample of a large one."""

from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.decomposition import PCA
from sklearn.utils import check_array

from .._engine import bindings
from .._inputs import as_rows, naming
from .._kmeans import KMeans
from .._rows import Doubles, Indices

SAMPLE = 20_000


def checked(X: Any) -> Any:
    """X as a finite float array or CSR matrix."""
    with naming("X"):
        return check_array(X, "csr", dtype=[np.float64, np.float32], order="C", input_name="X")


def column_names(X: Any, count: int) -> list[Any]:
    return list(getattr(X, "columns", range(count)))


def some_of(n: int, most: int, stream: RandomState) -> Indices:
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(stream.randint(2**31)).choice(n, most, replace=False))


def nearest(X: Any, centres: Any) -> tuple[NDArray[np.int32], Doubles]:
    """Each row's nearest centre and its squared distance."""
    squares = np.empty(X.shape[0])
    return bindings.assign(as_rows(X), None, np.ascontiguousarray(centres), 0, squares)[0], squares


def coreset(X: Any, stream: RandomState) -> tuple[Any, Doubles | None]:
    """Weighted rows that stand for X. Far rows are favoured, so that no small group is missed."""
    n = X.shape[0]
    if n <= SAMPLE:
        return X, None
    rough = fit_quietly(X[some_of(n, SAMPLE, stream)], 16, max_iter=3, random_state=stream)
    squares = nearest(X, rough.cluster_centers_)[1]
    chances = np.minimum(SAMPLE / 2 * (1 / n + squares / (squares.sum() or 1)), 1)
    picks = np.flatnonzero(stream.random_sample(n) < chances)
    return X[picks], 1 / chances[picks]


def fit_quietly(X: Any, k: int, weights: Doubles | None = None, **params: Any) -> KMeans:
    """With no warning of empty clusters, which a search through k is bound to meet."""
    model = KMeans(k, **params)
    model._fit(X, weights)
    return model


def reduced(X: Any, most: int) -> Doubles:
    """Dense float64 rows, on their leading principal axes if they have more features than this."""
    if min(X.shape) > most:
        X = PCA(most, random_state=0).fit_transform(X)
    X = np.asarray(X.toarray() if issparse(X) else X, np.float64)
    if X.shape[1] > most:  # so few rows that their span holds them exactly
        axes, lengths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
        X = axes * lengths
    return np.ascontiguousarray(X)

"""Scores that compare the spread within clusters with the distances between their means."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._engine import bindings
from ._inputs import as_rows
from ._labels import Codes, as_codes, check_cluster_count
from ._refusals import explained


class _Clusters(NamedTuple):
    codes: Codes
    sizes: NDArray[np.intp]
    means: NDArray[np.float64]
    squares: NDArray[np.float64]  # each row's, to its cluster's mean


def _clusters(X: Any, labels: Any) -> _Clusters:
    X = as_rows(X)
    codes = as_codes(labels, X.shape[0])
    sizes = np.bincount(codes)
    check_cluster_count(len(sizes), len(codes))
    with explained(X=X):
        means, squares = bindings.describe(X, None, codes, len(sizes), 0)
        bindings.mean_variance(means, None, 0)  # refuses means too far apart to square
    return _Clusters(codes, sizes, means, squares)


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """Give the variance between clusters over that within them. Higher is better.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,)
    """
    codes, sizes, means, squares = _clusters(X, labels)
    n, k = len(codes), len(sizes)
    means -= means[0].copy()  # so that a large offset cancels nothing
    means -= np.average(means, axis=0, weights=sizes)
    between, within = (sizes * (means**2).sum(axis=1)).sum(), squares.sum()
    return float(between / within * (n - k) / (k - 1)) if within else 1.0


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """Give the mean, over clusters, of their spread over the distance to the most similar one.

    Lower is better.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,)
    """
    codes, sizes, means, squares = _clusters(X, labels)
    radii = np.bincount(codes, np.sqrt(squares)) / sizes
    worst = []
    for some in np.array_split(np.arange(len(sizes)), 1 + len(sizes) ** 2 // 2**20):
        with explained(X=means):
            apart = bindings.transform(means[some], means, 0)
        apart[apart == 0] = np.inf
        worst.append(((radii[some, None] + radii) / apart).max(axis=1))
    return float(np.concatenate(worst).mean())

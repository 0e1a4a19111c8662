"""The silhouette: how much nearer each row is to its own cluster than to the next."""

from typing import Any

import numpy as np
from numpy.random import RandomState
from sklearn import metrics
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import validate_parameter_constraints

from ._base import COUNT
from ._engine import bindings
from ._inputs import as_rows, as_weights
from ._labels import Codes, as_codes, check_cluster_count
from ._refusals import explained
from ._rows import Doubles, Indices, Matrix, Rows, on_sphere, take, widened

_BLOCK_VALUES = 2**20


def silhouette_samples(
    X: Any, labels: Any, *, metric: Any = "euclidean", sample_weight: Any = None, **kwds: Any
) -> Matrix:
    """Give each row's silhouette, from -1 to 1. A row alone in its cluster gets 0.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    labels : array-like of shape (n_samples,), of any type
    metric : str or callable, default="euclidean"
        "euclidean" and "cosine" are computed here. scikit-learn does the others.
    sample_weight : array-like of shape (n_samples,), default=None
        A row counts as so many copies of itself. Only for those two metrics.
    **kwds
        For scikit-learn's distance function. A positive `n_jobs` limits the threads.

    Returns
    -------
    ndarray of shape (n_samples,)
        Within 1e-9 of the exact values; or, for float32 X, float32 within 1e-5.
    """
    if not _is_ours(metric, sample_weight, kwds):
        return metrics.silhouette_samples(X, labels, metric=metric, **kwds)  # type: ignore[no-any-return]
    X = as_rows(X)
    codes, n = as_codes(labels, X.shape[0]), X.shape[0]
    with explained(X=X):
        return _silhouettes(X, codes, *_weights(sample_weight, n), metric, kwds).astype(X.dtype)


def silhouette_score(
    X: Any,
    labels: Any,
    *,
    metric: Any = "euclidean",
    sample_size: int | None = None,
    random_state: int | RandomState | None = None,
    sample_weight: Any = None,
    **kwds: Any,
) -> float:
    """Give the weighted mean of `silhouette_samples`, which has the other parameters.

    Parameters
    ----------
    sample_size : int, default=None
        Score only so many random rows: those that scikit-learn draws for this `random_state`,
        and as few more as it takes for the score to be defined.
    """
    ours = _is_ours(metric, sample_weight, kwds)
    if sample_size is None and not ours:
        return float(metrics.silhouette_score(X, labels, metric=metric, **kwds))
    X = as_rows(X) if ours else check_array(X, accept_sparse="csr", input_name="X")
    codes, (weights, unit) = as_codes(labels, X.shape[0]), _weights(sample_weight, X.shape[0])
    picks = None
    if sample_size is not None:
        validate_parameter_constraints(
            {"sample_size": [COUNT], "random_state": ["random_state"]},
            {"sample_size": sample_size, "random_state": random_state},
            "silhouette_score",
        )
        picks = _sample(codes, weights, sample_size, check_random_state(random_state))
        codes, weights = as_codes(codes[picks], len(picks)), weights[picks]
    if not ours:
        X = X[picks][:, picks] if metric == "precomputed" else X[picks]
        return float(metrics.silhouette_score(X, codes, metric=metric, **kwds))
    with explained(X=X):
        if picks is not None:
            bindings.mean_variance(X, None, 0)  # checks the rows that the sample leaves out
            X = take(X, picks, 0)
        values = _silhouettes(X, codes, weights, unit, metric, kwds)
    return float((values * weights).sum() / weights.sum())


def _is_ours(metric: Any, sample_weight: Any, kwds: dict[str, Any]) -> bool:
    ours = metric in ("euclidean", "l2", "cosine") and kwds.keys() <= {"n_jobs", "working_memory"}
    if sample_weight is not None and not ours:
        raise ValueError(
            f"sample_weight needs the plain metric 'euclidean' or 'cosine', got {metric!r}."
        )
    return ours


def _weights(sample_weight: Any, n: int) -> tuple[Doubles, float]:
    """The weights, and what one copy of a row weighs among them."""
    values, exponent, _ = as_weights(sample_weight, n)
    return np.ones(n) if values is None else values, 2.0 ** min(-exponent, 1000)


def _sample(codes: Codes, weights: Doubles, size: int, stream: RandomState) -> Indices:
    order = stream.permutation(len(codes)).astype(np.intp)
    size = max(1, int(np.count_nonzero(weights[order[:size]])))
    order = order[weights[order] > 0]
    picks, rest = order[:size], order[size:]
    if (codes[picks] == codes[picks[0]]).all():  # it needs a second cluster
        other = np.flatnonzero(codes[rest] != codes[picks[0]])[:1]
        picks, rest = np.concatenate([picks, rest[other]]), np.delete(rest, other)
    if len(np.unique(codes[picks])) == len(picks):  # and two rows of one
        order = np.concatenate([picks, rest])
        firsts = np.sort(np.unique(codes[order], return_index=True)[1])
        picks = order[: np.count_nonzero(firsts == np.arange(len(firsts))) + 1]
    return picks


def _silhouettes(
    X: Rows, codes: Codes, weights: Doubles, unit: float, metric: str, kwds: dict[str, Any]
) -> Doubles:
    masses = np.bincount(codes, weights)
    copies = int(np.count_nonzero(weights) + (weights > unit).any())
    check_cluster_count(int(np.count_nonzero(masses)), copies)
    threads = max(kwds.get("n_jobs") or 0, 0)
    if metric != "cosine":
        return bindings.silhouettes(X, weights, unit, codes, len(masses), threads)
    own, other = _cosine(X, codes, weights, np.minimum(weights, unit), masses, threads)
    bindings.compare(weights, unit, codes, masses, other, own)
    return own


def _cosine(
    X: Rows, codes: Codes, weights: Doubles, selves: Doubles, masses: Doubles, threads: int
) -> tuple[Doubles, Doubles]:
    """Each row's total distance to its own cluster and least mean to another, in O(n k d).

    Between unit vectors 1 - cos is half the squared distance, and the mean of that over a
    cluster is half the squared distance to its mean plus half its variance. A zero row
    counts as 1 from any other, which is a half more than it would get so.
    """
    X, zero_rows = on_sphere(widened(X), threads)
    n, k = len(codes), len(masses)
    means, squares = bindings.describe(X, weights, codes, k, threads)
    zero = np.zeros(n)
    zero[zero_rows] = 1
    variances = np.full(k, np.inf)
    np.divide(np.bincount(codes, weights * (squares + zero)), masses, variances, where=masses > 0)
    own = masses[codes] * (squares + zero + np.where(masses > 0, variances, 0)[codes]) / 2
    other = np.empty(n)
    for block in np.array_split(np.arange(n), min(n, 1 + n * k // _BLOCK_VALUES)):
        rows = X if len(block) == n else take(X, block, threads)
        to_clusters = bindings.transform(rows, means, threads) ** 2 + variances
        to_clusters[np.arange(len(block)), codes[block]] = np.inf
        other[block] = (to_clusters.min(axis=1) + zero[block]) / 2
    return own - zero * selves, other

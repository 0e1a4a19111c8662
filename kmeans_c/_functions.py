"""scikit-learn's two k-means functions."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils._param_validation import Interval, validate_parameter_constraints

from ._engine import bindings
from ._engine.hooks import Refusal
from ._inputs import (
    as_random,
    as_rows,
    as_weights,
    check_enough_rows,
    is_plain_count,
    is_plain_seed,
)
from ._kmeans import KMeans
from ._refusals import explain
from ._rows import Matrix


def k_means(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: Any = None,
    init: Any = "k-means++",
    n_init: int | str = "auto",
    max_iter: int = 300,
    verbose: bool = False,
    tol: float = 1e-4,
    random_state: int | np.random.RandomState | None = None,
    copy_x: bool = True,
    algorithm: str = "lloyd",
    return_n_iter: bool = False,
) -> tuple[Any, ...]:
    """Cluster X. The parameters are those of `KMeans` and its `fit`.

    Returns
    -------
    centers : ndarray of shape (n_clusters, n_features)
    labels : ndarray of int32, of shape (n_samples,)
    inertia : float
    n_iter : int
        Only if `return_n_iter`.
    """
    validate_parameter_constraints(
        {"return_n_iter": ["boolean"]}, {"return_n_iter": return_n_iter}, "k_means"
    )
    model = KMeans(
        n_clusters,
        init=init,
        n_init=n_init,
        max_iter=max_iter,
        verbose=verbose,
        tol=tol,
        random_state=random_state,
        copy_x=copy_x,
        algorithm=algorithm,
    ).fit(X, sample_weight=sample_weight)
    result = model.cluster_centers_, model.labels_, model.inertia_
    return (*result, model.n_iter_) if return_n_iter else result


def kmeans_plusplus(
    X: Any,
    n_clusters: int,
    *,
    sample_weight: Any = None,
    x_squared_norms: Any = None,
    random_state: int | np.random.RandomState | None = None,
    n_local_trials: int | None = None,
) -> tuple[Matrix, NDArray[np.intp]]:
    """Choose starting centres among the rows of X by greedy k-means++.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    n_clusters : int
    sample_weight : array-like of shape (n_samples,), default=None
        A row of weight 0 is never chosen.
    x_squared_norms : array-like of shape (n_samples,), default=None
        Only its length is checked: the distances need no norms.
    random_state : int, RandomState or None, default=None
    n_local_trials : int, default=None
        The candidates tried for each centre; by default 2 + log(n_clusters), rounded down.

    Returns
    -------
    centers : ndarray of shape (n_clusters, n_features)
    indices : ndarray of shape (n_clusters,)
        The rows of X that they are.
    """
    if not (is_plain_count(n_clusters) and is_plain_seed(random_state) and n_local_trials is None):
        validate_parameter_constraints(
            KMeans._parameter_constraints
            | {"n_local_trials": [Interval(Integral, 1, 2**31, closed="left"), None]},
            {
                "n_clusters": n_clusters,
                "random_state": random_state,
                "n_local_trials": n_local_trials,
            },
            "kmeans_plusplus",
        )
    X = as_rows(X)
    check_enough_rows(X.shape[0], n_clusters)
    if x_squared_norms is not None and len(x_squared_norms) != X.shape[0]:
        raise ValueError(
            f"The length of x_squared_norms {len(x_squared_norms)} should be equal to the length "
            f"of n_samples {X.shape[0]}."
        )
    weights = as_weights(sample_weight, X.shape[0])
    try:
        return bindings.seed(
            X,
            weights.values,
            n_clusters,
            "k-means++",
            n_local_trials or 0,
            as_random(random_state),
            0,
        )
    except Refusal as refusal:
        raise explain(refusal, X=X) from None

"""What the estimators share: taking in training data, and all that they do with centres."""

import copy
import os
import warnings
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from ._engine import bindings
from ._engine.hooks import Refusal
from ._inputs import Weights, as_matrix, as_rows, as_weights, check_enough_rows, is_plain
from ._refusals import explain, explained
from ._rows import Indices, Matrix, Rows, on_sphere, widened

COUNT = Interval(Integral, 1, None, closed="left")
OUR_FILES = (os.path.join(os.path.dirname(__file__), ""),)  # warnings name the user's line
METRICS = {"euclidean", "cosine"}

type FeatureNames = NDArray[np.object_] | None


class Sample(NamedTuple):
    """Rows as the engine is to see them under the estimator's metric."""

    rows: Rows
    weights: Weights
    zero_rows: Indices | None = None  # under cosine, those with no direction

    def with_labels(self, labels: NDArray[np.int32]) -> NDArray[np.int32]:
        if self.zero_rows is not None:
            labels[self.zero_rows] = 0
        return labels


def as_sample(X: Rows, weights: Weights, cosine: bool, threads: int) -> Sample:
    if not cosine:
        return Sample(X, weights)
    with explained(X=X):
        X, zero_rows = on_sphere(X, threads)
    values = weights.values
    if len(zero_rows):
        values = np.ones(X.shape[0]) if values is None else values.copy()
        values[zero_rows] = 0
    # Between unit vectors, 1 - cos is half the squared distance.
    return Sample(X, Weights(values, weights.exponent, 0.5), zero_rows)


class CentreModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Predicts from the live `cluster_centers_`, which users may edit or replace."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_clusters": [COUNT],
        "max_iter": [COUNT],
        "tol": [Interval(Real, 0, None, closed="left")],
        "verbose": ["verbose"],
        "random_state": ["random_state"],
        "n_threads": [COUNT, None],
    }

    n_clusters: int
    n_threads: int | None
    metric = "euclidean"
    refine = False
    cluster_centers_: Matrix
    labels_: NDArray[np.int32]

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Label each row with its nearest centre; a tie goes to the lowest index.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of int32, of shape (n_samples,)
        """
        X, centres = self._rows_and_centres(X)
        try:  # not `explained`, which would show in the time for one row
            if self.metric == "euclidean":
                return bindings.predict(X, centres, self._threads())
            sample = self._sample(X, None)
            return sample.with_labels(bindings.predict(sample.rows, centres, self._threads()))
        except Refusal as refusal:
            raise explain(refusal, X=X, cluster_centers_=centres) from None

    def transform(self, X: Any) -> Matrix:
        """Give each row's distance to each centre: Euclidean, or 1 - cos under cosine.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
            float32 if both X and the centres are, and then right to 1e-4 of each value;
            otherwise float64, right to 1e-10.
        """
        X, centres = self._rows_and_centres(X)
        if X.dtype != centres.dtype:
            X, centres = widened(X), np.asarray(centres, np.float64)
        sample = self._sample(X, None)
        with explained(X=X, cluster_centers_=centres):
            distances = bindings.transform(sample.rows, centres, self._threads())
        if sample.zero_rows is not None:
            distances *= distances
            distances /= 2
            distances[sample.zero_rows] = 1
        return distances

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Give minus the inertia of X, with each row at its nearest centre.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored
        sample_weight : array-like of shape (n_samples,), default=None

        Returns
        -------
        float
        """
        X, centres = self._rows_and_centres(X)
        rows, weights, _ = self._sample(X, sample_weight)
        with explained(X=X, cluster_centers_=centres):
            inertia = bindings.assign(rows, weights.values, centres, self._threads())[1]
        return -weights.restore(inertia)

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[np.int32]:
        """Fit, and return `labels_`."""
        self.fit(X, sample_weight=sample_weight)
        return self.labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Matrix:
        """Fit, and return `transform(X)`."""
        self.fit(X, sample_weight=sample_weight)
        return self.transform(X)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _threads(self) -> int:
        """The engine's form of `n_threads`, which users may set after fitting."""
        if self.n_threads is None:
            return 0
        if type(self.n_threads) is not int or self.n_threads < 1:
            self._validate_params()
        return min(self.n_threads, 2**31 - 1)

    def _training_rows(self, X: Any, name: str = "X") -> tuple[Rows, FeatureNames]:
        """X and its feature names. The estimator is untouched, in case the fit fails."""
        if is_plain(X):
            return X, None
        stand_in = copy.copy(self)
        X = as_rows(X, self._threads(), name, partial(validate_data, stand_in, reset=True))
        return X, getattr(stand_in, "feature_names_in_", None)

    def _sample(self, X: Rows, sample_weight: Any) -> Sample:
        if self.metric not in METRICS:
            self._validate_params()
        weights = as_weights(sample_weight, X.shape[0])
        return as_sample(X, weights, self.metric == "cosine", self._threads())

    def _training_sample(self, X: Rows, sample_weight: Any) -> Sample:
        check_enough_rows(X.shape[0], self.n_clusters)
        sample = self._sample(X, sample_weight)
        if sample.weights.values is not None and not sample.weights.values.any():
            raise ValueError("Every row of X that has weight is zero, and so has no cosine.")
        return sample

    def _for_metric(self, centres: Matrix, name: str) -> Matrix:
        if self.metric == "euclidean":
            return centres
        with explained(**{name: centres}):
            centres, zero = on_sphere(centres, self._threads())
        if len(zero):
            raise ValueError(f"Row {zero[0]} of {name} is zero, and so has no cosine.")
        return centres

    def _warn_unless_populated(self, populated: int) -> None:
        if populated < self.n_clusters:
            warnings.warn(
                f"Number of distinct clusters ({populated}) found smaller than n_clusters "
                f"({self.n_clusters}). Possibly due to duplicate points in X.",
                ConvergenceWarning,
                skip_file_prefixes=OUR_FILES,
            )

    def _publish(self, centres: Matrix, feature_names: FeatureNames) -> None:
        self.cluster_centers_ = centres
        self.n_features_in_ = centres.shape[1]
        if feature_names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = feature_names

    def _rows_and_centres(self, X: Any) -> tuple[Rows, Matrix]:
        centres = getattr(self, "cluster_centers_", None)
        if not is_plain(centres):
            check_is_fitted(self)
            centres = as_matrix(centres, "cluster_centers_")
        if not is_plain(X) or hasattr(self, "feature_names_in_"):
            X = as_rows(X, self._threads(), "X", partial(validate_data, self, reset=False))
        self._check_features(X.shape[1], centres)
        return X, self._for_metric(centres, "cluster_centers_")

    def _check_features(self, count: int, centres: Matrix) -> None:
        if count != centres.shape[1]:
            raise ValueError(
                f"X has {count} features, but {type(self).__name__} is expecting "
                f"{centres.shape[1]} features as input."
            )

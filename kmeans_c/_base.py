"""What every estimator does once it has centres."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ._engine import bindings
from ._inputs import AS_ROWS, Matrix, aligned, as_matrix, as_weights, explain, is_plain, named


class CentreModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Predicts from the live `cluster_centers_`, which users may edit or replace."""

    n_threads: int | None
    cluster_centers_: Matrix
    labels_: NDArray[np.int32]

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Label each row with its nearest centre; a tie goes to the lowest index.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of int32, of shape (n_samples,)
        """
        X, centres = self._rows_and_centres(X)
        try:
            return bindings.predict(X, centres, self._threads())
        except bindings.Refusal as refusal:
            raise explain(refusal, X=X, cluster_centers_=centres) from None

    def transform(self, X: Any) -> Matrix:
        """Give the Euclidean distance from each row to each centre.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
            float32 if both X and the centres are, and then right to 1e-4 of each value;
            otherwise float64, right to 1e-10.
        """
        X, centres = self._rows_and_centres(X)
        if X.dtype != centres.dtype:
            X, centres = np.asarray(X, np.float64), np.asarray(centres, np.float64)
        try:
            return bindings.transform(X, centres, self._threads())
        except bindings.Refusal as refusal:
            raise explain(refusal, X=X, cluster_centers_=centres) from None

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Give minus the weighted sum of squared distances to the nearest centres.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : ignored
        sample_weight : array-like of shape (n_samples,), default=None

        Returns
        -------
        float
        """
        X, centres = self._rows_and_centres(X)
        weights = as_weights(sample_weight, len(X))
        try:
            inertia = bindings.inertia(X, weights.values, centres, self._threads())
        except bindings.Refusal as refusal:
            raise explain(refusal, X=X, cluster_centers_=centres) from None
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

    def _validated(self, X: Any, *, reset: bool, name: str = "X") -> Matrix:
        try:
            return aligned(validate_data(self, X, reset=reset, **AS_ROWS))
        except ValueError as error:
            raise named(error, name) from None

    def _training_rows(self, X: Any, name: str = "X") -> tuple[Matrix, NDArray[np.object_] | None]:
        """X and its feature names. The estimator is untouched, in case the fit fails."""
        if is_plain(X):
            return X, None
        stand_in = copy.copy(self)
        X = stand_in._validated(X, reset=True, name=name)
        return X, getattr(stand_in, "feature_names_in_", None)

    def _publish(self, centres: Matrix, feature_names: NDArray[np.object_] | None) -> None:
        self.cluster_centers_ = centres
        self.n_features_in_ = centres.shape[1]
        if feature_names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = feature_names

    def _rows_and_centres(self, X: Any) -> tuple[Matrix, Matrix]:
        centres = getattr(self, "cluster_centers_", None)
        if not is_plain(centres):
            check_is_fitted(self)
            centres = as_matrix(centres, "cluster_centers_")
        if not is_plain(X) or hasattr(self, "feature_names_in_"):
            X = self._validated(X, reset=False)
        if X.shape[1] != centres.shape[1]:
            raise ValueError(
                f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                f"{centres.shape[1]} features as input."
            )
        return X, centres

"""The KMeans estimator."""

import sys
import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions

from ._base import CentreModel
from ._engine import bindings
from ._engine.calls import Stage
from ._inputs import (
    Matrix,
    as_matrix,
    as_random,
    as_weights,
    check_enough_rows,
    explain,
    is_plain,
    is_plain_count,
    is_plain_seed,
)

# Each way to start, and the restarts that n_init="auto" gives it.
_RESTARTS = {"k-means++": 1, "farthest": 1, "random": 10}
_ALGORITHMS = {"lloyd", "elkan"}
_COUNT = Interval(Integral, 1, None, closed="left")


class KMeans(CentreModel):
    """K-means clustering, with scikit-learn's interface and its labels for the same seed.

    Parameters
    ----------
    n_clusters : int, default=8
        How many clusters to form.
    init : {"k-means++", "random", "farthest"}, array-like or callable, default="k-means++"
        The starting centres: greedy k-means++; rows drawn by weight; a random row and then
        always the row farthest from those chosen; an array of shape (n_clusters, n_features);
        or a function `init(X, n_clusters, random_state)` that returns such an array.
    n_init : "auto" or int, default="auto"
        How many starts to try, keeping the lowest inertia. "auto" is 10 for "random" or a
        function, and otherwise 1.
    max_iter : int, default=300
        The most iterations from one start.
    tol : float, default=1e-4
        Stop when the centres' squared shifts add up to no more than this times the mean
        variance of the features.
    verbose : int, default=0
        Print each iteration's inertia and how many rows moved.
    random_state : int, RandomState or None, default=None
        The source of the starting centres' random numbers.
    copy_x : bool, default=True
        Has no effect: X is never written to.
    algorithm : {"lloyd", "elkan"}, default="lloyd"
        Has no effect: both run the same accelerated, exact Lloyd iteration.
    n_threads : int or None, default=None
        The most threads to use. None follows OMP_NUM_THREADS, threadpoolctl, CPU affinity and
        the container's quota. The result is the same for any number.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        float32 if X was, and otherwise float64.
    labels_ : ndarray of int32, of shape (n_samples,)
        Always equal to `predict(X)`.
    inertia_ : float
        The weighted sum of squared distances from rows to their centres.
    n_iter_ : int
        The iterations that the winning start ran.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only when X had names for its columns.

    Examples
    --------
    >>> from kmeans_c import KMeans
    >>> model = KMeans(2, random_state=0).fit([[0, 0], [0, 2], [9, 0], [9, 2]])
    >>> model.cluster_centers_
    array([[9., 1.],
           [0., 1.]])
    >>> model.predict([[1, 1]])
    array([1], dtype=int32)
    """

    __module__ = "kmeans_c"  # so that pickles outlive any change to the package's files

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_clusters": [_COUNT],
        "init": [StrOptions(set(_RESTARTS)), callable, "array-like"],
        "n_init": [StrOptions({"auto"}), _COUNT],
        "max_iter": [_COUNT],
        "tol": [Interval(Real, 0, None, closed="left")],
        "verbose": ["verbose"],
        "random_state": ["random_state"],
        "copy_x": ["boolean"],
        "algorithm": [StrOptions(_ALGORITHMS)],
        "n_threads": [_COUNT, None],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.n_threads = n_threads

    @classmethod
    def from_centers(cls, centers: Any, **params: Any) -> Self:
        """Make a model that predicts with centres computed elsewhere.

        It has no `labels_`, `inertia_` or `n_iter_`. Fitting it starts from these centres.

        Parameters
        ----------
        centers : array-like of shape (n_clusters, n_features)
            They are copied. A DataFrame's columns become the feature names.
        **params
            Other parameters of the estimator, such as `n_threads`.
        """
        model = cls(**params)
        centres, feature_names = model._training_rows(centers, "centers")
        centres = as_matrix(centres, "centers", ensure_all_finite=True, copy=True)
        model.set_params(n_clusters=len(centres), init=centres.copy())
        model._publish(centres, feature_names)
        return model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. If this fails or is interrupted, an earlier fit is left as it was.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            A C-ordered float64 or float32 array is read in place; anything else is converted.
        y : ignored
        sample_weight : array-like of shape (n_samples,), default=None
            None may be negative. A row of weight 0 gets a label and affects nothing else.

        Returns
        -------
        self
        """
        if not self._has_plain_params():
            self._validate_params()
        X, feature_names = self._training_rows(X)
        check_enough_rows(len(X), self.n_clusters)
        weights = as_weights(sample_weight, len(X))
        init, n_init, random_state = self._starts(X)
        try:
            centres, labels, inertia, n_iter, populated = bindings.fit(
                X,
                weights.values,
                self.n_clusters,
                init,
                min(n_init, sys.maxsize),
                min(self.max_iter, sys.maxsize),
                self.tol,
                as_random(random_state),
                self._threads(),
                _print_progress(weights.restore) if self.verbose else None,
            )
        except bindings.Refusal as refusal:
            given = {"init": init} if isinstance(init, np.ndarray) else {}
            raise explain(refusal, X=X, **given) from None
        inertia = weights.restore(inertia)
        if populated < self.n_clusters:
            warnings.warn(
                f"Number of distinct clusters ({populated}) found smaller than n_clusters "
                f"({self.n_clusters}). Possibly due to duplicate points in X.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self._publish(centres, feature_names)
        self.labels_, self.inertia_, self.n_iter_ = labels, inertia, n_iter
        return self

    def _has_plain_params(self) -> bool:
        """A quick yes for the usual values. All others go to `_parameter_constraints`."""
        return (
            type(self) is KMeans
            and is_plain_count(self.n_clusters)
            and (self.init in _RESTARTS if type(self.init) is str else is_plain(self.init))
            and (self.n_init == "auto" if type(self.n_init) is str else is_plain_count(self.n_init))
            and is_plain_count(self.max_iter)
            and type(self.tol) in (float, int)
            and 0 <= self.tol < np.inf
            and type(self.verbose) is int
            and self.verbose >= 0
            and is_plain_seed(self.random_state)
            and type(self.copy_x) is bool
            and type(self.algorithm) is str
            and self.algorithm in _ALGORITHMS
        )

    def _starts(self, X: Matrix) -> tuple[str | Matrix | Callable[[], Matrix], int, Any]:
        """The engine's `init`, how many starts to make, and the random state to use."""
        n_init = None if isinstance(self.n_init, str) else self.n_init
        if isinstance(self.init, str):
            return self.init, n_init or _RESTARTS[self.init], self.random_state
        if callable(self.init):
            stream = check_random_state(self.random_state)
            frozen = X.view()
            frozen.flags.writeable = False

            def start() -> Matrix:
                return self._checked(self.init(frozen, self.n_clusters, random_state=stream), X)

            return start, n_init or _RESTARTS["random"], stream
        if n_init not in (None, 1):
            warnings.warn(
                "Explicit initial center position passed: performing only one init in "
                f"{type(self).__name__} instead of n_init={n_init}.",
                RuntimeWarning,
                stacklevel=3,
            )
        return self._checked(self.init, X), 1, 0

    def _checked(self, centres: Any, X: Matrix) -> Matrix:
        """Starting centres in the float type of X."""
        if callable(self.init) or not (is_plain(centres) and centres.dtype == X.dtype):
            centres = as_matrix(centres, "init", dtype=X.dtype, ensure_all_finite=True)
        wrong = f"Invalid init: The shape of the initial centers {centres.shape} does not match"
        if len(centres) != self.n_clusters:
            raise ValueError(f"{wrong} the number of clusters {self.n_clusters}.")
        if centres.shape[1] != X.shape[1]:
            raise ValueError(f"{wrong} the number of features of the data {X.shape[1]}.")
        return centres  # type: ignore[no-any-return]


def _print_progress(restore: Callable[[float], float]) -> Callable[..., None]:
    def listener(
        stage: int, iteration: int, moved: int, inertia: float, shift: float, tolerance: float
    ) -> None:
        if stage == Stage.SEEDED:
            print("Initialization complete")
        elif stage == Stage.ASSIGNED:
            print(f"Iteration {iteration}, inertia {restore(inertia)}, {moved} rows moved.")
        elif moved == 0:
            print(f"Converged at iteration {iteration}: strict convergence.")
        else:
            print(
                f"Converged at iteration {iteration}: "
                f"center shift {shift} within tolerance {tolerance}."
            )

    return listener

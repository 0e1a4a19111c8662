"""The Dask estimator."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

import dask
import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from .._base import COUNT, METRICS, CentreModel
from .._engine import bindings
from .._inputs import Weights, check_enough_rows
from .._kmeans import KMeans as InMemory
from .._rows import Matrix
from .._starts import checked_centres, count_starts
from ._algorithm import parallel_plus_plus, random_rows, update
from ._blocks import Blocks, as_array, threads_for_each_block
from ._passes import Census, census, inertia_and_weights

_SEEDINGS = {
    "k-means||": parallel_plus_plus,
    "k-means++": parallel_plus_plus,
    "random": random_rows,
}


class _Run(NamedTuple):
    inertia: float
    populated: int
    centres: Matrix
    n_iter: int


class KMeans(CentreModel):
    """K-means on a Dask array or DataFrame, on Dask's threads or on the current Client.

    Parameters
    ----------
    n_clusters, n_init, max_iter, tol, verbose, random_state, metric
        As for `kmeans_c.KMeans`.
    init : {"k-means||", "random"}, array-like or callable, default="k-means||"
        "k-means++" means "k-means||", which takes five passes whatever k is. A function is
        given the Dask array.
    n_threads : int or None, default=None
        For each block. By default, what its worker has to spare.

    Attributes
    ----------
    labels_ : dask.array.Array
        Lazy, and left out of a pickle.
    cluster_centers_, inertia_, n_iter_, n_features_in_, feature_names_in_
        As for `kmeans_c.KMeans`.
    """

    __module__ = "kmeans_c.dask"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **CentreModel._parameter_constraints,
        "init": [StrOptions(set(_SEEDINGS)), callable, "array-like"],
        "n_init": [StrOptions({"auto"}), COUNT],
        "metric": [StrOptions(METRICS)],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means||",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: int | RandomState | None = None,
        metric: str = "euclidean",
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.metric = metric
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. The weights may be a Dask array or Series too."""
        self._validate_params()
        names = list(getattr(X, "columns", [0]))
        X = as_array(X)
        blocks, counted, scale = self._blocks(X, sample_weight)
        check_enough_rows(counted.n, self.n_clusters)
        variance = counted.scatter / counted.counted.weights[0] / X.shape[1]
        stream = check_random_state(self.random_state)
        starts = (self._start(blocks, stream) for _ in range(count_starts(self, 10)))
        best = min(
            (self._lloyd(blocks, it, self.tol * variance) for it in starts),
            key=lambda run: run.inertia,
        )
        inertia = scale.restore(best.inertia)
        self._warn_unless_populated(best.populated)
        is_named = all(isinstance(name, str) for name in names)
        self._publish(best.centres, np.array(names, object) if is_named else None)
        self.inertia_, self.n_iter_ = inertia, best.n_iter
        self.labels_ = self._lazily(InMemory.predict, X)
        return self

    def predict(self, X: Any) -> Any:
        """Label each row: lazily for a Dask collection, and otherwise at once."""
        if not dask.is_dask_collection(X):
            return super().predict(X)
        return self._lazily(InMemory.predict, self._checked(X))

    def transform(self, X: Any) -> Any:
        """Give each row's distance to each centre, lazily for a Dask collection."""
        if not dask.is_dask_collection(X):
            return super().transform(X)
        return self._lazily(InMemory.transform, self._checked(X))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Give minus the inertia of X."""
        if not dask.is_dask_collection(X):
            return super().score(X, y, sample_weight)
        blocks, _, scale = self._blocks(self._checked(X), sample_weight)
        centres = self._for_metric(self.cluster_centers_, "cluster_centers_")
        return -scale.restore(blocks.gather(inertia_and_weights, np.add, centres)[0])

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "labels_"}

    def _blocks(self, X: Any, sample_weight: Any) -> tuple[Blocks, Census, Weights]:
        """Checked, and with extreme weights scaled by a power of two."""
        blocks = Blocks(X, sample_weight, self.metric == "cosine", self._threads())
        blocks.keep_if_small(X.shape[0])
        counted = blocks.gather(census, Census.merge)
        if counted is None:
            raise ValueError("X has no rows.")
        if counted.heaviest == 0:
            raise ValueError(
                "No row of X has weight: sample_weight, or under cosine X, is all zero."
            )
        blocks.keep_if_small(counted.n)
        blocks.exponent = bindings.weight_exponent(counted.heaviest)
        return blocks, counted, Weights(None, blocks.exponent, 0.5 if blocks.spherical else 1)

    def _start(self, blocks: Blocks, stream: RandomState) -> Matrix:
        k, init = self.n_clusters, self.init
        if isinstance(init, str):
            init = _SEEDINGS[init](blocks, k, int(stream.randint(2**31)))
        elif callable(init):
            init = init(blocks.X, k, random_state=stream)
        return checked_centres(self, np.asarray(init).tolist(), blocks.X, k)

    def _lloyd(self, blocks: Blocks, centres: Matrix, tolerance: float) -> _Run:
        for iteration in range(self.max_iter):
            previous, centres = centres, update(blocks, centres)
            shift = np.square(np.subtract(centres, previous, dtype=float)).sum()
            if self.verbose:
                print(f"Iteration {iteration}, center shift {shift}.")
            if shift <= tolerance:
                break
        inertia, *weights = blocks.gather(inertia_and_weights, np.add, centres)
        return _Run(float(inertia), int(np.count_nonzero(weights)), centres, iteration + 1)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if hasattr(X, "columns"):
            validate_data(self, X._meta_nonempty, reset=False, skip_check_array=True)
        X = as_array(X)
        self._check_features(X.shape[1], np.asarray(self.cluster_centers_))
        return X

    def _lazily(self, method: Callable[..., Any], X: Any) -> Any:
        """By a copy of the centres as they are now."""
        threads = threads_for_each_block(X, self._threads())
        model = InMemory.from_centers(self.cluster_centers_, metric=self.metric, n_threads=threads)
        model.set_output(transform="default")
        empty = method(model, np.asarray(model.cluster_centers_[:1] * 0, X.dtype))[:0]
        return X.map_blocks(
            _apply,
            method.__name__,
            model,
            empty,
            chunks=(X.chunks[0], *empty.shape[1:]),
            drop_axis=[1] if empty.ndim == 1 else [],
            meta=empty,
        )


def _apply(rows: Matrix, name: str, model: InMemory, empty: NDArray[Any]) -> Any:
    return getattr(model, name)(rows) if len(rows) else empty

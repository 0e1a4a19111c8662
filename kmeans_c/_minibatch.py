"""The MiniBatchKMeans estimator. The engine takes each step; this decides which and how many."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions

from ._base import COUNT, METRICS, OUR_FILES, CentreModel, Sample
from ._engine import bindings
from ._refusals import explained
from ._rows import Doubles, Indices, Matrix, Rows, check_int32, dense, take
from ._starts import METHODS, count_starts, draw_start


@dataclass
class _Learner:
    """Centres in training. They reach the estimator only if all goes well."""

    centres: Matrix
    seen: Doubles  # the weight that each has learnt from, on the scale of the present weights
    stream: RandomState
    rows_since_review: int = 0


class _Draws:
    """Random rows among those that have weight."""

    def __init__(self, sample: Sample, stream: RandomState) -> None:
        weights, self.stream = sample.weights.values, stream
        self.rows = None if weights is None else np.flatnonzero(weights)
        self.count = sample.rows.shape[0] if self.rows is None else len(self.rows)
        self.cumulative = None if weights is None else np.cumsum(weights[self.rows])
        self.total = self.count if self.cumulative is None else self.cumulative[-1]

    def evenly(self, size: int | None) -> Indices:
        """So many rows, or else all of them."""
        picks = np.arange(self.count) if size is None else self.stream.randint(0, self.count, size)
        return picks.astype(np.intp, copy=False) if self.rows is None else self.rows[picks]

    def by_weight(self, size: int) -> Indices:
        uniforms = self.stream.random_sample(size)
        if self.rows is None or self.cumulative is None:
            return (uniforms * self.count).astype(np.intp)
        picks = self.cumulative[:-1].searchsorted(uniforms * self.total, side="right")
        return self.rows[picks]


class MiniBatchKMeans(CentreModel):
    """K-means that learns from small random batches, with scikit-learn's interface.

    Parameters
    ----------
    n_clusters, init, random_state, metric, n_threads
        As for `KMeans`. The starting centres are chosen from `init_size` random rows.
    max_iter : int, default=100
        The most passes over X that the batches may add up to.
    batch_size : int, default=1024
        Rows in each batch, drawn by weight and with replacement.
    verbose : int, default=0
        Print each step's inertia.
    compute_labels : bool, default=True
        Whether to finish with `labels_` and the exact `inertia_`.
    tol : float, default=0.0
        Stop when a step's squared shifts add up to no more than this times the mean
        variance of the features. 0 turns the rule off.
    max_no_improvement : int or None, default=10
        Stop after so many steps without a new low in the smoothed inertia.
    init_size : int or None, default=None
        By default three batches, or three rows a cluster if three batches are too few.
    n_init : "auto" or int, default="auto"
        Starts to compare on a sample; only the best is trained. "auto" is 3 for "random" or
        a function, and otherwise 1.
    reassignment_ratio : float, default=0.01
        A centre that has won less than this share of what the busiest has is moved to a
        random row, one that no centre sits on.

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_features_in_, feature_names_in_
        As for `KMeans`. After `partial_fit`, labels and inertia are those of its batch.
    n_iter_ : int
        Passes over X, rounded up.
    n_steps_ : int
        Batches learnt from.
    """

    __module__ = "kmeans_c"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **CentreModel._parameter_constraints,
        "init": [StrOptions(METHODS), callable, "array-like"],
        "n_init": [StrOptions({"auto"}), COUNT],
        "batch_size": [COUNT],
        "compute_labels": ["boolean"],
        "max_no_improvement": [Interval(Integral, 0, None, closed="left"), None],
        "init_size": [COUNT, None],
        "reassignment_ratio": [Interval(Real, 0, None, closed="left")],
        "metric": [StrOptions(METRICS)],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        max_iter: int = 100,
        batch_size: int = 1024,
        verbose: int = 0,
        compute_labels: bool = True,
        random_state: int | RandomState | None = None,
        tol: float = 0.0,
        max_no_improvement: int | None = 10,
        init_size: int | None = None,
        n_init: int | str = "auto",
        reassignment_ratio: float = 0.01,
        metric: str = "euclidean",
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.verbose = verbose
        self.compute_labels = compute_labels
        self.random_state = random_state
        self.tol = tol
        self.max_no_improvement = max_no_improvement
        self.init_size = init_size
        self.n_init = n_init
        self.reassignment_ratio = reassignment_ratio
        self.metric = metric
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. The arguments are those of `KMeans.fit`."""
        self._validate_params()
        X, feature_names = self._training_rows(X)
        sample = self._training_sample(X, sample_weight)
        draws = _Draws(sample, check_random_state(self.random_state))
        size = min(self.batch_size, draws.count)
        with explained(X=X):
            tolerance = 0.0
            if self.tol or not self.compute_labels:  # the latter, to check every row after all
                weights = sample.weights.values
                tolerance = self.tol * bindings.mean_variance(sample.rows, weights, self._threads())
            start = self._best_start(sample, draws, count_starts(self, 3))
            learner = _Learner(start, np.zeros(self.n_clusters), draws.stream)
            steps, mean_inertia = self._train(learner, sample, draws, size, tolerance)
            if self.compute_labels:
                labels, inertia, populated = self._label_all(learner, sample)
                self._warn_unless_populated(populated)
            else:
                labels, inertia = None, mean_inertia * draws.total
        learner.seen *= draws.total / draws.count  # each row drawn stood for the mean weight
        self._keep(learner, sample, labels, inertia)
        self._publish(learner.centres, feature_names)
        self.n_steps_, self.n_iter_ = steps, math.ceil(steps * size / draws.count)
        self._stream: RandomState | None = None
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Take one step on this batch. The first batch needs `n_clusters` rows."""
        stream = getattr(self, "_stream", None) or check_random_state(self.random_state)
        if hasattr(self, "cluster_centers_"):
            X, centres = self._rows_and_centres(X)
            feature_names = getattr(self, "feature_names_in_", None)
            sample = self._sample(X, sample_weight)
            learner = self._resume(centres, sample, stream)
        else:
            self._validate_params()
            X, feature_names = self._training_rows(X)
            sample = self._training_sample(X, sample_weight)
            with explained(X=X):
                start = self._start(sample, _Draws(sample, stream))
            learner = _Learner(start, np.zeros(self.n_clusters), stream)

        rows, weights, _ = sample
        labels = inertia = None
        with explained(X=X, cluster_centers_=learner.centres):
            self._step(learner, rows, weights.values)
            if self.compute_labels:
                threads = self._threads()
                labels, inertia = bindings.assign(rows, weights.values, learner.centres, threads)
        self._keep(learner, sample, labels, inertia)
        self._publish(learner.centres, feature_names)
        self.n_steps_, self._stream = getattr(self, "n_steps_", 0) + 1, stream
        return self

    def _resume(self, centres: Matrix, sample: Sample, stream: RandomState) -> _Learner:
        """Centres that the user has put in place have seen nothing yet."""
        if len(getattr(self, "_seen", ())) != len(centres):
            return _Learner(centres.copy(), np.zeros(len(centres)), stream)
        # Past 2**200, the new rows count for nothing either way.
        seen = np.ldexp(self._seen, min(self._seen_exponent - sample.weights.exponent, 200))
        return _Learner(centres.copy(), seen, stream, self._rows_since_review)

    def _keep(
        self,
        learner: _Learner,
        sample: Sample,
        labels: NDArray[np.int32] | None,
        inertia: float | None,
    ) -> None:
        if inertia is None:
            self.__dict__.pop("inertia_", None)
        else:
            self.inertia_ = sample.weights.restore(inertia)
        if labels is None:
            self.__dict__.pop("labels_", None)
        else:
            self.labels_ = sample.with_labels(labels)
        self._seen, self._seen_exponent = learner.seen, sample.weights.exponent
        self._rows_since_review = learner.rows_since_review

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[np.int32]:
        """Fit, and return each row's label."""
        self.fit(X, sample_weight=sample_weight)
        return self.labels_ if self.compute_labels else self.predict(X)

    def _init_size(self, n: int) -> int:
        size = self.init_size or 3 * min(self.batch_size, n)
        if size < self.n_clusters:
            if self.init_size:
                warnings.warn(
                    f"init_size={size} should be larger than n_clusters={self.n_clusters}. "
                    "Setting it to min(3*n_clusters, n_samples)",
                    RuntimeWarning,
                    skip_file_prefixes=OUR_FILES,
                )
            size = 3 * self.n_clusters
        return min(size, n)

    def _subset(self, sample: Sample, picks: Indices) -> tuple[Rows, Doubles | None]:
        rows, weights = take(sample.rows, picks, self._threads()), sample.weights.values
        return rows, None if weights is None else weights[picks]

    def _start(self, sample: Sample, draws: _Draws) -> Matrix:
        size = self._init_size(draws.count)
        rows, weights = self._subset(sample, draws.evenly(size if size < draws.count else None))
        return draw_start(self, rows, weights, draws.stream)

    def _best_start(self, sample: Sample, draws: _Draws, count: int) -> Matrix:
        judges = draws.evenly(self._init_size(draws.count))
        if count == 1:
            return self._start(sample, draws)
        rows, weights = self._subset(sample, judges)
        return min(
            (self._start(sample, draws) for _ in range(count)),
            key=lambda centres: bindings.assign(rows, weights, centres, self._threads())[1],
        )

    def _train(
        self, learner: _Learner, sample: Sample, draws: _Draws, size: int, tolerance: float
    ) -> tuple[int, float]:
        """Return the steps taken, and the smoothed mean squared distance."""
        most = self.max_iter * draws.count // size
        smoothing = min(2 * size / (draws.count + 1), 1)
        batch, smoothed, lowest, stalled = None, 0.0, math.inf, 0
        for step in range(1, most + 1):
            batch = take(sample.rows, draws.by_weight(size), self._threads(), spare=batch)
            inertia, shift = self._step(learner, batch, None)
            # The first step only measures the start, so the smoothing begins after it.
            smoothed += (inertia / size - smoothed) * (smoothing if step > 2 else 1)
            if self.verbose:
                factor = sample.weights.factor
                print(
                    f"Minibatch step {step}/{most}: mean batch inertia: "
                    f"{factor * inertia / size}, ewa inertia: {factor * smoothed}"
                )
            if step == 1:
                continue
            lowest, stalled = (smoothed, 0) if smoothed < lowest else (lowest, stalled + 1)
            if tolerance and shift <= tolerance:
                reason = "small centers change"
            elif self.max_no_improvement is not None and stalled >= self.max_no_improvement:
                reason = "lack of improvement in inertia"
            else:
                continue
            if self.verbose:
                print(f"Converged ({reason}) at step {step}/{most}")
            break
        return step, smoothed

    def _step(self, learner: _Learner, batch: Rows, weights: Doubles | None) -> tuple[float, float]:
        """Return the batch's inertia before the step, and the centres' squared shift."""
        check_int32(batch.shape[0], "The number of rows in a batch")
        seen = learner.seen
        learner.rows_since_review += batch.shape[0]
        review = learner.rows_since_review >= 10 * len(seen) or not seen.all()
        inertia, squares, shift = bindings.learn(
            batch, weights, learner.centres, seen, self.metric == "cosine", self._threads()
        )
        if review:
            learner.rows_since_review = 0
            idle = np.flatnonzero(seen < self.reassignment_ratio * seen.max())
            if len(idle):
                squares = squares if weights is None else squares * (weights > 0)
                shift += self._reassign(learner, idle, batch, squares)
        return inertia, shift

    def _reassign(self, learner: _Learner, idle: Indices, batch: Rows, squares: Doubles) -> float:
        """Move idle centres to random rows, and return their squared shift."""
        seen = learner.seen
        if 2 * len(idle) > len(squares):
            idle = np.sort(np.argsort(seen, kind="stable")[: len(squares) // 2])
        if len(idle) in (0, len(seen)):
            return 0
        picks = _distinct(learner.stream.permutation(len(squares)), squares, len(idle))
        floor = np.delete(seen, idle).min()
        idle = idle[: len(picks)]
        if not len(idle):
            return 0
        if self.verbose:
            print(f"[MiniBatchKMeans] Reassigning {len(idle)} cluster centers.")
        rows = dense(take(batch, picks, self._threads()))
        shift = np.square(rows - learner.centres[idle], dtype=float).sum() if self.tol else 0
        learner.centres[idle], seen[idle] = rows, floor
        return float(shift)

    def _label_all(self, learner: _Learner, sample: Sample) -> tuple[NDArray[np.int32], float, int]:
        """Labels, inertia and the populated count, once empty clusters have taken far rows."""
        rows, weights, threads = sample.rows, sample.weights.values, self._threads()
        labels, inertia = bindings.assign(rows, weights, learner.centres, threads)
        while True:
            empty = np.flatnonzero(np.bincount(labels, weights, self.n_clusters) == 0)
            if len(empty) == 0 or inertia == 0 or not self.reassignment_ratio:
                return labels, inertia, self.n_clusters - len(empty)
            squares = np.empty(len(labels))
            bindings.assign(rows, weights, learner.centres, threads, squares)
            squares = squares if weights is None else squares * (weights > 0)
            picks = _distinct(np.argsort(-squares, kind="stable"), squares, len(empty))
            learner.centres[empty[: len(picks)]] = dense(take(rows, picks, threads))
            labels, inertia = bindings.assign(rows, weights, learner.centres, threads)


def _distinct(order: NDArray[np.integer], squares: Doubles, count: int) -> Indices:
    """The first rows that sit on no centre. Copies of one, told by their distance, are skipped."""
    picks: dict[float, int] = {}
    for row in order[squares[order] > 0]:
        picks.setdefault(squares[row], row)
        if len(picks) == count:
            break
    return np.array(list(picks.values()), np.intp)

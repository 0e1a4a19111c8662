"""steps: Lloyd's algorithm one move at a time, on the engine's own assignment and update."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._base import Sample
from .._engine import bindings
from .._kmeans import KMeans
from .._lloyd import run_lloyd
from .._refusals import explained
from .._rows import Matrix
from .._starts import count_starts, draw_start


class Step(NamedTuple):
    """The state after one move. After seeding, the labels are those of the nearest seeds."""

    stage: Literal["seed", "assign", "update"]
    iteration: int  # from 1, and 0 for the seeding
    labels: NDArray[np.int32]
    centers: Matrix
    inertia: float
    moved: int  # rows that changed label

    def __repr__(self) -> str:
        return f"{self.stage} {self.iteration}: inertia {self.inertia:.6g}, {self.moved} rows moved"


def steps(
    X: Any,
    n_clusters: int,
    *,
    init: Any = "k-means++",
    n_init: int | str = "auto",
    max_iter: int = 300,
    metric: str = "euclidean",
    random_state: int | RandomState | None = None,
    sample_weight: Any = None,
) -> Iterator[Step]:
    """Yield the state after seeding, and after each assignment and each update.

    The parameters are those of `KMeans`. The last step is what that gives with `tol=0`; of
    several starts, the steps are the winner's.
    """
    model = KMeans(n_clusters, init=init, n_init=n_init, max_iter=max_iter, tol=0, metric=metric)
    model.set_params(random_state=random_state)._validate_params()
    X = model._training_rows(X)[0]
    sample, stream = model._training_sample(X, sample_weight), check_random_state(random_state)
    rows, weights, _ = sample
    with explained(X=X):
        starts = [
            draw_start(model, rows, weights.values, stream) for _ in range(count_starts(model, 10))
        ]
        if len(starts) > 1:
            starts.sort(
                key=lambda at: run_lloyd(model, rows, weights, n_clusters, at, 1, 0).inertia
            )
        labels, inertia = bindings.assign(rows, weights.values, starts[0], 0)
    seeded = Step("seed", 0, sample.with_labels(labels), starts[0], weights.restore(inertia), 0)
    return _follow(sample, seeded, max_iter, metric == "cosine")


def _follow(sample: Sample, step: Step, max_iter: int, spherical: bool) -> Iterator[Step]:
    rows, weights, _ = sample

    def after(stage: Any, labels: NDArray[np.int32], centres: Matrix, inertia: float) -> Step:
        moved = np.count_nonzero(sample.with_labels(labels) != before) if iteration else 0
        return Step(stage, iteration, labels, centres.copy(), weights.restore(inertia), int(moved))

    centres, before = step.centers.copy(), np.full_like(step.labels, -1)
    yield step
    for iteration in range(1, max_iter + 2):
        labels, inertia = bindings.assign(rows, weights.values, centres, 0)
        step = after("assign", labels, centres, inertia)
        before = labels.copy()
        yield step
        if iteration > max_iter:
            return
        labels, inertia, shift = bindings.lloyd_step(rows, weights.values, centres, spherical, 0)
        step = after("update", labels, centres, inertia)
        before = labels.copy()
        yield step
        if shift == 0:
            return

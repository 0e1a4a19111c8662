"""The engine's fit, as the estimators call it."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._base import CentreModel
from ._engine import bindings
from ._engine.calls import Stage
from ._engine.hooks import Refusal
from ._inputs import Weights, as_random
from ._refusals import explain
from ._rows import Matrix, Rows
from ._starts import Start

ALGORITHMS = {"lloyd", "elkan"}


class Fit(NamedTuple):
    centres: Matrix
    labels: NDArray[np.int32]
    inertia: float  # under the weights' values; `Weights.restore` gives the user's
    n_iter: int
    populated: int


def run_lloyd(
    model: CentreModel,
    X: Rows,
    weights: Weights,
    k: int,
    start: Start,
    n_init: int,
    random_state: Any,
    squares: NDArray[np.float64] | None = None,
) -> Fit:
    """The best of `n_init` runs, under the model's limits, metric and verbosity."""
    try:
        return Fit._make(
            bindings.fit(
                X,
                weights.values,
                k,
                start,
                min(n_init, sys.maxsize),
                min(model.max_iter, sys.maxsize),
                model.tol,
                as_random(random_state),
                model._threads(),
                model.metric == "cosine",
                model.refine,
                _print_progress(weights.restore) if model.verbose else None,
                squares,
            )
        )
    except Refusal as refusal:
        given = {"init": start} if isinstance(start, np.ndarray) else {}
        raise explain(refusal, X=X, **given) from None


def _print_progress(restore: Callable[[float], float]) -> Callable[..., None]:
    def listener(
        stage: int, iteration: int, moved: int, inertia: float, shift: float, tolerance: float
    ) -> None:
        if stage == Stage.SEEDED:
            print("Initialization complete")
        elif stage == Stage.ASSIGNED:
            print(f"Iteration {iteration}, inertia {restore(inertia)}, {moved} rows moved.")
        elif stage == Stage.REFINED:
            print(f"Refined to inertia {restore(inertia)}.")
        elif moved == 0:
            print(f"Converged at iteration {iteration}: strict convergence.")
        else:
            print(
                f"Converged at iteration {iteration}: "
                f"center shift {shift} within tolerance {tolerance}."
            )

    return listener

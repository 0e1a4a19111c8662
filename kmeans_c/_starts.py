"""From an estimator's `init` and `n_init` to what the engine starts from."""

import warnings
from collections.abc import Callable
from typing import Any

from ._base import OUR_FILES, CentreModel
from ._engine import bindings
from ._inputs import as_matrix, is_plain
from ._rows import Matrix, Rows, for_users

METHODS = {"k-means++", "farthest", "random"}

type Start = str | Matrix | Callable[[], Matrix]


def count_starts(model: CentreModel, when_random: int) -> int:
    """`when_random` is what "auto" gives to "random" or a function."""
    init, n_init = model.init, model.n_init
    if not isinstance(n_init, str) and (isinstance(init, str) or callable(init)):
        return int(n_init)
    if n_init not in ("auto", 1):
        warnings.warn(
            "Explicit initial center position passed: performing only one init in "
            f"{type(model).__name__} instead of n_init={n_init}.",
            RuntimeWarning,
            skip_file_prefixes=OUR_FILES,
        )
    return when_random if (init == "random" if isinstance(init, str) else callable(init)) else 1


def start_for(model: CentreModel, X: Rows, k: int, stream: Any) -> Start:
    """`stream` is the RandomState that a function gets."""
    init = model.init
    if isinstance(init, str):
        return init
    if callable(init):
        return lambda: checked_centres(model, init(for_users(X), k, random_state=stream), X, k)
    return checked_centres(model, init, X, k)


def draw_start(model: CentreModel, X: Rows, weights: Any, stream: Any) -> Matrix:
    """The centres that a fit would start from, for callers who own the loop."""
    k = model.n_clusters
    start = start_for(model, X, k, stream)
    if isinstance(start, str):
        return bindings.seed(X, weights, k, start, 0, stream.random_sample, model._threads())[0]
    return (start() if callable(start) else start).copy()


def checked_centres(model: CentreModel, centres: Any, X: Rows, k: int) -> Matrix:
    """Starting centres in the float type of X."""
    if callable(model.init) or not (is_plain(centres) and centres.dtype == X.dtype):
        centres = as_matrix(centres, "init", dtype=X.dtype, ensure_all_finite=True)
    if centres.shape != (k, X.shape[1]):
        what = f"clusters {k}" if len(centres) != k else f"features of the data {X.shape[1]}"
        raise ValueError(
            f"Invalid init: The shape of the initial centers {centres.shape} does not match "
            f"the number of {what}."
        )
    return model._for_metric(centres, "init")

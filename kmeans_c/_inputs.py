"""From what users pass to what the engine takes.

scikit-learn's validation costs more than a small fit. So input that is plainly right
passes at once, and all other input goes through scikit-learn. NaN and infinity are left
to the engine, which meets them in a pass that it makes anyway.
"""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Number
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array, check_random_state

from . import _runtime  # noqa: F401  (tells the engine the CPU quota)
from ._engine import bindings
from ._rows import Matrix, Rows, aligned, c_ordered, check_int32, from_scipy

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
AS_ROWS: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": FLOATS,
    "order": "C",
    "ensure_all_finite": False,
}


class Weights(NamedTuple):
    values: NDArray[np.float64] | None
    exponent: int = 0  # the user's weights are the values times 2 ** exponent
    factor: float = 1.0  # from squared distances to the metric's own

    def restore(self, inertia: float) -> float:
        """The inertia under the user's weights."""
        try:
            return math.ldexp(inertia * self.factor, self.exponent)
        except OverflowError:
            raise ValueError(
                "sample_weight is so large that the inertia is beyond the range of float64."
            ) from None


UNWEIGHTED = Weights(None)


def is_plain(X: Any) -> TypeGuard[Matrix]:
    """Whether the engine can read X as it is."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.dtype in FLOATS
        and X.size > 0
        and (flags := X.flags).c_contiguous
        and flags.aligned
    )


def as_rows(
    X: Any, threads: int = 0, name: str = "X", check: Callable[..., Any] | None = None
) -> Rows:
    """Dense or sparse rows. `check` is an estimator's `validate_data`."""
    if check is None and is_plain(X):
        return X
    with naming(name):
        if (values := _float_table(X)) is not None:
            if check:
                check(X, skip_check_array=True)
            return c_ordered(values, threads)
        X = check(X, **AS_ROWS) if check else check_array(X, input_name=name, **AS_ROWS)
        return from_scipy(X, threads) if issparse(X) else aligned(X)


def _float_table(X: Any) -> Matrix | None:
    """The values of an array or a pandas DataFrame that needs at most reordering."""
    pandas = sys.modules.get("pandas")
    if pandas and type(X) is pandas.DataFrame and X.size:
        dtypes = set(X.dtypes)
        if all(isinstance(it, np.dtype) and it.kind in "fiu" for it in dtypes):
            X = X.to_numpy() if np.result_type(*dtypes) in FLOATS else X
    return X if type(X) is np.ndarray and X.ndim == 2 and X.dtype in FLOATS and X.size else None


def as_matrix(values: Any, name: str, **options: Any) -> Matrix:
    """A dense array, such as centres."""
    with naming(name):
        values = check_array(values, input_name=name, **(AS_ROWS | options))
        return aligned(values.toarray() if issparse(values) else values)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Make sure that an error names the argument."""
    try:
        yield
    except ValueError as error:
        if name in str(error).split():
            raise
        raise ValueError(f"Invalid {name}: {error}") from None


def as_weights(sample_weight: Any, n: int) -> Weights:
    if sample_weight is None:
        return UNWEIGHTED
    if isinstance(sample_weight, Number):
        sample_weight = np.full(n, sample_weight)
    values: Any = sample_weight
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiu":
        values = aligned(values, np.float64)
    else:
        values = as_matrix(values, "sample_weight", dtype=np.float64, ensure_2d=False)
    if values.shape != (n,):
        raise ValueError(f"sample_weight.shape == {values.shape}, expected {(n,)}: one for a row.")
    least, most = values.min(), values.max()
    if not 0 <= least <= most < np.inf:
        bad = np.flatnonzero(~np.isfinite(values) | (values < 0))[0]
        found = "NaN" if np.isnan(values[bad]) else values[bad]
        raise ValueError(
            f"sample_weight must be finite and not negative, but row {bad} has {found}."
        )
    if most == 0:
        raise ValueError("sample_weight must contain at least one non-zero weight; all are zero.")
    exponent = bindings.weight_exponent(most)
    return Weights(np.ldexp(values, -exponent) if exponent else values, exponent)


def as_random(random_state: Any) -> int | Callable[[int], NDArray[np.float64]]:
    """A seed for the engine's own generator, or a function that draws uniform numbers."""
    if isinstance(random_state, int | Integral):
        return int(random_state)
    return check_random_state(random_state).random_sample  # type: ignore[no-any-return]


def is_plain_seed(random_state: Any) -> bool:
    return random_state is None or (type(random_state) is int and 0 <= random_state < 2**32)


def is_plain_count(value: Any) -> bool:
    return type(value) is int and value >= 1


def check_enough_rows(n: int, n_clusters: int) -> None:
    if n < n_clusters:
        raise ValueError(f"n_samples={n} should be >= n_clusters={n_clusters}.")
    check_int32(n_clusters, "n_clusters")

"""The engine only says that it refused some numbers. This finds out why, for the message."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ._engine.hooks import Refusal, Underflow
from ._rows import Csr, Rows, entries


@contextmanager
def explained(**arrays: Rows) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise explain(refusal, **arrays) from None


def explain(refusal: Refusal, **arrays: Rows) -> ValueError:
    """The arrays come under the names that the user knows."""
    names = " and ".join(arrays)
    if isinstance(refusal, Underflow):
        return ValueError(
            f"The values of {names} are out of range: they differ by less than 1e-135, so their "
            "squared distances underflow float64. Scale the data up."
        )
    largest = 0.0
    for name, rows in arrays.items():
        values = entries(rows)
        extreme = np.maximum(values.max(initial=0), -values.min(initial=0))
        if not np.isfinite(extreme):
            word = "NaN" if np.isnan(extreme) else "infinity"
            row = _row_of(rows, int((np.isnan if word == "NaN" else np.isinf)(values).argmax()))
            return ValueError(f"Input {name} contains {word}, first in row {row}.")
        largest = max(largest, float(extreme))
    return ValueError(
        f"The values of {names} are out of range: they reach {largest:.3g}, so their distances "
        "overflow. Scale the data down."
    )


def _row_of(rows: Rows, entry: int) -> int:
    if isinstance(rows, Csr):
        return int(np.searchsorted(rows.indptr, entry, side="right")) - 1
    return entry // int(rows.shape[1])

"""Labels of any type, as the metrics take them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from ._inputs import naming

type Codes = NDArray[np.int32]


def as_codes(labels: Any, n: int) -> Codes:
    """The clusters, numbered from 0."""
    if isinstance(labels, list | tuple) and len(set(map(type, labels))) > 1:
        labels = np.fromiter(labels, object)  # or NumPy would make 1 and "1" the same
    if type(labels) is not np.ndarray or labels.ndim != 1:
        with naming("labels"):
            labels = column_or_1d(np.asarray(labels), warn=True)
    if len(labels) != n:
        raise ValueError(
            f"Found input variables with inconsistent numbers of samples: X has {n} rows "
            f"and labels has {len(labels)}."
        )
    if labels.dtype == object:  # these need not be sortable
        numbers: dict[Any, int] = {}
        codes = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
        names = list(numbers)
    else:
        names, codes = np.unique(labels, return_inverse=True)
    if any(isinstance(name, float | np.floating) and np.isnan(name) for name in names):
        raise ValueError("Input labels contains NaN.")
    return codes.astype(np.int32)


def check_cluster_count(clusters: int, rows: float) -> None:
    if not 1 < clusters < rows:
        raise ValueError(
            f"Number of labels is {clusters}. Valid values are 2 to n_samples - 1 (inclusive)"
        )

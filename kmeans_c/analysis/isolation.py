"""Rows that lie far from all others. Three that lie together are a group, however far out."""

import numpy as np
from numpy.random import RandomState

from .._engine import bindings
from .._rows import Doubles, Indices
from .samples import SAMPLE, fit_quietly, nearest, some_of

_SUSPECTS = 300


def second_neighbours(rows: Doubles, X: Doubles) -> Doubles:
    """For some of the rows of X, the distance to their second nearest other row."""
    closest = np.full((len(rows), 3), np.inf)
    for block in np.array_split(X, 1 + len(X) * len(rows) // 2**22):
        distances = np.hstack([closest, bindings.transform(rows, np.ascontiguousarray(block), 0)])
        closest = np.partition(distances, 2, axis=1)[:, :3]
    return closest[:, 2]


def isolated_rows(X: Doubles, stream: RandomState) -> Indices:
    """Those far from their neighbours, beside both other rows' and the table's whole spread."""
    if len(X) < 6:
        return np.empty(0, np.intp)
    sample = X[some_of(len(X), SAMPLE, stream)]
    radii = np.linalg.norm(sample - np.median(sample, axis=0), axis=1)
    spread = np.sqrt(np.mean(np.minimum(radii, np.quantile(radii, 0.8, method="lower")) ** 2))
    usual = second_neighbours(sample[some_of(len(sample), _SUSPECTS, stream)], sample)
    spread *= 1 + np.log10(len(sample)) / 4  # more rows reach further into a cloud's thin edge
    limit = max(5 * np.median(usual), 3 * np.quantile(usual, 0.75), spread)
    suspects = _suspects(X, sample, limit, stream)
    if limit == 0 or len(suspects) == 0:
        return np.empty(0, np.intp)
    suspects = suspects[second_neighbours(X[suspects], sample) > limit]
    if len(suspects) == 0 or len(sample) == len(X):
        return suspects
    return suspects[second_neighbours(X[suspects], X) > limit]


def _suspects(X: Doubles, sample: Doubles, limit: float, stream: RandomState) -> Indices:
    """The rows farthest from any well-filled part of the table."""
    if len(X) <= _SUSPECTS:
        return np.arange(len(X))
    rough = fit_quietly(sample, 30, max_iter=5, random_state=stream)
    squares = nearest(X, rough.cluster_centers_[np.bincount(rough.labels_, minlength=30) > 5])[1]
    farthest = np.sort(np.argpartition(squares, -_SUSPECTS)[-_SUSPECTS:])
    return farthest[squares[farthest] > limit**2 / 4]


def isolated_values(values: Doubles) -> Indices:
    """The same in one column, where a typo stands out more than it does among all of them."""
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    if len(ordered) < 6:
        return np.empty(0, np.intp)
    trim = max(1, len(ordered) // 200)
    limit = 4 * ordered[trim:-trim].std()
    ends = np.concatenate([ordered[:50], ordered[50:][-50:]])
    lonely = np.sort(abs(ends[:, None] - ends), axis=1)[:, 2] > limit
    return np.flatnonzero(np.isin(values, ends[lonely & (limit > 0)]))

"""From columns of numbers to the rows that are clustered: scaled, filled in, and free of strays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from .._rows import Doubles
from .isolation import isolated_rows, isolated_values
from .samples import SAMPLE, fit_quietly, nearest, some_of

_SKEWED = 2
_BLOCK = 8192


class Feature(NamedTuple):
    name: Any
    knee: float | None  # the value is first asinh(x / knee): linear below it, logarithmic above
    mean: float
    deviation: float


def fit_feature(name: Any, values: Doubles, asinh: bool | None) -> Feature:
    """With None, the skew decides."""
    values = values[~np.isnan(values)]
    if len(values) == 0 or np.ptp(values) == 0:
        return Feature(name, None, float(values[0]) if len(values) else 0.0, 1.0)
    knee = None
    mean, deviation, skew = _moments(values)
    if abs(skew) > _SKEWED if asinh is None else asinh:
        knee = float(np.median(abs(values[values != 0])))
        mean, deviation, _ = _moments(np.arcsinh(values / knee))
    return Feature(name, knee, mean, deviation)


def _moments(values: Doubles) -> tuple[float, float, float]:
    unit = abs(values).max()  # so that no power overflows
    mean = (values / unit).mean()
    gaps = values / unit - mean
    squares = gaps * gaps
    deviation = np.sqrt(squares.mean())
    return (
        float(mean * unit),
        float(deviation * unit),
        float((squares * gaps).mean() / deviation**3),
    )


@np.errstate(over="ignore")  # what overflows is clipped, and is far from every centre
def scaled(features: list[Feature], columns: list[Doubles]) -> Doubles:
    rows = np.empty((len(columns[0]), len(features)))
    for start in range(0, len(rows), _BLOCK):  # which stays in cache for all the columns
        block = rows[start : start + _BLOCK]
        for j, (_, knee, mean, deviation) in enumerate(features):
            values = columns[j][start : start + _BLOCK]
            block[:, j] = ((np.arcsinh(values / knee) if knee else values) - mean) / deviation
        block.clip(-1e100, 1e100, out=block)
    return rows


def place(rows: Doubles, centres: Doubles) -> tuple[NDArray[np.int32], Doubles]:
    """Each row's nearest centre and its squared distance, by the cells that it has."""
    gaps = np.isnan(rows)
    if not gaps.any():
        return nearest(rows, centres)
    labels, squares = nearest(np.where(gaps, 0, rows), centres)
    partial = np.flatnonzero(gaps.any(axis=1))
    for block in np.array_split(partial, 1 + len(partial) * centres.size // 2**21):
        each = np.nansum((rows[block, None] - centres) ** 2, axis=2)
        labels[block], squares[block] = each.argmin(axis=1), each.min(axis=1)
    return labels, squares


def filled(rows: Doubles, stream: RandomState) -> Doubles:
    """With each gap filled from similar rows. A column's mean would make a false group."""
    gaps = np.isnan(rows)
    if not gaps.any():
        return rows
    picks = some_of(len(rows), SAMPLE, stream)
    sample, holes = np.nan_to_num(rows[picks]), gaps[picks]
    whole = ~holes.any(axis=1)
    k = int(np.clip(len(picks) // 3, 1, 40))
    trusted = np.where(whole, 1, 1e-3)
    for _ in range(3):
        centres: Any = fit_quietly(
            sample, k, trusted, max_iter=10, random_state=stream
        ).cluster_centers_
        sample = np.where(holes, centres[place(rows[picks], centres)[0]], sample)
        trusted = np.where(whole, 1, 0.5)
    rows, partial = rows.copy(), gaps.any(axis=1)
    rows[gaps] = centres[place(rows[partial], centres)[0]][gaps[partial]]
    return rows


def prepare(
    names: list[Any],
    columns: list[Doubles],
    asinh: list[bool | None],
    isolate: bool,
    stream: RandomState,
) -> tuple[list[Feature], Doubles, NDArray[np.bool_]]:
    """The features, all rows under them, and which rows are isolated.

    One typo can make a column look skewed, or hide another. So the features are fitted again
    without the rows found.
    """
    isolated = np.zeros(len(columns[0]), bool)
    for turn in range(3):
        kept = np.flatnonzero(~isolated)
        features = list(
            map(fit_feature, names, (values[kept] for values in columns), asinh, strict=True)
        )
        rows = scaled(features, columns)
        if not isolate or turn == 2:
            break
        rest = rows[kept] if turn else rows
        found = np.concatenate([isolated_values(values) for values in rest.T])
        found = kept[np.union1d(found, isolated_rows(filled(rest, stream), stream))]
        if not 0 < len(found) <= max(1, len(rows) // 10) - isolated.sum():
            break
        isolated[found] = True
    return features, rows, isolated

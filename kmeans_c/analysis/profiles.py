"""Describing segments in the table's own terms."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._rows import Doubles
from .columns import Column
from .numbers import as_text, is_missing

_NOTABLE = 0.4  # standard deviations from the mean


def profile_of(columns: list[Column], labels: NDArray[np.int32], names: list[str]) -> pd.DataFrame:
    """A row for each segment. Isolated rows are in none."""
    k, placed = len(names), labels >= 0
    taken = {column.name for column in columns}
    size, name = (free_name(own, taken) for own in ("size", "name"))
    profile: dict[Any, Any] = {size: np.bincount(labels[placed], minlength=k), name: names}
    for column in columns:
        if column.values is not None and column.kind != "flag":
            known = placed & ~np.isnan(column.values)
            counts = np.bincount(labels[known], minlength=k)
            totals = np.bincount(labels[known], column.values[known], k)
            profile[column.name] = totals / np.where(counts, counts, np.nan)
        else:
            profile[column.name] = _commonest(column, labels, k)
    return pd.DataFrame(profile).rename_axis("segment")


def free_name(name: str, taken: Any) -> str:
    """Our own columns give way to the user's."""
    while name in taken:
        name = "new_segment" if name == "segment" else f"segment_{name}"
    return name


def _commonest(column: Column, labels: NDArray[np.int32], k: int) -> list[str | None]:
    codes, texts = pd.factorize(as_text(column.cells), sort=True)
    known = ~is_missing(pd.Series(texts))[codes]
    counts = (np.bincount(codes[known & (labels == c)]) for c in range(k))
    return [texts[count.argmax()] if len(count) else None for count in counts]


def names_for(centres: Doubles, features: list[Any]) -> list[str]:
    """From what sets each segment apart, at more length where two would be alike."""

    def name(centre: Doubles, most: int, notable: float, graded: bool) -> str:
        order = np.argsort(-abs(centre).round(6), kind="stable")[:most]
        return ", ".join(
            f"{'very ' if graded and abs(centre[j]) > 1.25 else ''}"
            f"{'high' if centre[j] > 0 else 'low'} "
            f"{features[j] if isinstance(features[j], str) else f'column {features[j]}'}"
            for j in order
            if abs(centre[j]) > notable
        )

    names = [""] * len(centres)
    for style in (2, _NOTABLE, False), (3, _NOTABLE, True), (4, _NOTABLE / 2, True):
        counts = Counter(names)
        names = [
            old if old and counts[old] == 1 else name(centre, *style) or "near average"
            for old, centre in zip(names, centres, strict=True)
        ]
    counts = Counter(names)
    return [old if counts[old] == 1 else f"{old} ({c})" for c, old in enumerate(names)]

"""segment: from a raw table to profiled segments."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from .._rows import Doubles, Indices
from .choice import Choice, choose_k
from .columns import Column, find_columns, read_columns
from .diagnosis import Finding, Findings, structure
from .display import listed, number
from .features import Feature, filled, place, prepare
from .files import Reading, Table, as_table
from .profiles import free_name, names_for, profile_of
from .samples import SAMPLE, coreset, fit_quietly, reduced
from .segmenter import Segmenter, label
from .valleys import MOST_FEATURES

_ALIKE = 0.95  # the correlation of near duplicates
_TYPICAL = 3
_PROFILED = ("number", "flag", "date", "text")


@dataclass(repr=False, eq=False)
class Segmentation(Segmenter):
    """What `segment` found.

    Attributes
    ----------
    labels : ndarray of int32
        One for each row, in order. Segment 0 is the largest, and -1 marks an isolated row.
    k : int
    profile : DataFrame
        For each segment its size, its name, and each column's mean or commonest value.
    typical : DataFrame
        The rows nearest to each centre, as they were given.
    isolated : ndarray of int
        The positions of the rows that were kept out of the fit.
    findings : list of Finding
    choice : Choice
        The sweep of k, on the prepared rows.
    decisions : list of str
        What was done with each column, and with the file.
    """

    labels: NDArray[np.int32]
    choice: Choice
    typical: pd.DataFrame
    table: Table
    rows: Doubles  # as clustered

    @property
    def isolated(self) -> Indices:
        return np.flatnonzero(self.labels < 0)

    def plot(self, ax: Any = None) -> Any:
        """Draw the rows and the centres in two dimensions. Returns the axes."""
        from .plots import Plane, new_figure

        placed = self.labels >= 0
        ax = ax or new_figure(6, 4.5).subplots()
        return Plane(self.rows[placed], self._names()).draw(ax, self.labels[placed], self.centers)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report, one page that needs nothing else."""
        from .report import write_report

        write_report(self, path)

    def _names(self) -> list[str]:
        return [str(feature.name) for feature in self.features]

    def _inputs(self) -> list[Path]:
        return [self.table.path] if self.table.path else []


def segment(
    table: Any,
    k: int | None = None,
    columns: Iterable[Any] | None = None,
    random_state: int | RandomState | None = 0,
    *,
    exclude: Iterable[Any] = (),
    asinh: Iterable[Any] | None = None,
    isolate: bool = True,
    progress: Callable[[str], object] = lambda _: None,
    **reading: Unpack[Reading],
) -> Segmentation:
    """Prepare a table's columns, choose k, fit, diagnose, and describe the segments.

    Parameters
    ----------
    table : pandas or polars DataFrame, array, or the path of a CSV, TSV, xlsx, Parquet or .npy
    k : int, default=None
        By default `choose_k`'s.
    columns : list, default=None
        Cluster by exactly these. By default, all numbers but ids, flags, dates and constants.
    random_state : int, RandomState or None, default=0
    exclude : list, default=()
        Columns to keep out of the fit.
    asinh : list, default=None
        The columns to compress. By default those with a skew above 2.
    isolate : bool, default=True
        Whether to keep rows that are far from all others out of the fit, and label them -1.
    progress : callable, default=None
        Is told the name of each stage.
    decimal, header, separator, sheet
        These settle a file that is ambiguous: "." or ","; the header's row from 1, or 0 for
        none; the character between cells; a sheet's name.

    Returns
    -------
    Segmentation
    """
    if k is not None and (not isinstance(k, Integral) or isinstance(k, bool) or k < 1):
        raise ValueError(f"k must be a whole number of 1 or more, got {k!r}.")
    stream = check_random_state(random_state)
    progress("Reading the table")
    source = as_table(table, reading)
    every = read_columns(source)
    used = _used(every, columns, exclude)
    if len(source.cells) < 3:
        raise ValueError(f"The table has {len(source.cells)} rows; segmenting needs at least 3.")

    progress("Preparing the columns")
    compressed = None if asinh is None else {column.name for column in find_columns(every, asinh)}
    names = [column.name for column in used]
    features, raw, isolated = prepare(
        names,
        [column.values for column in used if column.values is not None],
        [None if compressed is None else name in compressed for name in names],
        isolate,
        stream,
    )
    fitted = ~isolated & ~np.isnan(raw).all(axis=1)
    known = raw if fitted.all() else raw[fitted]
    rows = fitting = filled(known, stream)
    if len(fitting) < len(raw):
        rows = np.nan_to_num(raw)
        rows[fitted] = fitting

    if not np.ptp(fitting, axis=0).any():
        others = ", but for the isolated (see isolate)" if isolated.any() else ""
        raise ValueError(f"All rows are the same in {listed([*map(repr, names)])}{others}.")

    progress("Choosing k")
    choice = choose_k(fitting, random_state=stream)
    centres = choice.model.cluster_centers_ if k is None else _fit(fitting, int(k), stream)
    centres = _by_size(centres, known)
    reach = _reach(raw, centres, isolated) if isolate else None
    labels = label(raw, centres, reach)

    progress("Checking the result")
    kept = np.flatnonzero(fitted)
    findings = Findings(_strays(labels, every))
    findings += structure(reduced(rows, MOST_FEATURES), labels, kept, stream, choice.verdict)
    findings += _duplicates(fitting, names)
    by_name = {feature.name: feature for feature in features}
    profiled = [column for column in every if column.kind in _PROFILED or column.name in by_name]
    return Segmentation(
        columns=list(source.cells.columns),
        features=features,
        centers=centres,
        reach=reach,
        verdict=choice.verdict,
        profile=profile_of(profiled, labels, names_for(centres, names)),
        findings=findings,
        decisions=[*source.notes, *(_decision(it, by_name.get(it.name)) for it in every)],
        labels=labels,
        choice=choice,
        typical=_typical(source.cells, raw, labels, centres),
        table=source,
        rows=rows,
    )


def _used(
    every: list[Column], wanted: Iterable[Any] | None, exclude: Iterable[Any]
) -> list[Column]:
    barred = {column.name for column in find_columns(every, exclude)}
    if wanted is None:
        chosen = [column for column in every if column.kind == "number"]
    else:
        chosen = list({column.name: column for column in find_columns(every, wanted)}.values())
    for column in chosen:
        if column.values is None or np.isnan(column.values).all():
            raise ValueError(f"Column {column.name!r} holds no numbers, so it can't be clustered.")
    if not (used := [column for column in chosen if column.name not in barred]):
        kinds = listed([f"{column.name!r} ({column.kind})" for column in every])
        raise ValueError(f"There is no column of numbers to segment by. The table has {kinds}.")
    return used


def _fit(rows: Doubles, k: int, stream: RandomState) -> Doubles:
    if k > len(rows):
        raise ValueError(f"k={k} is more than the {len(rows)} rows that can be fitted.")
    core, weights = coreset(rows, stream) if 20 * k < SAMPLE else (rows, None)
    starts = 5 if len(rows) * k < 50_000 else 1
    model = fit_quietly(core, k, weights, n_init=starts, refine=True, random_state=stream)
    model = fit_quietly(rows, k, init=model.cluster_centers_)
    if (found := np.count_nonzero(np.bincount(model.labels_))) < k:
        raise ValueError(f"k={k} is more than the {found} distinct rows.")
    return np.asarray(model.cluster_centers_, np.float64)


def _by_size(centres: Any, rows: Doubles) -> Doubles:
    """Largest first, and equal ones by their centres, so that a rerun numbers them the same."""
    sizes = np.bincount(place(rows, centres)[0], minlength=len(centres))
    return np.asarray(centres[np.lexsort([*centres.T[::-1].round(9), -sizes])], np.float64)


def _reach(rows: Doubles, centres: Doubles, isolated: NDArray[np.bool_]) -> float:
    """Well past the fitted rows, but short of the isolated, so that `predict` gives `labels`."""
    distances = np.sqrt(place(rows, centres)[1])
    farthest = distances[~isolated].max()
    beyond = distances[isolated & (distances > farthest)].min(initial=np.inf)
    generous = max(2 * farthest, 2 * np.sqrt(rows.shape[1]))
    return float(max(farthest, min(generous, 0.999 * beyond)))


def _strays(labels: NDArray[np.int32], columns: list[Column]) -> Iterator[Finding]:
    rows = np.flatnonzero(labels < 0)
    if len(rows):
        key = next((column for column in columns if column.kind == "id"), None)
        shown = (key.cells if key else columns[0].cells.index.to_series()).iloc[rows].tolist()
        who = f"{key.name if key else 'row'} {listed(shown)}"
        message = (
            f"Isolated: {who}. Far from all other rows, so kept out of the fit and labelled -1. "
            "Check for typing errors, or treat as special cases."
        )
        yield Finding("outliers", message, rows)


def _duplicates(rows: Doubles, names: list[Any]) -> Iterator[Finding]:
    sample = rows[:: 1 + len(rows) // SAMPLE]
    varied = np.flatnonzero(np.ptp(sample, axis=0))
    if len(varied) < 2:
        return
    units = sample.T[varied] - sample.mean(axis=0)[varied, None]
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    blocks = np.array_split(units, 1 + len(units) ** 2 // 2**22)  # never all pairs at once
    left = np.ones(len(units), bool)
    for correlations in (row for block in blocks for row in block @ units.T):
        members = np.flatnonzero(left & (abs(correlations) > _ALIKE))
        left[members] = False
        if len(members) > 1:
            columns = [names[varied[j]] for j in members]
            message = (
                f"{listed([repr(name) for name in columns])} say nearly the same thing, so it "
                f"counts {len(columns)} times. Unless that is meant, exclude all but one."
            )
            yield Finding("duplicates", message, columns=columns)


def _decision(column: Column, feature: Feature | None) -> str:
    if feature is None:
        use = "in the profile only" if column.kind in _PROFILED else "left out"
        said = f"{'excluded' if column.kind == 'number' else column.kind}, so {use}"
    elif feature.knee:
        said = f"compressed by asinh(x / {number(feature.knee)}) against skew, then standardised"
    else:
        said = "standardised"
    if feature and column.values is not None and (gaps := np.isnan(column.values).sum()):
        said += f"; {gaps:,} missing, and those rows placed by their other cells"
    if len(column.dirty):
        said += f"; {column.complaint()}"
    return f"{column.name}: {said}."


def _typical(
    cells: pd.DataFrame, rows: Doubles, labels: NDArray[np.int32], centres: Doubles
) -> pd.DataFrame:
    remoteness = pd.Series(place(rows, centres)[1] + 1e6 * np.isnan(rows).any(axis=1))
    nearest = (remoteness[labels == c].nsmallest(_TYPICAL).index for c in range(len(centres)))
    positions = np.concatenate(list(nearest))
    typical = cells.iloc[positions].copy()
    typical.insert(0, free_name("segment", cells.columns), labels[positions])
    return typical

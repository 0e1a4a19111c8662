"""diagnose: the signs that k-means is the wrong tool for these rows, and what to do."""

import html
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_random_state

from .._labels import Codes, as_codes
from .._rows import Doubles, Indices
from .display import listed, number, printable
from .isolation import isolated_rows, second_neighbours
from .opinions import (
    border_density,
    dense_regions,
    has_curved_groups,
    means_of,
    mixture_agreement,
    small_group,
)
from .samples import SAMPLE, checked, column_names, nearest, reduced, some_of
from .valleys import MOST_FEATURES, Verdict, smoothed, verdict_on

_DENSE_BORDER = 0.45
_EMPTY_BORDER = 0.03
_AGREEMENT = 0.9
_OPINION_ROWS = 3000
_LEAST_ROWS = 30  # to judge shapes by


@dataclass(repr=False, eq=False)
class Finding:
    """One thing that is wrong, or worth knowing.

    Attributes
    ----------
    kind : {"shape", "sizes", "outliers", "scale", "continuum", "duplicates"}
    message : str
        What was seen, and what to do.
    rows : ndarray of int
        The positions of the rows concerned, from 0.
    columns : list
        The names, or else the positions, of the columns concerned.
    second_opinion : ndarray or None
        For "shape" and "sizes", each row's label by HDBSCAN; -1 is noise.
    """

    kind: Literal["shape", "sizes", "outliers", "scale", "continuum", "duplicates"]
    message: str
    rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    columns: list[Any] = field(default_factory=list)
    second_opinion: NDArray[np.intp] | None = None

    def __repr__(self) -> str:
        return textwrap.fill(f"{self.kind}: {printable(self.message)}", 100, subsequent_indent="  ")

    def _repr_html_(self) -> str:
        return f"<p><b>{html.escape(self.kind)}</b>: {html.escape(self.message)}</p>"


class Findings(list[Finding]):
    """A list that shows itself."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or "No findings."

    def _repr_html_(self) -> str:
        return "".join(finding._repr_html_() for finding in self) or "<p>No findings.</p>"


def diagnose(X: Any, labels: Any, random_state: int | RandomState | None = 0) -> Findings:
    """Look for signs that a k-means clustering misleads.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows as they were clustered. Shapes are judged on a sample of up to 20,000.
    labels : array-like of shape (n_samples,)
    random_state : int, RandomState or None, default=0

    Returns
    -------
    list of Finding
        Empty when all is well.
    """
    rows, stream = checked(X), check_random_state(random_state)
    codes = as_codes(labels, rows.shape[0])
    findings = Findings()
    view = reduced(rows, MOST_FEATURES)
    stray = _outliers(view, codes, stream)
    kept = np.delete(np.arange(len(codes)), stray)
    if len(stray):
        message = (
            f"{len(stray):,} of the rows (at {listed(stray.tolist())}) lie far from the rest, and "
            "drag or take a centre. Check them for errors, or leave them out and fit again."
        )
        findings.append(Finding("outliers", message, stray))
    if not issparse(rows):  # a sparse matrix's columns are counts on one scale
        picks = kept[some_of(len(kept), SAMPLE, stream)]
        findings += _scale(rows[picks], codes[picks], column_names(X, rows.shape[1]))
    findings += structure(view, codes, kept, stream)
    return findings


def _outliers(X: Doubles, codes: Codes, stream: RandomState) -> Indices:
    centres, squares = means_of(X, codes)
    sizes = np.bincount(codes)
    lone = sizes[codes] < 3  # an outlier that has taken a centre is at no distance from it
    limit = 100 * np.quantile(squares, 0.95)
    if lone.any() and not lone.all():
        squares[lone] = nearest(X[lone], centres[sizes >= 3])[1]
    far = np.flatnonzero((squares > limit) & (limit > 0))
    if 0 < len(far) <= 2000:  # those with close neighbours are a group that was swallowed
        far = far[second_neighbours(X[far], X[far]) ** 2 > limit / 25]
    lonely = isolated_rows(X, stream)  # which the members of a small, loose cluster can be too
    return np.union1d(far, lonely[squares[lonely] > limit / 25])


def _scale(X: Any, codes: Codes, names: list[Any]) -> Iterator[Finding]:
    """Groups that lie apart along a column widen it too, so it must be wide within them also."""
    X, codes = np.asarray(X, np.float64), as_codes(codes, len(codes))
    overall = (X - X[0]).std(axis=0)
    within = (X - means_of(X, codes)[0][codes]).std(axis=0)
    if np.count_nonzero(overall) < 2:
        return
    # Among many columns, some are bound to be nearly constant.
    rank = np.count_nonzero(overall) // 4 if np.count_nonzero(overall) > 12 else 0
    narrow = [np.sort(spread[overall > 0])[rank] for spread in (overall, within)]
    wide = np.flatnonzero((overall > 10 * narrow[0]) & (within >= 2.5 * narrow[1]))
    if len(wide):
        columns = [names[j] for j in wide[np.argsort(-overall[wide], kind="stable")]]
        message = (
            f"Column {columns[0]!r} dominates: it varies {number(overall[wide].max() / narrow[0])} "
            "times as much as the narrow columns, which then hardly count. Unless that is meant, "
            "standardise the columns and fit again."
        )
        yield Finding("scale", message, columns=columns)


def structure(
    X: Doubles, codes: Codes, kept: Indices, stream: RandomState, verdict: Verdict | None = None
) -> Iterator[Finding]:
    """Whether there are groups among the `kept` rows, and whether the clusters follow them."""
    picks = kept[some_of(len(kept), SAMPLE, stream)]
    if len(picks) < _LEAST_ROWS:
        return
    sample, labels = smoothed(X[picks], stream), as_codes(codes[picks], len(picks))
    k = int(labels.max()) + 1
    verdict = verdict or verdict_on(sample, [k], stream)
    few = some_of(len(picks), max(_OPINION_ROWS, 200 * k // X.shape[1]), stream)
    # A small cluster can show no valley, and still lie well clear of the rest.
    if verdict == "continuum" and k > 1 and border_density(sample, labels) < _EMPTY_BORDER:
        verdict = "groups"
    if verdict != "continuum" and (k == 1 or _follow_groups(sample, labels, few)):
        return
    small = picks[small_group(sample, labels, stream)] if k > 1 else picks[:0]
    if verdict == "continuum" and not len(small) and not has_curved_groups(sample, labels):
        message = (
            "The rows form one cloud, with no gaps between the clusters. Use them as convenient "
            "slices, and don't present them as natural groups."
        )
        yield Finding("continuum", message)
        return

    asked = np.union1d(picks[few], small)
    opinion = dense_regions(X[asked], k)[nearest(X, X[asked])[0]]
    if len(small):
        message = (
            f"A small group, of {len(small):,} rows in {len(picks):,}, was swallowed while a large "
            "one was split, since k-means favours clusters of like size. Use the second opinion "
            "(HDBSCAN) or a Gaussian mixture, or raise k."
        )
        yield Finding("sizes", message, small, second_opinion=opinion)
        return
    message = (
        "Borders between the clusters run through dense regions: the groups are not round and "
        f"apart, or k is wrong. Compare the second opinion (HDBSCAN, {opinion.max() + 1} groups), "
        "or try another k or a Gaussian mixture."
    )
    yield Finding("shape", message, _disputed(codes, opinion), second_opinion=opinion)


def _follow_groups(X: Doubles, codes: Codes, few: Indices) -> bool:
    return (
        border_density(X, codes) <= _DENSE_BORDER
        and mixture_agreement(X[few], as_codes(codes[few], len(few))) >= _AGREEMENT
    )


def _disputed(codes: Codes, opinion: NDArray[np.intp]) -> Indices:
    """The rows whose cluster is not that of most of their group."""
    disputed = np.zeros(len(codes), bool)
    for group in range(opinion.max() + 1):
        members = (opinion == group) & (codes >= 0)
        if members.any():
            disputed |= members & (codes != np.bincount(codes[members]).argmax())
    return np.flatnonzero(disputed)

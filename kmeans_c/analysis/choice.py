"""choose_k: sweep k, and say what the data supports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from .._extras import needs_extra
from .._kmeans import KMeans
from .._rows import Doubles, Indices
from .._silhouette import silhouette_score
from .criteria import best_for_groups, elbow_of, peaks_of
from .display import Shown, listed
from .samples import checked, fit_quietly, reduced, some_of
from .sweep import Scores, Sweep, variance_ratio
from .valleys import LIKELY, MOST_FEATURES, Verdict, shows_groups, smoothed, verdict_on

USUAL = 10
MOST = 150
_MARGIN = 3  # ks that must follow the best for it not to be at the edge
_SCOUTED_ROWS = 5000

MEANINGS: dict[str, str] = {
    "groups": "The rows form separate groups.",
    "continuum": "The rows form one cloud: the segments are useful slices, not natural groups.",
    "unclear": "There are too few rows to tell whether they form groups or one cloud.",
}


@dataclass(repr=False, eq=False)
class Choice(Shown):
    """What `choose_k` found.

    Attributes
    ----------
    k : int
        The recommended number of clusters, 2 or more.
    model : KMeans
        Fitted with that k.
    verdict : {"groups", "continuum", "unclear"}
    table : DataFrame
        k, inertia, silhouette and calinski_harabasz, indexed by k.
    elbow : int or None
        None when the curve has no real bend.
    silhouette_k : int
    runners_up : list of int
        Empty when the criteria agree.
    agreement : str
        A sentence on whether they do.
    sample_size : int or None
        The rows that the silhouette is of, if not all.
    """

    k: int
    model: KMeans
    verdict: Verdict
    table: pd.DataFrame
    elbow: int | None
    silhouette_k: int
    runners_up: list[int]
    agreement: str
    sample_size: int | None
    silhouettes: Doubles = field(doc="At the chosen k, of the `sampled` rows.")
    sampled: Indices

    def plot(self) -> Any:
        """Draw the elbow and silhouette curves and each row's silhouette. Returns the figure."""
        with needs_extra("analysis", "plot"):
            from .plots import draw_choice, new_figure

        return draw_choice(self, new_figure(11, 3.4))

    def _sentences(self) -> list[str]:
        said = [f"k = {self.k}. {MEANINGS[self.verdict]}", self.agreement]
        if self.sample_size:
            said.append(f"The silhouette is that of a sample of {self.sample_size:,} rows.")
        return said

    def _frame(self) -> pd.DataFrame:
        return self.table[(self.table["k"] - self.k).abs().rank(method="first") <= 12]


def choose_k(
    X: Any,
    ks: Iterable[int] | None = None,
    random_state: int | RandomState | None = 0,
    *,
    metric: str = "euclidean",
) -> Choice:
    """Recommend a number of clusters, and say whether the rows form groups at all.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    ks : iterable of int, default=None
        By default 1 to 10, and on up to 150 where there are signs of more groups.
    random_state : int, RandomState or None, default=0
    metric : {"euclidean", "cosine"}, default="euclidean"

    Returns
    -------
    Choice
    """
    rows, stream = checked(X), check_random_state(random_state)
    if (n := rows.shape[0]) < 3:
        raise ValueError(f"X has {n} rows; choosing k needs at least 3.")
    ks = None if ks is None else _checked_ks(ks, n)
    tried = ks or list(range(1, min(USUAL, max(n // 2, 2)) + 1))
    sweep = Sweep(rows, metric, stream)
    if sweep.total == 0:
        raise ValueError("All rows of X are the same, so there is no k to choose.")
    view = _view_of(sweep, stream)
    if ks is None:
        tried += _go_further(sweep, view, stream)

    table = _table(sweep, tried)
    if table["silhouette"].isna().all():
        raise ValueError(f"X has too few distinct rows for any of ks={tried}.")
    k, by_silhouette = best_for_groups(table), peaks_of(table["silhouette"])[0]
    elbow = elbow_of(table, view.shape[1])
    verdict = verdict_on(view, [k, by_silhouette, elbow or k], stream)
    if verdict == "continuum":
        k, elbow = _best_for_slices(table), None
    while (
        verdict == "groups"
        and (k + 1 in tried if ks else k < _most_for(view))
        and (elbow == k + 1 or _hides_groups(sweep, k, view, stream))
    ):
        k += 1
        if ks is None:
            tried = sorted({*tried, k, k + 1})
            table = _table(sweep, tried)
    model = sweep.model(k)
    if all(isinstance(name, str) for name in getattr(X, "columns", [0])):
        model.feature_names_in_ = np.array(X.columns, object)
    runners_up, agreement = _compare(k, table, elbow)
    return Choice(
        k=k,
        model=model,
        verdict=verdict,
        table=table,
        elbow=elbow,
        silhouette_k=by_silhouette,
        runners_up=runners_up,
        agreement=agreement,
        sample_size=len(sweep.sampled) if len(sweep.sampled) < n else None,
        silhouettes=sweep.silhouettes[k],
        sampled=sweep.sampled,
    )


def _checked_ks(ks: Any, n: int) -> list[int]:
    given: list[Any] = list(ks) if isinstance(ks, Iterable) else [None]
    if not all(isinstance(k, Integral) and 1 <= int(k) <= n for k in given):
        raise ValueError(f"ks must be a list of whole numbers from 1 to the {n} rows, got {ks!r}.")
    if max(given, default=1) == 1:
        raise ValueError(f"ks must include a k of 2 or more, got {ks!r}.")
    return sorted(set(map(int, given)))


def _view_of(sweep: Sweep, stream: RandomState) -> Doubles:
    """The rows in which to look for valleys."""
    rows = normalize(sweep.sample) if sweep.metric == "cosine" else sweep.sample
    return smoothed(reduced(rows, MOST_FEATURES), stream)


def _table(sweep: Sweep, ks: list[int]) -> pd.DataFrame:
    table = pd.DataFrame([sweep.add(k) for k in ks], ks, Scores._fields)
    table.insert(0, "k", ks)
    return table


def _most_for(view: Doubles) -> int:
    return min(MOST, len(view) // 4)


def _hides_groups(sweep: Sweep, k: int, view: Doubles, stream: RandomState) -> bool:
    """Whether one more cluster would part two groups. Scores can miss two that lie close."""
    if np.isnan(sweep.add(k + 1).silhouette):
        return False
    coarse, fine = sweep.labels[k], sweep.labels[k + 1]
    shared = np.bincount(coarse * (k + 1) + fine, minlength=k * (k + 1)).reshape(k, k + 1)
    split = np.sort(shared, axis=1)[:, -2].argmax()
    return shows_groups(view[coarse == split], 2, stream, LIKELY)


def _go_further(sweep: Sweep, view: Doubles, stream: RandomState) -> list[int]:
    """Sweep past the usual ks as far as there are signs of groups, and return the ks added."""
    last, most = USUAL, _most_for(view)
    if most <= USUAL or _table(sweep, list(range(1, last + 1)))["inertia"].min() == 0:
        return []
    goal = _scout(view[some_of(len(view), _SCOUTED_ROWS, stream)], most, stream)
    while True:
        last = max(last, min(goal, most))
        best = best_for_groups(_table(sweep, list(range(1, last + 1))))
        if last >= most or best + _MARGIN <= last or not shows_groups(view, best, stream):
            return list(range(USUAL + 1, last + 1))
        goal = best + _MARGIN


def _scout(X: Doubles, most: int, stream: RandomState) -> int:
    """Many groups can look like one cloud at small k. So try ever larger ks, roughly."""
    ks = np.unique(np.geomspace(2, max(most, 2), 18).round().astype(int)).tolist()
    total, scores = float(X.var(axis=0).sum() * len(X)), []
    for k in ks:
        model = fit_quietly(X, k, random_state=stream)
        silhouette = silhouette_score(X, model.labels_) if model.labels_.any() else np.nan
        scores.append((silhouette, variance_ratio(total, model.inertia_, len(X), k)))
    best = best_for_groups(pd.DataFrame(scores, ks, Scores._fields[1:]))
    if best < USUAL - _MARGIN or not shows_groups(X, best, stream):
        return USUAL
    return int(ks[min(ks.index(best) + 1, len(ks) - 1)])


def _best_for_slices(table: pd.DataFrame) -> int:
    """Any k slices a cloud, so the best of those few enough to be of use."""
    scored = table.dropna()
    few = scored[scored["k"] <= max(USUAL, scored["k"].min())]
    return int(few["silhouette"].idxmax())


def _compare(k: int, table: pd.DataFrame, elbow: int | None) -> tuple[list[int], str]:
    votes = {
        "the silhouette": peaks_of(table["silhouette"])[0],
        "Calinski-Harabasz": peaks_of(table["calinski_harabasz"])[0],
    }
    if elbow:
        votes = {"the elbow": elbow} | votes
    if k not in votes.values():
        votes = {"the rows' density": k} | votes
    no_elbow = "" if elbow else " The inertia curve has no elbow."
    others = [vote for vote in dict.fromkeys(votes.values()) if vote != k]
    if not others:
        return [], f"The criteria agree: {listed(list(votes))} say {k}.{no_elbow}"
    each = listed([f"{name} says {vote}" for name, vote in votes.items()])
    also = listed([str(other) for other in others])
    return others, f"The criteria disagree: {each}. Also consider {also}.{no_elbow}"

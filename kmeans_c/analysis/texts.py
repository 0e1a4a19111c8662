"""cluster_texts: group texts by their style, or by their topic."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.utils import check_random_state

from .._engine import bindings
from .._inputs import as_rows
from .._kmeans import KMeans
from .._labels import as_codes
from .._rows import Doubles
from .choice import Choice, choose_k
from .criteria import peaks_of
from .display import Shown, listed
from .samples import fit_quietly

_WORD = r"[^\W\d_]+"
_COMMON_WORDS = 200
_TELLING = 8


@dataclass(repr=False, eq=False)
class TextClusters(Shown):
    """What `cluster_texts` found.

    Attributes
    ----------
    labels : ndarray of int32
        Cluster 0 is the largest. A text with none of the words used gets -1.
    k : int
    words : list of list of str
        For each cluster, the words that it uses most beyond the others.
    choice : Choice
        The sweep of k.
    candidates : list of int
        The likeliest values of k, best first; just k if that was given.
    authors : list or None
        With `known`, the likeliest author of every text.
    margins : ndarray or None
        How much nearer each text is to that author than to the next, from 0 to 1.
    """

    labels: NDArray[np.int32]
    words: list[list[str]]
    candidates: list[int]
    authors: list[Any] | None
    margins: Doubles | None
    rows: Any  # as clustered
    metric: str
    seed: int
    k_given: bool

    _indexed = True

    @property
    def k(self) -> int:
        return len(self.words)

    @cached_property
    def choice(self) -> Choice:
        return choose_k(self.rows, random_state=self.seed, metric=self.metric)

    def _sentences(self) -> list[str]:
        said = [f"{self.k} clusters of {len(self.labels):,} texts."]
        if self.k_given:
            return said
        if self.choice.verdict == "groups" and not self.choice.runners_up:
            return [*said, f"That number is well supported. {self.choice.agreement}"]
        doubt = f"That number is a guess among the candidates {listed(self.candidates)}"
        return [*said, f"{doubt}; give k if you know it. {self.choice.agreement}"]

    def _frame(self) -> pd.DataFrame:
        sizes = np.bincount(self.labels[self.labels >= 0], minlength=self.k)
        frame = pd.DataFrame({"size": sizes, "telling words": map(" ".join, self.words)})
        if self.authors is not None:
            authors = pd.Series(self.authors)
            counts = (authors[self.labels == c].value_counts() for c in range(self.k))
            frame["authors"] = [listed([f"{a} {n}" for a, n in it.items()], 3) for it in counts]
        return frame.rename_axis("cluster")


def cluster_texts(
    texts: Iterable[str],
    k: int | None = None,
    by: Literal["style", "topic"] = "style",
    known: Iterable[Any] | None = None,
    random_state: int | RandomState | None = 0,
) -> TextClusters:
    """Group texts, and name their likeliest authors if some are known.

    Parameters
    ----------
    texts : iterable of str
    k : int, default=None
        By default a guess, shown with the other candidates.
    by : {"style", "topic"}, default="style"
        "style" compares how often texts use the commonest words, and needs a thousand words
        or so in each. "topic" compares TF-IDF vectors by cosine.
    known : iterable, default=None
        An author, or None, for each text.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    TextClusters
    """
    if by not in ("style", "topic"):
        raise ValueError(f"by must be 'style' or 'topic', got {by!r}.")
    texts = _checked(texts)
    rows, vocabulary, usable = _style(texts) if by == "style" else _topics(texts)
    if k is not None and not (isinstance(k, Integral) and 1 <= k <= rows.shape[0]):
        raise ValueError(f"k must be from 1 to the {rows.shape[0]} texts with words, got {k!r}.")
    metric = "euclidean" if by == "style" else "cosine"
    seed = int(check_random_state(random_state).randint(2**31))
    result = TextClusters(
        np.full(len(texts), -1, np.int32), [], [], None, None, rows, metric, seed, k is not None
    )
    if known is not None:
        result.authors, result.margins = _attribute(rows, metric, list(known), usable)
    result.candidates = [int(k)] if k else _candidates(result.choice)

    # Styles differ faintly, in many words at once, so one start is often stuck.
    k = result.candidates[0]
    starts = int(np.clip(2e7 / (rows.size * k), 1, 100))
    model = fit_quietly(rows, k, n_init=starts, metric=metric, refine=True, random_state=seed)
    order = np.argsort(-np.bincount(model.labels_, minlength=k), kind="stable")
    result.labels[usable] = np.argsort(order)[model.labels_]
    centres = model.cluster_centers_[order]
    excess = centres - centres.mean(axis=0) if by == "topic" and k > 1 else centres
    result.words = [
        vocabulary[np.argsort(-row)[: min(_TELLING, sum(row > 0))]].tolist() for row in excess
    ]
    return result


def _checked(texts: Iterable[Any]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("texts must be a list of texts, not one string.")
    if hasattr(texts, "columns"):
        raise TypeError("texts must be a list of texts, such as one column, not a whole table.")
    texts = [text if isinstance(text, str) or not pd.isna(text) else "" for text in texts]
    for i, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"texts[{i}] is {type(text).__name__}, not str.")
    if sum(any(map(str.isalpha, text)) for text in texts) < 3:
        raise ValueError("texts must include at least 3 that have words.")
    return texts


def _style(texts: list[str]) -> tuple[Doubles, NDArray[Any], NDArray[np.bool_]]:
    """Z-scores of the commonest words' frequencies."""
    counter = CountVectorizer(token_pattern=_WORD)
    counts = counter.fit_transform(texts)
    totals, lengths = (np.ravel(counts.sum(axis=axis)) for axis in (0, 1))
    common, usable = np.argsort(-totals, kind="stable")[:_COMMON_WORDS], lengths > 0
    rates = counts[usable][:, common].toarray() / lengths[usable, None]
    rates -= rates.mean(axis=0)
    spreads = rates.std(axis=0)
    scores = rates / np.where(spreads > 1e-12, spreads, np.inf)
    return np.ascontiguousarray(scores), counter.get_feature_names_out()[common], usable


def _topics(texts: list[str]) -> tuple[Any, NDArray[Any], NDArray[np.bool_]]:
    many = len(texts) >= 20
    weigher = TfidfVectorizer(
        token_pattern=_WORD + r"[^\W_]",
        stop_words="english",
        sublinear_tf=True,
        min_df=2 if many else 1,
    )
    try:
        rows = weigher.fit_transform(texts)
    except ValueError:  # whose advice is about parameters that our users don't have
        raise ValueError("The texts share no words, other than English stop words.") from None
    usable = np.diff(rows.indptr) > 0
    return rows[usable], weigher.get_feature_names_out(), usable


def _candidates(choice: Choice) -> list[int]:
    others = [*choice.runners_up, *peaks_of(choice.table["silhouette"]), choice.k + 1]
    return list(dict.fromkeys([choice.k, *others]))[:4]


def _attribute(
    rows: Any, metric: str, known: list[Any], usable: NDArray[np.bool_]
) -> tuple[list[Any], Doubles]:
    """The author whose centroid is nearest to each text, and by what margin."""
    if len(known) != len(usable):
        raise ValueError(f"known has {len(known)} entries, but there are {len(usable)} texts.")
    names = pd.Series(known, dtype=object)[usable]
    signed = (names.notna() & (names != "")).to_numpy()
    distinct = names[signed].unique()
    if len(distinct) < 2:
        raise ValueError(f"known must name at least 2 authors, got {len(distinct)}.")
    codes = as_codes(names[signed].to_numpy(), signed.sum())
    centroids = bindings.describe(as_rows(rows[signed]), None, codes, len(distinct), 0)[0]
    distances = KMeans.from_centers(centroids, metric=metric).transform(rows)
    best, second = np.sort(distances, axis=1)[:, :2].T
    authors, margins = np.full(len(usable), None, object), np.full(len(usable), np.nan)
    authors[usable] = distinct[distances.argmin(axis=1)]
    margins[usable] = (second - best) / np.where(second > 0, second, 1)
    return authors.tolist(), margins

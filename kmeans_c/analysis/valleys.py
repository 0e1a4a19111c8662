"""Whether rows form groups: are there valleys in their density that part them?

k-means draws borders where rows happen to be scarce, so the rows that it was fitted to show
valleys even in one cloud. Hence one half of the rows places the centres, and the other half
is counted along the line between each two. Clusters with no valley between them are joined,
and there are groups if that leaves more than one piece. So too many clusters do no harm,
and curved or small groups are found as well as round ones.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.special import bdtr

from .._rows import Doubles
from .samples import fit_quietly, nearest

type Verdict = Literal["groups", "continuum", "unclear"]

MOST_FEATURES = 64
ENOUGH_ROWS = 200  # with fewer, finding no valley says little
_LEAST_SHARE = 0.005  # of the rows, for what lies apart to count as a group
_LEAST_ROWS = 3

# Windows along the line, on which one centre is at 0 and the other at 1.
_PEAKS = np.array([0.04, 0.1, 0.2])  # half widths
_VALLEYS = np.array([(0.2, 0.8), (0.35, 0.65), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8)])
_MIRRORED = [0, 1, 4, 3, 2]  # the same windows, seen from the other centre


class Proof(NamedTuple):
    """What it takes to count as a valley."""

    depth: float  # the most that its density may be seen to be, over the lower peak's
    chance: float  # of counts so low if it were only a ripple


_RIPPLE = 0.8
CLEAR = Proof(_RIPPLE, 0.005)
# Real clouds are lumpy, so a search through many views would always find a shallow one.
DEEP = Proof(0.2, 0.005)
LIKELY = Proof(_RIPPLE, 0.05)  # where there are known to be groups


def verdict_on(X: Doubles, ks: Iterable[int], stream: RandomState) -> Verdict:
    """Looks with each of these numbers of clusters, and for deep valleys with others too."""
    if any(shows_groups(X, k, stream) for k in dict.fromkeys(ks)):
        return "groups"
    # Long groups that lie side by side show only once the long axis is shrunk.
    plane = _leading_plane(X)
    views = [*((X, k) for k in (2, 4, 8, 16, 32)), (plane, 6), (plane, 16)]
    if any(shows_groups(rows, k, stream, DEEP) for rows, k in views):
        return "groups"
    return "continuum" if len(X) >= ENOUGH_ROWS else "unclear"


def shows_groups(X: Doubles, k: int, stream: RandomState, proof: Proof = CLEAR) -> bool:
    """Whether each half of the rows finds groups in the other."""
    one, other = np.array_split(X[stream.permutation(len(X))], 2)
    k = min(k, len(other) // _LEAST_ROWS)
    return k > 1 and all(
        _is_parted(*pair, k, stream, proof) for pair in ((one, other), (other, one))
    )


def smoothed(X: Doubles, stream: RandomState) -> Doubles:
    """With counts and ratings spread over their steps, whose gaps part nothing."""
    X = X.copy()
    for column in X.T:
        gaps = np.diff(np.unique(column))
        if 3 <= len(gaps) < len(X) / 4 and np.mean(gaps < 1.5 * np.median(gaps)) > 0.7:
            column += np.median(gaps) * stream.uniform(-0.5, 0.5, len(X))
    return X


def _leading_plane(X: Doubles) -> Doubles:
    """The first two principal axes, with equal spread."""
    axes, lengths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return np.ascontiguousarray(axes[:, lengths >= 1e-6 * lengths[0]][:, :2])


def _is_parted(
    training: Doubles, held_out: Doubles, k: int, stream: RandomState, proof: Proof
) -> bool:
    model = fit_quietly(training, k, refine=True, tol=1e-2, random_state=stream)
    filled = np.bincount(model.predict(held_out), minlength=k) >= _LEAST_ROWS
    centres = np.asarray(model.cluster_centers_[filled], np.float64)
    if len(centres) < 2:
        return False
    labels = nearest(held_out, centres)[0]
    counts = np.stack([_counts(held_out[labels == c], centres, c) for c in range(len(centres))])
    # Each cluster hangs on the rest by its fullest passage, and only those passages are tested.
    fullness, chances = _passages(counts, proof.depth)
    links = minimum_spanning_tree(np.triu(1 / (fullness + 1e-9), 1)).toarray() > 0
    by_luck = chances * max(1, len(centres) / 8) >= proof.chance  # more passages, more luck
    pieces = connected_components(links & by_luck, directed=False)[1]
    apart = len(labels) - np.bincount(pieces[labels]).max()
    return bool(apart >= _LEAST_SHARE * len(held_out))


def positions(rows: Doubles, centres: Doubles, own: int) -> Doubles:
    """Where a cluster's rows lie on the line from its centre to each other centre."""
    lines = centres - centres[own]
    squares = np.einsum("ij,ij->i", lines, lines)
    return (rows - centres[own]) @ lines.T / np.where(squares > 0, squares, 1)  # type: ignore[no-any-return]


def _counts(rows: Doubles, centres: Doubles, own: int) -> NDArray[np.intp]:
    """Towards each centre: a cluster's rows in each peak window, and then in each valley."""
    along = positions(rows, centres, own)[..., None]
    starts, ends = np.concatenate([np.outer(_PEAKS, [-1, 1]), _VALLEYS]).T
    return np.count_nonzero((along > starts) & (along <= ends), axis=0)  # type: ignore[no-any-return]


def _passages(counts: NDArray[np.intp], depth: float) -> tuple[Doubles, Doubles]:
    """For each two clusters: the density between them, and the chance of so little by luck."""
    peaks, inner = counts[..., : len(_PEAKS)], counts[..., len(_PEAKS) :]
    valleys = inner + inner.transpose(1, 0, 2)[..., _MIRRORED]
    widths = np.diff(_VALLEYS)
    densities, heights = valleys / widths.T, peaks[..., -1]
    # Where some window is empty, the others decide, and then the peaks.
    fullness = (
        densities.min(axis=2) + densities.mean(axis=2) / 10 + np.minimum(heights, heights.T) / 1e6
    )
    shares = _RIPPLE * widths / (_RIPPLE * widths + 2 * _PEAKS)
    chances = bdtr(valleys[..., None], valleys[..., None] + peaks[:, :, None], shares)
    is_deep = densities[..., None] <= depth * peaks[:, :, None] / (2 * _PEAKS)
    chances = np.where(is_deep, chances, 1).min(axis=3)
    return fullness, np.maximum(chances, chances.transpose(1, 0, 2)[..., _MIRRORED]).min(axis=2)

"""What other methods make of a clustering."""

import warnings

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.cluster import HDBSCAN
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from .._engine import bindings
from .._labels import Codes
from .._rows import Doubles
from .samples import fit_quietly
from .valleys import positions

_FEW_ROWS = 1500
_WINDOW = 0.1  # half width, where the centres are 1 apart


def means_of(X: Doubles, codes: Codes) -> tuple[Doubles, Doubles]:
    """Each cluster's mean, and each row's squared distance to its own."""
    return bindings.describe(X, None, codes, int(codes.max()) + 1, 0)


def border_density(X: Doubles, codes: Codes) -> float:
    """The density where a cluster meets its nearest over that at their centres, on average."""
    centres = means_of(X, codes)[0]
    k, sizes = len(centres), np.bincount(codes)
    along = [positions(X[codes == c], centres, c) for c in range(k)]
    peaks = np.array([np.count_nonzero(abs(rows) < _WINDOW, axis=0) for rows in along])
    borders = np.array([np.count_nonzero(abs(rows - 0.5) < _WINDOW, axis=0) for rows in along])
    ratios = (borders + borders.T) / np.maximum((peaks + peaks.T) / 2, 1)
    apart = bindings.transform(centres, centres, 0) + np.diag(np.full(k, np.inf))
    return float(np.average(ratios[np.arange(k), apart.argmin(axis=1)], weights=sizes))


def mixture_agreement(X: Doubles, codes: Codes) -> float:
    """The adjusted Rand index with a Gaussian mixture that starts from the clusters."""
    centres, squares = means_of(X, codes)
    if not squares.any():
        return 1
    origin, unit = X.mean(axis=0), np.sqrt(squares.mean() / X.shape[1])
    mixture = GaussianMixture(
        len(centres),
        reg_covar=1e-2,
        max_iter=40,
        init_params="random_from_data",  # the cheapest; the three below overrule it
        weights_init=np.bincount(codes) / len(codes),
        means_init=(centres - origin) / unit,
        precisions_init=np.tile(np.eye(X.shape[1]), (len(centres), 1, 1)),
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return float(adjusted_rand_score(codes, mixture.fit_predict((X - origin) / unit)))


def small_group(X: Doubles, codes: Codes, stream: RandomState) -> NDArray[np.bool_]:
    """A few rows that lie together, clear of the rest of their cluster; or none.

    They are too few to show a valley, so they are judged by their distance.
    """
    pieces = fit_quietly(X, min(int(codes.max()) + 12, len(X)), refine=True, random_state=stream)
    for piece in np.flatnonzero(np.bincount(pieces.labels_) >= 5).tolist():
        inside = pieces.labels_ == piece
        host = ~inside & (codes == np.bincount(codes[inside]).argmax())
        if host.sum() >= 5 * inside.sum():
            ends = np.array([X[host].mean(axis=0), X[inside].mean(axis=0)])
            near, far = (positions(X[rows], ends, 0)[:, 1] for rows in (host, inside))
            if 4.5 * max(near.std(), far.std()) < 1 and np.quantile(near, 0.995) < far.min():
                return inside
    return np.zeros(len(X), bool)


def dense_regions(X: Doubles, k: int) -> NDArray[np.intp]:
    """HDBSCAN's labels, -1 for noise, at whichever of a few scales comes nearest to k groups."""
    best, least = np.full(len(X), -1), np.inf
    for size in dict.fromkeys(max(5, len(X) // (parts * k)) for parts in (4, 25, len(X))):
        labels = HDBSCAN(size, min_samples=5, copy=True).fit_predict(X)
        flaw = abs(np.log(max(labels.max() + 1, 0.01) / k)) + 2 * np.mean(labels < 0)
        if flaw < least:
            best, least = labels, flaw
        if flaw < 0.1:
            break
    return best


def has_curved_groups(X: Doubles, codes: Codes) -> bool:
    """Whether HDBSCAN cleanly finds other groups. In few rows, they may show no valley.

    Rows on a line are left out, since any gap among them parts them cleanly.
    """
    spreads = np.linalg.svdvals(X - X.mean(axis=0))
    if len(X) > _FEW_ROWS or len(spreads) < 2 or spreads[1] < spreads[0] / 20:
        return False
    labels = HDBSCAN(max(5, len(X) // 10), min_samples=5, copy=True).fit_predict(X)
    return bool(np.mean(labels < 0) < 0.02 and adjusted_rand_score(codes, labels) < 0.7)

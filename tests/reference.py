"""The oracle: the contract in plain, slow NumPy."""

from fractions import Fraction

import numpy as np


def squared_distances(X, centres):
    """Feature j adds into lane j mod 8, and the lanes combine in pairs."""
    X, centres = np.asarray(X, np.float64), np.asarray(centres, np.float64)
    lanes = np.zeros((8, len(X), len(centres)))
    for j in range(0, X.shape[1], 8):
        gaps = X.T[j : j + 8, :, None] - centres.T[j : j + 8, None]
        lanes[: len(gaps)] += gaps * gaps
    while len(lanes) > 1:
        lanes = lanes[0::2] + lanes[1::2]
    return lanes[0]


def labels(X, centres):
    return squared_distances(X, centres).argmin(axis=1)


def inertia(X, centres, weights=None):
    nearest = squared_distances(X, centres).min(axis=1)
    return nearest.sum() if weights is None else nearest @ weights


def _as_integers(values):
    """Python integers, and the power of two that they count."""
    fractions, exponents = np.frexp(np.asarray(values, np.float64))
    least = int(exponents.min())
    whole = np.ldexp(fractions, 53).astype(np.int64).astype(object)
    return whole << (exponents - least).astype(object), Fraction(2) ** (least - 53)


def mean(X, weights=None):
    """The exact weighted mean, rounded once."""
    rows, unit = _as_integers(X)
    weights = _as_integers(np.ones(len(X)) if weights is None else weights)[0]
    return np.array([float(total * unit / weights.sum()) for total in weights @ rows])


def _refill(assigned, distances, weights, k):
    for empty in range(k):
        sizes = np.bincount(assigned[weights > 0], minlength=k)
        spare = np.where((weights > 0) & (sizes[assigned] > 1), distances, 0)
        if sizes[empty] == 0 and spare.any():
            assigned[spare.argmax()] = empty


def lloyd(X, centres, weights=None, max_iter=300, tol=1e-4):
    """Return the centres, the labels and the iterations run."""
    weights = np.ones(len(X)) if weights is None else weights
    tolerance = tol * X[weights > 0].astype(np.float64).var(axis=0).mean()
    centres = np.array(centres, X.dtype)
    n_iter = 0
    while n_iter < max_iter:
        n_iter += 1
        distances = squared_distances(X, centres)
        assigned = distances.argmin(axis=1)
        _refill(assigned, distances.min(axis=1), weights, len(centres))
        previous = centres.astype(np.float64)
        for c in np.unique(assigned[weights > 0]):
            centres[c] = mean(X[assigned == c], weights[assigned == c])
        if ((centres - previous) ** 2).sum() <= tolerance:
            break
    return centres, labels(X, centres), n_iter


def _sample(masses, uniforms, weights):
    if not masses.any():
        return np.full(len(uniforms), np.flatnonzero(weights)[0])
    return np.searchsorted(np.cumsum(masses), uniforms * masses.sum(), side="right")


def spread_out(X, k, seed, weights=None, farthest=False):
    """The rows that greedy k-means++ picks, or that farthest-point seeding does."""
    stream = np.random.RandomState(seed)
    weights = np.ones(len(X)) if weights is None else weights
    chosen = list(_sample(weights, stream.random_sample(1), weights))
    while len(chosen) < k:
        closest = squared_distances(X, X[chosen]).min(axis=1)
        if farthest:
            chosen.append(np.where(weights > 0, closest, -1).argmax())
            continue
        rows = _sample(weights * closest, stream.random_sample(2 + int(np.log(k))), weights)
        falls = np.maximum(closest[:, None] - squared_distances(X, X[rows]), 0)
        gains = np.cumsum(weights[:, None] * falls, axis=0)[-1]  # in order, for those near a tie
        chosen.append(rows[np.argmax(gains >= gains.max() * (1 - 2.0**-48))])
    return np.array(chosen)


def unit(X):
    """Rows scaled to length 1, in float64. Rows of zeros stay so."""
    X = np.asarray(X, np.float64)
    lengths = np.sqrt((X**2).sum(axis=1, keepdims=True))
    return X / np.where(lengths > 0, lengths, 1)


def silhouettes(X, labels, metric="euclidean"):
    if metric == "cosine":
        distances = squared_distances(unit(X), unit(X)) / 2
        zero = ~np.any(X, axis=1)
        distances[zero], distances[:, zero] = 1, 1
        np.fill_diagonal(distances, 0)
    else:
        distances = np.sqrt(squared_distances(X, X))
    members = labels[:, None] == np.unique(labels)
    totals, mates = distances @ members, members @ members.sum(axis=0) - 1
    own = totals[members] / np.maximum(mates, 1)
    other = np.where(members, np.inf, totals / members.sum(axis=0)).min(axis=1)
    scale = np.maximum(own, other)
    return np.where(mates > 0, other - own, 0) / np.where(scale > 0, scale, 1)


def least_inertia(values, k, weights=None):
    """The optimum for one feature, by trying every last run."""
    weights = np.ones(len(values)) if weights is None else weights
    order = np.argsort(values[weights > 0])
    values, weights = values[weights > 0][order], weights[weights > 0][order]
    costs = np.full((len(values) + 1,) * 2, np.inf)
    np.fill_diagonal(costs, 0)
    for start, end in zip(*np.triu_indices(len(costs), 1), strict=True):
        run, masses = values[start:end] - values[start], weights[start:end]
        costs[start, end] = masses @ (run - masses @ run / masses.sum()) ** 2
    least = costs[0]
    for _ in range(k - 1):
        least = (least[:, None] + costs).min(axis=0)
    return least[-1]

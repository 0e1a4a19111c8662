"""Seeding and Lloyd's update, each as a few passes over the blocks."""

import numpy as np

from .._kmeans import KMeans
from .._rows import Matrix, on_sphere
from ._blocks import Blocks
from ._passes import Means, Picks, cluster_means, means_after_moves, pick

_ROUNDS = 4


def random_rows(blocks: Blocks, k: int, seed: int) -> Matrix:
    rows = blocks.gather(pick, Picks.merge, None, k, [seed]).rows
    return np.resize(rows, (k, rows.shape[1]))  # some repeat if too few have weight


def parallel_plus_plus(blocks: Blocks, k: int, seed: int) -> Matrix:
    """k-means|| (Bahmani et al. 2012): gather many candidates, and cluster those in memory."""
    each_round = max(2 * k, 50)
    candidates = blocks.gather(pick, Picks.merge, None, each_round, [seed, 0]).rows
    for turn in range(1, _ROUNDS):
        drawn = blocks.gather(pick, Picks.merge, candidates, each_round, [seed, turn])
        candidates = np.vstack([candidates, drawn.rows])
    means, weights = blocks.gather(cluster_means, Means.merge, candidates)
    candidates, weights = means[weights > 0].astype(candidates.dtype), weights[weights > 0]
    if len(candidates) <= k:
        return np.resize(candidates, (k, candidates.shape[1]))
    metric = "cosine" if blocks.spherical else "euclidean"
    return (
        KMeans(k, n_init=5, metric=metric, random_state=seed)
        ._fit(candidates, weights)
        .cluster_centers_
    )


def update(blocks: Blocks, centres: Matrix) -> Matrix:
    """The means of the rows nearest to each centre."""
    means, weights = blocks.gather(cluster_means, Means.merge, centres)
    if not weights.all() and (moves := _refills(blocks, centres)):
        means, weights = blocks.gather(means_after_moves, Means.merge, centres, moves)
    if blocks.spherical:
        means[:], no_direction = on_sphere(means, 1)
        weights[no_direction] = 0
    return np.where(weights[:, None] > 0, means.astype(centres.dtype), centres)


def _refills(blocks: Blocks, centres: Matrix) -> list[tuple[int, int, int]]:
    """The engine's rule: each empty cluster takes the farthest row that its cluster can spare."""
    farthest = blocks.gather(pick, Picks.merge, centres, len(centres), None)
    sizes, moves = farthest.sizes.copy(), []
    empty = np.flatnonzero(sizes == 0).tolist()
    for block, row, label in farthest.places.tolist():
        if empty and sizes[label] > 1:
            sizes[label] -= 1
            moves.append((block, row, empty.pop(0)))
    return moves

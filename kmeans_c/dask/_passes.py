"""What a pass asks of each block, and how two answers merge. Tasks keep no state."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._engine import bindings
from .._inputs import as_weights
from .._rows import Doubles, Matrix
from ._blocks import Block


class Means(NamedTuple):
    """Partial sums, kept as means and weights so that equal rows stay exactly equal."""

    means: Doubles
    weights: Doubles

    def merge(self, other: Self) -> Means:
        weights = self.weights + other.weights
        is_heavier = (self.weights >= other.weights)[:, None]
        heavy, light = (
            np.where(is_heavier, *pair)
            for pair in ((self.means, other.means), (other.means, self.means))
        )
        share = np.minimum(self.weights, other.weights) / np.where(weights > 0, weights, 1)
        return Means(heavy + (light - heavy) * share[:, None], weights)


def cluster_means(block: Block, centres: Matrix) -> Means:
    return Means(*bindings.assign_and_sum(block.rows, block.weights, centres, block.threads)[1:])


def means_after_moves(block: Block, centres: Matrix, moves: list[tuple[int, int, int]]) -> Means:
    """A move is a block, a row in it, and its new label."""
    labels = bindings.predict(block.rows, centres, block.threads)
    for number, row, label in moves:
        if number == block.number:
            labels[row] = label
    means = bindings.describe(block.rows, block.weights, labels, len(centres), block.threads)[0]
    return Means(means, np.bincount(labels, block.weights, len(centres)).astype(float))


class Census(NamedTuple):
    n: int
    heaviest: float
    counted: Means  # of the rows that have weight, as one cluster
    scatter: float  # their squared distances to that mean

    def merge(self, other: Self) -> Census:
        (a,), (b,) = self.counted.weights, other.counted.weights
        between = (
            ((self.counted.means - other.counted.means) ** 2).sum() * a * b / (a + b)
            if a * b
            else 0
        )
        return Census(
            self.n + other.n,
            max(self.heaviest, other.heaviest),
            self.counted.merge(other.counted),
            self.scatter + other.scatter + between,
        )


def census(block: Block) -> Census:
    """Also checks the rows and the weights."""
    n, weights, heaviest = len(block.rows), block.weights, 1.0
    if weights is not None:
        if weights.any():
            as_weights(weights, n)
        weights, heaviest = np.sign(weights), weights.max()
    mean, squares = bindings.describe(block.rows, weights, np.zeros(n, np.int32), 1, block.threads)
    count, scatter = (
        (n, squares.sum()) if weights is None else (weights.sum(), (squares * weights).sum())
    )
    return Census(n, heaviest, Means(mean, np.array([count], float)), scatter)


class Picks(NamedTuple):
    """The rows of lowest key, in order. Of equal keys, the earlier row comes first."""

    most: int
    keys: Doubles
    rows: Matrix
    places: NDArray[np.intp]  # block, row in it, and label
    sizes: NDArray[np.intp]  # of the clusters, counting rows that have weight

    def merge(self, other: Self) -> Picks:
        keys, rows, places = (
            np.concatenate(pair) for pair in zip(self[1:4], other[1:4], strict=True)
        )
        kept = np.argsort(keys, kind="stable")[: self.most]
        return Picks(self.most, keys[kept], rows[kept], places[kept], self.sizes + other.sizes)


def pick(block: Block, centres: Matrix | None, most: int, seed: list[int] | None) -> Picks:
    """Rows at random, by weight times squared distance to the centres; or else the farthest."""
    n = len(block.rows)
    labels, squares = np.zeros(n, np.int32), np.ones(n)
    if centres is not None:
        labels = bindings.assign(block.rows, None, centres, block.threads, squares)[0]
    weights = np.ones(n) if block.weights is None else block.weights
    able = np.flatnonzero(weights * np.sign(squares))
    keys = -squares[able]
    if seed is not None:  # the least of these is a sample without replacement
        draws = np.random.default_rng([*seed, block.number]).standard_exponential(len(able))
        with np.errstate(over="ignore"):
            keys = draws / squares[able] / weights[able]
    kept = (
        np.flatnonzero(keys <= np.partition(keys, most)[most]) if len(keys) > most else slice(None)
    )
    able, keys = able[kept], keys[kept]
    order = np.argsort(keys, kind="stable")[:most]
    rows = able[order]
    places = np.column_stack([np.full(len(rows), block.number), rows, labels[rows]])
    sizes = np.bincount(labels[weights > 0], minlength=1 if centres is None else len(centres))
    return Picks(most, keys[order], block.rows[rows], places, sizes)


def inertia_and_weights(block: Block, centres: Matrix) -> Doubles:
    """The inertia, and then each cluster's weight."""
    labels, inertia = bindings.assign(block.rows, block.weights, centres, block.threads)
    return np.append(inertia, np.bincount(labels, block.weights, len(centres)))

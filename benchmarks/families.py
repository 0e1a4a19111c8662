"""Generated data whose truth is known, in any number of dimensions."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.datasets import make_circles, make_moons

from .workloads import Data

type Labelled = tuple[Data, NDArray[np.integer]]


def _centres(rng: Generator, k: int, d: int, gap: float) -> Data:
    """Random points, in a box that grows until no two are nearer than the gap."""
    centres, width = np.zeros((1, d)), gap / np.sqrt(d)
    while len(centres) < k:
        point = rng.uniform(-width, width, d)
        if np.linalg.norm(centres - point, axis=1).min() >= gap:
            centres = np.vstack([centres, point])
        else:
            width *= 1.01
    return centres


def _mixture(rng: Generator, sizes: NDArray[np.integer], d: int, gap: float) -> Labelled:
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return _centres(rng, len(sizes), d, gap)[truth] + rng.standard_normal((len(truth), d)), truth


def _embedded(rng: Generator, flat: Data, d: int, noise: float) -> Data:
    """A plane turned at random into d dimensions, with noise of this total size off it."""
    extra = rng.normal(0, noise / np.sqrt(max(d - 2, 1)), (len(flat), d - 2))
    return np.hstack([flat, extra]) @ np.linalg.qr(rng.standard_normal((d, d)))[0]


def _k(rng: Generator, most: int) -> int:
    return round(np.exp(rng.uniform(np.log(2), np.log(most))))


def equal(rng: Generator, d: int) -> Labelled:
    return _mixture(rng, np.full(_k(rng, 50), rng.integers(30, 120)), d, 7 + np.sqrt(d))


def unequal(rng: Generator, d: int) -> Labelled:
    return _mixture(rng, (25 * 10 ** rng.random(_k(rng, 50))).astype(int), d, 7 + np.sqrt(d))


def touching(rng: Generator, d: int) -> Labelled:
    return _mixture(rng, np.full(_k(rng, 15), rng.integers(100, 300)), d, rng.uniform(4, 5))


def _rows(rng: Generator) -> int:
    return int(500 * 10 ** rng.random())


def uniform(rng: Generator, d: int) -> Data:
    return rng.random((_rows(rng), d))


def gaussian(rng: Generator, d: int) -> Data:
    return rng.standard_normal((_rows(rng), d))


def correlated(rng: Generator, d: int) -> Data:
    rows = gaussian(rng, d)
    return rows + rng.uniform(0.5, 3) * rng.standard_normal((len(rows), 1))


def lognormal(rng: Generator, d: int) -> Data:
    return np.exp(rng.uniform(0.5, 1) * gaussian(rng, d))


def moons(rng: Generator, d: int) -> Labelled:
    flat, truth = make_moons(_rows(rng) // 2, noise=0.06, random_state=rng.integers(2**31))
    return _embedded(rng, flat, d, 0.06), truth


def rings(rng: Generator, d: int) -> Labelled:
    seed = rng.integers(2**31)
    flat, truth = make_circles(_rows(rng), noise=0.04, factor=0.45, random_state=seed)
    return _embedded(rng, flat, d, 0.04), truth


def stretched(rng: Generator, d: int) -> Labelled:
    truth = np.repeat(np.arange(rng.integers(2, 5)), 250)
    flat = rng.standard_normal((len(truth), 2)) * [rng.uniform(5, 12), 1]
    return _embedded(rng, flat + np.outer(truth, [0, 7]), d, 1), truth


def lopsided(rng: Generator, d: int) -> Labelled:
    return _mixture(rng, np.array([1000, 10]), d, rng.uniform(6, 9))


def outlier(rng: Generator, d: int) -> Labelled:
    X, truth = _mixture(rng, np.full(rng.integers(2, 5), 150), d, 10)
    X[rng.integers(len(X))] += 10 ** rng.uniform(2.5, 4)
    return X, truth


def unscaled(rng: Generator, d: int) -> Labelled:
    X, truth = _mixture(rng, np.full(rng.integers(2, 7), 150), d, 10)
    X[:, 0] = rng.normal(0, 10 ** rng.uniform(1.5, 4), len(X))
    return X, truth


SEPARATED = [equal, unequal]
CLOUDS = [uniform, gaussian, correlated, lognormal]
AWKWARD = [moons, rings, stretched, lopsided, outlier, unscaled]

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._rows import Csr, Doubles, Indices, Matrix, Rows

type Labels = NDArray[np.int32]
type Random = int | Callable[[int], Doubles]

def fit(
    X: Rows,
    weights: Doubles | None,
    k: int,
    init: str | Matrix | Callable[[], Matrix],
    n_init: int,
    max_iter: int,
    tol: float,
    random: Random,
    threads: int,
    spherical: bool,
    refine: bool,
    listener: Callable[..., None] | None,
    squares: Doubles | None = None,
) -> tuple[Matrix, Labels, float, int, int]: ...
def seed(
    X: Rows, weights: Doubles | None, k: int, init: str, trials: int, random: Random, threads: int
) -> tuple[Matrix, Indices]: ...
def predict(X: Rows, centres: Matrix, threads: int) -> Labels: ...
def assign(
    X: Rows, weights: Doubles | None, centres: Matrix, threads: int, squares: Doubles | None = None
) -> tuple[Labels, float]: ...
def assign_and_sum(
    X: Rows, weights: Doubles | None, centres: Matrix, threads: int
) -> tuple[Labels, Doubles, Doubles]: ...
def lloyd_step(
    X: Rows, weights: Doubles | None, centres: Matrix, spherical: bool, threads: int
) -> tuple[Labels, float, float]: ...
def describe(
    X: Rows, weights: Doubles | None, labels: Labels, k: int, threads: int
) -> tuple[Doubles, Doubles]: ...
def learn(
    X: Rows, weights: Doubles | None, centres: Matrix, seen: Doubles, spherical: bool, threads: int
) -> tuple[float, Doubles, float]: ...
def silhouettes(
    X: Rows, weights: Doubles, unit: float, labels: Labels, k: int, threads: int
) -> Doubles: ...
def compare(
    weights: Doubles, unit: float, labels: Labels, masses: Doubles, other: Doubles, own: Doubles
) -> None: ...
def mean_variance(X: Rows, weights: Doubles | None, threads: int) -> float: ...
def is_canonical(X: Csr, threads: int) -> bool: ...
def take(X: Rows, picks: Indices, out: Rows, threads: int) -> None: ...
def transposed(X: Matrix, threads: int) -> Matrix: ...
def lengths(X: Rows, threads: int) -> Doubles: ...
def rescale(X: Rows, row_lengths: Doubles, out: Rows, threads: int) -> None: ...
def transform(X: Rows, centres: Matrix, threads: int) -> Matrix: ...

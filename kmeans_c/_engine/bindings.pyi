from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._inputs import Matrix

type Weights = NDArray[np.float64] | None
type Random = int | Callable[[int], NDArray[np.float64]]

class Refusal(ArithmeticError): ...
class Underflow(Refusal): ...

def fit(
    X: Matrix,
    weights: Weights,
    k: int,
    init: str | Matrix | Callable[[], Matrix],
    n_init: int,
    max_iter: int,
    tol: float,
    random: Random,
    threads: int,
    listener: Callable[..., None] | None,
) -> tuple[Matrix, NDArray[np.int32], float, int, int]: ...
def plus_plus(
    X: Matrix, weights: Weights, k: int, trials: int, random: Random
) -> tuple[Matrix, NDArray[np.intp]]: ...
def predict(X: Matrix, centres: Matrix, threads: int) -> NDArray[np.int32]: ...
def inertia(X: Matrix, weights: Weights, centres: Matrix, threads: int) -> float: ...
def assign_and_sum(
    X: Matrix, weights: Weights, centres: Matrix, threads: int
) -> tuple[NDArray[np.int32], float, NDArray[np.float64], NDArray[np.float64]]: ...
def transform(X: Matrix, centres: Matrix, threads: int) -> Matrix: ...

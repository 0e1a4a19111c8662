"""Timing a job. The libraries take turns at each case, so that a ratio's two times are close."""

import math
import time
from contextlib import ExitStack
from itertools import product
from statistics import mean
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse

from .libraries import LIBRARIES, Timed
from .tables import figure
from .workers import serving, worker
from .workloads import Data, load

ROUNDS = 3  # in which the libraries take turns,
ROUND_SECONDS = 0.2  # each repeating a call for at least this long
LONG_SECONDS = 4  # a call that takes longer runs only once
SILHOUETTE_ROWS = 20_000


class Case(NamedTuple):
    job: str
    path: str
    k: int
    seeds: int = 3


class Timing(NamedTuple):
    seconds: float
    quality: float | None  # the inertia, or the silhouette

    def cell(self, ours: Self) -> str:
        text = figure(1000 * self.seconds) if self.seconds < math.inf else "fails"
        if self.quality is None or ours.quality is None:
            return text
        if self is ours:
            return f"{text} ({self.quality:.5g})"
        return f"{text} ({self.quality / ours.quality - 1:+.3%})"


def method_name(job: str) -> str:
    return "predict" if job == "row" else job


def can_do(library: str, job: str) -> bool:
    return getattr(LIBRARIES[library], method_name(job), None) is not None


def measure(
    pythons: dict[str, str | None], cases: list[Case], **settings: str
) -> dict[str, list[Timing]]:
    """`pythons` names the libraries, each with the interpreter that has it, or None for this."""
    timings: dict[str, list[Timing]] = {library: [] for library in pythons}
    with ExitStack() as stack:
        workers = {
            library: stack.enter_context(worker("timing", python, **settings))
            for library, python in pythons.items()
        }
        for case in cases:
            runs: dict[str, list[list[float]]] = {library: [] for library in workers}
            for _, (library, ask) in product(range(ROUNDS), workers.items()):
                if not runs[library] or mean(runs[library][0]) < LONG_SECONDS:
                    runs[library].append(ask("take_turn", library, *case))
            for library, ask in workers.items():
                seconds = float(np.min(runs[library], axis=0).mean())
                timings[library].append(Timing(seconds, ask("quality", case.path)))
    return timings


def one_round(call: Timed) -> tuple[float, Any]:
    """The best time, and the result."""
    best, began = math.inf, time.perf_counter()
    while time.perf_counter() - began < ROUND_SECONDS:
        result = None  # frees the last one off the clock
        start = time.perf_counter()
        result = call()
        best = min(best, time.perf_counter() - start)
    return best, result


def best_time(call: Timed) -> tuple[float, Any]:
    """For a call that has no peer to take turns with."""
    best, result = one_round(call)
    for _ in range(1, ROUNDS if best < LONG_SECONDS else 0):
        best = min(best, one_round(call)[0])
    return best, result


def nearest(X: Any, centres: Data) -> tuple[Data, float]:
    """Labels and inertia, by the same float64 NumPy code for every library."""
    origin = np.zeros(1) if issparse(X) else centres.mean(axis=0, dtype=np.float64)
    centres = centres - origin
    norms, labels, total = (centres**2).sum(axis=1), [], 0.0
    for start in range(0, X.shape[0], 4096):
        rows = X[start : start + 4096] if issparse(X) else X[start : start + 4096] - origin
        scores = norms - 2 * (rows @ centres.T)
        labels.append(scores.argmin(axis=1))
        total += scores.min(axis=1).sum() + (rows**2).sum()
    return np.concatenate(labels), float(total)


def calls_for(library: Any, case: Case) -> list[Timed]:
    X, rng = library.convert(load(case.path)), np.random.default_rng(0)
    prepare = getattr(library, method_name(case.job))
    if case.job in ("fit", "seeding", "minibatch", "bisecting", "refine"):
        return [prepare(X, case.k, seed) for seed in range(case.seeds)]
    start = X[rng.choice(X.shape[0], case.k, replace=False)]
    start = start.toarray() if issparse(start) else start
    if case.job == "silhouette":
        X = X[rng.permutation(X.shape[0])[:SILHOUETTE_ROWS]]
        return [prepare(X, nearest(X, start)[0])]
    return [prepare(X[:1] if case.job == "row" else X, start)]


found: list[Any] = []  # in this worker's last turn, for each seed


def take_turn(library: str, *request: Any) -> list[float]:
    """The best time for each seed."""
    case = Case(*request)
    found.clear()
    try:
        times, results = zip(*map(one_round, calls_for(LIBRARIES[library](), case)), strict=True)
    except RuntimeError:  # intelex fails so on some sparse fits
        return [math.inf]
    if method_name(case.job) not in ("predict", "transform"):
        found.extend(results)
    return list(times)


def quality(path: str) -> float | None:
    values = [float(it) if np.isscalar(it) else nearest(load(path), it)[1] for it in found]
    return mean(values) if values else None


if __name__ == "__main__":
    serving(take_turn, quality)

"""Timing a job. The libraries take turns at each case, so that a ratio's two times are close."""

import math
import time
from contextlib import ExitStack
from statistics import mean
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse

from .libraries import LIBRARIES, Timed
from .tables import figure
from .workers import serving, worker
from .workloads import Data, load

MIN_SECONDS = 0.5  # repeat a call for at least this long...
MIN_RUNS = 3  # ...and this often,
LONG_SECONDS = 4  # unless that takes longer than this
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
            for library, ask in workers.items():
                timings[library].append(Timing(*ask("run_case", library, *case)))
    return timings


def best_time(call: Timed, patience: float = 1) -> tuple[float, Any]:
    times: list[float] = []
    began = time.perf_counter()
    while True:
        result = None  # frees the last one off the clock
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        spent = (time.perf_counter() - began) / patience
        if spent > LONG_SECONDS or (spent > MIN_SECONDS and len(times) >= MIN_RUNS):
            return min(times), result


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


def run_case(name: str, *request: Any) -> Timing:
    """The means over seeds of the best time, and of the quality of what was found."""
    case = Case(*request)
    calls = calls_for(LIBRARIES[name](), case)
    patience = min(1, 3 / len(calls))
    try:
        times, results = zip(*(best_time(call, patience) for call in calls), strict=True)
    except RuntimeError:  # intelex fails so on some sparse fits
        return Timing(math.inf, None)
    if method_name(case.job) in ("predict", "transform"):
        return Timing(mean(times), None)
    return Timing(mean(times), mean(quality_of(result, case) for result in results))


def quality_of(result: Any, case: Case) -> float:
    return float(result) if np.isscalar(result) else nearest(load(case.path), result)[1]


if __name__ == "__main__":
    serving(run_case)

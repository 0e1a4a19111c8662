"""Time one library in a process of its own, since thread pools slow each other down."""

import json
import math
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse

from .libraries import LIBRARIES, Timed
from .tables import figure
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


def peer_environment() -> dict[str, str]:
    """Without the settings that pin OpenBLAS to an older processor's kernels."""
    pins = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {name: value for name, value in os.environ.items() if name not in pins}


def in_own_process(module: str, request: Any, python: str | None = None, **settings: str) -> Any:
    """Send JSON to a module of this package, and return the JSON on its last line."""
    done = subprocess.run(
        [python or sys.executable, "-m", f"{__package__}.{module}"],
        input=json.dumps(request),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        cwd=Path(__file__).parent.parent,
        env=peer_environment() | settings,
    )
    return json.loads(done.stdout.splitlines()[-1])


def measure(
    library: str, cases: list[Case], python: str | None = None, **settings: str
) -> list[Timing]:
    answers = in_own_process("timing", [library, cases], python, **settings)
    return [Timing(*answer) for answer in answers]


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


def run_case(library: Any, case: Case) -> tuple[float, list[Any]]:
    """The mean over seeds of the best time, and what was found."""
    calls = calls_for(library, case)
    patience = min(1, 3 / len(calls))
    try:
        times, results = zip(*(best_time(call, patience) for call in calls), strict=True)
    except RuntimeError:  # intelex fails so on some sparse fits
        return math.inf, []
    return mean(times), [] if method_name(case.job) in ("predict", "transform") else list(results)


def quality_of(result: Any, case: Case) -> float:
    return float(result) if np.isscalar(result) else nearest(load(case.path), result)[1]


def main() -> None:
    warnings.simplefilter("ignore")
    name, requests = json.load(sys.stdin)
    library, cases = LIBRARIES[name](), [Case(*request) for request in requests]
    # Inertias come last, so that BLAS threads are not spinning while a clock runs.
    runs = [run_case(library, case) for case in cases]
    timings = [
        Timing(seconds, mean(quality_of(result, case) for result in found) if found else None)
        for case, (seconds, found) in zip(cases, runs, strict=True)
    ]
    print(json.dumps(timings))


if __name__ == "__main__":
    main()

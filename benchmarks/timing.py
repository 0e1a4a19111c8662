"""Time one library in a process of its own, since thread pools slow each other down."""

import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from .libraries import LIBRARIES, Timed
from .workloads import Data

MIN_SECONDS = 0.5  # repeat a call for at least this long...
MIN_RUNS = 3  # ...and this often,
LONG_SECONDS = 4  # unless that takes longer than this


class Case(NamedTuple):
    job: str
    path: str
    k: int
    seeds: int = 3


class Timing(NamedTuple):
    seconds: float
    inertia: float | None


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


def best_time(call: Timed) -> tuple[float, Any]:
    times: list[float] = []
    began = time.perf_counter()
    while True:
        result = None  # frees the last one off the clock
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        spent = time.perf_counter() - began
        if spent > LONG_SECONDS or (spent > MIN_SECONDS and len(times) >= MIN_RUNS):
            return min(times), result


def inertia_of(X: Data, centres: Data) -> float:
    """By the same float64 NumPy code for every library."""
    origin = centres.mean(axis=0, dtype=np.float64)
    centres = centres - origin
    norms = (centres**2).sum(axis=1)
    total = 0.0
    for rows in np.array_split(X, 1 + len(X) * max(centres.shape) // 2**22):
        rows = rows - origin
        total += (norms - 2 * rows @ centres.T).min(axis=1).sum() + (rows**2).sum()
    return float(total)


def run_case(library: Any, case: Case) -> tuple[float, list[Data]]:
    """The mean over seeds of the best time, and the centres found."""
    X = library.convert(np.load(case.path))
    start = X[np.random.default_rng(0).choice(len(X), case.k, replace=False)]
    prepare = getattr(library, method_name(case.job))
    if case.job in ("fit", "seeding"):
        calls = [prepare(X, case.k, seed) for seed in range(case.seeds)]
    else:
        calls = [prepare(X[:1] if case.job == "row" else X, start)]
    times, results = zip(*map(best_time, calls), strict=True)
    return mean(times), list(results) if case.job in ("lloyd", "fit", "seeding") else []


def main() -> None:
    warnings.simplefilter("ignore")
    name, requests = json.load(sys.stdin)
    library, cases = LIBRARIES[name](), [Case(*request) for request in requests]
    # Inertias come last, so that BLAS threads are not spinning while a clock runs.
    runs = [run_case(library, case) for case in cases]
    timings = [
        Timing(seconds, mean(inertia_of(np.load(case.path), c) for c in found) if found else None)
        for case, (seconds, found) in zip(cases, runs, strict=True)
    ]
    print(json.dumps(timings))


if __name__ == "__main__":
    main()

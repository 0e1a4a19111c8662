"""`make bench`: each job on each workload, beside the peers, as Markdown tables."""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from .cluster import on_dask
from .end_to_end import end_to_end
from .features import features
from .libraries import LIBRARIES, OURS
from .refinement import refinement
from .resources import PER_LANE, SCREENS, Limits
from .sweep import generate
from .tables import figure, print_table
from .timing import Case, can_do, measure
from .workers import ask_once
from .workloads import WORKLOADS, cached

DENSE = [name for name in WORKLOADS if not WORKLOADS[name].sparse]
SPARSE = [name for name in WORKLOADS if WORKLOADS[name].sparse]
LARGE = ["diamonds", "flights", "pixels", "blobs", "noise", "mnist", "topics"]
TABLES = [
    *((job, DENSE) for job in ("lloyd", "fit", "seeding", "predict", "transform", "row")),
    *((job, SPARSE) for job in ("lloyd", "fit", "seeding", "predict")),
    ("minibatch", LARGE),
    ("bisecting", LARGE),
    ("silhouette", ["tiny", "diamonds", "pixels", "noise", "mnist", "tokens"]),
    ("resources", DENSE),
]
JOBS = [*dict(TABLES), "refine", "segment", "dask", "features", "growth"]


def compare(job: str, workloads: list[str], pythons: dict[str, str | None]) -> None:
    seeds = 10 if job in ("minibatch", "bisecting") else 3
    cases = [Case(job, str(cached(name)), WORKLOADS[name].k, seeds) for name in workloads]
    able = {
        library: python
        for library, python in pythons.items()
        if can_do(library, job) and (LIBRARIES[library].sparse or workloads[0] in DENSE)
    }
    timings = measure(able, cases)
    peers = [library for library in timings if library != OURS and LIBRARIES[library].exact]
    rows, ratios = [], []
    for i, name in enumerate(workloads):
        ours = timings[OURS][i]
        ratios.append(min(timings[peer][i].seconds for peer in peers) / ours.seconds)
        cells = [column[i].cell(ours) for column in timings.values()]
        rows.append([name, *cells, f"**{ratios[-1]:.1f}x**"])
    rows.append(["geometric mean", *[""] * len(timings), f"**{geometric_mean(ratios):.1f}x**"])
    names = [name if LIBRARIES[name].exact else f"{name} (approximate)" for name in timings]
    print_table([f"`{job}`, ms", *names, "ratio"], rows)


def resources(workloads: list[str]) -> None:
    machine = Limits(*ask_once("resources", "limits"))
    print(f"Limits: {machine.flops / 1e9:.0f} GFLOP/s in float32, {machine.bytes / 1e9:.0f} GB/s\n")
    rows = []
    for name in workloads:
        path, k = str(cached(name)), WORKLOADS[name].k
        X = np.load(path, mmap_mode="r")
        seconds, precision = ask_once("resources", "one_pass", path, k)
        floors = {
            "arithmetic": 2 * X.size * k / (machine.flops * PER_LANE[precision]),
            "memory": X.nbytes / machine.bytes,
        }
        limit = max(floors, key=floors.__getitem__)
        extra = ask_once("resources", "extra_memory", path, k)
        share, megabytes = floors[limit] / seconds, (X.nbytes / 1e6, extra / 1e6)
        rows.append([name, SCREENS[precision], limit, f"{share:.0%}", *map(figure, megabytes)])
    print_table(["workload", "screen", "limit", "share reached", "X, MB", "fit's extra, MB"], rows)


def growth() -> None:
    """Ten times the rows, the features and the clusters in turn."""
    rows, usual = [], np.array([500_000, 20, 20])
    with tempfile.TemporaryDirectory() as folder:
        for n, d, k in (usual * [[1, 1, 1], [10, 1, 1], [1, 10, 1], [1, 1, 10]]).tolist():
            np.save(path := f"{folder}/X.npy", generate("mixture", n, d, k))
            seconds = ask_once("resources", "twenty_iterations", path, k)
            extra = ask_once("resources", "extra_memory", path, k)
            costs = 1000 * seconds, 8 * n * d / 1e6, extra / 1e6
            rows.append([f"{n:,} x {d}, k={k}", *map(figure, costs)])
    print_table(["`growth`", "ms", "X, MB", "fit's extra, MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument(
        "--superkmeans", metavar="PYTHON", help="an interpreter that has it, to time it too"
    )
    parser.add_argument("--dask-ml", metavar="PYTHON", help="the same; it needs an older NumPy")
    parser.add_argument("--optima", type=Path, help="a folder with S2.csv.gz and the like")
    options = parser.parse_args()
    pythons: dict[str, str | None] = {name: None for name in LIBRARIES if LIBRARIES[name].exact}
    if options.superkmeans:
        pythons["superkmeans"] = options.superkmeans
    for job, usual in TABLES:
        workloads = [name for name in usual if name in options.workloads]
        if job not in options.jobs or not workloads:
            continue
        if job == "resources":
            resources(workloads)
        else:
            compare(job, workloads, pythons)
    if "refine" in options.jobs:
        refinement(options.optima)
    if "segment" in options.jobs:
        end_to_end()
    if "dask" in options.jobs:
        on_dask(options.dask_ml)
    if "features" in options.jobs:
        features()
    if "growth" in options.jobs:
        growth()


if __name__ == "__main__":
    main()

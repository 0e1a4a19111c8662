"""`make bench`: each job on each workload, beside the peers, as Markdown tables."""

import argparse
from statistics import geometric_mean

import numpy as np

from .libraries import LIBRARIES, OURS
from .resources import PER_LANE, SCREENS, Limits
from .timing import Case, Timing, can_do, in_own_process, measure
from .workloads import WORKLOADS, cached

JOBS = ["lloyd", "fit", "seeding", "predict", "transform", "row", "resources"]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cell(timing: Timing, ours: Timing) -> str:
    text = figure(1000 * timing.seconds)
    if timing.inertia is None or ours.inertia is None:
        return text
    if timing is ours:
        return f"{text} ({timing.inertia:.5g})"
    return f"{text} ({timing.inertia / ours.inertia - 1:+.2%})"


def compare(job: str, workloads: list[str], pythons: dict[str, str | None]) -> None:
    cases = [Case(job, str(cached(name)), WORKLOADS[name].k) for name in workloads]
    timings = {
        library: measure(library, cases, python)
        for library, python in pythons.items()
        if can_do(library, job)
    }
    peers = [library for library in timings if library != OURS and LIBRARIES[library].exact]
    rows, ratios = [], []
    for i, name in enumerate(workloads):
        ours = timings[OURS][i]
        ratios.append(min(timings[peer][i].seconds for peer in peers) / ours.seconds)
        cells = [cell(column[i], ours) for column in timings.values()]
        rows.append([name, *cells, f"**{ratios[-1]:.1f}x**"])
    rows.append(["geometric mean", *[""] * len(timings), f"**{geometric_mean(ratios):.1f}x**"])
    names = [name if LIBRARIES[name].exact else f"{name} (approximate)" for name in timings]
    print_table([f"`{job}`, ms", *names, "ratio"], rows)


def resources(workloads: list[str]) -> None:
    machine = Limits(*in_own_process("resources", ["limits"]))
    print(f"Limits: {machine.flops / 1e9:.0f} GFLOP/s in float32, {machine.bytes / 1e9:.0f} GB/s\n")
    rows = []
    for name in workloads:
        path, k = str(cached(name)), WORKLOADS[name].k
        X = np.load(path, mmap_mode="r")
        seconds, precision = in_own_process("resources", ["one_pass", path, k])
        floors = {
            "arithmetic": 2 * X.size * k / (machine.flops * PER_LANE[precision]),
            "memory": X.nbytes / machine.bytes,
        }
        limit = max(floors, key=floors.__getitem__)
        extra = in_own_process("resources", ["extra_memory", path, k])
        share, megabytes = floors[limit] / seconds, (X.nbytes / 1e6, extra / 1e6)
        rows.append([name, SCREENS[precision], limit, f"{share:.0%}", *map(figure, megabytes)])
    print_table(["workload", "screen", "limit", "share reached", "X, MB", "fit's extra, MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument(
        "--superkmeans", metavar="PYTHON", help="an interpreter that has it, to time it too"
    )
    options = parser.parse_args()
    pythons: dict[str, str | None] = {name: None for name in LIBRARIES if LIBRARIES[name].exact}
    if options.superkmeans:
        pythons["superkmeans"] = options.superkmeans
    for job in options.jobs:
        if job == "resources":
            resources(options.workloads)
        else:
            compare(job, options.workloads, pythons)


if __name__ == "__main__":
    main()

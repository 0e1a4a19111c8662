"""`refine=True` beside restarts, breathing k-means and the exact method for one feature."""

import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from .libraries import OURS
from .sweep import generate
from .tables import figure, print_table
from .timing import Case, measure
from .workloads import WORKLOADS, Data, cached, load

# Public sets on which Lloyd's algorithm gets stuck: k, and the lowest inertia known.
OPTIMA = {
    "S2": (15, 1.327919e13),
    "Unbalance": (8, 2.144921e11),
    "R15": (15, 108.6190),
    "D31": (31, 3393.257),
    "Birch1": (100, 9.277286e13),
    "Birch3": (100, 3.727723e13),
}
SAMPLES = ["diamonds", "flights", "pixels", "blobs", "noise", "patches", "mnist", "tokens"]
GENERATED = [("mixture", 2, 100), ("mixture", 10, 25), ("mixture", 100, 8), ("tails", 5, 40)]
ROWS = 5000
SEEDS = 5


def optima(folder: Path) -> None:
    from kmeans_c import KMeans

    rows = []
    for name, (k, lowest) in OPTIMA.items():
        X = np.loadtxt(next(folder.glob(f"{name}.csv*")), delimiter=",")
        fits = [KMeans(k, refine=True, random_state=seed).fit(X) for seed in range(20)]
        excess = np.array([fit.inertia_ / lowest - 1 for fit in fits])
        rows.append([name, str(k), f"{sum(excess <= 0.001)}/20", f"{excess.mean():+.3%}"])
    print_table(["set", "k", "seeds within 0.1%", "mean excess"], rows)


def compare(sets: dict[str, tuple[Data, int]], peers: list[str], seeds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cases = []
        for i, (X, k) in enumerate(sets.values()):
            cases.append(Case("refine", f"{folder}/{i}.npy", k, seeds))
            np.save(cases[-1].path, X)
        timings = measure(dict.fromkeys([OURS, *peers]), cases).values()
    rows, ratios = [], []
    for name, (ours, *others) in zip(sets, zip(*timings, strict=True), strict=True):
        ratios.append(min(other.seconds for other in others) / ours.seconds)
        cells = [timing.cell(ours) for timing in (ours, *others)]
        rows.append([name, *cells, f"**{figure(ratios[-1])}x**"])
    rows.append(["geometric mean", *[""] * len(timings), f"**{figure(geometric_mean(ratios))}x**"])
    print_table(["`refine`, ms", OURS, *peers, "ratio"], rows)


def refinement(folder: Path | None) -> None:
    if folder:
        optima(folder)
    rng, sets = np.random.default_rng(0), {}
    for name in SAMPLES:
        k = min(WORKLOADS[name].k, 100)
        sets[f"{name}, k={k}"] = rng.permutation(load(str(cached(name))))[:ROWS], k
    for kind, d, k in GENERATED:
        sets[f"{kind}, d={d}, k={k}"] = generate(kind, ROWS, d, k), k
    compare(sets, ["scikit-learn", "bkmeans"], SEEDS)
    lines = {kind: (generate(kind, 1_000_000, 1, 20), 20) for kind in ("mixture", "tails")}
    compare({f"{kind}, d=1, k=20": case for kind, case in lines.items()}, ["ckwrap"], 1)

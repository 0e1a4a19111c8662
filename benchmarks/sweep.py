"""`make sweep`: a default `fit` on a fixed grid of shapes and data, as a heat map of ratios."""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from .libraries import OURS
from .tables import figure, print_table
from .timing import Case, measure
from .workloads import Data

PEERS = ["scikit-learn", "intelex"]

SHAPES = [
    (30, 1, 2),
    (30, 2000, 3),
    (200, 20, 10),
    (1000, 300, 5),
    (3000, 4, 1000),
    (5000, 2000, 20),
    (20_000, 2, 10_000),
    (20_000, 48, 30),
    (20_000, 200, 400),
    (200_000, 1, 50),
    (200_000, 100, 2),
    (500_000, 6, 12),
    (5_000_000, 2, 3),
]


class Variant(NamedTuple):
    title: str
    kind: str
    dtype: str
    isa: str = ""


VARIANTS = [
    Variant("float64", "mixture", "f8"),
    Variant("float32", "mixture", "f4"),
    Variant("heavy tails", "tails", "f8"),
    Variant("duplicates", "duplicates", "f4"),
    Variant("AVX2", "mixture", "f8", "avx2"),
]


def generate(kind: str, n: int, d: int, k: int) -> Data:
    """Overlapping groups of unequal size, more of them than k, with features of falling spread."""
    rng = np.random.default_rng([n, d, k])
    groups = rng.standard_normal((2 * k + 5, d))
    sizes = rng.dirichlet(np.full(len(groups), 2.0))
    noise = rng.standard_t(2, (n, d)) if kind == "tails" else rng.standard_normal((n, d))
    X = (groups[rng.choice(len(groups), n, p=sizes)] + noise) / np.sqrt(1 + np.arange(d) / 4)
    if kind == "duplicates":
        return X[rng.integers(min(n, max(n // 50, 2 * k + 5)), size=n)]
    return X


def ratios_for(variant: Variant, folder: str) -> list[float]:
    cases = []
    for i, (n, d, k) in enumerate(SHAPES):
        cases.append(Case("fit", f"{folder}/{i}.npy", k, seeds=1))
        np.save(cases[-1].path, generate(variant.kind, n, d, k).astype(variant.dtype))
    # Only we are held to AVX2: the peers keep all that the machine has.
    settings = {"KMEANS_C_ISA": variant.isa} if variant.isa else {}
    ours, *peers = measure(dict.fromkeys([OURS, *PEERS]), cases, **settings).values()
    return [min(peer[i].seconds for peer in peers) / ours[i].seconds for i in range(len(cases))]


def draw(ratios: Data, shapes: list[str], path: Path) -> None:
    from matplotlib.colors import LogNorm
    from matplotlib.figure import Figure

    picture = Figure(figsize=(7.5, 5.5), layout="constrained")
    axes = picture.subplots()
    axes.imshow(ratios, cmap="viridis", norm=LogNorm(1, 100), aspect="auto")
    axes.set_xticks(range(len(VARIANTS)), [variant.title for variant in VARIANTS])
    axes.set_yticks(range(len(shapes)), shapes)
    axes.set_title("fit: the fastest exact peer's time over ours")
    for (row, column), ratio in np.ndenumerate(ratios):
        colour = "black" if ratio > 15 else "white"
        axes.text(column, row, f"{ratio:.1f}x", ha="center", va="center", color=colour)
    picture.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, default=Path("docs/sweep.png"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ratios = np.array([ratios_for(variant, folder) for variant in VARIANTS]).T
    shapes = [f"{n:,} x {d:,}, k={k:,}" for n, d, k in SHAPES]
    print_table(
        ["`fit`", *(variant.title for variant in VARIANTS)],
        [[shape, *map(figure, row)] for shape, row in zip(shapes, ratios, strict=True)],
    )
    print(f"Least {ratios.min():.1f}x, geometric mean {geometric_mean(ratios.flat):.1f}x")
    draw(ratios, shapes, options.picture)


if __name__ == "__main__":
    main()

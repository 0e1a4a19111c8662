"""`make judgement`: how often choose_k and diagnose are right, and how long they take."""

import argparse
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from sklearn import cluster, metrics

from kmeans_c import KMeans, choose_k, diagnose

from . import families
from .tables import figure, print_table
from .timing import SILHOUETTE_ROWS, best_time
from .workloads import cached, load

DIMENSIONS = [2, 10, 50]


def drawn(family: Callable[..., Any], d: int, seeds: range) -> Iterator[Any]:
    return (family(np.random.default_rng([seed, d]), d) for seed in seeds)


def score_table(title: str, outcomes: dict[str, list[list[bool]]]) -> None:
    """Each family has a list of outcomes for each number of dimensions."""
    outcomes["all"] = [[*chain(*cells)] for cells in zip(*outcomes.values(), strict=True)]
    rows = [
        [name, *(f"{sum(cell)}/{len(cell)}" for cell in [*cells, [*chain(*cells)]])]
        for name, cells in outcomes.items()
    ]
    print_table([title, *(f"d={d}" for d in DIMENSIONS), "all"], rows)


def choices(seeds: range) -> None:
    found = {
        family.__name__: [
            [(choose_k(X), truth.max() + 1) for X, truth in drawn(family, d, seeds)]
            for d in DIMENSIONS
        ]
        for family in [*families.SEPARATED, families.touching]
    }

    def judged(names: list[str], test: Callable[..., bool]) -> dict[str, list[list[bool]]]:
        return {name: [[test(*case) for case in cell] for cell in found[name]] for name in names}

    score_table("True k", judged(["equal", "unequal"], lambda choice, k: choice.k == k))
    score_table("True k", judged(["touching"], lambda choice, k: choice.k == k))
    score_table("`groups`", judged(["equal", "unequal"], lambda c, _: c.verdict == "groups"))
    clouds = {
        family.__name__: [
            [choose_k(X).verdict == "continuum" for X in drawn(family, d, seeds)]
            for d in DIMENSIONS
        ]
        for family in families.CLOUDS
    }
    score_table("`continuum`", clouds)


def findings(seeds: range) -> None:
    wrong: dict[str, list[list[bool]]] = {}
    right: dict[str, list[list[bool]]] = {}
    for family in [*families.AWKWARD, *families.SEPARATED, families.touching]:
        for outcomes in wrong, right:
            outcomes[family.__name__] = [[] for _ in DIMENSIONS]
        for column, d in enumerate(DIMENSIONS):
            for X, truth in drawn(family, d, seeds):
                labels = KMeans(truth.max() + 1, refine=True, random_state=0).fit_predict(X)
                agreement = metrics.adjusted_rand_score(truth, labels)
                if not 0.7 <= agreement <= 0.9:
                    outcomes = wrong if agreement < 0.7 else right
                    outcomes[family.__name__][column].append(bool(diagnose(X, labels)))
    for title, outcomes in ("Findings on wrong fits", wrong), ("Findings on right fits", right):
        score_table(title, {name: cells for name, cells in outcomes.items() if any(cells)})


def speed(_: range) -> None:
    diamonds, blobs = load(str(cached("diamonds"))), load(str(cached("blobs")))
    labels = KMeans(10, random_state=0).fit_predict(blobs)
    diagnosing = best_time(lambda: diagnose(blobs, labels))[0]
    ours, choice = best_time(lambda: choose_k(diamonds))

    def loop() -> None:
        for k in choice.table["k"]:
            labels = cluster.KMeans(k, random_state=0).fit_predict(diamonds)
            if k > 1:
                metrics.silhouette_score(
                    diamonds, labels, sample_size=SILHOUETTE_ROWS, random_state=0
                )

    theirs = best_time(loop)[0]
    rows = [
        ["`choose_k`, diamonds", figure(ours), figure(theirs), f"**{theirs / ours:.1f}x**"],
        ["`diagnose`, blobs", figure(diagnosing), "", ""],
    ]
    print_table(["seconds", "kmeans_c", "scikit-learn loop", "ratio"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (choices, findings, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument(
        "--seeds", nargs=2, type=int, default=[1000, 1010], help="below 100 were used in tuning"
    )
    options = parser.parse_args()
    for name in options.parts:
        parts[name](range(*options.seeds))


if __name__ == "__main__":
    main()

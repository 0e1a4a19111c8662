"""From a CSV of a million rows to a report, beside the script that this replaces."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .sweep import generate
from .tables import figure, print_table
from .workers import peer_environment

SCRIPT = """
import sys, pandas
from sklearn import cluster, metrics, preprocessing
X = preprocessing.scale(pandas.read_csv(sys.argv[1]))
for k in range(1, 11):
    labels = cluster.KMeans(k, random_state=0).fit_predict(X)
    if k > 1:
        metrics.silhouette_score(X, labels, sample_size=20_000, random_state=0)
"""


def cost_of(arguments: list[str]) -> tuple[float, float]:
    """The seconds and the peak gigabytes of a Python process. Linux only."""
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=peer_environment()) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def end_to_end() -> None:
    import pandas as pd

    with tempfile.TemporaryDirectory() as folder:
        path, report = str(Path(folder, "table.csv")), str(Path(folder, "report.html"))
        rows = generate("mixture", 1_000_000, 10, 2)
        pd.DataFrame(rows, columns=[*"abcdefghij"]).to_csv(path, index=False, float_format="%.6g")
        commands = {
            "kmeans-c segment": ["-m", "kmeans_c", "segment", path, "--report", report],
            "the script": ["-c", SCRIPT, path],
        }
        costs = {name: min(cost_of(it) for _ in range(2)) for name, it in commands.items()}
    ours, theirs = (seconds for seconds, _ in costs.values())
    rows = [[name, *map(figure, cost)] for name, cost in costs.items()]
    print_table(["`segment`", "seconds", "GB"], [*rows, ["ratio", f"**{theirs / ours:.1f}x**", ""]])

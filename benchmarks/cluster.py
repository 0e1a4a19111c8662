"""kmeans_c.dask on two local workers: beside dask-ml, at scale, and short of memory.

Run as a module, it answers one request in a process of its own.
"""

import os
import tempfile
import time
from itertools import cycle
from typing import Any

import numpy as np

from .tables import figure, print_table
from .timing import best_time, nearest
from .workers import ask_once, serving

D, K, ITERATIONS, BLOCK = 12, 25, 20, 500_000
WORKER_BYTES = 500_000_000


def block(number: int) -> Any:
    groups = np.random.default_rng(0).normal(0, 1.5, (40, D))
    rng = np.random.default_rng(number + 1)
    return groups[rng.integers(len(groups), size=BLOCK)] + rng.standard_normal((BLOCK, D))


def as_rows(blocks: list[Any]) -> Any:
    import dask.array as da

    return da.concatenate([da.from_delayed(it, (BLOCK, D), float) for it in blocks])


def two_workers(**options: Any) -> Any:
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return Client(n_workers=2, threads_per_worker=1, **local, **options)


def lloyd(module: str, n: int) -> tuple[float, float]:
    """Seconds, and the first block's inertia, on rows that the workers hold already."""
    from importlib import import_module

    from distributed import wait

    model = import_module(module).KMeans(K, init=block(0)[:K], max_iter=ITERATIONS, tol=0)
    with two_workers() as client:
        # In turn, since left to chance one worker often holds twice as many as the other.
        workers = cycle(client.nthreads())
        held = [client.submit(block, i, workers=[next(workers)]) for i in range(n // BLOCK)]
        wait(held)
        wait(X := as_rows(held).persist())
        model.fit(X[:BLOCK])  # so that the workers have imported everything
        seconds, centres = best_time(lambda: model.fit(X).cluster_centers_)
    return seconds, nearest(block(0), centres)[1]


def short_of_memory() -> tuple[float, float, bool]:
    """Seconds, the data's size over the workers' memory, and whether they all survived."""
    import dask
    import dask.dataframe as dd

    from kmeans_c.dask import KMeans

    n = BLOCK * -(-4 * 2 * WORKER_BYTES // (BLOCK * D * 8))
    with tempfile.TemporaryDirectory() as folder:
        frame = dd.from_dask_array(
            as_rows([dask.delayed(block)(i) for i in range(n // BLOCK)]), [*"abcdefghijkl"]
        )
        frame.to_parquet(folder, write_index=False, use_dictionary=False, row_group_size=BLOCK // 4)
        with two_workers(memory_limit=WORKER_BYTES) as client:
            before, start = client.run(os.getpid), time.perf_counter()
            KMeans(K, max_iter=3, random_state=0).fit(
                dd.read_parquet(folder, split_row_groups=True)
            )
            seconds = time.perf_counter() - start
            return seconds, n * D * 8 / (2 * WORKER_BYTES), client.run(os.getpid) == before


def on_dask(peer_python: str | None) -> None:
    runs = [("kmeans_c.dask", n, None) for n in (3_000_000, 10_000_000, 30_000_000)]
    runs += [("dask_ml.cluster", 3_000_000, peer_python)] if peer_python else []
    rows = []
    for module, n, python in runs:
        seconds, inertia = ask_once("cluster", "lloyd", module, n, python=python)
        each = 1e9 * seconds / n / ITERATIONS
        rows.append([module, f"{n:,}", figure(seconds), figure(each), f"{inertia:.6g}"])
    print_table(
        ["`dask`", "rows", "seconds", "ns a row and iteration", "first block's inertia"], rows
    )
    seconds, ratio, survived = ask_once("cluster", "short_of_memory")
    restarts = "no worker" if survived else "A WORKER"
    print(f"Parquet of {ratio:.1f}x the workers' memory: {seconds:.0f} s, {restarts} restarted.\n")


if __name__ == "__main__":
    serving(lloyd, short_of_memory)

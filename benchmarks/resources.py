"""What one full pass makes of the machine, and the memory that a fit takes."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .timing import best_time
from .workers import serving

# Products per 32-bit lane, by the engine's precision: int8, int16, float32, exact.
PER_LANE = [4, 2, 1, 0.5]
SCREENS = ["int8", "int16", "float32", "none"]


class Limits(NamedTuple):
    flops: float  # a second, in float32
    bytes: float  # a second, from memory


def limits() -> Limits:
    """As NumPy's BLAS reaches them, on all threads."""
    square = np.ones((3000, 3000), np.float32)
    tall = np.ones((2**17, 512))
    return Limits(
        2 * len(square) ** 3 / best_time(lambda: square @ square)[0],
        tall.nbytes / best_time(lambda: tall @ tall[0])[0],
    )


def one_pass(path: str, k: int) -> tuple[float, int]:
    """The seconds that `predict` takes with fitted centres, and the precision it starts with."""
    from kmeans_c import KMeans
    from kmeans_c._engine import probes

    X = np.load(path)
    model = KMeans(k, random_state=0).fit(X)
    return best_time(lambda: model.predict(X))[0], probes.plan(X, k, 1)[0]


def extra_memory(path: str, k: int) -> int:
    """By how many bytes a default fit on two threads raises the peak resident size. Linux only."""
    from kmeans_c import KMeans

    def status(field: str) -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split(field)[1].split()[0])

    X = np.load(path)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS:")
    KMeans(k, random_state=0, n_threads=2).fit(X)
    return status("VmHWM:") - before


def twenty_iterations(path: str, k: int) -> float:
    """The seconds that they take, with seeding."""
    from kmeans_c import KMeans

    X = np.load(path)
    return best_time(lambda: KMeans(k, max_iter=20, tol=0, random_state=0).fit(X))[0]


if __name__ == "__main__":
    serving(limits, one_pass, extra_memory, twenty_iterations)

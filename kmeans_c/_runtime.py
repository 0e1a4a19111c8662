"""The machine as the engine sees it."""

from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

import joblib

from ._engine import simd, threads

# OpenMP knows the affinity mask but not a container's quota; joblib knows both.
threads.set_cpu_quota(joblib.cpu_count())


class BuildInfo(TypedDict):
    version: str
    isa: str
    available_isas: list[str]
    openmp: str | None
    threads: int


def build_info() -> BuildInfo:
    """Describe this build as it runs here.

    Returns
    -------
    dict
        `version`; `isa`, the kernel set in use; `available_isas`, those that this machine
        can run; `openmp`, the runtime's name, or None in a build without one; and `threads`,
        how many a large call would use now when `n_threads` is None.
    """
    return {
        "version": version("kmeans-c"),
        "isa": simd.in_use(),
        "available_isas": simd.available(),
        "openmp": threads.openmp_runtime(),
        "threads": threads.default_threads(),
    }


def get_include() -> str:
    """Give the folder of kmeans_c.h, for a compiler's include path."""
    return str(Path(__file__).parent / "include")

"""Fast, exact k-means: a drop-in for scikit-learn's."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._functions import k_means, kmeans_plusplus
    from ._kmeans import KMeans
    from ._runtime import build_info

__all__ = ["KMeans", "build_info", "k_means", "kmeans_plusplus"]

# Loaded on first use, since importing scikit-learn takes about a second.
_HOMES = {
    "KMeans": "_kmeans",
    "build_info": "_runtime",
    "k_means": "_functions",
    "kmeans_plusplus": "_functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:
    # Chooses the kernel set, so that a bad KMEANS_C_ISA fails here and not in mid-program.
    import_module("._engine.simd", __name__)

"""Fast, exact k-means: a drop-in for scikit-learn's."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._extras import needs_extra

if TYPE_CHECKING:
    from ._bisecting import BisectingKMeans as BisectingKMeans
    from ._dispersion import calinski_harabasz_score as calinski_harabasz_score
    from ._dispersion import davies_bouldin_score as davies_bouldin_score
    from ._functions import k_means as k_means
    from ._functions import kmeans_plusplus as kmeans_plusplus
    from ._kmeans import KMeans as KMeans
    from ._minibatch import MiniBatchKMeans as MiniBatchKMeans
    from ._runtime import build_info as build_info
    from ._runtime import get_include as get_include
    from ._silhouette import silhouette_samples as silhouette_samples
    from ._silhouette import silhouette_score as silhouette_score
    from .analysis.choice import choose_k as choose_k
    from .analysis.diagnosis import diagnose as diagnose
    from .analysis.plots import plot_steps as plot_steps
    from .analysis.segmentation import segment as segment
    from .analysis.segmenter import load as load
    from .analysis.stepping import steps as steps
    from .analysis.texts import cluster_texts as cluster_texts

# Loaded on first use, since importing scikit-learn takes about a second.
_HOMES = {
    "BisectingKMeans": "_bisecting",
    "KMeans": "_kmeans",
    "MiniBatchKMeans": "_minibatch",
    "build_info": "_runtime",
    "calinski_harabasz_score": "_dispersion",
    "davies_bouldin_score": "_dispersion",
    "get_include": "_runtime",
    "k_means": "_functions",
    "kmeans_plusplus": "_functions",
    "silhouette_samples": "_silhouette",
    "silhouette_score": "_silhouette",
}
__all__ = list(_HOMES)  # what works with no extra installed
_HOMES |= {
    "choose_k": "analysis.choice",
    "cluster_texts": "analysis.texts",
    "diagnose": "analysis.diagnosis",
    "load": "analysis.segmenter",
    "plot_steps": "analysis.plots",
    "segment": "analysis.segmentation",
    "steps": "analysis.stepping",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needs_extra("analysis", name):
        value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


if not TYPE_CHECKING:
    # Chooses the kernel set, so that a bad KMEANS_C_ISA fails here and not in mid-program.
    import_module("._engine.simd", __name__)

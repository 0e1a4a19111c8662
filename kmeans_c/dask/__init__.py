"""k-means on Dask arrays and DataFrames, for data larger than memory or than one machine."""

from .._extras import needs_extra

with needs_extra("dask", "kmeans_c.dask"):
    from ._kmeans import KMeans

__all__ = ["KMeans"]

"""Where kmeans_c.h finds its function table."""

from . import _runtime  # noqa: F401  (tells the engine the CPU quota)
from ._engine.capi import table as table

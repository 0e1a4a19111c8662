"""A Dask collection as blocks of rows, and a pass over them whose results merge as a tree."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import batched
from typing import Any, NamedTuple, cast
from uuid import uuid4

import dask
import dask.array as da
import distributed
import numpy as np
from dask.task_spec import Task, TaskRef
from scipy.sparse import issparse

from .._base import as_sample
from .._engine import threads
from .._inputs import FLOATS, Weights, as_matrix
from .._refusals import explained
from .._rows import Doubles, Matrix, aligned

_FAN_IN = 16
_KEPT_SHARE = 0.25  # of the workers' memory


class Block(NamedTuple):
    """What a task gets. Under cosine, the rows have unit length or no weight."""

    number: int
    rows: Matrix
    weights: Doubles | None
    threads: int


def as_array(X: Any) -> Any:
    """Floats, in blocks of whole rows."""
    if issparse(X):
        raise TypeError("X must be dense. kmeans_c.KMeans takes sparse rows.")
    is_frame = getattr(X, "ndim", 2) == 2 and hasattr(X, "columns")
    if is_frame and dask.is_dask_collection(X):
        names = [name for name, dtype in X.dtypes.items() if dtype.kind not in "biuf"]
        if names:
            raise ValueError(f"X must hold only numbers, but column {names[0]!r} does not.")
        X = X.astype("f4" if (X.dtypes == "f4").all() else "f8").to_dask_array()
    elif is_frame:
        X = as_matrix(X, "X")
    X = da.asarray(X)
    if X.ndim != 2 or not X.shape[1] > 0 or X.dtype.kind not in "biuf":
        raise ValueError(f"X must be a 2-D array of numbers, got shape {X.shape} of {X.dtype}.")
    return X.astype(X.dtype if X.dtype in FLOATS else "f8").rechunk({1: -1})


def _paired(X: Any, weights: Any) -> tuple[Any, Any]:
    """With the weights in blocks that match."""
    if np.isscalar(weights):
        return X, X[:, 0].map_blocks(np.full_like, weights, "f8", meta=np.empty(0))
    weights = da.asarray(weights.to_dask_array() if hasattr(weights, "to_dask_array") else weights)
    if weights.ndim == 1:
        X, weights = (
            it if it.shape[0] >= 0 else it.copy().compute_chunk_sizes() for it in (X, weights)
        )
    if weights.shape != X.shape[:1]:
        raise ValueError(f"sample_weight.shape == {weights.shape}, expected {X.shape[:1]}.")
    return X, weights.astype("f8").rechunk(X.chunks[:1])


def threads_for_each_block(X: Any, asked: int) -> int:
    """By default, threads are to spare only while there are fewer blocks than threads."""
    if asked:
        return asked
    workers = _resources().threads
    return min(max(sum(workers) // int(X.numblocks[0]), 1), min(workers))


class Blocks:
    """Rows and their weights. Each pass divides the weights by 2 to the power of `exponent`."""

    X: Any
    weights: Any

    def __init__(self, X: Any, weights: Any, spherical: bool, n_threads: int) -> None:
        self.X, self.weights = (X, None) if weights is None else _paired(X, weights)
        self.spherical, self.exponent = spherical, 0
        self.threads = threads_for_each_block(X, n_threads)
        self.kept = False
        self._split()

    def keep_if_small(self, n: float) -> None:
        """Otherwise each pass reads the rows again, which costs no more than spilling them."""
        size = n * self.X.shape[1] * self.X.itemsize
        if not self.kept and size < _KEPT_SHARE * _resources().memory:
            (self.X, self.weights), self.kept = dask.persist(self.X, self.weights), True
            self._split()

    def _split(self) -> None:
        arrays = [self.X] if self.weights is None else [self.X, self.weights]
        blocks = [array.to_delayed().ravel().tolist() for array in arrays]
        self.graph = {key: it for some in blocks for key, it in dict(some[0].dask).items()}
        self.parts = [[TaskRef(it.key) for it in part] for part in zip(*blocks, strict=True)]

    def gather[T](self, task: Callable[..., T], merge: Callable[..., Any], *shared: Any) -> T:
        """Merge `task(block, *shared)` over the blocks, in their order. None if all are empty."""
        settings = self.threads, self.spherical, self.exponent
        work = partial(_run, task, shared, *settings)
        # A plain graph, since `dask.delayed` would add a sixth to the time of a small pass.
        graph, name = dict(self.graph), f"kmeans-{uuid4().hex}"

        def add(function: Callable[..., Any], *arguments: Any) -> Any:
            key = (name, len(graph))
            graph[key] = Task(key, function, *arguments)
            return key

        level = [add(work, number, *part) for number, part in enumerate(self.parts)]
        while len(level) > _FAN_IN:
            groups = batched(map(TaskRef, level), _FAN_IN, strict=False)
            level = [add(partial(_merge, merge), *some) for some in groups]
        results = dask.base.get_scheduler(collections=[self.X])(graph, level)
        return _merge(merge, *results)  # type: ignore[no-any-return]


class _Resources(NamedTuple):
    memory: float  # the bytes that the workers have in all
    threads: list[int]  # of each worker


def _resources() -> _Resources:
    try:
        workers = distributed.get_client().scheduler_info(n_workers=-1)["workers"].values()
    except ValueError:  # there is no Client, so Dask's own threads do the work
        count = dask.config.get("num_workers", None) or threads.default_threads()
        return _Resources(distributed.system.MEMORY_LIMIT, [count])
    memory = sum(worker["memory_limit"] or 0 for worker in workers)
    return _Resources(memory, [worker["nthreads"] for worker in workers] or [1])


def _run[T](
    task: Callable[..., T],
    shared: tuple[Any, ...],
    n_threads: int,
    spherical: bool,
    exponent: int,
    number: int,
    rows: Any,
    weights: Any = None,
) -> T | None:
    if len(rows) == 0:
        return None
    rows = aligned(rows)  # an array that came in a message may lie anywhere in it
    shared = tuple(aligned(it) if isinstance(it, np.ndarray) else it for it in shared)
    if weights is not None:
        weights = aligned(np.ldexp(weights, -exponent) if exponent else weights)
    try:
        sample = as_sample(rows, Weights(weights, exponent), spherical, n_threads)
        block = Block(number, cast(Matrix, sample.rows), sample.weights.values, n_threads)
        with explained(X=rows):
            return task(block, *shared)
    except ValueError as error:
        raise ValueError(f"{error} That is in block {number}.") from None


def _merge(merge: Callable[..., Any], *parts: Any) -> Any:
    present = [part for part in parts if part is not None]
    return reduce(merge, present) if present else None

"""Rows in the two forms that the engine reads, and the copies that it makes of them."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ._engine import bindings

type Matrix = NDArray[np.floating[Any]]
type Doubles = NDArray[np.float64]
type Indices = NDArray[np.intp]


class Csr(NamedTuple):
    """Sparse rows, each with its features in rising order."""

    data: Matrix
    indices: NDArray[np.int32]
    indptr: NDArray[np.int64]
    shape: tuple[int, int]

    @property
    def dtype(self) -> np.dtype[np.floating[Any]]:
        return self.data.dtype


type Rows = Matrix | Csr


def check_int32(count: int, what: str) -> None:
    if count >= 2**31:
        raise ValueError(f"{what} is {count}; the limit is 2**31 - 1.")


def aligned(array: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    return np.require(array, dtype, requirements=["C", "A", "E"])


def c_ordered(matrix: Matrix, threads: int) -> Matrix:
    """DataFrames hold their columns one after another. NumPy would reorder them on one thread."""
    if matrix.flags.c_contiguous or not (matrix.flags.f_contiguous and matrix.flags.aligned):
        return aligned(matrix)
    return bindings.transposed(matrix.T, threads)


def from_scipy(matrix: Any, threads: int) -> Csr:
    """Shares what it can with a SciPy CSR matrix, and never changes it."""
    check_int32(matrix.shape[1], "The number of features of sparse X")
    rows = _view(matrix)
    if bindings.is_canonical(rows, threads):
        return rows
    matrix = scipy.sparse.csr_array(matrix, copy=True)  # also drops stale flags
    matrix.check_format(full_check=True)
    matrix.sum_duplicates()
    return _view(matrix)


def _view(matrix: Any) -> Csr:
    indptr = aligned(matrix.indptr, np.int64)
    indices = matrix.indices[: indptr[-1]]
    if indices.dtype != np.int32:  # an index that is out of range must stay so
        indices = indices.clip(-1, 2**31 - 1)
    return Csr(aligned(matrix.data[: indptr[-1]]), aligned(indices, np.int32), indptr, matrix.shape)


def for_users(rows: Rows) -> Any:
    """A read-only view, as NumPy or SciPy has it."""
    if isinstance(rows, Csr):
        return scipy.sparse.csr_array(tuple(map(_read_only, rows[:3])), shape=rows.shape)
    return _read_only(rows)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def dense(rows: Rows) -> Matrix:
    """Only for a few rows that are to become centres."""
    return for_users(rows).toarray() if isinstance(rows, Csr) else rows


def entries(rows: Rows) -> Matrix:
    return rows.data if isinstance(rows, Csr) else rows


def widened(rows: Rows) -> Rows:
    if isinstance(rows, Csr):
        return rows._replace(data=np.asarray(rows.data, np.float64))
    return np.asarray(rows, np.float64)


def take(rows: Rows, picks: Indices, threads: int, spare: Rows | None = None) -> Rows:
    """A copy of these rows, in the memory of an earlier `spare` copy if that is large enough."""
    shape = (len(picks), rows.shape[1])
    out: Rows
    if isinstance(rows, Csr):
        indptr = np.zeros(len(picks) + 1, np.int64)
        np.cumsum(rows.indptr[picks + 1] - rows.indptr[picks], out=indptr[1:])
        if isinstance(spare, Csr) and len(spare.data) >= indptr[-1]:
            data, indices = spare.data[: indptr[-1]], spare.indices[: indptr[-1]]
        else:
            data, indices = np.empty(indptr[-1], rows.dtype), np.empty(indptr[-1], np.int32)
        out = Csr(data, indices, indptr, shape)
    elif isinstance(spare, np.ndarray) and len(spare) >= len(picks):
        out = spare[: len(picks)]
    else:
        out = np.empty(shape, rows.dtype)
    bindings.take(rows, picks, out, threads)
    return out


def on_sphere[R: (Matrix, Csr, Rows)](rows: R, threads: int) -> tuple[R, Indices]:
    """The rows scaled to unit length, copied only if that changes any, and which are zero."""
    lengths = bindings.lengths(rows, threads)
    zero = np.flatnonzero(lengths == 0)
    if np.count_nonzero(lengths != 1) == len(zero):
        return rows, zero
    values = np.empty_like(entries(rows))
    out: Any = rows._replace(data=values) if isinstance(rows, Csr) else values
    bindings.rescale(rows, lengths, out, threads)
    return out, zero

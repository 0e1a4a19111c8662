"""Reading a table, with every cell kept as it was written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
from scipy.sparse import issparse

from .delimited import decode, separator_of, split_cells
from .display import listed
from .layout import find_table
from .limits import (
    MOST_BYTES,
    MOST_WORKBOOK_BYTES,
    SHEET_ROWS,
    check_count,
    check_shape,
    read_bytes,
)


class Reading(TypedDict, total=False):
    """What settles an ambiguous file."""

    decimal: Literal[".", ","] | None
    header: int | None  # the header's row in the file, from 1; or 0 for none
    separator: str | None
    sheet: str | None


@dataclass
class Table:
    cells: pd.DataFrame  # for a file, indexed by its own row numbers
    named: bool = True  # whether the columns' names are the user's
    path: Path | None = None
    separator: str = ","
    encoding: str = "utf-8"
    decimal: str | None = None
    notes: list[str] = field(default_factory=list)


def as_table(source: Any, options: Reading) -> Table:
    if unknown := options.keys() - Reading.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', got {options['decimal']!r}.")
    if len(options.get("separator") or ",") != 1:
        raise ValueError(f"separator must be one character, got {options['separator']!r}.")
    if isinstance(source, Table):
        return source
    table = _read(Path(source), options) if isinstance(source, str | os.PathLike) else _view(source)
    if table.cells.empty:
        raise ValueError(f"{table.path or 'The table'} has no rows of data.")
    table.cells = table.cells.set_axis(_distinct(list(table.cells.columns)), axis="columns")
    for name in table.cells.columns[table.cells.dtypes.map(lambda it: it.kind in "OS")]:
        if pd.api.types.infer_dtype(table.cells[name]) == "bytes":
            table.cells[name] = (
                table.cells[name].astype(object).str.decode("utf-8", "backslashreplace")
            )
    table.decimal = options.get("decimal")
    return table


def _view(source: Any) -> Table:
    if hasattr(type(source), "to_frame"):
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        return Table(source)
    if hasattr(source, "__arrow_c_stream__"):
        return Table(pa.table(source).to_pandas())
    if issparse(source) or np.ndim(source) not in (1, 2):
        raise TypeError(
            f"Expected a DataFrame, a dense array or a path, got {type(source).__name__}."
        )
    cells = pd.DataFrame(source)
    return Table(cells, named=not isinstance(cells.columns, pd.RangeIndex))


def _distinct(names: list[Any]) -> list[Any]:
    copies: dict[Any, int] = {}
    for name in names:
        name = original = name if isinstance(name, str | int) else str(name)
        while name in copies:
            copies[original] += 1
            name = f"{original}_{copies[original]}"
        copies[name] = 1
    return list(copies)


def _read(path: Path, options: Reading) -> Table:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise ValueError(f"{path} is in a format that can't be read. Save it as .xlsx or .csv.")
    reader = {".xlsx": _workbook, ".xlsm": _workbook, ".parquet": _parquet, ".npy": _array}
    with naming_file(path):
        table = reader.get(suffix, _delimited)(path, options)
    table.path = path
    return table


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise MemoryError(f"Not enough memory to read {path}.") from None
    except Exception as error:  # each library has its own errors for a damaged file
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise ValueError(f"Can't read {path}: {error}") from error


def _parquet(path: Path, _: Reading) -> Table:
    dataset = pyarrow.dataset.dataset(path)  # which may be a folder of parts
    check_shape(dataset.count_rows(), len(dataset.schema))
    groups = (group for part in dataset.get_fragments() for group in part.row_groups)
    check_count(sum(group.total_byte_size for group in groups), MOST_BYTES, "bytes unpacked")
    cells = pd.read_parquet(path, dtype_backend="numpy_nullable")
    cells = cells.reset_index(drop=cells.index.names == [None])
    return Table(cells.set_axis(range(1, len(cells) + 1)))


def _array(path: Path, _: Reading) -> Table:
    try:
        with np.errstate(over="ignore"):  # mapping refuses a shape that the file can't fill
            mapped = np.lib.format.open_memmap(path, "r")
    except ValueError as error:
        raise ValueError(f"it is cut short, or is not a .npy of numbers ({error}).") from error
    if mapped.ndim not in (1, 2) or not mapped.itemsize:
        raise ValueError(f"its array of {mapped.dtype} and shape {mapped.shape} is not a table.")
    check_shape(len(mapped), mapped.shape[1] if mapped.ndim == 2 else len(mapped.dtype.names or ()))
    table = _view(np.array(mapped, mapped.dtype.newbyteorder("=")))
    table.cells.index += 1
    if not table.named:
        table.cells.columns = [f"column {j + 1}" for j in table.cells]
    return table


def _workbook(path: Path, options: Reading) -> Table:
    with ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    check_count(unpacked, MOST_WORKBOOK_BYTES, "bytes unpacked")
    with pd.ExcelFile(path, engine="openpyxl") as file:
        names = file.sheet_names
        if wanted := options.get("sheet"):
            if wanted not in names:
                raise ValueError(f"it has no sheet {wanted!r}, only {listed([*map(repr, names)])}.")
            names = [wanted]
        sheets = {name: _filled_part(file.book[name]) for name in names}
    filled = [name for name in names if not sheets[name].empty] or names
    name = max(filled, key=lambda name: sheets[name].size)
    cells, named, notes = find_table(sheets[name], options.get("header"))
    if len(filled) > 1:
        notes.insert(
            0, f"Read {name!r}, the largest of {len(filled)} sheets. Set sheet for another."
        )
    return Table(cells, named, notes=notes)


def _filled_part(sheet: Any) -> pd.DataFrame:
    """Only the rows and columns in use, so that one stray cell far away costs nothing."""
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows, used = {}, set[int]()
    for i, row in enumerate(sheet.values):
        check_count(i + 1, SHEET_ROWS, "rows or more in a sheet")
        if cells := {j: cell for j, cell in enumerate(row) if cell is not None}:
            rows[i] = cells
            used.update(cells)
    check_shape(len(rows), len(used))
    columns = {j: [cells.get(j, "") for cells in rows.values()] for j in sorted(used)}
    return pd.DataFrame(columns, list(rows), dtype=object)


def _delimited(path: Path, options: Reading) -> Table:
    text, encoding = decode(read_bytes(path))
    separator = options.get("separator") or separator_of(text)
    data = text.encode()
    del text
    cells, named, notes = find_table(split_cells(data, separator), options.get("header"))
    return Table(cells, named, path, separator, encoding, notes=notes)

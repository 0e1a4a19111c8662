"""Reading a table, with every cell kept as it was written."""

import csv
import io
import os
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from typing import Any, Literal, TypedDict

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.sparse import issparse

from .layout import find_table

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LARGE = 2**20
_SEPARATORS = "\t;|,"  # a comma comes last, as it may also be in every number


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
    if isinstance(source, Table):
        return source
    table = _read(Path(source), options) if isinstance(source, str | os.PathLike) else _view(source)
    if table.cells.empty:
        raise ValueError(f"{table.path or 'The table'} has no rows of data.")
    table.cells = table.cells.set_axis(_distinct(list(table.cells.columns)), axis="columns")
    table.decimal = options.get("decimal")
    return table


def _view(source: Any) -> Table:
    if isinstance(source, pd.DataFrame | pd.Series):
        return Table(pd.DataFrame(source))
    if hasattr(source, "__arrow_c_stream__"):
        return Table(pa.table(source).to_pandas())
    if issparse(source) or np.ndim(source) not in (1, 2):
        raise TypeError(
            f"Expected a DataFrame, a dense array or a path, got {type(source).__name__}."
        )
    cells = pd.DataFrame(source)
    return Table(cells, named=not isinstance(cells.columns, pd.RangeIndex))


def _distinct(names: list[Any]) -> list[Any]:
    seen: dict[Any, None] = {}
    for name in names:
        name = original = name if isinstance(name, str | int) else str(name)
        copy = 1
        while name in seen:
            copy += 1
            name = f"{original}_{copy}"
        seen[name] = None
    return list(seen)


def _read(path: Path, options: Reading) -> Table:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise ValueError(f"{path} is in a format that can't be read. Save it as .xlsx or .csv.")
    reader = {".xlsx": _workbook, ".xlsm": _workbook, ".parquet": _parquet, ".npy": _array}
    try:
        table = reader.get(suffix, _delimited)(path, options)
    except OSError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise ValueError(f"Can't read {path}: {error}") from error
    table.path = path
    return table


def _parquet(path: Path, _: Reading) -> Table:
    cells = pd.read_parquet(path, dtype_backend="numpy_nullable")
    cells = cells.reset_index(drop=cells.index.names == [None])
    return Table(cells.set_axis(range(1, len(cells) + 1)))


def _array(path: Path, _: Reading) -> Table:
    table = _view(np.load(path))
    table.cells.index += 1
    if not table.named:
        table.cells.columns = [f"column {j + 1}" for j in table.cells]
    return table


def _workbook(path: Path, options: Reading) -> Table:
    with pd.ExcelFile(path, engine="openpyxl") as book:
        names = [options["sheet"]] if options.get("sheet") else book.sheet_names
        sheets = {
            name: pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
            for name in names
        }
    filled = [name for name in names if not sheets[name].empty] or names
    name = max(filled, key=lambda name: sheets[name].size)
    cells, named, notes = find_table(sheets[name], options.get("header"))
    if len(filled) > 1:
        notes.insert(
            0, f"Read {name!r}, the largest of {len(filled)} sheets. Set sheet for another."
        )
    return Table(cells, named, notes=notes)


def decode(data: bytes) -> tuple[str, str]:
    """The text, and an encoding that writes it back."""
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None or "\0" in str(match):
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match), "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding


def _delimited(path: Path, options: Reading) -> Table:
    text, encoding = decode(path.read_bytes())
    separator = options.get("separator") or _separator_of(text)
    data = text.encode()
    del text
    sheet = _even_rows(data, separator)
    sheet = _ragged_rows(data, separator) if sheet is None else sheet
    cells, named, notes = find_table(sheet, options.get("header"))
    return Table(cells, named, path, separator, encoding, notes=notes)


def _even_rows(data: bytes, separator: str) -> pd.DataFrame | None:
    """Five times as fast, for a large file in which each line is a row of one width."""
    if len(data) < _LARGE:
        return None
    text_only = {
        f"f{j}": pa.large_string()
        for j in range(data[:_LARGE].partition(b"\n")[0].count(separator.encode()) + 1)
    }
    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=text_only),
        )
    except pa.ArrowInvalid:
        return None
    is_even = len(rows) == data.count(b"\n") + (not data.endswith(b"\n"))
    return rows.to_pandas() if is_even and rows.num_columns <= len(text_only) else None


def _ragged_rows(data: bytes, separator: str) -> pd.DataFrame:
    """Short rows are filled out with NaN."""
    csv.field_size_limit(2**31 - 1)
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    row_type = pa.list_(pa.large_string())
    try:
        batches = [pa.array(batch, row_type) for batch in batched(rows, 512, strict=False)]
    except csv.Error as error:
        raise ValueError(f"a quotation mark is out of place by line {rows.line_num}.") from error
    ragged = pa.chunked_array(batches, row_type).combine_chunks()
    starts, widths = ragged.offsets.to_numpy()[:-1], pc.list_value_length(ragged).to_numpy()
    places = (pa.array(starts + j, mask=widths <= j) for j in range(widths.max(initial=0)))
    return pd.DataFrame({j: ragged.values.take(at).to_pandas() for j, at in enumerate(places)})


def _separator_of(text: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    lines = [line for line in text[:200_000].splitlines()[:200] if line.strip()]
    try:
        # From the middle, clear of titles and notes.
        sample = lines[len(lines) // 3 : len(lines) - len(lines) // 4]
        return sniffer.sniff("\n".join(sample), _SEPARATORS).delimiter
    except csv.Error:
        return ","

"""Writing a table's rows back with their labels, and with text kept as text."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .columns import read_columns
from .files import Table
from .limits import SHEET_CELL_LENGTH, SHEET_COLUMNS, SHEET_ROWS
from .outputs import replacing
from .profiles import free_name

# For Arrow, since pandas would run these a cell at a time.
_BLANKS = r"[\p{Z}\p{Cc}]*"
_FORMULA = rf"^{_BLANKS}[=@+-]"
_SIGNED_NUMBER = (  # or a sign alone, which stands for an empty cell
    rf"^{_BLANKS}[+-]([$€£¥\p{{Z}}]*[.,]?\p{{Nd}}[\p{{Nd}}\p{{Z}}.,']*([eE][+-]?\d+)?"
    rf"\p{{Z}}*([%$€£¥]|[A-Z]{{3}})?)?{_BLANKS}$"
)


def check_room(table: Table, added: int, path: Path | None) -> None:
    """Whether the format can hold the table and this many more columns. openpyxl would cut it."""
    if path is None or path.suffix.lower() != ".xlsx":
        return
    rows, columns = table.cells.shape
    texts = (cells for _, cells in table.cells.items() if cells.dtype.kind == "O")
    longest = max((cells.astype("str").str.len().fillna(0).max() for cells in texts), default=0)
    for count, most, what in (
        (rows, SHEET_ROWS - 1, "rows"),
        (columns + added, SHEET_COLUMNS, "columns"),
        (int(longest), SHEET_CELL_LENGTH, "characters in a cell"),
    ):
        if count > most:
            raise ValueError(
                f"{count:,} {what} are too many for {path}, as xlsx holds {most:,}. "
                "Write CSV or Parquet."
            )


def write_table(table: Table, added: dict[str, Any], path: Path) -> None:
    """The rows as they were written, with more columns, in the format that the suffix names."""
    cells = table.cells.assign(**{free_name(name, table.cells): added[name] for name in added})
    suffix = path.suffix.lower()
    with replacing(path, [table.path] if table.path else []) as temporary:
        if suffix == ".parquet":
            mixed = dict.fromkeys(cells.columns[cells.dtypes == "object"], "str")
            cells.astype(mixed).rename(columns=str).to_parquet(temporary, index=False)
        elif suffix == ".xlsx":
            _write_workbook(cells, table, temporary)
        else:
            separator = "\t" if suffix == ".tsv" else table.separator
            separator = "," if (suffix, separator) == (".csv", "\t") else separator
            header = _inert(cells.columns.to_series()).tolist() if table.named else False
            options = {"sep": separator, "encoding": table.encoding, "header": header}
            cells.apply(_inert).to_csv(temporary, index=False, **options)


def _inert(cells: pd.Series[Any]) -> pd.Series[Any]:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    if cells.dtype.kind in "biufmM":
        return cells
    texts = cells.astype("str")
    column = pa.array(texts, pa.large_string()).fill_null("")
    risky = np.array(pc.match_substring_regex(column, _FORMULA))
    risky[risky] = ~np.array(pc.match_substring_regex(column.filter(risky), _SIGNED_NUMBER))
    return texts.mask(risky, "'" + texts) if risky.any() else texts


def _write_workbook(cells: pd.DataFrame, table: Table, path: Path) -> None:
    import openpyxl  # slow, and seldom needed
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, KNOWN_TYPES, WriteOnlyCell

    cells = cells.astype(object)
    for column in read_columns(table):  # numbers are of more use there as numbers
        if column.kind == "number":
            cells[column.name] = cells[column.name].where(
                column.values != column.values, column.values
            )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        is_native = isinstance(value, KNOWN_TYPES) and not isinstance(value, str)
        if is_native and getattr(value, "tzinfo", None) is None:
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"
        return text

    for row in [cells.columns, *cells.where(cells.notna(), None).itertuples(index=False)]:
        sheet.append([cell(value) for value in row])
    book.save(path)

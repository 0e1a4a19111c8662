"""Writing files: whole or not at all, never over an input, and with text kept as text."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from .files import Table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_SIGNED_NUMBER = r"[+-][$€£¥\s]*[\d\s.,']*([eE][+-]?\d+)?\s*([%$€£¥]|[A-Z]{3})?"


def check_output(path: str | os.PathLike[str], inputs: Iterable[Path]) -> Path:
    target = Path(path).resolve()
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input, and won't be replaced. Choose another name.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is not a regular file. Choose another name.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder for {path} does not exist.")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if all goes well."""
    target = check_output(path, inputs)
    temporary = target.with_name(f".{secrets.token_hex(4)}{target.suffix}")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_table(table: Table, added: dict[str, Any], path: Path) -> None:
    """The rows as they were written, with more columns, in the format that the suffix names."""
    from .profiles import free_name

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
    risky = texts.str.match(r"\s*[=@+-]", na=False).to_numpy(copy=True)
    risky[risky] = ~texts[risky].str.strip().str.fullmatch(_SIGNED_NUMBER)
    return texts.mask(risky, "'" + texts) if risky.any() else texts


def _write_workbook(cells: pd.DataFrame, table: Table, path: Path) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    from .columns import read_columns

    if len(cells) >= 2**20:
        raise ValueError(f"{len(cells):,} rows are too many for xlsx. Write CSV or Parquet.")
    cells = cells.astype(object)
    for column in read_columns(table):  # numbers are of more use there as numbers
        if column.kind == "number":
            cells[column.name] = cells[column.name].where(
                column.values != column.values, column.values
            )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str) and getattr(value, "tzinfo", None) is None:
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"
        return text

    for row in [cells.columns, *cells.where(cells.notna(), None).itertuples(index=False)]:
        sheet.append([cell(value) for value in row])
    book.save(path)

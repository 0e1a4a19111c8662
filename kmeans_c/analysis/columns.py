"""What each column of a table holds."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from .._rows import Doubles
from .._runtime import build_info
from .display import listed
from .files import Table
from .numbers import Readings, as_text, is_missing, readings

type Kind = Literal["number", "flag", "date", "text", "id", "constant", "mostly empty"]

_GLANCE = 500
_YES, _NO = ["yes", "y", "true", "t", "ja", "oui"], ["no", "n", "false", "f", "nein", "non"]
_ID_NAME = re.compile(
    r"\b(id|uuid|guid|zip|zipcode|postcode|ssn|sku|isbn)\b|(^|\w )(no|nr|number|code|key)$"
    r"|^(index|idx|row|rownames?)$|^(cust|customer|user|client|account|order|member|emp|row)id$"
)
_DATE_NAME = re.compile(r"\b(date|datum|dob|born|joined|created|updated|since|signup)\b")
_DATE = (
    r"\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    r"|(\d\d?\W+)?[A-Za-z]{3,9}\W+(\d\d?\W+)?\d{4}"
)


@dataclass
class Column:
    name: Any
    kind: Kind
    cells: pd.Series[Any]  # as written
    values: Doubles | None  # of numbers and flags; NaN where there is none
    dirty: pd.Series[Any]  # the cells that should be numbers and aren't

    def complaint(self) -> str:
        cells = [f"{cell!r} in row {row}" for row, cell in self.dirty[:3].items()]
        return f"{len(self.dirty):,} taken as missing since not numbers: {listed(cells)}"


def read_columns(table: Table, names: Iterable[Any] | None = None) -> list[Column]:
    """All, or those named. The others then only help to tell the decimal mark."""
    given = dict(
        zip(table.cells.columns.tolist(), (it for _, it in table.cells.items()), strict=True)
    )
    names = given if names is None else find_names(given, names)
    with ThreadPoolExecutor(build_info()["threads"]) as pool:  # Arrow and NumPy release the GIL
        found = dict(zip(given, pool.map(_readings_of, given.values()), strict=True))
        written = [both for both in found.values() if both and both.point is not both.comma]
        marks = set().union(*(both.marks() for both in written))

        def column(name: Any) -> Column:
            cells, both = given[name], found[name]
            values = None if both is None else _settle(both, marks, cells, table)
            return _classify(name, cells, values)

        return list(pool.map(column, names))


def _readings_of(cells: pd.Series[Any]) -> Readings | None:
    """None unless most of the cells that hold anything are numbers."""
    if pd.api.types.is_any_real_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan)
        values = np.where(np.isfinite(values), values, np.nan)
        return Readings(values, values)
    glance = as_text(cells[:: 1 + len(cells) // _GLANCE])
    numbers = np.count_nonzero(readings(glance).found())
    if 2 * numbers < np.count_nonzero(~is_missing(glance)):
        return None
    both = readings(as_text(cells))
    if cells.dtype == object:  # a spreadsheet's own numbers have no decimal mark to doubt
        native = np.fromiter((isinstance(cell, Real) for cell in cells), bool)
        if native[both.found()].all():
            return Readings(both.point, both.point)
        both.comma[native] = both.point[native]
    return both


def _settle(both: Readings, marks: set[str], cells: pd.Series[Any], table: Table) -> Doubles:
    """The column's own cells tell its decimal mark, or else the other columns do."""
    mark, ambiguous = table.decimal, both.ambiguous()
    if mark is None and ambiguous.any():
        marks = both.marks() or marks
        if len(marks) == 1:
            (mark,) = marks
        elif not marks and table.separator == "," and not _looks_grouped(cells, ambiguous):
            mark = "."
        else:
            at = ambiguous.argmax()
            raise ValueError(
                f"Column {cells.name!r}, row {cells.index[at]}: {cells.iloc[at].strip()!r} is "
                f"{both.point[at]:g} if the decimal mark is a point, and {both.comma[at]:g} if it "
                "is a comma. Say which with decimal='.' or ',' (--decimal on the command line)."
            )
    first, second = reversed(both) if mark == "," else both
    return np.where(np.isnan(first), second, first)


def _looks_grouped(cells: pd.Series[Any], ambiguous: Any) -> bool:
    """Whatever writes 120 with no point would not write 4.5 as 4.500."""
    texts = as_text(cells)
    bare = ~ambiguous & texts.str.contains("[1-9]")
    return bool(bare.any() and texts[ambiguous].str.contains(r"\.\d\d0").any())


def _classify(name: Any, cells: pd.Series[Any], values: Doubles | None) -> Column:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", str(name)).lower().strip()
    if values is None:
        kind, values = _text_kind(words, cells)
        return Column(name, kind, cells, values, cells[:0])
    blank = cells[np.isnan(values)]
    return Column(
        name, _number_kind(words, cells, values), cells, values, blank[~is_missing(as_text(blank))]
    )


def _number_kind(words: str, cells: pd.Series[Any], values: Doubles) -> Kind:
    present = values[~np.isnan(values)]
    if 2 * len(present) < len(values):
        return "mostly empty"
    low, high = present.min(), present.max()
    if low == high:
        return "constant"
    if (present[:_GLANCE] % 1).any() or (present % 1).any():
        return "number"
    if low == 0 and high == 1:
        return "flag"
    if re.search(r"\b(year|yr|jahr|date)\b", words) and (
        1800 < low < high < 2200 or 18000101 < low < high < 22000101
    ):
        return "date"
    is_serial = 10_000 < low < high < 60_000  # days, as a spreadsheet counts them
    if re.search(r"\b(timestamp|epoch)\b", words) or (is_serial and _DATE_NAME.search(words)):
        return "date"
    padded = as_text(cells[:_GLANCE]).str.fullmatch(r"0\d\d+").any()
    is_phone = "phone" in words.split() and np.median(present) > 10**5  # unlike phone_minutes
    return "id" if _ID_NAME.search(words) or is_phone or padded or _is_run(present) else "number"


def _is_run(values: Doubles) -> bool:
    """Whole numbers that count up one by one, with few gaps, and in a large table in any order."""
    if len(values) < 4 or np.ptp(values) < len(values) - 1:
        return False
    steps = np.diff(np.sort(values) if len(values) >= 30 else values)
    steps *= np.sign(steps[0])
    return bool((steps > 0).all() and np.mean(steps == 1) >= 0.8)


def _text_kind(words: str, cells: pd.Series[Any]) -> tuple[Kind, Doubles | None]:
    texts = as_text(cells)
    present = texts[~is_missing(texts)]
    if 2 * len(present) < len(texts):
        return "mostly empty", None
    distinct = present.unique()
    if len(distinct) <= 12 and all(text.lower() in _YES + _NO for text in distinct):
        lower = texts.str.lower()
        flags = np.select([lower.isin(_YES), lower.isin(_NO)], [1.0, 0.0], np.nan)
        return "flag" if len(distinct) > 1 else "constant", flags
    if len(distinct) == 1:
        return "constant", None
    if present[:_GLANCE].str.match(rf"({_DATE})(\b|T)").mean() > 0.8:
        return "date", None
    is_id = len(distinct) == len(present) > 20 or (
        (_ID_NAME.search(words) or "phone" in words.split()) and 2 * len(distinct) > len(present)
    )
    return "id" if is_id else "text", None


def find_names(there: Iterable[Any], wanted: Iterable[Any]) -> list[Any]:
    """The table's own names for some columns. Case and spacing may differ."""

    def key(name: Any) -> str:
        return " ".join(str(name).split()).casefold()

    exact = {name: name for name in there}
    loose = {key(name): name for name in reversed(exact)}
    wanted = [wanted] if isinstance(wanted, str | int) else list(wanted)
    for name in wanted:
        if key(name) not in loose:
            names = listed([repr(candidate) for candidate in exact], 30)
            raise ValueError(f"The table has no column {name!r}. It has {names}.")
    return [exact.get(name, loose[key(name)]) for name in wanted]


def find_columns(columns: list[Column], names: Iterable[Any]) -> list[Column]:
    by_name = {column.name: column for column in columns}
    return [by_name[name] for name in find_names(by_name, names)]

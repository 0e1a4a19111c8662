"""Finding the table in a sheet, among titles, blank rows, totals and notes."""

import re
from itertools import batched, compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._rows import Doubles
from .display import listed
from .numbers import as_text, is_missing, readings

_HEAD = 200
_TAIL = 8
_SUMMARY = re.compile(
    r"((grand|sub)\W?)?(totals?|totale?s?|totaal|sum|summe|suma|somme|gesamt\w*|average|mean)\b",
    re.IGNORECASE,
)
_PLAINLY_UNITS = re.compile(
    r"[-\N{EN DASH}\N{EM DASH}]*|units?:?|text|[(\[]\D*[)\]]|([dmy]{2,4}\W?){3}|\W*000s?\W*",
    re.IGNORECASE,
)

type Mask = NDArray[np.bool_]


def find_table(sheet: pd.DataFrame, header: int | None) -> tuple[pd.DataFrame, bool, list[str]]:
    """The rows of data under their row numbers from 1, whether they had a header, and notes."""
    notes = []
    sheet = sheet.set_axis(sheet.index + 1)
    filled = _filled(sheet)
    rows, columns = filled.any(axis=1), filled.any(axis=0)
    if not (rows.all() and columns.all()):
        sheet, filled = sheet.loc[rows, columns], filled[rows][:, columns]
    if sheet.empty:
        return sheet, False, []
    head = sheet.head(_HEAD).astype(object)
    numeric, first = _numeric_columns(head)
    if header is None:
        header = _header_row(head, filled[:_HEAD], numeric, first)
    elif header and header not in sheet.index:
        raise ValueError(f"header={header}, but that row is empty or past the end.")
    start = header + 1 if header else sheet.index[min(first, _first_full(filled[:_HEAD]))]
    titles = [row for row in sheet.index[:_HEAD] if row < start and row != header]
    names = _texts(sheet.loc[[header]])[0] if header else [""] * sheet.shape[1]
    body, filled = sheet.loc[start:], filled[sheet.index.searchsorted(start) :]
    if not header:
        notes.append("Found no header, so the columns are numbered.")

    repeats = sorted({*_units(body[:1], numeric), *_repeats(body, names)}) if header else []
    if repeats:
        body, filled = body.drop(repeats), filled[~body.index.isin(repeats)]
    ending = _ending(body, numeric)
    count = len(body) - len(ending)
    body, filled = body[:count], filled[:count]
    if totals := _subtotals(body, numeric):
        body, filled = body.drop(totals), filled[~body.index.isin(totals)]
    skipped = {
        "above the table": titles,
        "of header": repeats,
        "of totals": totals,
        "below it": ending,
    }
    for what, numbers in skipped.items():
        if numbers:
            notes.append(f"Skipped row{'s' * (len(numbers) > 1)} {listed(numbers)}, {what}.")
    used = filled.any(axis=0) | np.array([bool(name) for name in names])
    body = body[body.columns[used]]
    names = [name or f"column {j + 1}" for j, name in enumerate(compress(names, used))]
    if header:
        _refuse_overflow(body, sheet.loc[header, used])
    return body.set_axis(names, axis="columns"), bool(header), notes


def _flat(rows: pd.DataFrame) -> pd.Series[str]:
    """A few rows' cells in one line, since a call for each of many columns is slow."""
    return as_text(pd.Series(rows.to_numpy(object).ravel(), dtype=object))


def _filled(sheet: pd.DataFrame) -> Mask:
    if len(sheet) <= _HEAD:
        return (_flat(sheet) != "").to_numpy().reshape(sheet.shape)  # type: ignore[no-any-return]
    filled = np.empty(sheet.shape, bool, order="F")
    for j, column in enumerate(sheet):
        filled[:, j] = as_text(sheet[column]) != ""
    return filled


def _texts(rows: pd.DataFrame) -> list[list[str]]:
    cells = (" ".join(cell.split()) for cell in _flat(rows))
    return [list(row) for row in batched(cells, rows.shape[1], strict=True)]


def _numbers(rows: pd.DataFrame) -> Doubles:
    """Each cell under either decimal mark, or NaN."""
    return np.array(readings(_flat(rows))).reshape(2, *rows.shape)


def _words(rows: pd.DataFrame) -> Mask:
    """The cells that hold something other than a number."""
    return np.isnan(_numbers(rows)).all(axis=0) & ~is_missing(_flat(rows)).reshape(rows.shape)


def _numeric_columns(head: pd.DataFrame) -> tuple[Mask, int]:
    """Which columns hold numbers, and the position of the first row that has most of those."""
    numbers, words = ~np.isnan(_numbers(head)).all(axis=0), _words(head)
    later = slice(len(head) // 3, None)
    numeric = numbers[later].sum(axis=0) > words[later].sum(axis=0)
    counts = numbers[:, numeric].sum(axis=1)
    wide = (numbers | words).sum(axis=1) >= 0.6 * np.median((numbers | words)[later].sum(axis=1))
    like_data = wide & (counts > words[:, numeric].sum(axis=1))
    for row in np.flatnonzero(like_data).tolist():
        # A line such as "Year, 2024" among the titles has the header still to come.
        if not (words[row + 1 : row + 4, numeric].all(axis=1).any() and row < len(head) // 3):
            return numeric, row
    return numeric, len(head)


def _first_full(filled: Mask) -> int:
    counts = filled.sum(axis=1)
    return int(np.argmax(counts >= np.median(counts[len(counts) // 3 :])))


def _header_row(head: pd.DataFrame, filled: Mask, numeric: Mask, first: int) -> int:
    if first == len(head):  # there are no numbers to tell by
        return int(head.index[_first_full(filled)])
    counts = filled[:first].sum(axis=1)
    named = _words(head[:first])[:, numeric].any(axis=1) if first else np.empty(0, bool)
    fits = named | (2 * counts > filled[first].sum()) & (counts > 1)
    fits &= 2 * counts >= filled[first].sum()
    if (names := fits & ~_plainly_units(head[:first]).all(axis=1)).any():
        fits = names
    if fits.any():
        best = np.flatnonzero(fits & (counts == counts[fits].max()))
        # Of two rows that touch, the second holds units. Otherwise the first is a title.
        last = best[-1] - (
            len(best) > 1 and np.diff(head.index[best[-2:]])[0] == 1 and counts.max() > 2
        )
        return int(head.index[last])
    values = _numbers(head[first : first + 2])[0][:, numeric]
    is_years = (values > 1900) & (values < 2100) & (values % 1 == 0)
    if (
        is_years[0].sum() > max(1, is_years[-1].sum())
        or _words(head[first : first + 1])[0, numeric].any()
    ):
        return int(head.index[first])
    return 0


def _units(row: pd.DataFrame, numeric: Mask) -> list[int]:
    """A second row of header has no number, and words where numbers belong or nothing of its own.

    A row with just a name or an id is data, whatever marks its missing numbers.
    """
    if row.empty:
        return []
    plain = _plainly_units(row)[0]
    if not np.isnan(_numbers(row)[:, 0, ~plain]).all():
        return []
    words = _words(row)[0]
    is_named = (words & ~plain)[~numeric].any()
    has_units = 2 * words[numeric].sum() > (numeric.sum() if is_named else 0)
    return [int(row.index[0])] if plain.all() or has_units else []


def _plainly_units(rows: pd.DataFrame) -> Mask:
    """Blanks, dashes, and such as "[kg]", "dd/mm/yyyy" and "$000"."""
    cells = [bool(_PLAINLY_UNITS.fullmatch(cell)) for row in _texts(rows) for cell in row]
    return np.array(cells, bool).reshape(rows.shape)


def _repeats(body: pd.DataFrame, names: list[str]) -> list[int]:
    """Copies of the header, as on each page of a printed report."""
    j = next(j for j, name in enumerate(names) if name)
    suspects = body[as_text(body.iloc[:, j]) == names[j]]
    return [
        row for row, cells in zip(suspects.index, _texts(suspects), strict=True) if cells == names
    ]


def _ending(body: pd.DataFrame, numeric: Mask) -> list[int]:
    """Totals and notes under the last row of data."""
    dropped: list[int] = []
    while len(body) > 2 and len(dropped) < _TAIL:
        if not (_is_note(body, numeric) or _is_summary(body, numeric)):
            break
        dropped.insert(0, int(body.index[-1]))
        body = body[:-1]
    return dropped


def _is_note(body: pd.DataFrame, numeric: Mask) -> bool:
    """Words alone, where a row of data would have a number or a cell, or after a gap."""
    last = body[-1:]
    filled, words = _filled(last)[0], _words(last)[0]
    if not numeric.any() or (filled != words).any() or filled.sum() > max(1, len(filled) // 3):
        return False
    set_apart = body.index[-1] > body.index[-2] + 1 or last.iloc[0].isna().any()
    is_sentence = len(" ".join(_texts(last)[0]).split()) > 3 or ":" in "".join(_texts(last)[0])
    return bool(set_apart or is_sentence or (words[numeric].any() and len(filled) > 1))


def _is_summary(body: pd.DataFrame, numeric: Mask) -> bool:
    """A row of sums or means. Unless it says so, it must also lack the others' names or ids."""
    last = body[-1:]
    labels = np.array([bool(_SUMMARY.match(cell)) for cell in _texts(last)[0]])
    labelled = bool(labels.any())
    if labels[numeric].any() or _says_only_total(last):
        return True
    blank = (_filled(body[-4:-1]).all(axis=0) & ~_filled(last)[0]).any()
    claimed = _numbers(last)[:, 0]
    columns = np.flatnonzero(numeric & ~np.isnan(claimed).all(axis=0)).tolist()
    matches = []
    for j in columns:
        matches.append(_totals(body.iloc[:-1, j], claimed[:, j], labelled))
        if not (labelled or matches[-1]):
            return False
    return any(matches) and bool(labelled or blank or (len(columns) > 1 and len(body) > 4))


def _says_only_total(row: pd.DataFrame) -> bool:
    words = list(compress(_texts(row)[0], _words(row)[0]))
    return len(words) == 1 and _SUMMARY.fullmatch(words[0].rstrip(":")) is not None


def _totals(cells: pd.Series[Any], claimed: Doubles, or_mean: bool) -> bool:
    if len(cells) > 50:  # a sum of so many stands out, which spares reading them all
        usual = np.nan_to_num(_numbers(cells.tail(50).to_frame())).max(axis=(1, 2))
        if not or_mean and not (abs(claimed) > usual).any():
            return False
    for values, total in zip(readings(as_text(cells)), claimed, strict=True):
        values = values[~np.isnan(values)]
        if len(values) and total and np.isclose(values.sum(), total, rtol=1e-4):
            return True
        if len(values) and or_mean and np.isclose(values.mean(), total, rtol=1e-2):
            return True
    return False


def _subtotals(body: pd.DataFrame, numeric: Mask) -> list[int]:
    """Rows among the data that say "total", and sum the rows since the last such, or all."""
    marked = np.flatnonzero(
        as_text(body.iloc[:, 0]).str.contains(r"\b(?:sub)?totals?\b", case=False)
    )
    if len(marked) == 0:
        return []
    stated, matched = np.zeros((2, len(marked)), int)
    for j in np.flatnonzero(numeric).tolist():
        values = np.nan_to_num(readings(as_text(body.iloc[:, j])))
        claimed = values[:, marked]
        values[:, marked] = 0
        running = values.cumsum(axis=1)
        sums = np.diff(running[:, marked], prepend=0), running[:, -1:]
        is_sum = np.logical_or(*(np.isclose(claimed, it, rtol=1e-4, atol=0) for it in sums))
        stated += claimed.any(axis=0)
        matched += (is_sum & (claimed != 0)).any(axis=0)
    return list(body.index[marked[(matched > 0) & (2 * matched >= stated)]])


def _refuse_overflow(body: pd.DataFrame, header: pd.Series[Any]) -> None:
    """A row that is longer than the header has its cells under the wrong names."""
    for j in np.flatnonzero(header.isna()).tolist():
        if j and (filled := as_text(body.iloc[:, j]) != "").any():
            raise ValueError(
                f"row {body.index[filled.argmax()]} has more cells than the header. Put quotes "
                "around cells that hold the separator, or set separator or header."
            )

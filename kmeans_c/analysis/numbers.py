"""Numbers as people write them: with units of money, grouping, and either decimal mark."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._rows import Doubles

_NOTHING = ["", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "unknown"]
_NOTHING += ["-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", ".", "<na>", "\\n", "#n/a", "#div/0!"]
_NOTHING += ["#value!", "#ref!", "#num!", "#name?", "#null!", "#nv", "#wert!"]
_MONEY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|BRL|kr\.?|zł|Kč"
_TIDYING = [
    (r"^'|^=\"|\"$", ""),  # a spreadsheet's marks for text
    (r"[\x{2212}\x{2013}]", "-"),
    (rf"[\s\p{{Z}}]*({_MONEY}|%)[\s\p{{Z}}]*", ""),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),  # accountants' negatives
    (r"[\p{Z}'\x{2019}](\d\d\d)", r"\1"),
    (r"^\+", ""),
]
_WRITTEN = (
    r"^-?((\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})({mark}\d*)?|{mark}\d+)"
    r"([eE][+-]?\d+)?$"
)
_EITHER = r"^-?[1-9]\d{0,2}[.,]\d{3}$"


class Readings(NamedTuple):
    """Each cell's value under either decimal mark, or NaN."""

    point: Doubles
    comma: Doubles

    def found(self) -> NDArray[np.bool_]:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    def marks(self) -> set[str]:
        """Those that some cell can be read with, and only with."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        return {mark for mark, only in ((".", point > comma), (",", comma > point)) if only.any()}

    def ambiguous(self) -> NDArray[np.bool_]:
        return abs(self.point - self.comma) > 0


def as_text(cells: pd.Series[Any]) -> pd.Series[str]:
    """Without the space around it, and empty where there is nothing."""
    return cells.astype("str").fillna("").str.strip()


def is_missing(texts: pd.Series[str]) -> NDArray[np.bool_]:
    return texts.str.lower().isin(_NOTHING).to_numpy()  # type: ignore[no-any-return]


def readings(texts: pd.Series[str]) -> Readings:
    cells = pa.array(texts, pa.large_string())
    if (point := _plain(cells)) is None:
        cells = pc.if_else(is_missing(texts), None, cells)
        point = _plain(cells)
    if point is None:
        cells = pc.utf8_normalize(cells, "NFKC")  # full-width digits
        for pattern, replacement in _TIDYING:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
        return Readings(_under(cells, ".", ","), _under(cells, ",", "."))
    comma = np.where(_true(pc.match_substring(cells, ".")), np.nan, point)
    small = np.flatnonzero(np.isnan(comma) & (abs(point) < 1000) & (point.round(3) == point))
    either = small[_true(pc.match_substring_regex(cells.take(small), _EITHER))]
    comma[either] = (1000 * point[either]).round()
    return Readings(point, comma)


def _plain(cells: Any) -> Doubles | None:
    """If all are written as programs write them, which takes a tenth of the time to read."""
    try:
        return _floats(cells)
    except pa.ArrowInvalid:
        return None


def _true(mask: Any) -> NDArray[np.bool_]:
    return np.asarray(pc.fill_null(mask, False))


def _floats(cells: Any) -> Doubles:
    values = np.asarray(pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False))
    return np.where(np.isfinite(values), values, np.nan)


def _under(cells: Any, mark: str, group: str) -> Doubles:
    fits = pc.match_substring_regex(cells, _WRITTEN.format(mark=f"[{mark}]", group=f"[{group}]"))
    cells = pc.replace_substring(pc.if_else(fits, cells, None), group, "")
    return _floats(pc.replace_substring(cells, mark, "."))

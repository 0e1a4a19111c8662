"""The format of a saved segmentation, and the checks that a file must pass."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from .choice import MEANINGS
from .limits import read_bytes

FORMAT = "kmeans_c segmentation"
VERSION = 1
_MOST_BYTES = 10**9
_FARTHEST = 1e9  # standard deviations; no row of n lies beyond the root of n


class _Value(NamedTuple):
    meaning: str
    types: tuple[type, ...]
    above: float = -math.inf
    below: float = math.inf


_NONE = type(None)
_TEXT = _Value("text", (str,))
_NAME = _Value("a column's name", (str, int, bool))
_POSITIVE_OR_NULL = _Value("a positive number or null", (int, float, _NONE), 0)
_LAYOUT = {
    "k": _Value("a positive whole number", (int,), 0),
    "verdict": _TEXT,
    "columns": [_NAME],
    "features": [
        {
            "name": _NAME,
            "knee": _POSITIVE_OR_NULL,
            "mean": _Value("a finite number", (int, float)),
            "deviation": _Value("a positive number", (int, float), 0),
        }
    ],
    "centers": [[_Value("a standardised value", (int, float), -_FARTHEST, _FARTHEST)]],
    "reach": _POSITIVE_OR_NULL,
    "profile": {
        "columns": [_NAME],
        "data": [[_Value("text, a finite number or null", (str, int, float, _NONE))]],
    },
    "findings": [{"kind": _TEXT, "message": _TEXT, "columns": [_NAME]}],
    "decisions": [_TEXT],
}


def read_saved(path: Path) -> dict[str, Any]:
    """The file's content, or a ValueError that says what is wrong with it."""
    try:
        saved = json.loads(read_bytes(path, _MOST_BYTES))
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f"its 'format' is not {FORMAT!r}")
    _check(saved, {"version": _LAYOUT["k"]}, "")
    if saved["version"] > VERSION:
        raise ValueError(f"its format version is {saved['version']}, so upgrade kmeans_c")
    _check(saved, _LAYOUT, "")
    _check_agreement(saved)
    return saved


def _check(value: Any, layout: Any, where: str) -> None:
    match layout, value:
        case dict(), dict():
            for key, part in layout.items():
                inner = f"{where}.{key}".lstrip(".")
                if key not in value:
                    raise ValueError(f"{inner} is missing")
                _check(value[key], part, inner)
        case list(), list():
            for i, item in enumerate(value):
                _check(item, layout[0], f"{where}[{i}]")
        case _Value(meaning, types, above, below), _:
            if type(value) not in types or not _in_range(value, above, below):
                raise ValueError(f"{where} is not {meaning}")
        case _:
            raise ValueError(f"{where} is not {'a list' if type(layout) is list else 'an object'}")


def _in_range(value: Any, above: float, below: float) -> bool:
    if isinstance(value, int) and value.bit_length() > 64:
        return False
    return not isinstance(value, int | float) or above < value < below


def _check_agreement(saved: dict[str, Any]) -> None:
    k, profile = saved["k"], saved["profile"]
    names = [feature["name"] for feature in saved["features"]]
    if saved["verdict"] not in MEANINGS:
        raise ValueError("its verdict is unknown")
    for what, some in ("columns", saved["columns"]), ("features", names):
        if not some or len(set(some)) < len(some):
            raise ValueError(f"its {what} are empty or repeat a name")
    if not set(names) <= set(saved["columns"]):
        raise ValueError("one of its features is not among its columns")
    if len(profile["columns"]) < 2:
        raise ValueError("its profile lacks the segments' sizes and names")
    for what, rows, width in (
        ("centers", saved["centers"], len(names)),
        ("profile.data", profile["data"], len(profile["columns"])),
    ):
        if len(rows) != k or any(len(row) != width for row in rows):
            raise ValueError(f"{what} is not {k} rows of {width} values")

"""How results show themselves: as short plain text, and as HTML in a notebook."""

import html
import re
import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: Any) -> str:
    """Users' text with its control characters spelled out, so that no terminal obeys them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def shortened(text: str, most: int = 120) -> str:
    """One enormous cell must not flood a message. Its end is kept, which may say where it is."""
    return text if len(text) <= most else f"{text[: most - 33]}...{text[-30:]}"


def listed(items: list[Any], most: int = 8) -> str:
    words = [shortened(str(item)) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def number(value: float) -> str:
    """Four significant figures, or a whole number in full."""
    return f"{value:,.0f}" if 9999 < abs(value) < 1e15 else f"{value:.4g}"


class Shown:
    """A result made of some sentences and a small table."""

    _indexed = False  # whether the table's index is worth showing

    def _sentences(self) -> list[str]:
        raise NotImplementedError

    def _frame(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        said = [textwrap.fill(printable(sentence), 100) for sentence in self._sentences()]
        frame = self._frame().map(cell_text).rename(columns=printable, index=printable)
        return "\n".join([*said, "", frame.to_string(index=self._indexed, line_width=120)])

    def _repr_html_(self) -> str:
        said = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self._sentences())
        table = self._frame().map(cell_text).to_html(index=self._indexed, border=0)
        return f'<div class="tex2jax_ignore mathjax_ignore">{said}{table}</div>'


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else number(value)
    return (
        ""
        if value is None or str(value) in ("<NA>", "NaT")
        else printable(shortened(str(value), 300))
    )

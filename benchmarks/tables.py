"""Markdown output."""

from collections.abc import Iterable
from itertools import chain


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for cells in chain([header, ["---"] + ["---:"] * (len(header) - 1)], rows):
        print("| " + " | ".join(cells) + " |", flush=True)
    print(flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

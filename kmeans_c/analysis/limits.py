"""How large a file may be. These are checked first, since a small file can claim to hold much."""

from pathlib import Path

MOST_BYTES = 4 * 10**9
MOST_WORKBOOK_BYTES = 10**9  # unpacked
MOST_CELLS = 5 * 10**8
MOST_COLUMNS = 100_000
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_LENGTH = 2**20, 2**14, 2**15 - 1  # Excel's


def check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise ValueError(f"it has {count:,} {what}, and the limit is {most:,}.")


def check_shape(rows: int, columns: int) -> None:
    check_count(columns, MOST_COLUMNS, "columns")
    check_count(rows * max(columns, 1), MOST_CELLS, "cells, counting empty ones")


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    check_count(path.stat().st_size, most, "bytes")
    return path.read_bytes()

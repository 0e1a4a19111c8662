"""From the bytes of a CSV or TSV file to a sheet of text cells."""

import csv
import io
from itertools import batched
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .limits import MOST_CELLS, check_shape

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LARGE = 2**20
_BATCH = 512
_SNIFFED = 200_000
_WIDE = 1000  # columns, past which too few rows fit one of Arrow's blocks for it to gain
_SEPARATORS = "\t;|,"  # a comma comes last, as it may also be in every number


def decode(data: bytes) -> tuple[str, str]:
    """The text, and an encoding that writes it back."""
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None or "\0" in str(match):
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match), "utf-8-sig" if match.bom and match.encoding == "utf_8" else match.encoding


def split_cells(data: bytes, separator: str) -> pd.DataFrame:
    """A row for each of the file's, from its text as UTF-8."""
    sheet = _even_rows(data, separator)
    return _ragged_rows(data, separator) if sheet is None else sheet


def _even_rows(data: bytes, separator: str) -> pd.DataFrame | None:
    """Five times as fast, for a large file in which each line is a row of one width."""
    width = data[:_LARGE].partition(b"\n")[0].count(separator.encode()) + 1
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    if len(data) < _LARGE or width > _WIDE or width * lines > MOST_CELLS:
        return None
    text_only = {f"f{j}": pa.large_string() for j in range(width)}
    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=text_only),
        )
    except pa.ArrowInvalid:
        return None
    return rows.to_pandas() if len(rows) == lines and rows.num_columns <= width else None


def _ragged_rows(data: bytes, separator: str) -> pd.DataFrame:
    """Short rows are filled out with NaN."""
    csv.field_size_limit(2**31 - 1)
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    row_type, width = pa.list_(pa.large_string()), 0
    batches: list[Any] = []
    try:
        for batch in batched(rows, _BATCH, strict=False):
            width = max(width, *map(len, batch))
            check_shape(len(batches) * _BATCH + len(batch), width)
            batches.append(pa.array(batch, row_type))
    except csv.Error as error:
        raise ValueError(f"a quotation mark is out of place by line {rows.line_num}.") from error
    ragged = pa.chunked_array(batches, row_type).combine_chunks()
    starts, widths = ragged.offsets.to_numpy()[:-1], pc.list_value_length(ragged).to_numpy()
    places = (pa.array(starts + j, mask=widths <= j) for j in range(width))
    return pd.DataFrame({j: ragged.values.take(at).to_pandas() for j, at in enumerate(places)})


def separator_of(text: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    whole = text[: text.find("\n", _SNIFFED // 2, _SNIFFED) + 1 or _SNIFFED]
    lines = [line for line in whole.splitlines()[:200] if line.strip()]
    try:
        # From the middle, clear of titles and notes.
        sample = lines[len(lines) // 3 : len(lines) - len(lines) // 4]
        return sniffer.sniff("\n".join(sample), _SEPARATORS).delimiter
    except csv.Error:
        return ","

"""A file that holds too much, or claims to, is refused before it is unpacked."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kmeans_c.analysis import files, limits
from kmeans_c.analysis.export import check_room
from kmeans_c.analysis.files import Table, as_table

ROWS = pd.DataFrame({"a": [1.5, 4, 2], "b": [7, 5, 9]})


@pytest.mark.parametrize(
    ("shape", "kind", "message"),
    [
        ((10**12, 10), "<f8", "cut short"),
        ((2**62, 2**62), "<f8", "cut short"),
        ((10**12, 0), "<f8", "1,000,000,000,000 cells"),
        ((0, 10**12), "<f8", "1,000,000,000,000 columns"),
        ((10**6, 400), "|S0", "not a table"),
        ((2, 2, 2), "<f8", "not a table"),
    ],
)
def test_the_shape_that_an_npy_claims(tmp_path, shape, kind, message):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": kind, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(bytes(80))
    with pytest.raises(ValueError, match=rf"a\.npy: .*{message}"):
        as_table(tmp_path / "a.npy", {})


@pytest.mark.parametrize(
    ("rows", "width", "message"), [(0, 200_000, "200,001 columns"), (9000, 90_000, "cells")]
)
def test_one_enormous_line(tmp_path, rows, width, message):
    (tmp_path / "a.csv").write_text("1,2\n" * rows + "," * width)
    with pytest.raises(ValueError, match=f"{message}.* the limit is"):
        as_table(tmp_path / "a.csv", {})


@pytest.mark.parametrize(
    ("name", "module", "limit", "message"),
    [
        ("a.xlsx", files, "MOST_WORKBOOK_BYTES", "bytes unpacked"),
        ("a.xlsx", limits, "MOST_CELLS", "8 cells"),
        ("a.parquet", files, "MOST_BYTES", "bytes unpacked"),
        ("a.parquet", limits, "MOST_CELLS", "6 cells"),
    ],
)
def test_a_packed_file(tmp_path, monkeypatch, name, module, limit, message):
    (ROWS.to_excel if name == "a.xlsx" else ROWS.to_parquet)(tmp_path / name, index=False)
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(ValueError, match=f"{message}.* the limit is 5"):
        as_table(tmp_path / name, {})


def test_a_stray_cell_far_away_does_not_make_a_sheet_huge(tmp_path):
    book = openpyxl.Workbook()
    for row in [list(ROWS), *ROWS.to_numpy().tolist()]:
        book.active.append(row)
    book.active["XFD50000"] = "checked"
    book.save(tmp_path / "a.xlsx")
    table = as_table(tmp_path / "a.xlsx", {})
    assert table.cells.to_dict("list") == ROWS.to_dict("list")
    assert table.notes == ["Skipped row 50000, below it."]


def test_running_out_of_memory_names_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "read_bytes", lambda _: bytes(2**62))
    with pytest.raises(MemoryError, match=r"Not enough memory to read .*a\.csv"):
        as_table(tmp_path / "a.csv", {})


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (np.zeros((2**20, 1)), "1,048,576 rows"),
        (np.zeros((1, 2**14)), "16,385 columns"),
        ([["a" * 2**15]], "32,768 characters"),
    ],
)
def test_what_xlsx_would_cut_off_is_refused(tmp_path, cells, message):
    table = Table(pd.DataFrame(cells))
    check_room(table, 1, tmp_path / "out.csv")
    with pytest.raises(ValueError, match=message):
        check_room(table, 1, tmp_path / "out.xlsx")

"""A file as people really save it gives the clean file's result, or a message."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from kmeans_c.analysis.columns import read_columns
from kmeans_c.analysis.delimited import separator_of
from kmeans_c.analysis.files import as_table
from tables import CUSTOMERS

CLEAN = """\
name,spend,rate,visits
Zoë,1200.5,0.25,3
"Köln, Süd",35,1.5,8
Renée,-40.75,12,1
Café,2500000,3.125,7
Señora,980,7.5,2
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",").replace("; ", ", ")
EXPECTED = pd.read_csv(io.StringIO(CLEAN))


def read(tmp_path, data, name="table.csv", **options):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    columns = read_columns(as_table(tmp_path / name, options))
    return {it.name: it.cells.tolist() if it.values is None else it.values for it in columns}


def assert_clean(columns):
    assert list(columns) == list(EXPECTED)
    for name in columns:
        assert_array_equal(columns[name], EXPECTED[name].tolist())


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        GERMAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        GERMAN.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + GERMAN,
        "Sales, all regions\nYear,2024\n\n" + CLEAN,
        "Sales;;;\n;;;\n" + GERMAN + ";;;\n",
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("Zoë", ",(EUR),%,\nZoë").replace("35", "\uff13\uff15"),
        CLEAN + "Total,2502174.75,,21\n",
        CLEAN + ",2502174.75,24.375,21\n",
        CLEAN + "\nAverage,500434.95,4.875,4.2\n\nSource: the till\n",
        CLEAN.replace("Café", "name,spend,rate,visits\nCafé"),
        CLEAN.replace("1200.5", '"$1,200.50"')
        .replace("-40.75", "($40.75)")
        .replace(",12,", ",12%,"),
        CLEAN.replace("2500000", '"25,00,000"').replace("-40", "\N{MINUS SIGN}40"),
        GERMAN.replace("1200,5", "1.200,50 €").replace("2500000", "2\N{NO-BREAK SPACE}500 000 EUR"),
        CLEAN.replace("2500000", "2'500'000").replace("-40.75", "40.75-").replace("980", "9.8E+2"),
    ],
)
def test_as_people_save_it(tmp_path, data):
    assert_clean(read(tmp_path, data))


@pytest.mark.parametrize(
    "units",
    [
        ",-,-,-",
        ",,-,",
        "-,-,-,-",
        ",\N{EN DASH},--,\N{EM DASH}",
        "Unit,-,-,-",
        "(text),-,-,-",
        ",$000,%,-",
        ",(000),-,-",
        "text,EUR,per cent,count",
    ],
)
def test_a_row_of_units_is_not_data(tmp_path, units):
    assert_clean(read(tmp_path, CLEAN.replace("Zoë", f"{units}\nZoë")))
    assert as_table(tmp_path / "table.csv", {}).notes == ["Skipped row 2, of header."]


@pytest.mark.parametrize("top", ["a,b\n-,-", "a,b\n[kg],[m]", ",a,b\n-,-,-"])
def test_a_row_of_units_is_not_the_header(tmp_path, top):
    rows = "\n1,5\n2,7\n4,9".replace("\n", "\nx," if top[0] == "," else "\n")
    assert read(tmp_path, top + rows)["b"].tolist() == [5, 7, 9]


@pytest.mark.parametrize(
    "row", ["Ann,-,-,-", "Ann,,,", "17,-,-,-", "NA,NA,NA,NA", "Ann,tbd,,", ",-,0,-"]
)
def test_a_first_row_with_its_numbers_missing_is_kept(tmp_path, row):
    spend = read(tmp_path, CLEAN.replace("Zoë", f"{row}\nZoë"))["spend"]
    assert_array_equal(spend, [np.nan, *EXPECTED["spend"]])


@pytest.mark.parametrize("day", ["2020-01-0{}", "{}/1/20", "Jan {}, 2020", "4383{}"])
def test_dates_are_not_taken_for_numbers(tmp_path, day):
    (tmp_path / "a.csv").write_text(
        "joined\tx\n" + "".join(f"{day.format(i)}\t1.5\n" for i in "153")
    )
    assert read_columns(as_table(tmp_path / "a.csv", {}))[0].kind == "date"


@pytest.mark.parametrize("ending", ["", "Source: the till\n"])
def test_a_large_file(tmp_path, ending):
    header, rows = CLEAN.split("\n", 1)
    columns = read(tmp_path, f"{header}\n{rows * 15_000}{ending}")
    assert_clean({name: values[-5:] for name, values in columns.items()})
    assert len(columns["rate"]) == 75_000
    with pytest.raises(ValueError, match="quotation mark"):
        read(tmp_path, f'{header}\n{rows * 15_000}a,1,2,"3\nb,1,2,3\n')


def test_the_separator_of_very_long_lines():
    line = "\t".join(str(1000 + j % 977) for j in range(18_000))
    assert separator_of(f"{line}\n" * 9) == "\t"


def test_no_header(tmp_path):
    columns = read(tmp_path, CLEAN.split("\n", 1)[1])
    assert_array_equal(columns["column 2"], EXPECTED["spend"])


def test_a_header_of_years(tmp_path):
    assert list(read(tmp_path, "town,2019,2020\na,5,6\nb,7,9\nc,1,3\n")) == ["town", "2019", "2020"]


@pytest.mark.parametrize("cell", ["N/A", "#DIV/0!", "", "-", "ask me", "inf"])
@pytest.mark.parametrize("number", ["1200.5", "35", "980"])
def test_one_dirty_cell_costs_only_itself(tmp_path, cell, number):
    spend = read(tmp_path, CLEAN.replace(number, cell))["spend"]
    assert_array_equal(spend, EXPECTED["spend"].replace(float(number), np.nan))


@pytest.mark.parametrize("row", ["Total Fitness,77,2,4", "Average Joe,tbd,2,4"])
def test_a_row_that_only_looks_like_a_total_is_kept(tmp_path, row):
    assert len(read(tmp_path, f"{CLEAN}{row}\n")["spend"]) == 6
    assert len(read(tmp_path, CLEAN.replace("Café", f"{row}\nCafé"))["spend"]) == 6


@pytest.mark.parametrize(
    ("before", "row", "note"),
    [
        ("Renée", "Subtotal,1235.5,0.875,11", "Skipped row 4, of totals."),
        ("Renée", "North total,1235.5,,", "Skipped row 4, of totals."),
        ("Zoë", "TOTAL,2502174.75,24.375,21", "Skipped row 2, of totals."),
    ],
)
def test_totals_among_the_rows_are_skipped(tmp_path, before, row, note):
    assert_clean(read(tmp_path, CLEAN.replace(before, f"{row}\n{before}")))
    assert as_table(tmp_path / "table.csv", {}).notes == [note]


def test_only_a_phone_number_is_an_id():
    table = pd.DataFrame({"phone": [5550123, 5559876, 5554321], "phone_minutes": [310, 45, 120]})
    assert [it.kind for it in read_columns(as_table(table, {}))] == ["id", "number"]


def test_a_column_of_bytes_is_text(tmp_path):
    data = EXPECTED.assign(name=[b"\xff", b"a", b"b", b"c", b"d"]).to_parquet()
    assert read(tmp_path, data, "a.parquet")["name"] == ["\\xff", *"abcd"]


@pytest.mark.parametrize("separator", ",;")
def test_an_ambiguous_number_names_the_option_that_settles_it(tmp_path, separator):
    data = CUSTOMERS.replace("4500", "4.500").replace(",", separator)
    with pytest.raises(ValueError, match=r"'monthly_spend', row 5: '4\.500'.*--decimal"):
        read(tmp_path, data)
    assert read(tmp_path, data, decimal=",")["monthly_spend"][3] == 4500
    assert read(tmp_path, data, decimal=".")["monthly_spend"][3] == 4.5


def test_other_columns_settle_it(tmp_path):
    assert_allclose(read(tmp_path, "a;b\n4.500;1,5\n120;2\n7;3\n")["a"], [4500, 120, 7])
    assert_allclose(read(tmp_path, "a,b\n4.512,1\n1.250,2\n7.001,3\n")["a"], [4.512, 1.25, 7.001])


def test_other_formats(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["the next sheet"]}).to_excel(book, sheet_name="Notes")
        EXPECTED.to_excel(book, sheet_name="Sales", startrow=2, startcol=1, index=False)
    assert_clean(read(tmp_path, (tmp_path / "a.xlsx").read_bytes(), "b.xlsx"))
    assert_clean(read(tmp_path, EXPECTED.to_parquet(), "a.parquet"))
    np.save(tmp_path / "a.npy", EXPECTED[["spend", "rate"]])
    assert_array_equal(
        read(tmp_path, (tmp_path / "a.npy").read_bytes(), "b.npy")["column 2"], EXPECTED["rate"]
    )


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ("", "a.csv", "no rows"),
        ("a,b\n", "a.csv", "no rows"),
        (CLEAN.replace('"', ""), "a.csv", "row 3 has more cells than the header"),
        (CLEAN.replace('Süd"', "Süd"), "a.csv", "quotation mark"),
        (bytes(range(256)) * 9 + b"\0" * 99, "a.csv", "not text"),
        (CLEAN, "a.xlsx", r"Can't read .*a\.xlsx"),
        (CLEAN, "a.parquet", r"Can't read .*a\.parquet"),
        (CLEAN, "a.xls", "Save it as"),
    ],
)
def test_what_cannot_be_read(tmp_path, data, name, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, data, name)

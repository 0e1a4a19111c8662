"""The command line."""

import json
import subprocess
import sys
from importlib.metadata import version

import openpyxl
import pandas as pd
import pytest

from kmeans_c.__main__ import main
from kmeans_c.analysis.outputs import replacing
from tables import CUSTOMERS, TIERS, essays


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that has ten.csv, and gives its output or its error."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ten.csv").write_text(CUSTOMERS)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["kmeans-c", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or capsys.readouterr().out

    return run


def test_help_loads_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "kmeans_c", "segment", "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "--report" in done.stdout
    assert "numpy" not in done.stderr


def test_segment_save_and_assign(command, tmp_path):
    said = command("segment ten.csv --report report.html --save model.json")
    assert "Isolated: customer_id 10." in said
    assert "121.7" in said
    assert "3 segments of ten.csv" in (tmp_path / "report.html").read_text()
    assert json.loads(command("assign model.json ten.csv --json"))["labels"] == TIERS
    assert "-1          1  isolated" in command("assign model.json ten.csv --out new.tsv")
    assert pd.read_csv("new.tsv", sep="\t")["segment"].tolist() == TIERS


@pytest.mark.parametrize("joint", [" ", ",", " --columns "])
def test_json_and_columns(command, joint):
    said = json.loads(
        command(f"segment -k 2 ten.csv --columns monthly_spend{joint}tenure_months --json")
    )
    assert (said["k"], len(said["profile"]), len(said["labels"])) == (2, 2, 10)
    assert "visits_per_month: excluded, so in the profile only." in said["decisions"]


def test_out_has_the_rows_as_they_were_written(command, tmp_path):
    header, *rows = CUSTOMERS.replace(",", ";").replace("4500", "4.500,00 €").splitlines()
    lines = [header, *(f"00{row}" for row in rows)]
    (tmp_path / "in.csv").write_text("\n".join(["Title", *lines]), encoding="cp1252")
    command("segment in.csv --out out.csv")
    expected = [f"{line};{label}" for line, label in zip(lines, ["segment", *TIERS], strict=True)]
    assert (tmp_path / "out.csv").read_text(encoding="cp1252").splitlines() == expected


def test_version(command):
    assert command("--version") == f"kmeans-c {version('kmeans-c')}\n"


def test_text_stays_text(command):
    notes = ["=1+1", "@SUM(A1)", "-2+3", "-5", "\x1b[2J", "\x1b[2J", "[bold]", "[bold]", "x", "x"]
    pd.read_csv("ten.csv").assign(**{"=note": notes}).to_csv("in.csv", index=False)
    said = command("segment in.csv --out out.csv")
    assert "\x1b" not in said
    assert "\\x1b[2J" in said
    assert "[bold]" in said
    assert pd.read_csv("out.csv")["'=note"][:4].tolist() == ["'=1+1", "'@SUM(A1)", "'-2+3", "-5"]
    command("segment in.csv --out out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active[2]
    assert [(it.value, it.data_type) for it in cells[3:]] == [(3, "n"), ("=1+1", "s"), (0, "n")]


def test_a_sign_marks_a_formula_unless_a_number_follows(command):
    formulas = ["-E1", "+e5", "-$E1", "-ABC", "-1\t2"]
    numbers = ["-", "+1e5", "-$1,200.50", "-.5 EUR", "-\u0663%"]
    pd.read_csv("ten.csv").assign(note=formulas + numbers).to_csv("in.csv", index=False)
    command("segment in.csv --exclude note --out out.csv")
    assert pd.read_csv("out.csv")["note"].tolist() == [f"'{it}" for it in formulas] + numbers


def test_what_xlsx_has_no_type_for_is_written_as_text(command):
    pd.read_csv("ten.csv").assign(tags=[[1, 2]] * 10).to_parquet("in.parquet")
    command("segment in.parquet --out out.xlsx")
    assert pd.read_excel("out.xlsx").iloc[0].tolist() == [1, 120, 2, 3, "[1 2]", 0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("segment nothing.csv", "nothing.csv: No such file"),
        ("segment ten.csv --out ./ten.csv", "is an input"),
        ("segment ten.csv --report link.csv", "is an input"),
        ("segment ten.csv --out a.csv --save a.csv", "the same file"),
        ("segment ten.csv --out a.pdf", "--out must end in"),
        ("segment ten.csv --save no/model.json", "does not exist"),
        ("segment ten.csv -k many", "Invalid value for '-k'"),
        ("segment ten.csv --columns age", "no column 'age'"),
        ("assign ten.csv ten.csv", "is not a segmentation"),
        ("texts .", "no .txt"),
        ("sort", "No such command"),
    ],
)
def test_an_error_is_one_line_and_costs_nothing(command, tmp_path, line, message):
    (tmp_path / "link.csv").symlink_to("ten.csv")
    said = command(line)
    assert said.startswith("kmeans-c: ")
    assert message in said
    assert "\n" not in said
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        ["ten.csv", "link.csv"], CUSTOMERS
    )


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (tmp_path / "out.csv").write_text("old")

    def write():
        with replacing(tmp_path / "out.csv") as temporary:
            temporary.write_text("ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_texts_from_a_folder_and_from_a_table(command, tmp_path):
    texts, authors = essays()
    signed = [f"writer{author}" if i % 2 else "" for i, author in enumerate(authors)]
    for i, (text, name) in enumerate(zip(texts, signed, strict=True)):
        (tmp_path / "essays" / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "essays" / name / f"{i}.txt").write_text(text, ["utf-8", "utf-16"][i % 2])
    said = command("texts essays -k 3 --known folder")
    assert "34.txt: cluster 2, writer2 (margin" in said

    rows = pd.DataFrame({"author": signed, "text": texts}).to_csv()
    (tmp_path / "essays.csv").write_text(f"Essays\n{rows}")
    said = json.loads(command("texts essays.csv -k 3 --known author --json --out out.csv"))
    assert said["labels"] == authors.tolist()
    assert said["decisions"] == ["Skipped row 1, above the table."]
    assert pd.read_csv("out.csv")["likeliest_author"].tolist() == [f"writer{a}" for a in authors]

"""The commands. Each imports what it needs only when it runs, so that --help is instant."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from .analysis.display import printable
from .analysis.outputs import TABLE_SUFFIXES, check_output

app = typer.Typer(add_completion=False, rich_markup_mode=None, help="Fast, exact k-means.")

File = Annotated[Path, Argument(help="CSV, TSV, xlsx, Parquet or .npy.")]
K = Annotated[int | None, Option("-k", min=1, help="How many clusters. [default: chosen]")]
Out = Annotated[Path | None, Option(help="Write the rows, with their labels, to this table.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The random seed.")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")]
Header = Annotated[int | None, Option(min=0, help="The header's row, from 1; or 0 for none.")]
Separator = Annotated[str | None, Option(help="The character between cells.")]
Sheet = Annotated[str | None, Option(help="The sheet of an xlsx file.")]

_FLAGS = ("--json", "--isolate", "--no-isolate")  # the options that take no value


def run(arguments: list[str]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return app(_spread(arguments) or ["--help"], "kmeans-c", standalone_mode=False) or 0
    except typer.Abort:
        return 130
    except Exception as error:
        if hasattr(error, "format_message"):  # a mistake in the arguments
            raise ValueError(f"{error.format_message().rstrip('.')}. See --help.") from None
        raise


def _spread(arguments: list[str]) -> list[str]:
    """Lets `--columns a b` after the file mean `--columns a --columns b`."""
    spread: list[str] = []
    has_file = False
    for word in arguments:
        if not word.startswith("-"):
            if has_file and spread[-2] in ("--columns", "--exclude", "--asinh"):
                spread.append(spread[-2])
            has_file |= bool(spread) and (spread[-1] in _FLAGS or not spread[-1].startswith("-"))
        spread.append(word)
    return spread


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kmeans-c {version('kmeans-c')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def segment(
    file: File,
    k: K = None,
    columns: Annotated[list[str] | None, Option(help="Cluster by exactly these.")] = None,
    exclude: Annotated[list[str] | None, Option(help="Keep these out of the fit.")] = None,
    asinh: Annotated[list[str] | None, Option(help="Compress exactly these; '' for none.")] = None,
    isolate: Annotated[bool, Option(help="Label far-off rows -1.")] = True,
    out: Out = None,
    report: Annotated[Path | None, Option(help="Write the report to this HTML file.")] = None,
    save: Annotated[Path | None, Option(help="Save the model, for `assign`.")] = None,
    as_json: Json = False,
    seed: Seed = 0,
    decimal: Decimal = None,
    header: Header = None,
    separator: Separator = None,
    sheet: Sheet = None,
) -> None:
    """Find segments in a table, and describe them."""
    _check_outputs([file], out, report, save)
    with _progress() as progress:
        from .analysis import segmentation
        from .analysis.export import check_room, write_table

        table = _read(file, decimal, header, separator, sheet)
        check_room(table, 1, out)

        def names(given: list[str] | None) -> list[str] | None:
            parts = ([it] if it in table.cells else it.split(",") for it in given or [])
            return given and [name for some in parts for name in some if name]

        result = segmentation.segment(
            table,
            k,
            names(columns),
            seed,
            exclude=names(exclude) or (),
            asinh=names(asinh),
            isolate=isolate,
            progress=progress,
        )
        progress("Writing")
        if out:
            write_table(table, {"segment": result.labels}, out)
        if report:
            result.to_html(report)
        if save:
            result.save(save)
    if as_json:
        saved = result.to_dict()
        profile = [
            dict(zip(saved["profile"]["columns"], row, strict=True))
            for row in saved["profile"]["data"]
        ]
        shown = {name: saved[name] for name in ("k", "verdict", "findings", "decisions")}
        rows = {"isolated": result.isolated.tolist(), "labels": result.labels.tolist()}
        print(json.dumps(shown | {"profile": profile} | rows))
    else:
        chosen = [] if k else [result.choice.agreement]
        print(result, "", *map(printable, chosen + result.decisions), sep="\n")


@app.command()
def assign(
    model: Annotated[Path, Argument(help="What `segment --save` wrote.")],
    file: File,
    out: Out = None,
    as_json: Json = False,
    decimal: Decimal = None,
    header: Header = None,
    separator: Separator = None,
    sheet: Sheet = None,
) -> None:
    """Put new rows into saved segments."""
    _check_outputs([model, file], out)
    with _progress():
        from .analysis.export import check_room, write_table
        from .analysis.segmenter import load

        segmenter, table = load(model), _read(file, decimal, header, separator, sheet)
        check_room(table, 1, out)
        labels, notes = segmenter.place(table)
        if out:
            write_table(table, {"segment": labels}, out)
    if as_json:
        print(json.dumps({"labels": labels.tolist(), "decisions": notes}))
        return
    print("segment       rows  name")
    for number, name in [*enumerate(segmenter.profile.iloc[:, 1]), (-1, "isolated")]:
        if (count := (labels == number).sum()) or number >= 0:
            print(f"{number:7} {count:10,}  {printable(name)}")
    for note in notes:
        print(printable(note))


@app.command()
def texts(
    source: Annotated[Path, Argument(help="A folder of .txt and .md files, or a table.")],
    k: K = None,
    by: Annotated[Literal["style", "topic"], Option(help="What to compare.")] = "style",
    column: Annotated[str | None, Option(help="The texts. [default: the longest]")] = None,
    known: Annotated[
        str | None, Option(help="The column of known authors, or 'folder' for subfolders' names.")
    ] = None,
    out: Out = None,
    as_json: Json = False,
    seed: Seed = 0,
    header: Header = None,
    separator: Separator = None,
    sheet: Sheet = None,
) -> None:
    """Group texts by style or topic, and name their likeliest authors."""
    with _progress() as progress:
        from .analysis.corpus import read_corpus, text_files
        from .analysis.export import check_room, write_table
        from .analysis.texts import cluster_texts

        _check_outputs(text_files(source) if source.is_dir() else [source], out)
        reading: Any = {"header": header, "separator": separator, "sheet": sheet}
        table, documents, authors = read_corpus(source, column, known, reading)
        check_room(table, 3 if known else 1, out)
        progress("Clustering")
        result = cluster_texts(documents, k, by, authors, seed)
        found: dict[str, Any] = {"cluster": result.labels.tolist()}
        if result.margins is not None:
            margins = [None if it != it else round(it, 4) for it in result.margins.tolist()]
            found |= {"likeliest_author": result.authors, "margin": margins}
        if out:
            write_table(table, found, out)
    keys = table.cells.iloc[:, 0].astype(str).str[:60].fillna("").tolist()
    if as_json:
        summary = {"k": result.k, "candidates": result.candidates, "words": result.words}
        rows = {
            "labels": found["cluster"],
            "authors": result.authors,
            "margins": found.get("margin"),
        }
        print(json.dumps(summary | {"texts": keys, "decisions": table.notes} | rows))
        return
    print(result, "", *map(printable, table.notes), sep="\n")
    shown = [i for i in range(len(keys)) if authors is None or not authors[i]]
    for i in shown[:200]:
        author = f", {result.authors[i]} (margin {found['margin'][i]})" if result.authors else ""
        print(printable(f"{keys[i]}: cluster {result.labels[i]}{author}"))
    if len(shown) > 200:
        print(f"... and {len(shown) - 200:,} more; --out writes them all.")


def _read(file: Path, decimal: Any, header: Any, separator: Any, sheet: Any) -> Any:
    from .analysis.files import as_table

    return as_table(
        file, {"decimal": decimal, "header": header, "separator": separator, "sheet": sheet}
    )


def _check_outputs(inputs: list[Path], table: Path | None, *others: Path | None) -> None:
    """Before any work is done."""
    targets = [check_output(path, inputs) for path in (table, *others) if path]
    if len(set(targets)) < len(targets):
        raise ValueError("Two of the outputs are the same file.")
    if table and table.suffix.lower() not in TABLE_SUFFIXES:
        raise ValueError(f"--out must end in one of {', '.join(TABLE_SUFFIXES)}, got {table}.")


@contextmanager
def _progress() -> Iterator[Callable[[str], object]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status("Reading") as status:
        yield status.update

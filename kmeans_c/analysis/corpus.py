"""Reading texts from a folder or a table."""

from pathlib import Path

import pandas as pd

from .columns import find_names
from .delimited import decode
from .files import Reading, Table, as_table, naming_file
from .limits import MOST_BYTES, check_count
from .numbers import as_text, is_missing


def text_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".txt", ".md") and path.is_file()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def read_corpus(
    source: Path, column: str | None, known: str | None, reading: Reading
) -> tuple[Table, list[str], list[str | None] | None]:
    """A table that identifies the texts, the texts, and the authors in the column `known`."""
    if source.is_dir():
        table, texts = _read_folder(source)
    else:
        table = as_table(source, reading)
        cells = table.cells
        longest = max(cells, key=lambda name: as_text(cells[name]).str.len().sum())
        texts = as_text(cells[find_names(cells, column)[0] if column else longest]).tolist()
    if known is None:
        return table, texts, None
    authors = as_text(table.cells[find_names(table.cells, known)[0]])
    return table, texts, authors.astype(object).mask(is_missing(authors), None).tolist()


def _read_folder(folder: Path) -> tuple[Table, list[str]]:
    paths, texts = text_files(folder), []
    if not paths:
        raise ValueError(f"{folder} has no .txt or .md files.")
    with naming_file(folder):
        check_count(sum(path.stat().st_size for path in paths), MOST_BYTES, "bytes of text")
    for path in paths:
        with naming_file(path):
            texts.append(decode(path.read_bytes())[0])
    names = [path.relative_to(folder) for path in paths]
    cells = {"file": [name.as_posix() for name in names], "folder": [n.parent.name for n in names]}
    return Table(pd.DataFrame(cells)), texts

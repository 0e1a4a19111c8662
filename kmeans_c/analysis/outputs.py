"""Writing files: whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def check_output(path: str | os.PathLike[str], inputs: Iterable[Path]) -> Path:
    target = Path(path).resolve()
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input, and won't be replaced. Choose another name.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{path} is not a regular file. Choose another name.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder for {path} does not exist.")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if all goes well."""
    target = check_output(path, inputs)
    temporary = target.with_name(f".{secrets.token_hex(4)}{target.suffix}")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)

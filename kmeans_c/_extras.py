"""The message for an optional dependency that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{feature} needs {error.name}, which comes with the extra '{extra}'. In a clone of "
            f'kmeans_c, run: pip install ".[{extra}]"',
            name=error.name,
        ) from None

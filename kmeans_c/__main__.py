"""The entry point of `kmeans-c` and `python -m kmeans_c`. An error is one line."""

import os
import sys

from ._extras import needs_extra


def main() -> None:
    try:
        with needs_extra("analysis", "The command line"):
            from .cli import run

            sys.exit(run(sys.argv[1:]))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        from .analysis.display import printable

        cause = str(error)
        if isinstance(error, MemoryError) and not cause.startswith("Not enough memory"):
            cause = f"Not enough memory. {cause}"
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        sys.exit(f"kmeans-c: {printable(' '.join(cause.split()))}")


if __name__ == "__main__":
    main()

"""Calling a benchmark's functions in a process of its own, since thread pools slow each other."""

import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

SPIN_SECONDS = 0.25  # for which idle threads of OpenMP or BLAS may keep a core busy


def peer_environment() -> dict[str, str]:
    """Without the settings that pin OpenBLAS to an older processor's kernels."""
    pins = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {name: value for name, value in os.environ.items() if name not in pins}


@contextmanager
def worker(module: str, python: str | None = None, **settings: str) -> Iterator[Callable[..., Any]]:
    """Gives `ask(name, *arguments)`, which calls a function that the module is `serving`."""
    with subprocess.Popen(
        [python or sys.executable, "-m", f"{__package__}.{module}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parent.parent,
        env=peer_environment() | settings,
    ) as process:

        def ask(*request: Any) -> Any:
            print(json.dumps(request), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


def ask_once(module: str, *request: Any, python: str | None = None) -> Any:
    with worker(module, python) as ask:
        return ask(*request)


def serving(*functions: Callable[..., Any]) -> None:
    warnings.simplefilter("ignore")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints is no reply
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        reply = {function.__name__: function for function in functions}[name](*arguments)
        time.sleep(SPIN_SECONDS)
        print(json.dumps(reply), file=replies, flush=True)

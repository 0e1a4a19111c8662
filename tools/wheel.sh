#!/usr/bin/env bash
# `make wheel`: for each Python, build a wheel from the sdist, repair it, install it with no
# compiler into a clean environment, and test it. The first gets the oldest dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.venv/bin:$PATH"
work="$PWD/build/wheel"
rm -rf "$work" && mkdir -p "$work"

python -m build --quiet --sdist --outdir "$work"
tar -xf "$work"/*.tar.gz -C "$work" --strip-components=1 --exclude='*/kmeans_c'
oldest=$(python -c '
import tomllib
needs = tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]
print(*(need.replace(">=", "==") for need in needs))')

for interpreter in ${PYTHONS:-python3.14 python3.15}; do
    venv="$work/$(basename "$interpreter")"
    (cd / && "$interpreter" -m venv "$venv")  # away from .python-version
    "$venv/bin/pip" wheel --quiet --no-deps --no-cache-dir --wheel-dir "$venv/raw" "$work"/*.tar.gz
    auditwheel repair --wheel-dir "$venv/repaired" "$venv"/raw/*.whl
    # shellcheck disable=SC2086
    CC=false "$venv/bin/pip" install --quiet --only-binary :all: --group test $oldest \
        "$(echo "$venv"/repaired/*.whl)[all]"
    oldest=""
    (cd "$work" && "$venv/bin/pytest" --quiet "$@" && "$venv/bin/python" examples/quantise_photo.py)
done

#!/usr/bin/env bash
# Runs the tests on a copy built with bounds checks, AddressSanitizer and UBSan. Needs Linux and GCC.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$PWD/.venv/bin/python

mkdir -p build/sanitize
git ls-files -z --cached --others --exclude-standard | xargs -0 cp -p --parents -t build/sanitize
cd build/sanitize
KMEANS_C_SANITIZE=1 "$python" setup.py --quiet build_ext --inplace

# Python itself is not instrumented, so the runtime is loaded first; and the C++ library with it,
# whose exceptions it intercepts. Python frees little at exit, so leaks have a test of their own.
# New memory is filled with ones, which is NaN or -1 to anything that reads it unset.
export LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_fill_byte=255:max_malloc_fill_size=4000000
export UBSAN_OPTIONS=print_stacktrace=1
export PYTHONPATH=$PWD OMP_WAIT_POLICY=passive
# The sanitizer reserves its memory beforehand, so no limit on that can take effect.
exec "$python" -m pytest --capture=sys -m "not limits_memory" "$@"

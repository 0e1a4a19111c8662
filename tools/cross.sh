#!/usr/bin/env bash
# `make cross`: what can be shown of other platforms from x86-64 Linux. It needs micromamba and
# Debian's qemu-user, gcc-aarch64-linux-gnu, clang and gcc-mingw-w64-x86-64.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.venv/bin:$PATH"
work="$PWD/build/cross"
mkdir -p "$work"

echo "The C, with each compiler"
for compiler in gcc clang aarch64-linux-gnu-gcc "clang --target=aarch64-linux-gnu" \
    "x86_64-w64-mingw32-gcc -D_UCRT"; do
    for file in src/simd/*.c; do
        $compiler -c -O1 -Wall -Wextra -Werror -include src/system.h -o /dev/null "$file"
    done
done

echo "The release configuration"
test -d "$work/actionlint" || micromamba create -qy -p "$work/actionlint" -c conda-forge actionlint
"$work/actionlint/bin/actionlint"
for platform in linux macos windows; do
    cibuildwheel --print-build-identifiers --platform $platform
done

echo "An x86-64 processor without AVX"
# A setting that pins OpenBLAS to newer kernels would crash NumPy there.
unset OPENBLAS_CORETYPE
qemu-x86_64 -cpu Nehalem .venv/bin/python -c '
import kmeans_c, pytest
assert kmeans_c.build_info()["available_isas"] == ["generic"]
raise SystemExit(pytest.main(["-q", "tests/api/test_hard_cases.py", "-k", "golden"]))'

echo "64-bit Arm"
version=$(cat .python-version)
arm="$work/python"
test -d "$arm" ||
    micromamba create -qy -p "$arm" -c conda-forge --platform linux-aarch64 "python=$version.*=*_cp${version/./}"
test -d "$arm/lib/python$version/site-packages/sklearn" ||
    pip install --quiet --no-warn-conflicts --target "$arm/lib/python$version/site-packages" --only-binary :all: \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
        scikit-learn pytest hypothesis pandas matplotlib
rm -rf "$work/tree" && mkdir "$work/tree"
cp -r kmeans_c tests pyproject.toml "$work/tree"
rm "$work"/tree/kmeans_c/_engine/*.so
CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" CFLAGS="-I$arm/include/python$version" \
    SETUPTOOLS_EXT_SUFFIX=.so python setup.py --quiet build_ext -b "$work/tree" -t "$work/objects"
cd "$work/tree"
emulate() { qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu "$1" "$arm/bin/python" -m pytest -q "${@:2}"; }
emulate neoverse-n1 --hypothesis-profile short tests/engine/test_tiles.py tests/api/test_hard_cases.py \
    -k "neon or golden"
emulate cortex-a53 tests/api/test_hard_cases.py -k golden  # it has no dot products

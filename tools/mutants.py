"""`make mutants`: shrink each error bound and triangle bound in turn; a test must then fail.

It works on a copy in build/mutants. Give parts of names to try only those.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
COPY = ROOT / "build" / "mutants"
RANK, BOUNDS, SCREENS = "simd/tile_rank.h", "simd/tile_bounds.h", "screens.pxd"

# A name, the file in src/, the bound as it stands there, and the bound shrunk.
MUTANTS = [
    ("screen: rounding", "screens.pyx", "Error(relative_error(d), 0)", "Error(2.0**-24, 0)"),
    ("screen: A", RANK, "f_set(2 * m.relative)", "f_set(0.0f)"),
    ("screen: g in the bounds", RANK, "f_set(1 + sign * m->relative)", "f_set(1.0f)"),
    ("screen: g in the cut", RANK, "f_set(1 + 2 * m->relative)", "f_set(1.0f)"),
    ("screen: row's residual", "simd/tile_encode.h", "f_sqrt(lost)",
     "f_mul(f_sqrt(lost), f_set(are_rows ? 0.5f : 1))"),
    ("screen: centre's residual", "screens.pyx", "error.residual, residual)",
     "error.residual, residual / 2)"),
    ("screen: int16's saturation", "simd/tile_encode.h", "LEVELS 79", "LEVELS 80"),
    ("screen: int16's overflow", "simd/tile_encode.h", "LENGTH 178.0f", "LENGTH 181.0f"),
    ("screen: underflow", RANK, "f_set(0x1p-38f)", "f_set(0.0f)"),
    ("screen: row's overflow", RANK, "f_set(0x1p100f)", "f_set(INFINITY)"),
    ("screen: centre's overflow", "screens.pyx", "residual < 2.0**100", "residual < INFINITY"),
    ("screen: CSR rounding", "simd/tile_sparse.h", "kc_relative_error(longest)", "0x1p-26f"),
    ("seeding: a gain's error", RANK, "f_sub(cut[v], even[v])",
     "f_mul(f_sub(cut[v], even[v]), f_set(0.01f))"),
    ("seeding: a gain's underflow", RANK, "f_set(0x1p-120f)", "f_set(0.0f)"),
    ("seeding: the tallies' rounding", "coverage.pyx", "ROUNDING = 2.0**-13", "ROUNDING = 0"),
    ("triangle: pruning seeds", "coverage.pyx", "it.screen.scale) / 2", "it.screen.scale) / 1.9"),
    ("triangle: own drift", BOUNDS, "f_load(upper + i), own)",
     "f_load(upper + i), f_mul(own, f_set(0.99f)))"),
    ("triangle: group's drift", "bounds.pyx", "max(most[0], bounds.drift[c])",
     "max(most[0], 0.9 * bounds.drift[c])"),
    ("triangle: a gap's closing", "gaps.pyx", "drift[c] + other", "drift[c] + 0.99 * other"),
    ("triangle: a gap's horizon", "gaps.pxd", "horizon - upper", "horizon - upper / 2"),
    ("triangle: a gap's own drift", "gaps.pyx", "if bounds.drift", "if c != own and bounds.drift"),
    ("triangle: a recheck's loser", "recheck.pxd", "bound_below(max(distance, best),",
     "bound_below(1.1 * max(distance, best),"),
    ("rounding: upper bound", BOUNDS, "f_set(1 + 0x1p-22f)", "f_set(1.0f)"),
    ("rounding: lower bound", BOUNDS, "f_set(1 - 0x1p-22f)", "f_set(1.0f)"),
    ("rounding: a gap's closing", "gaps.pyx", "(1 + 2.0**-22)", "1"),
    ("rounding: a gap's horizon", "gaps.pyx", "1 + 2.0**-20", "1"),
    ("rounding: above a distance", SCREENS, "(1 + 2.0**-22)", "1"),
    ("rounding: below a distance", SCREENS, "(1 - 2.0**-22)", "1"),
    ("rounding: a distance's underflow", SCREENS, " + <float>2.0**-40", ""),
    ("rounding: a distance's overflow", SCREENS, "scale, 1e36)", "scale, 1e300)"),
    ("cancelling: sums", "simd/tile_sums.h", "d_set(0x1p-62)", "d_set(0x1p-40)"),
    ("cancelling: CSR distance", "sparse.pyx", "PLAIN = 0.125", "PLAIN = 1e-4"),
    ("cancelling: CSR remainder", "sparse.pyx", "COMPENSATED = 2.0**-40", "COMPENSATED = 2.0**-90"),
    ("cancelling: postings", "postings.pyx", "CANCELLING = 0.25", "CANCELLING = 1e-20"),
    ("cancelling: CSR transform", "panels.pyx", "2.0**-52 / 1e-10", "2.0**-52 / 1e-7"),
    ("underflow: transform", "simd/tile_transform.h", "smallest[i] < 0x1p-80", "smallest[i] < 0"),
]  # fmt: skip


def python(*arguments: str, check: bool) -> str:
    return subprocess.run(
        [sys.executable, *arguments], cwd=COPY, capture_output=True, text=True, check=check
    ).stdout


def first_failure() -> str | None:
    python("setup.py", "build_ext", "--inplace", check=True)
    quickest_first = [f"tests/engine/test_{name}.py" for name in ("campaign", "sparse", "tiles")]
    said = python("-m", "pytest", "-xq", "--hypothesis-profile=hasty", *quickest_first,
                  "tests/engine/test_contract.py", check=False)  # fmt: skip
    if failed := re.search(r"^FAILED \S+::(\w+)", said, re.MULTILINE):
        return failed[1]
    assert " passed" in said, said
    return None


def main(wanted: list[str]) -> int:
    for name in "src", "kmeans_c", "tests":
        shutil.copytree(ROOT / name, COPY / name, dirs_exist_ok=True, copy_function=shutil.copy)
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, COPY)
    (COPY / "setup.py").write_text((ROOT / "setup.py").read_text().replace("-O3", "-O1"))
    if failure := first_failure():
        sys.exit(f"{failure} fails with no bound shrunk.")
    survivors = 0
    for name, file, bound, shrunk in MUTANTS:
        if wanted and not any(part in name for part in wanted):
            continue
        path = COPY / "src" / file
        original = path.read_text()
        assert original.count(bound) == 1, f"{bound!r} is not in {file} just once"
        path.write_text(original.replace(bound, shrunk))
        failure = first_failure()
        path.write_text(original)
        survivors += not failure
        print(f"{name:34} {failure or 'NOT CAUGHT'}", flush=True)
    return survivors


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

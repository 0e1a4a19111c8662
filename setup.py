"""Build each src/NAME.pyx into the extension module kmeans_c._engine.NAME."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError

SOURCE = Path("src")
INCLUDE = Path("kmeans_c/include")
# Cython finds a cimported module by its package path, so it works on a copy laid out so.
STAGE = Path("build/cython")

SANITIZE = bool(os.environ.get("KMEANS_C_SANITIZE"))  # see tools/sanitize.sh

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": SANITIZE,
    "wraparound": False,
    "cdivision": True,
    "cpow": True,
    "auto_pickle": False,
    "freethreading_compatible": True,
}

# Results have the same bits everywhere only if the compiler fuses no operations.
UNIX_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
# Cython emits conversions to Python for structs, which the engine never uses.
UNIX_FLAGS += ["-Wno-unused-function"]
LINK_FLAGS = ["-fsanitize=address,undefined,float-cast-overflow"] if SANITIZE else []
if SANITIZE:  # Python's own flags define signed overflow, which would hide it
    UNIX_FLAGS += [*LINK_FLAGS, "-O2", "-g1", "-fno-sanitize-recover=all", "-fstrict-overflow"]
    UNIX_FLAGS += ["-fno-sanitize-address-use-after-scope"]  # it keeps every vector in memory


def extensions() -> list[Extension]:
    package = STAGE / "kmeans_c" / "_engine"
    shutil.copytree(SOURCE, package, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.[ch]"))
    for folder in (package, package.parent):
        (folder / "__init__.py").touch()
    shutil.copy2("kmeans_c/__init__.pxd", package.parent)
    kernels = sorted(path.as_posix() for path in SOURCE.glob("simd/*.c"))
    tiles = sorted(path.as_posix() for path in SOURCE.glob("simd/*.h"))
    headers = ["src/system.h", "src/simd/kernels.h", f"{INCLUDE}/kmeans_c.h"]
    modules = [
        Extension(
            f"kmeans_c._engine.{path.stem}",
            [(package / path.name).as_posix(), *(kernels if path.stem == "simd" else [])],
            include_dirs=[str(SOURCE), str(INCLUDE)],
            depends=headers + (tiles if path.stem == "simd" else []),
            extra_link_args=list(LINK_FLAGS),
        )
        for path in sorted(SOURCE.glob("*.pyx"))
    ]
    return cythonize(modules, include_path=[str(STAGE)], compiler_directives=DIRECTIVES)


class BuildEngine(build_ext):
    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        compile_openmp, link_openmp = (["/openmp"], []) if msvc else self.openmp_flags()
        for module in self.extensions:
            module.extra_compile_args += ["/O2", "/fp:precise"] if msvc else UNIX_FLAGS
            if module.name.endswith(".threads"):
                module.extra_compile_args += compile_openmp
                module.extra_link_args += link_openmp
        self.parallel = self.parallel or os.process_cpu_count()
        super().build_extensions()

    def openmp_flags(self) -> tuple[list[str], list[str]]:
        apple = (["-Xpreprocessor", "-fopenmp"], ["-lomp"])
        compiling, linking = apple if sys.platform == "darwin" else (["-fopenmp"], ["-fopenmp"])
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <omp.h>\nint probe(void) { return omp_get_num_procs(); }\n")
            try:
                objects = self.compiler.compile([str(probe)], folder, extra_postargs=compiling)
                self.compiler.link_shared_object(objects, "probe", folder, extra_postargs=linking)
            except CCompilerError:
                self.warn("This compiler has no OpenMP, so kmeans_c will run on one thread.")
                return [], []
        return compiling, linking


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildEngine})

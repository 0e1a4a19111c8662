"""The C API, and the three examples that use it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import c_api
import kmeans_c
import tables
from c_api import api, call
from kmeans_c import KMeans, kmeans_plusplus, silhouette_samples, silhouette_score

X = tables.blobs(np.random.default_rng(0), 3000, 5)
WEIGHTS = np.random.default_rng(0).integers(3, size=len(X)) * 1.5
EXAMPLES = Path(__file__).parents[2] / "examples"
each_function = pytest.mark.parametrize("name", [name for name, _ in c_api.Api._fields_[4:]])
needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="there is no Unix C compiler")


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("weights", [None, WEIGHTS, WEIGHTS * 2.0**-900])
@pytest.mark.parametrize(
    ("code", "init"), list(enumerate(["k-means++", "farthest", "random", X[:7]]))
)
@pytest.mark.parametrize("refine", [False, True])
def test_a_seed_gives_pythons_bits(dtype, weights, code, init, refine):
    rows = X[:500].astype(dtype)
    weights = None if weights is None else weights[:500]
    model = KMeans(7, init=init, refine=refine, random_state=5).fit(rows, sample_weight=weights)
    status, centres, labels, summary = call(
        "fit", rows, 7, weights, init=code, refine=refine, seed=5
    )
    assert (status, summary.tolist()) == (c_api.OK, [(model.inertia_, model.n_iter_, 7)])
    assert_array_equal(centres, model.cluster_centers_)
    assert_array_equal(labels, model.labels_)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_the_other_functions_are_pythons(dtype):
    rows = X.astype(dtype)
    model = KMeans.from_centers(rows[:4])
    _, _, labels, inertia = call("predict", rows, 4, WEIGHTS)
    assert_array_equal(labels, model.predict(rows))
    assert inertia == -model.score(rows, sample_weight=WEIGHTS)
    assert_array_equal(call("transform", rows, 4)[2], model.transform(rows))
    expected = kmeans_plusplus(rows, 4, sample_weight=WEIGHTS, random_state=3)[1]
    assert_array_equal(call("plus_plus", rows, 4, WEIGHTS, seed=3)[2], expected)

    _, centres, stepped, _, shift = call("step", rows, 4, WEIGHTS)
    assert_array_equal(stepped, labels)
    assert_array_equal(
        centres, model.set_params(max_iter=1).fit(rows, None, WEIGHTS).cluster_centers_
    )
    assert shift == pytest.approx(((centres - rows[:4]) ** 2).sum())

    _, labels, score, each = call("silhouette", rows, 4, WEIGHTS)
    assert score == pytest.approx(silhouette_score(rows, labels, sample_weight=WEIGHTS))
    assert_array_equal(each.astype(dtype), silhouette_samples(rows, labels, sample_weight=WEIGHTS))


@each_function
def test_bad_arguments_are_a_status(name):
    outputs = c_api.outputs_for(name, X, 3)
    assert getattr(api, name)(None, 3, None, *map(c_api.address, outputs)) == c_api.NULL_POINTER
    assert call(name, X, 3, outputs=[None] * len(outputs))[0] == c_api.NULL_POINTER
    for shape in (0, 5), (3000, -1), (2**62, 5), (2**32, 2**32):
        assert call(name, X, 3, shape=shape)[0] == c_api.BAD_SIZE
    for k in 0, -1, 2**31:
        assert call(name, X, k, outputs=outputs)[0] == c_api.BAD_SIZE
    for bad in {"size": 0}, {"init": 4}, {"tol": np.nan}, {"max_iter": 0}, {"n_threads": -1}:
        assert call(name, X, 3, **bad)[0] == c_api.BAD_PARAMS
    for value in 0, -1, np.nan, np.inf:
        assert call(name, X, 3, np.where(WEIGHTS, value, 0.0))[0] == c_api.BAD_WEIGHTS
    assert call(name, np.where(X > 9, np.nan, X), 3)[0] == c_api.NOT_FINITE
    assert call(name, X * 1e-170, 3)[0] == c_api.UNDERFLOW


@each_function
def test_optional_outputs_may_be_null(name):
    needed = 1 if name == "plus_plus" else 2
    full, few = (c_api.outputs_for(name, X, 3) for _ in range(2))
    few[needed:] = [None] * len(few[needed:])
    assert call(name, X, 3, outputs=full)[0] == call(name, X, 3, outputs=few)[0] == c_api.OK
    assert_array_equal(few[needed - 1], full[needed - 1])


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [0, 0, 3], [0, 0, -1]])
def test_bad_labels(labels):
    outputs = [np.int32(labels), np.zeros(1), None]
    assert call("silhouette", X[:3], 3, outputs=outputs)[0] == c_api.BAD_LABELS


def test_each_status_has_its_message():
    assert len({api.message(status) for status in range(-1, 11)}) == 11


def test_progress_sees_each_iteration_and_can_cancel():
    seen = []
    record = c_api.Progress(lambda _, iteration, inertia: seen.append((iteration, inertia)) or 0)
    summary = call("fit", X, 9, progress=record)[3]
    iterations = [iteration for iteration, _ in seen if iteration >= 0]
    assert iterations == list(range(summary["n_iter"][0]))
    stop = c_api.Progress(lambda _, iteration, __: iteration == 1)
    assert call("fit", X, 9, progress=stop)[0] == c_api.CANCELLED


@each_function
def test_threads_at_once(name):
    def job(k):
        return [np.asarray(result).tobytes() for result in call(name, X, k)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(2, 10))) == list(map(job, range(2, 10)))


def run(*command, folder, **environment):
    options = {"cwd": folder, "env": os.environ | environment, "capture_output": True, "text": True}
    done = subprocess.run(command, **options)
    return done.stdout + done.stderr if done.returncode else done.stdout.splitlines()[-1]


def build_and_run(example, folder, program, **environment):
    shutil.copytree(EXAMPLES / example, folder, dirs_exist_ok=True)
    built = run(sys.executable, "setup.py", "build_ext", "--inplace", folder=folder, **environment)
    assert built.startswith("copying"), built
    return run(sys.executable, "-c", program, folder=folder)


TIERS = """import array, tiers
print(sorted(array.array("d", tiers.of(array.array("d", [1, 3, 50, 10, 12]), 3))))"""


@needs_compiler
def test_the_c_extension(tmp_path):
    assert build_and_run("c_extension", tmp_path, TIERS) == "[2.0, 11.0, 50.0]"


@needs_compiler
def test_another_version_is_an_import_error(tmp_path):
    header = Path(kmeans_c.get_include(), "kmeans_c.h").read_text()
    (tmp_path / "kmeans_c.h").write_text(header.replace("C_VERSION 1", "C_VERSION 2"))
    said = build_and_run("c_extension", tmp_path, TIERS, CFLAGS="-include kmeans_c.h")
    assert "ImportError: This code was compiled for version 2" in said


@needs_compiler
def test_the_cython_extension(tmp_path):
    program = """import numpy, kmeans_c, palette
X = numpy.random.default_rng(0).random((900, 3), "f4")
model = kmeans_c.KMeans(5, random_state=2).fit(X)
print((palette.palette(X, 5, 2)[0] == model.cluster_centers_).all())"""
    assert build_and_run("cython_extension", tmp_path, program, CFLAGS="-O0") == "True"


@needs_compiler
def test_the_c_program(tmp_path):
    folders = map(Path, sysconfig.get_config_vars("LIBDIR", "LIBPL"))
    name = f"libpython{sysconfig.get_config_var('LDVERSION')}.*"
    if not any(any(folder.glob(name)) for folder in folders):
        pytest.skip("this Python comes with no library to embed")
    shutil.copytree(EXAMPLES / "c_program", tmp_path, dirs_exist_ok=True)
    said = run("make", "-s", "run", f"PYTHON={sys.executable}", folder=tmp_path)
    assert said == "inertia 12, silhouette 0.884"


@needs_compiler
@pytest.mark.parametrize("language", [["c", "-std=c99"], ["c++", "-std=c++11"]])
def test_the_header_is_clean(language):
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    flags += ["-isystem", sysconfig.get_path("include"), "-I", kmeans_c.get_include()]
    source = "#include <kmeans_c.h>\n"
    done = subprocess.run(["cc", *flags, "-x", *language, "-"], input=source, text=True)
    assert done.returncode == 0

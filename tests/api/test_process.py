"""Living in a process: threads, fork, signals, memory and the environment."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import reference
import tables
from kmeans_c import KMeans, build_info
from paths import fitted_bits

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, fork or rlimits")
needs_openmp = pytest.mark.skipif(not build_info()["openmp"], reason="built without OpenMP")

PRELUDE = """
import os, numpy as np
from kmeans_c import *
X = np.random.default_rng(0).standard_normal((50_000, 8))

def status(field):
    return int(open("/proc/self/status").read().split(field + ":")[1].split()[0])
"""


def output_of(program, prelude=PRELUDE, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    done = subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(program)],
        capture_output=True,
        text=True,
        timeout=120,
        env=inherited | environment,
    )
    return done.stdout.split() if done.returncode == 0 else done.stderr


def test_importing_the_package_loads_no_heavy_dependency():
    program = "import sys, kmeans_c; print({'numpy', 'sklearn'} & set(sys.modules))"
    assert output_of(program, prelude="") == ["set()"]


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['pandas'] = None; from kmeans_c import *; import kmeans_c\n"
    assert 'pip install ".[analysis]"' in output_of(program + "kmeans_c.choose_k", prelude="")


@pytest.mark.parametrize("name", build_info()["available_isas"])
def test_the_environment_forces_a_kernel_set(name):
    program = "from kmeans_c import build_info; print(build_info()['isa'])"
    assert output_of(program, prelude="", KMEANS_C_ISA=name) == [name]


def test_an_unknown_kernel_set_fails_at_import():
    assert "KMEANS_C_ISA='sse9'" in output_of("import kmeans_c", prelude="", KMEANS_C_ISA="sse9")


@linux_only
@needs_openmp
def test_the_threads_that_start_are_those_asked_for():
    program = """
        from threadpoolctl import threadpool_limits
        before = status("Threads")
        KMeans().fit(X[:100])
        KMeans(n_threads=1).fit(X)
        with threadpool_limits(1, "openmp"):
            KMeans().fit(X)
        print(status("Threads") - before)
        KMeans().fit(X)
        print(status("Threads") - before, build_info()["threads"])
        KMeans(n_threads=5, max_iter=3).fit(X)
        print(status("Threads") - before)
    """
    assert output_of(program, OMP_NUM_THREADS="3") == ["0", "2", "3", "4"]


@linux_only
def test_the_default_follows_affinity_and_quota():
    report = "print(build_info()['threads'])"
    assert output_of(f"os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); {report}") == ["1"]
    assert output_of(report, LOKY_MAX_CPU_COUNT="1") == ["1"]  # joblib counts it as a quota


def test_threadpoolctl_is_obeyed_at_each_call():
    usual = build_info()["threads"]
    with threadpool_limits(1):
        assert build_info()["threads"] == 1
    assert build_info()["threads"] == usual


def test_python_threads_at_once():
    X = tables.blobs(np.random.default_rng(0), 20_000, 10)
    shared = KMeans(random_state=0).fit(X)

    def job(seed):
        return fitted_bits(KMeans(random_state=seed).fit(X)), shared.predict(X).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(12))) == list(map(job, range(12)))


@linux_only
def test_fit_fork_fit():
    program = """
        import signal, sklearn.cluster
        sklearn.cluster.KMeans(max_iter=2).fit(X)
        fit = lambda: KMeans(n_threads=2, max_iter=5, random_state=0).fit(X).inertia_
        expected = fit()
        for _ in range(2):
            if os.fork() == 0:
                signal.alarm(20)
                os._exit(fit() != expected)
            print(os.wait()[1], fit() == expected)
    """
    assert output_of(program) == ["0", "True", "0", "True"]


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "model.set_params(n_clusters=20_000, init=big[:20_000]).fit(big)",  # in one iteration
        "model.set_params(n_clusters=20_000).fit(big)",
        "model.set_params(n_init=10**9).fit(X[:100])",
        "kmeans_plusplus(big, 20_000)",
        "KMeans.from_centers(big[:50_000]).predict(big)",
        "MiniBatchKMeans(max_iter=10**6, max_no_improvement=None).fit(X)",
        "KMeans(500, refine=True, max_iter=2, init=big[:500]).fit(big)",
        "KMeans(3000, refine=True, max_iter=1, init=big[:3000, :1]).fit(big[:, :1])",
        "BisectingKMeans(20_000).fit(big)",
        "silhouette_score(big, np.arange(len(big)) % 3)",
    ],
)
def test_ctrl_c(call):
    program = f"""
        import signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = KMeans(max_iter=2).fit(X)
        centres = model.cluster_centers_
        big = np.random.default_rng(0).random((400_000, 128), "f4")
        sent = []
        def interrupt():
            sent.append(time.process_time())
            os.kill(os.getpid(), signal.SIGINT)
        threading.Timer(0.3, interrupt).start()
        try:
            {call}
        except KeyboardInterrupt:
            worked = (time.process_time() - sent[0]) / build_info()["threads"]
            print(worked < 1, model.cluster_centers_ is centres, model.n_features_in_)
    """
    assert output_of(program) == ["True", "True", "8"]


LIMIT = """
def limit_growth(megabytes):
    import resource
    most = 1024 * status("VmSize") + int(megabytes * 2**20) if megabytes else -1
    resource.setrlimit(resource.RLIMIT_AS, (most, -1))
"""


@linux_only
@pytest.mark.limits_memory
def test_running_out_of_memory_at_any_point_is_a_memory_error():
    program = """
        big = np.tile(X, (10, 1))
        model = KMeans(n_init=2, max_iter=2, refine=True, n_threads=1, random_state=0).fit(X)
        centres, outcomes = model.cluster_centers_, []
        for megabytes in range(1, 200):
            limit_growth(megabytes)
            try:
                model.fit(big)
                break
            except MemoryError as error:
                outcomes.append(("working memory" in str(error), model.cluster_centers_ is centres))
            finally:
                limit_growth(None)
        engine, intact = np.sum(outcomes, axis=0)
        print(engine > 5, intact == len(outcomes), len(model.labels_))
    """
    assert output_of(program, PRELUDE + LIMIT) == ["True", "True", "500000"]


@linux_only
@pytest.mark.limits_memory
@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_a_mapped_file_larger_than_the_memory_allowed(tmp_path, limit):
    program = f"""
        import resource
        from kmeans_c._engine import probes
        np.save({str(tmp_path / "X.npy")!r}, np.random.default_rng(0).random((200_000, 256), "f4"))
        rows = np.load({str(tmp_path / "X.npy")!r}, mmap_mode="r")
        fit = lambda: KMeans(100, max_iter=4, random_state=0, n_threads=2).fit(rows).inertia_
        expected = fit()
        used = status("VmSize" if "{limit}" == "RLIMIT_AS" else "VmData")
        resource.setrlimit(resource.{limit}, (1024 * used + 30 * 2**20, -1))
        print(fit() == expected, probes.plan(rows, 100, 10)[1])
    """
    assert output_of(program) == ["True", "False"]


@linux_only
@pytest.mark.limits_memory
def test_many_clusters_need_no_n_by_k_array():
    program = """
        rows = np.random.default_rng(0).random((250_000, 2))
        limit_growth(100)
        model = KMeans(6000, init="random", n_init=1, max_iter=2, n_threads=2).fit(rows)
        print((model.predict(rows) == model.labels_).all())
    """
    assert output_of(program, PRELUDE + LIMIT) == ["True"]


@linux_only
@pytest.mark.limits_memory
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("k", [3, 3000])
def test_the_silhouette_needs_no_n_by_n_array(metric, k):
    program = f"""
        limit_growth(100)
        print(-1 < silhouette_score(X[:30_000], np.arange(30_000) % {k}, metric="{metric}") < 0)
    """
    assert output_of(program, PRELUDE + LIMIT, OMP_NUM_THREADS="2") == ["True"]


@linux_only
@pytest.mark.limits_memory
def test_sparse_rows_are_never_made_dense():
    program = """
        import scipy.sparse
        rows = scipy.sparse.random_array((4000, 50_000), density=2e-4, rng=0)  # 1.6 GB if dense
        limit_growth(100)
        for estimator in KMeans, MiniBatchKMeans, BisectingKMeans:
            model = estimator(4, random_state=0).fit(rows)
            print(model.transform(rows).shape[1], (model.predict(rows) == model.labels_).all())
        for metric in "euclidean", "cosine":
            print(abs(silhouette_score(rows, np.arange(4000) % 2, metric=metric)) < 0.1)
    """
    expected = ["4", "True"] * 3 + ["True"] * 2
    assert output_of(program, PRELUDE + LIMIT, OMP_NUM_THREADS="2") == expected


@linux_only
@pytest.mark.limits_memory
def test_thousands_of_small_fits_leak_nothing():
    program = """
        bad = np.full((50, 8), np.nan)
        def churn():
            for seed in range(3000):
                KMeans(3, random_state=seed).fit(X[:200]).transform(X[:200])
                try:
                    KMeans(3).fit(bad)
                except ValueError:
                    pass
        churn()
        limit_growth(1)
        churn()
        print("done")
    """
    assert output_of(program, PRELUDE + LIMIT) == ["done"]


@linux_only
@pytest.mark.limits_memory
def test_what_is_past_the_limits_is_refused_in_little_memory():
    program = """
        import mmap
        from scipy.sparse import eye_array
        zeros = mmap.mmap(-1, 4 * 2**31, flags=mmap.MAP_PRIVATE | mmap.MAP_NORESERVE)
        tall = np.frombuffer(zeros, "f4")[:, None]
        edited = KMeans.from_centers([[0]])
        edited.cluster_centers_ = tall
        limit_growth(50)
        for call in (
            lambda: KMeans(2**31).fit(tall),
            lambda: edited.predict([[0]]),
            lambda: MiniBatchKMeans().partial_fit(tall),
            lambda: KMeans().fit(eye_array(10, 2**31, format="coo")),
            lambda: KMeans().fit(eye_array(10, 2**31 - 1, format="coo")),
            lambda: KMeans().fit(tall),
            lambda: KMeans.from_centers(X).transform(X),
            lambda: kmeans_plusplus(X, 3, n_local_trials=10**9),
        ):
            try:
                call()
            except ValueError as error:
                print("the limit is 2**31 - 1" in str(error))
            except MemoryError:
                print("memory")
    """
    assert output_of(program, PRELUDE + LIMIT) == ["True"] * 4 + ["memory"] * 4


def test_rows_times_clusters_past_2_to_the_31():
    rows = np.random.default_rng(0).random((2**19, 2), "f4")
    model = KMeans(2**12 + 1, init=rows[: 2**12 + 1], max_iter=1).fit(rows)
    assert_array_equal(model.labels_[-200:], reference.labels(rows[-200:], model.cluster_centers_))


@linux_only
def test_rows_times_features_past_2_to_the_31():
    import mmap

    # Untouched pages of a private mapping are all one page of zeros, so this takes no memory.
    n, d = 2**22 + 64, 512
    memory = mmap.mmap(-1, 4 * n * d, flags=mmap.MAP_PRIVATE | mmap.MAP_NORESERVE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    rows = np.frombuffer(memory, "f4").reshape(n, d)
    rows[-2:] = [[3], [5]]
    model = KMeans(2, init=rows[-3:-1], max_iter=1).fit(rows)
    assert_array_equal(np.flatnonzero(model.labels_), [n - 2, n - 1])
    assert_array_equal(model.cluster_centers_, np.repeat([[0], [4]], d, axis=1))
    assert model.inertia_ == 2 * d

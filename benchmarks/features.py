"""Every feature through every interface, on small and large rows that nothing was tuned on.

A feature prepares what is not timed and returns the call that is. Where scikit-learn has
the same, it takes the library too, so that one function serves both.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .libraries import LIBRARIES, OURS, Timed
from .sweep import generate
from .tables import figure, print_table
from .timing import best_time
from .workers import serving, worker
from .workloads import Data

SIZES = {"300 x 5, k=4": (300, 5, 4), "300,000 x 24, k=16": (300_000, 24, 16)}
PEER = "scikit-learn"


def frame(X: Data) -> pd.DataFrame:
    return pd.DataFrame({f"x{j}": column for j, column in enumerate(X.T)})


def fit(library: Any, X: Any, k: int, weights: Data | None = None, **options: Any) -> Timed:
    return partial(library.api.KMeans(k, random_state=0, **options).fit, X, sample_weight=weights)


def cosine(library: Any, X: Data, k: int) -> Timed:
    """scikit-learn's users scale the rows and fit as usual."""
    from sklearn.preprocessing import normalize

    if isinstance(library, LIBRARIES[OURS]):
        return fit(library, X, k, metric="cosine")
    return lambda: fit(library, normalize(X), k)()


def stream(library: Any, X: Data, k: int) -> Timed:
    def learn() -> None:
        model = library.api.MiniBatchKMeans(k, random_state=0)
        for batch in np.array_split(X, max(10, len(X) // 1000)):
            model.partial_fit(batch)

    return learn


def applying(estimator: str, method: str, form: Callable[[Data], Any]) -> Callable[..., Timed]:
    def feature(library: Any, X: Data, k: int) -> Timed:
        model = getattr(library.api, estimator)(k, random_state=0).fit(form(X[:5000]))
        return partial(getattr(model, method), form(X))

    return feature


def scoring(name: str) -> Callable[..., Timed]:
    return lambda library, X, k: partial(getattr(library.metrics, name), X, np.arange(len(X)) % k)


def python(*arguments: Any) -> Timed:
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)


SHARED: dict[str, Callable[..., Timed]] = {
    "`fit`": fit,
    "`fit`, DataFrame": lambda library, X, k: fit(library, frame(X), k),
    "`fit`, Fortran order": lambda library, X, k: fit(library, np.asfortranarray(X), k),
    "`fit`, integers": lambda library, X, k: fit(library, (100 * X).astype(np.int16), k),
    "`fit`, weights": lambda library, X, k: fit(library, X, k, 1 + np.arange(len(X)) % 5.0),
    "`fit`, `n_init=10`": partial(fit, n_init=10),
    "`fit`, cosine": cosine,
    "`refine`, beside `n_init=10`": lambda library, X, k: fit(library, X, k, **library.thorough),
    "`partial_fit`, all batches": stream,
    "`predict`, DataFrame": applying("KMeans", "predict", frame),
    "`predict`, Fortran order": applying("KMeans", "predict", np.asfortranarray),
    "`transform`, DataFrame": applying("KMeans", "transform", frame),
    "`score`": applying("KMeans", "score", np.asarray),
    "`BisectingKMeans.predict`": applying("BisectingKMeans", "predict", np.asarray),
    "`calinski_harabasz_score`": scoring("calinski_harabasz_score"),
    "`davies_bouldin_score`": scoring("davies_bouldin_score"),
    "importing `KMeans`": lambda it, X, k: python("-c", f"from {it.api.__name__} import KMeans"),
}


def from_c(ours: Any, X: Data, k: int, folder: Path) -> Timed:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from c_api import call, outputs_for

    return partial(call, "fit", X, k, None, outputs_for("fit", X, k))


def on_dask(ours: Any, X: Data, k: int, folder: Path) -> Timed:
    import dask.array as da

    from kmeans_c.dask import KMeans

    return partial(KMeans(k, random_state=0).fit, da.from_array(X, (100_000, -1)))


def command(ours: Any, X: Data, k: int, folder: Path, assign: bool = False) -> Timed:
    table, model, out = folder / "table.csv", folder / "model.json", folder / "out.csv"
    frame(X).to_csv(table, index=False, float_format="%.6g")
    if not assign:
        return python("-m", "kmeans_c", "segment", table, "--out", out, "--save", model)
    ours.segment(frame(X[:5000]), k).save(model)
    return python("-m", "kmeans_c", "assign", model, table, "--out", out)


OURS_ALONE: dict[str, Callable[..., Timed]] = {
    "`fit` in C, through ctypes": from_c,
    "`fit` on Dask's threads": on_dask,
    "`choose_k`": lambda ours, X, k, _: partial(ours.choose_k, X),
    "`diagnose`": lambda ours, X, k, _: partial(ours.diagnose, X, ours.k_means(X, k)[1]),
    "`segment`": lambda ours, X, k, _: partial(ours.segment, frame(X)),
    "`to_html`": lambda ours, X, k, at: partial(ours.segment(X, k).to_html, at / "report.html"),
    "`kmeans-c segment --out`": command,
    "`kmeans-c assign --out`": partial(command, assign=True),
    "`kmeans-c --help`": lambda *_: python("-m", "kmeans_c", "--help"),
    "`import kmeans_c`": lambda *_: python("-c", "import kmeans_c"),
}


@cache
def rows(n: int, d: int, k: int) -> Data:
    return generate("mixture", n, d, k)


def seconds(name: str, feature: str, n: int, d: int, k: int) -> float:
    library, X = LIBRARIES[name](), rows(n, d, k)
    if feature in SHARED:
        return best_time(SHARED[feature](library, X, k))[0]
    with tempfile.TemporaryDirectory() as folder:
        return best_time(OURS_ALONE[feature](library.api, X, k, Path(folder)))[0]


def timings() -> Iterator[list[str]]:
    with worker("features") as ours, worker("features") as peer:
        for feature in SHARED | OURS_ALONE:
            cells = [feature]
            for size in SIZES.values():
                time = ours("seconds", OURS, feature, *size)
                ratio = peer("seconds", PEER, feature, *size) / time if feature in SHARED else None
                cells += [figure(1000 * time), f"**{ratio:.1f}x**" if ratio else ""]
            yield cells


def features() -> None:
    print_table(["ms", *(cell for size in SIZES for cell in (size, "ratio"))], timings())


if __name__ == "__main__":
    serving(seconds)

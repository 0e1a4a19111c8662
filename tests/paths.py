"""Every route through the engine: each kernel set, screen and number of bound groups."""

from contextlib import contextmanager

from kmeans_c._engine import costs, simd

SCREENED = [(isa, precision) for isa in simd.available() for precision in simd.precisions(isa)]
PATHS = [
    *((isa, None, None) for isa in simd.available()),
    *((isa, "exact", 1) for isa in simd.available()),
    *((isa, precision, groups) for isa, precision in SCREENED for groups in (1, 3)),
]
SPARSE_PATHS = [(isa, precision) for isa in simd.available() for precision in ("float32", "exact")]


@contextmanager
def forced(isa, precision=None, groups=None):
    before = simd.in_use()
    simd.use(isa)
    costs.force(precision, groups)
    try:
        yield
    finally:
        simd.use(before)
        costs.force()


def fitted_bits(model):
    n_iter = getattr(model, "n_iter_", None)
    return model.labels_.tobytes(), model.cluster_centers_.tobytes(), model.inertia_, n_iter

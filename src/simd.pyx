"""The choice of kernel set. The C kernels are linked into this module alone."""

import os


cdef extern from "simd/kernels.h" nogil:
    const Kernels* kc_runnable(int index)


cdef const Kernels* chosen = kc_runnable(0)


cdef const Kernels* kernels_in_use() noexcept nogil:
    return chosen


def available():
    """The names of the kernel sets that this machine can run, fastest first."""
    names = []
    while kc_runnable(len(names)) != NULL:
        names.append(kc_runnable(len(names)).name.decode())
    return names


def precisions(name):
    """The screens that a kernel set has on this machine."""
    return ["int8", "int16", "float32"][kc_runnable(available().index(name)).coarsest:]


def in_use():
    return chosen.name.decode()


def use(name):
    """Switch kernel sets. A call that is under way keeps the set it started with."""
    global chosen
    chosen = kc_runnable(available().index(name))


if forced := os.environ.get("KMEANS_C_ISA"):
    if forced not in available():
        raise ImportError(
            f"KMEANS_C_ISA={forced!r} is not a kernel set that this machine can run. "
            f"Unset it, or choose from: {', '.join(available())}."
        )
    use(forced)

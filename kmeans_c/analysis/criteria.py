"""Reading k off the curves. Each rule looks only near its answer, so a longer sweep keeps it."""

import numpy as np
import pandas as pd

_SHARP = 2.5  # how many times more the step to an elbow gains than any after it
_NEARLY_BEST = 0.8  # of the highest silhouette


def elbow_of(table: pd.DataFrame, dimensions: int) -> int | None:
    """The k after which the inertia stops falling fast, if there is one.

    One cloud bends too: its inertia falls as k ** (-2 / dimensions), at most as 1 / k ** 2.
    So the falls are measured against log k, which makes that a straight line.
    """
    ks, inertia = table["k"].to_numpy(), table["inertia"].to_numpy()
    if len(ks) < 3 or not inertia[0]:
        return None
    slopes = -np.diff(np.log(np.maximum(inertia, 1e-12 * inertia[0]))) / np.diff(np.log(ks))
    bends = {
        int(ks[i + 1]): slopes[i] - slopes[i + 1 : i + 4].max()
        for i in range(len(slopes) - 1)
        if slopes[i] > _SHARP * max(slopes[i + 1], 0) and slopes[i] > 2 / dimensions
    }
    return max(bends, key=bends.__getitem__) if bends and max(bends.values()) > 0 else None


def peaks_of(curve: pd.Series) -> list[int]:
    """The ks that score no lower than their neighbours, best first."""
    curve = curve.dropna()
    around = np.maximum(curve.shift(1, fill_value=-np.inf), curve.shift(-1, fill_value=-np.inf))
    return [
        int(k) for k in curve[curve >= around].sort_values(ascending=False, kind="stable").index
    ]


def best_for_groups(table: pd.DataFrame) -> int:
    """Among the silhouette's high peaks, the best by Calinski and Harabasz.

    Alone, the silhouette merges groups that lie near each other, and their score splits
    groups that are large or long.
    """
    silhouette = table["silhouette"]
    peaks = peaks_of(silhouette)
    high = [k for k in peaks if silhouette[k] >= _NEARLY_BEST * silhouette[peaks[0]]] or peaks
    return max(high, key=lambda k: table["calinski_harabasz"][k])

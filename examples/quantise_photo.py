"""Reduce a photograph to 64 colours, with scikit-learn's KMeans and then with ours."""

import time

import numpy as np
import sklearn.cluster
from sklearn.datasets import load_sample_image

import kmeans_c

pixels = load_sample_image("china.jpg").reshape(-1, 3).astype(np.float64)
print(f"Reducing {len(pixels):,} pixels to 64 colours\n")

seconds = []
for name, KMeans in ("scikit-learn", sklearn.cluster.KMeans), ("kmeans_c", kmeans_c.KMeans):
    start = time.perf_counter()
    model = KMeans(64, random_state=0).fit(pixels)
    seconds.append(time.perf_counter() - start)
    print(
        f"{name:<13}{seconds[-1]:6.2f} s  {model.n_iter_:3} iterations"
        f"  inertia {model.inertia_:,.0f}"
    )

info = kmeans_c.build_info()
print(f"\n{seconds[0] / seconds[1]:.0f}x as fast ({info['isa']}, {info['threads']} threads)")

print("\nThe commonest colours:")
sizes = np.bincount(model.labels_)
for cluster in np.argsort(-sizes)[:8]:
    colour = bytes(model.cluster_centers_[cluster].round().astype(np.uint8))
    print(f"  #{colour.hex()}  {sizes[cluster] / len(pixels):5.1%}")

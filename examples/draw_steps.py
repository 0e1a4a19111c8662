"""Draw the picture in the README."""

from sklearn.datasets import make_blobs

from kmeans_c import plot_steps

X = make_blobs(400, centers=[[0, 0], [5, 1], [2, 5], [7, 6]], random_state=0)[0]
plot_steps(X, 4, init=X[[0, 3, 5, 8]], max_panels=5).savefig("docs/steps.png", dpi=80)

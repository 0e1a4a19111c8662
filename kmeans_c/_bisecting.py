"""The BisectingKMeans estimator."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import StrOptions

from ._base import COUNT, CentreModel, Sample
from ._engine import bindings
from ._lloyd import ALGORITHMS, run_lloyd
from ._refusals import explained
from ._rows import Indices, Matrix, Rows, take
from ._starts import start_for


@dataclass
class _Leaf:
    node: int
    rows: Indices
    size: int  # of the rows that have weight
    inertia: float


class _Subsets:
    """Copies of some of the rows, one at a time, in memory that is used again."""

    def __init__(self, X: Rows, threads: int) -> None:
        self.X, self.threads = X, threads
        self.spare: Rows | None = None

    def __call__(self, rows: Indices) -> Rows:
        if len(rows) == self.X.shape[0]:
            return self.X
        subset = take(self.X, rows, self.threads, self.spare)
        if self.spare is None or len(rows) > self.spare.shape[0]:
            self.spare = subset
        return subset


def _halves(rows: Indices, labels: NDArray[np.int32]) -> tuple[Indices, Indices]:
    return rows.compress(labels == 0), rows.compress(labels == 1)


class BisectingKMeans(CentreModel):
    """K-means by splitting one cluster in two at a time, with scikit-learn's interface.

    Parameters
    ----------
    n_clusters, random_state, verbose, copy_x, algorithm, n_threads
        As for `KMeans`.
    init : {"random", "k-means++"} or callable, default="random"
        How each split starts. A function is given the cluster's rows and asked for 2 centres.
    n_init : int, default=1
        Starts to try for each split.
    max_iter, tol
        As for `KMeans`, for each split; `tol` is relative to that cluster's variance.
    bisecting_strategy : {"biggest_inertia", "largest_cluster"}, default="biggest_inertia"
        Which cluster to split next.

    Attributes
    ----------
    cluster_centers_, inertia_, n_features_in_, feature_names_in_
        As for `KMeans`.
    labels_ : ndarray of int32, of shape (n_samples,)
        Equal to `predict(X)`, which descends the tree; not always the nearest centre.
    """

    __module__ = "kmeans_c"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **CentreModel._parameter_constraints,
        "init": [StrOptions({"k-means++", "random"}), callable],
        "n_init": [COUNT],
        "copy_x": ["boolean"],
        "algorithm": [StrOptions(ALGORITHMS)],
        "bisecting_strategy": [StrOptions({"biggest_inertia", "largest_cluster"})],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "random",
        n_init: int = 1,
        random_state: int | RandomState | None = None,
        max_iter: int = 300,
        verbose: int = 0,
        tol: float = 1e-4,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        bisecting_strategy: str = "biggest_inertia",
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.random_state = random_state
        self.max_iter = max_iter
        self.verbose = verbose
        self.tol = tol
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.bisecting_strategy = bisecting_strategy
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Grow the tree. The arguments are those of `KMeans.fit`."""
        self._validate_params()
        X, feature_names = self._training_rows(X)
        sample = self._training_sample(X, sample_weight)
        stream, subsets = check_random_state(self.random_state), _Subsets(X, self._threads())
        k, n = self.n_clusters, X.shape[0]

        # Node 0 is the root, and the s-th split makes nodes 2s + 1 and 2s + 2.
        centres = np.zeros((2 * k - 1, X.shape[1]), X.dtype)
        split_nodes = np.empty(k - 1, np.intp)
        leaves = [_Leaf(0, np.arange(n), n, np.inf)]
        if k == 1:
            fit = run_lloyd(self, X, sample.weights, 1, "random", 1, 0)
            centres[0], leaves[0].inertia = fit.centres[0], fit.inertia
        for split in range(k - 1):
            at = max(range(len(leaves)), key=lambda i: self._priority(leaves[i]))
            split_nodes[split], child = leaves[at].node, 2 * split + 1
            rows = leaves[at].rows
            centres[child : child + 2], leaves[at : at + 1] = self._bisect(
                sample, rows, subsets(rows), child, stream
            )

        labels = np.empty(n, np.int32)
        for label, leaf in enumerate(leaves):
            labels[leaf.rows] = label
        inertia = sample.weights.restore(sum(leaf.inertia for leaf in leaves))
        self._warn_unless_populated(sum(leaf.size > 0 for leaf in leaves))
        self._node_centres, self._split_nodes = centres, split_nodes
        self._leaf_nodes = np.array([leaf.node for leaf in leaves])
        self._publish(centres[self._leaf_nodes], feature_names)
        self.labels_, self.inertia_ = labels, inertia
        return self

    def _priority(self, leaf: _Leaf) -> tuple[bool, float, int]:
        """A cluster of equal rows can't be split, however large it is."""
        by_size = self.bisecting_strategy == "largest_cluster"
        return leaf.inertia > 0, leaf.size if by_size else leaf.inertia, leaf.size

    def _bisect(
        self, sample: Sample, rows: Indices, X: Rows, child: int, stream: RandomState
    ) -> tuple[Matrix, list[_Leaf]]:
        weights, squares = sample.weights, np.empty(len(rows))
        if weights.values is not None:
            weights = weights._replace(values=weights.values[rows])
        start = start_for(self, X, 2, stream)
        fit = run_lloyd(self, X, weights, 2, start, self.n_init, stream, squares)
        if self.verbose:
            print(f"New centroids from bisection: {fit.centres}")
        halves = _halves(rows, fit.labels)
        sizes = [len(half) for half in halves]
        if weights.values is not None:
            squares *= weights.values
            sizes = np.bincount(fit.labels[weights.values > 0], minlength=2).tolist()
        inertias = [float(np.einsum("i,i", squares, fit.labels == side)) for side in (0, 1)]
        return fit.centres, [_Leaf(child + i, halves[i], sizes[i], inertias[i]) for i in (0, 1)]

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Descend the tree, going at each split to the nearer of its two centres."""
        X, leaf_centres = self._rows_and_centres(X)
        if leaf_centres.shape != (len(self._leaf_nodes), self._node_centres.shape[1]):
            raise ValueError(
                "cluster_centers_ no longer has the shape that the tree was fitted to."
            )
        centres = self._node_centres.copy()
        centres[self._leaf_nodes] = leaf_centres
        subsets, reaching = _Subsets(X, self._threads()), {0: np.arange(X.shape[0])}
        with explained(X=X, cluster_centers_=leaf_centres):
            if len(centres) == 1:
                return bindings.predict(X, centres, self._threads())
            for split, node in enumerate(self._split_nodes.tolist()):
                if node in reaching and len(rows := reaching.pop(node)):
                    child = 2 * split + 1
                    sides = bindings.predict(
                        subsets(rows), centres[child : child + 2], self._threads()
                    )
                    reaching[child], reaching[child + 1] = _halves(rows, sides)
        labels = np.empty(X.shape[0], np.int32)
        for label, node in enumerate(self._leaf_nodes.tolist()):
            if node in reaching:
                labels[reaching[node]] = label
        return labels

"""The KMeans estimator."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import StrOptions

from ._base import COUNT, METRICS, CentreModel
from ._inputs import as_matrix, is_plain, is_plain_count, is_plain_seed
from ._lloyd import ALGORITHMS, run_lloyd
from ._rows import dense
from ._starts import METHODS, count_starts, start_for


class KMeans(CentreModel):
    """K-means clustering, with scikit-learn's interface and its labels for the same seed.

    Parameters
    ----------
    n_clusters : int, default=8
        How many clusters to form.
    init : {"k-means++", "random", "farthest"}, array-like or callable, default="k-means++"
        The starting centres: greedy k-means++; rows drawn by weight; a random row and then
        always the row farthest from those chosen; an array of shape (n_clusters, n_features);
        or a function `init(X, n_clusters, random_state)` that returns such an array.
    n_init : "auto" or int, default="auto"
        How many starts to try, keeping the lowest inertia. "auto" is 10 for "random" or a
        function, and otherwise 1.
    max_iter : int, default=300
        The most iterations from one start.
    tol : float, default=1e-4
        Stop when the centres' squared shifts add up to no more than this times the mean
        variance of the features.
    verbose : int, default=0
        Print each iteration's inertia and how many rows moved.
    random_state : int, RandomState or None, default=None
        The source of the starting centres' random numbers.
    copy_x : bool, default=True
        Has no effect: X is never written to.
    algorithm : {"lloyd", "elkan"}, default="lloyd"
        Has no effect: both run the same accelerated, exact Lloyd iteration.
    metric : {"euclidean", "cosine"}, default="euclidean"
        "cosine" is spherical k-means: rows and centres are scaled to unit length, and a
        distance is 1 - cos. A row of zeros gets label 0 and no weight.
    refine : bool, default=False
        Go on from each start's result by moving whole centres and single rows. It is never
        worse, and usually better than ten starts. With one feature it finds the optimum.
    n_threads : int or None, default=None
        The most threads to use. None follows OMP_NUM_THREADS, threadpoolctl, CPU affinity and
        the container's quota. The result is the same for any number.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        float32 if X was, and otherwise float64.
    labels_ : ndarray of int32, of shape (n_samples,)
        Always equal to `predict(X)`.
    inertia_ : float
        The weighted sum of squared distances from rows to their centres, or of 1 - cos.
    n_iter_ : int
        The iterations that the winning start ran, before any refinement.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only when X had names for its columns.

    Examples
    --------
    >>> from kmeans_c import KMeans
    >>> model = KMeans(2, random_state=0).fit([[0, 0], [0, 2], [9, 0], [9, 2]])
    >>> model.cluster_centers_
    array([[9., 1.],
           [0., 1.]])
    >>> model.predict([[1, 1]])
    array([1], dtype=int32)
    """

    __module__ = "kmeans_c"  # so that pickles outlive any change to the package's files

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **CentreModel._parameter_constraints,
        "init": [StrOptions(METHODS), callable, "array-like"],
        "n_init": [StrOptions({"auto"}), COUNT],
        "copy_x": ["boolean"],
        "algorithm": [StrOptions(ALGORITHMS)],
        "metric": [StrOptions(METRICS)],
        "refine": ["boolean"],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        metric: str = "euclidean",
        refine: bool = False,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.metric = metric
        self.refine = refine
        self.n_threads = n_threads

    @classmethod
    def from_centers(cls, centers: Any, **params: Any) -> Self:
        """Make a model that predicts with centres computed elsewhere.

        It has no `labels_`, `inertia_` or `n_iter_`. Fitting it starts from these centres.

        Parameters
        ----------
        centers : array-like of shape (n_clusters, n_features)
            They are copied. A DataFrame's columns become the feature names.
        **params
            Other parameters of the estimator, such as `n_threads`.
        """
        model = cls(**params)
        model._validate_params()
        rows, feature_names = model._training_rows(centers, "centers")
        centres = as_matrix(dense(rows), "centers", ensure_all_finite=True, copy=True)
        centres = model._for_metric(centres, "centers")
        model.set_params(n_clusters=len(centres), init=centres.copy())
        model._publish(centres, feature_names)
        return model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres. If this fails or is interrupted, an earlier fit is left as it was.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            C-ordered or CSR floats are read in place; anything else is converted once.
        y : ignored
        sample_weight : array-like of shape (n_samples,), default=None
            None may be negative. A row of weight 0 gets a label and affects nothing else.

        Returns
        -------
        self
        """
        return self._fit(X, sample_weight, warn=True)

    def _fit(self, X: Any, sample_weight: Any, warn: bool = False) -> Self:
        if not self._has_plain_params():
            self._validate_params()
        X, feature_names = self._training_rows(X)
        sample = self._training_sample(X, sample_weight)
        k, stream = self.n_clusters, self.random_state
        if callable(self.init):
            stream = check_random_state(stream)
        start = start_for(self, sample.rows, k, stream)
        fit = run_lloyd(self, sample.rows, sample.weights, k, start, count_starts(self, 10), stream)
        inertia = sample.weights.restore(fit.inertia)
        if warn:
            self._warn_unless_populated(fit.populated)
        self._publish(fit.centres, feature_names)
        self.labels_ = sample.with_labels(fit.labels)
        self.inertia_, self.n_iter_ = inertia, fit.n_iter
        return self

    def _has_plain_params(self) -> bool:
        """A quick yes for the usual values. All others go to `_parameter_constraints`."""
        return (
            type(self) is KMeans
            and is_plain_count(self.n_clusters)
            and (self.init in METHODS if type(self.init) is str else is_plain(self.init))
            and (self.n_init == "auto" if type(self.n_init) is str else is_plain_count(self.n_init))
            and is_plain_count(self.max_iter)
            and type(self.tol) in (float, int)
            and 0 <= self.tol < np.inf
            and type(self.verbose) is int
            and self.verbose >= 0
            and is_plain_seed(self.random_state)
            and type(self.copy_x) is type(self.refine) is bool
            and type(self.algorithm) is str
            and self.algorithm in ALGORITHMS
            and type(self.metric) is str
            and self.metric in METRICS
        )

"""Drawing rows, curves and steps, in colours that stay apart under colour blindness."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.animation import FuncAnimation, PillowWriter
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from .._rows import Doubles
from .display import printable
from .samples import checked, some_of
from .stepping import Step, steps

if TYPE_CHECKING:
    from .choice import Choice

# Okabe and Ito's palette. Past it, the markers change.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555"]
MARKERS = "o^sDv<>P"
GREY = "#B0B0B0"
_DRAWN_ROWS = 4000


def new_figure(width: float, height: float) -> Figure:
    """One that `pyplot.show` and notebooks know of."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def colour_of(label: int) -> str:
    return GREY if label < 0 else COLOURS[label % len(COLOURS)]


class Plane:
    """A sample of the rows in two dimensions: as they are, or on their principal axes."""

    def __init__(self, X: Any, names: Iterable[str] = ()) -> None:
        self.picks = some_of(X.shape[0], _DRAWN_ROWS, np.random.RandomState(0))
        rows = X[self.picks]
        self.project: Callable[[Any], Doubles] = _padded
        self.titles = [*map(printable, names), "", ""]
        if min(rows.shape) > 2:
            axes = PCA(2, random_state=0).fit(rows)
            self.project = axes.transform
            shares = axes.explained_variance_ratio_
            self.titles = [f"axis {i + 1} ({shares[i]:.0%} of the variance)" for i in (0, 1)]
        self.points = self.project(rows)

    def draw(self, ax: Axes, labels: NDArray[Any] | None, centres: Any = None) -> Axes:
        """Rows are grey where their label is -1, or if there are no labels."""
        labels = np.full(len(self.picks), -1) if labels is None else labels[self.picks]
        size = np.clip(6000 / len(labels), 5, 50)
        for label in np.unique(labels).tolist():
            marker = MARKERS[max(label, 0) // len(COLOURS) % len(MARKERS)]
            x, y = self.points[labels == label].T
            ax.scatter(x, y, size, colour_of(label), marker=marker, alpha=0.7, linewidths=0)
        if centres is not None:
            for label, (x, y) in enumerate(self.project(centres)):
                box = {"boxstyle": "circle", "fc": "white", "ec": colour_of(label), "lw": 2}
                ax.text(x, y, str(label), ha="center", va="center", size=8, bbox=box, clip_on=True)
        ax.set_xlabel(self.titles[0], parse_math=False)
        ax.set_ylabel(self.titles[1], parse_math=False)
        ax.set(xticks=[], yticks=[])
        return ax


def _padded(rows: Any) -> Doubles:
    rows = rows if isinstance(rows, np.ndarray) else rows.toarray()
    return np.column_stack([rows[:, :2], np.zeros(len(rows))])[:, :2]


def draw_choice(choice: Choice, figure: Figure) -> Figure:
    left, middle, right = figure.subplots(1, 3)
    draw_curves(choice, left, middle)
    _draw_silhouettes(choice, right)
    return figure


def draw_curves(choice: Choice, left: Axes, right: Axes) -> None:
    elbow = f"Elbow at {choice.elbow}" if choice.elbow else "No elbow"
    best = f"Silhouette highest at {choice.silhouette_k}"
    for ax, column, title in (left, "inertia", elbow), (right, "silhouette", best):
        ax.plot(choice.table["k"], choice.table[column], "o-", color=COLOURS[0], markersize=4)
        ax.axvline(choice.k, color=COLOURS[1], linestyle="--", zorder=0)
        ax.set(xlabel="k", ylabel=column, title=title)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.spines[["top", "right"]].set_visible(False)
    left.set_ylim(bottom=0)


def _draw_silhouettes(choice: Choice, ax: Axes) -> None:
    labels, top = choice.model.labels_[choice.sampled], 0
    for label in range(choice.k):
        values = np.sort(choice.silhouettes[labels == label])
        if len(values):
            places = np.unique(np.linspace(0, len(values) - 1, 200).astype(int))
            edges = top + np.append(places, len(values))
            style: Any = {"orientation": "horizontal", "fill": True, "color": colour_of(label)}
            ax.stairs(values[places], edges, **style)
        top += len(values) + len(labels) // 50
    ax.axvline(choice.silhouettes.mean(), color="black", linestyle=":")
    ax.set(xlabel="silhouette", ylabel="rows", yticks=[], title=f"Each row at k = {choice.k}")
    ax.spines[["top", "right"]].set_visible(False)


def plot_steps(
    X: Any,
    n_clusters: int | Iterable[Step],
    *,
    gif: str | PathLike[str] | None = None,
    max_panels: int = 6,
    **params: Any,
) -> Figure:
    """Draw the steps of k-means as a row of panels, or as an animation.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        More than two features are projected on the two principal axes.
    n_clusters : int, or what `steps` gave for X
    gif : path, default=None
        Write every step to this GIF. The figure then shows the last.
    max_panels : int, default=6
        The row shows the first steps and the last.
    **params
        For `steps`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if max_panels < 1:
        raise ValueError(f"max_panels must be 1 or more, got {max_panels!r}.")
    plane = Plane(checked(X))
    source = n_clusters if isinstance(n_clusters, Iterable) else steps(X, n_clusters, **params)
    states = [step._replace(labels=step.labels[plane.picks]) for step in source]
    plane.picks = np.arange(len(plane.picks))

    def draw(step: Step, ax: Axes) -> list[Any]:
        ax.clear()
        plane.draw(ax, None if step.stage == "seed" else step.labels, step.centers)
        title = "Seed" if step.stage == "seed" else f"{step.stage.title()} {step.iteration}"
        moved = f", {step.moved:,} moved" if step.stage == "assign" else ""
        ax.set_title(f"{title}\ninertia {step.inertia:,.4g}{moved}", size=10)
        return []

    if gif is not None:
        figure = new_figure(4.5, 4)
        frames = states + states[-1:] * 3  # it rests on the result
        animation = FuncAnimation(figure, draw, frames, fargs=(figure.subplots(),))
        animation.save(gif, PillowWriter(fps=2), dpi=80)  # type: ignore[arg-type]
        return figure
    shown = states[:-1][: max_panels - 1] + states[-1:]
    figure = new_figure(2.3 * len(shown), 2.7)
    for step, ax in zip(shown, figure.subplots(1, len(shown), squeeze=False)[0], strict=True):
        draw(step, ax)
        ax.label_outer()
    return figure

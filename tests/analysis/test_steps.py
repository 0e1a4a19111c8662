"""steps and plot_steps."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.sparse import csr_array

import reference
import tables
from kmeans_c import KMeans, kmeans_plusplus, plot_steps, steps

X = tables.blobs(np.random.default_rng(0), 400, 3)
EMPTIES = np.vstack([X[:4], np.full(3, 99)])


@pytest.mark.parametrize("form", [np.asarray, np.float32, csr_array])
@pytest.mark.parametrize("weights", [None, np.arange(400) % 3])
@pytest.mark.parametrize(
    "options",
    [{}, {"init": "random"}, {"init": EMPTIES}, {"max_iter": 1}, {"metric": "cosine", "n_init": 3}],
)
def test_the_last_step_is_the_fit(form, weights, options):
    states = list(steps(form(X), 5, random_state=1, sample_weight=weights, **options))
    model = KMeans(5, tol=0, random_state=1, **options).fit(form(X), sample_weight=weights)
    assert_array_equal(states[-1].labels, model.labels_)
    assert_array_equal(states[-1].centers, model.cluster_centers_)
    assert states[-1].inertia == model.inertia_
    assert sum(step.stage == "update" for step in states) == model.n_iter_


def test_each_step_does_one_thing():
    seed, *states = steps(X, 5, init=EMPTIES)
    assert (seed.stage, states[0].moved, states[1].moved) == ("seed", 400, 1)
    for before, step in pairwise(states):
        assert step.moved == np.count_nonzero(step.labels != before.labels)
        assert step.inertia == pytest.approx(((X - step.centers[step.labels]) ** 2).sum())
        assert step.inertia <= before.inertia
        if step.stage == "assign":
            assert_array_equal(step.centers, before.centers)
            assert_array_equal(step.labels, reference.labels(X, step.centers))
        else:
            assert_allclose(step.centers, [X[step.labels == c].mean(axis=0) for c in range(5)])


def test_the_seeds_are_those_of_kmeans_plusplus():
    seeds = kmeans_plusplus(X, 4, random_state=3)[0]
    assert_array_equal(next(steps(X, 4, random_state=3)).centers, seeds)


def test_bad_input_fails_at_the_call():
    with pytest.raises(ValueError, match="n_samples=2 should be >= n_clusters=3"):
        steps(X[:2], 3)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_panels(d):
    titles = [ax.get_title() for ax in plot_steps(X[:, :d], 5, max_panels=4, random_state=0).axes]
    assert [title.split()[0] for title in titles] == ["Seed", "Assign", "Update", "Update"]


def test_gif(tmp_path):
    states = list(steps(X, 3, max_iter=2, random_state=0))
    plot_steps(X, states, gif=tmp_path / "steps.gif")
    with Image.open(tmp_path / "steps.gif") as animation:
        assert animation.n_frames == len(states)

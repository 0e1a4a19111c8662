"""Generated data aimed at the error bounds and at the edges of tiles and blocks."""

import numpy as np
from hypothesis import strategies as st

ROWS = [1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 300]
FEATURES = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 47, 64, 65]
CLUSTERS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 15, 16, 17, 31, 32, 33, 40]


def noise(rng, n, d):
    return rng.standard_normal((n, d))


def blobs(rng, n, d):
    return noise(rng, n, d) + 4 * noise(rng, 6, d)[rng.integers(6, size=n)]


def ties(rng, n, d):
    return rng.integers(3, size=(n, d)).astype(float)


def near_ties(rng, n, d):
    return (1 + ties(rng, n, d)) * (1 + 2.0 ** -rng.choice([22, 30, 52]) * ties(rng, n, d))


def duplicates(rng, n, d):
    return noise(rng, 9, d)[rng.integers(9, size=n)]


def offset(rng, n, d):
    return blobs(rng, n, d) + rng.choice([1e5, 1.7e9, -1e13])


def far_groups(rng, n, d):
    return noise(rng, n, d) + rng.choice([1e3, 1e7]) * rng.integers(2, size=(n, 1))


def mixed_scales(rng, n, d):
    return blobs(rng, n, d) * 10.0 ** rng.integers(-8, 9, size=d)


def outliers(rng, n, d):
    X = blobs(rng, n, d)
    X[rng.integers(n, size=2)] *= 10.0 ** rng.choice([4, 12, 20, 30], size=(2, 1))
    return X


def heavy_tails(rng, n, d):
    return rng.standard_cauchy((n, d))


def rescaled(rng, n, d):
    return blobs(rng, n, d) * rng.choice([1e-40, 1e-25, 1e25])


def huge_column(rng, n, d):
    X = blobs(rng, n, d)
    X[:, rng.integers(d)] += 10.0 ** rng.integers(2, 10) * rng.integers(-1, 2, n)
    return X


def denormals(rng, n, d):
    """Half are ordinary. The rest, or their squares, are denormal in float32 or in float64."""
    tiny = 10.0 ** -rng.choice([19, 21, 23, 40, 44, 158, 310, 322])
    X = noise(rng, n, d) * np.where(np.arange(n) % 4 < 2, 1, tiny)[:, None]
    X[1::4] = -X[::4][: len(X[1::4])]  # which puts the middle of the data among the tiny rows
    return X


def half_steps(rng, n, d):
    """Nearly halfway between int8 levels, so that all of a row's quantising errors line up."""
    X = rng.integers(-2, 3, (n, d)) + rng.choice([-0.499, 0.499], (n, 1))
    X[:, 0] = rng.choice([79, 127])  # the levels of one kernel set or another
    X[1::2] = -X[::2][: n // 2]
    return X


def signs(rng, n, d):
    """Features of one size, or 0, which give the largest sums of integer products."""
    X = rng.choice([-1.0, 1.0], (n, d)) * (np.arange(d) < rng.choice([2, d]))
    X[1::2] = -X[::2][: n // 2]
    return X


KINDS = [
    signs,
    noise,
    blobs,
    ties,
    near_ties,
    duplicates,
    offset,
    far_groups,
    mixed_scales,
    outliers,
    heavy_tails,
    rescaled,
    huge_column,
    half_steps,
]
# Denormal squares lack digits, so those can test bounds and labels, but no tolerance.
ALL_KINDS = [*KINDS, denormals]


@st.composite
def problems(draw, kinds=KINDS):
    """Rows, weights or None, a number of clusters, and a seed."""
    seed = draw(st.integers(0, 2**32 - 1))
    rng = np.random.default_rng(seed)
    # Drawn from the seed, since Hypothesis would favour the smallest sizes.
    n, d, k = (int(rng.choice(sizes)) for sizes in (ROWS, FEATURES, CLUSTERS))
    X = draw(st.sampled_from(kinds))(rng, n, d).astype(draw(st.sampled_from(["f8", "f4"])))
    weights = None
    if draw(st.booleans()):
        weights = rng.lognormal(0, rng.choice([1, 8]), n) * (rng.random(n) > 0.2)
        weights[rng.integers(n)] = 1
    return X, weights, min(k, n), seed


@st.composite
def sparse_problems(draw):
    """As `problems`, with none, half or most of the values zero."""
    X, weights, k, seed = draw(problems())
    X *= np.random.default_rng(seed).random(X.shape) >= draw(st.sampled_from([0, 0.5, 0.85, 0.97]))
    return X + 0, weights, k, seed


def documents(rng, n, d, words, topics=5):
    """Word counts, as dense rows of unit length."""
    odds = rng.permuted(np.tile(1 / np.arange(1, d + 1), (topics, 1)), axis=1)
    counts = rng.multinomial(words, (odds / odds[0].sum())[rng.integers(topics, size=n)])
    return counts / np.linalg.norm(counts, axis=1, keepdims=True)


def essays():
    """Texts by three made-up authors, who differ only in how much they like some words."""
    rng = np.random.default_rng(0)
    words = ["upon", "whilst", "also", *(a + b for a in "bcdfghlm" for b in "aeiou")]
    tastes = rng.lognormal(0, 0.3, (3, len(words)))
    tastes[:, :3] = 0.1 + 8 * np.eye(3)
    authors = np.repeat([0, 1, 2], [18, 12, 6])
    texts = [" ".join(rng.choice(words, 1500, p=tastes[a] / tastes[a].sum())) for a in authors]
    return texts, authors


CUSTOMERS = """\
customer_id,monthly_spend,visits_per_month,tenure_months
1,120,2,3
2,115,3,4
3,130,2,3
4,4500,18,36
5,4200,20,40
6,4800,17,32
7,2100,9,18
8,2300,10,22
9,2050,8,16
10,6800,1,2
"""
TIERS = [0, 0, 0, 2, 2, 2, 1, 1, 1, -1]

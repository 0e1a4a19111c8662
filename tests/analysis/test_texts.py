"""cluster_texts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kmeans_c import cluster_texts
from tables import essays

TEXTS, AUTHORS = essays()


def test_style_finds_the_authors():
    result = cluster_texts([*TEXTS, "1234"], 3)
    assert_array_equal(result.labels, [*AUTHORS, -1])
    assert [words[0] for words in result.words] == ["upon", "whilst", "also"]
    assert result.authors is None


def test_known_authors_name_the_rest():
    names = np.array(["first", "second", "third"])[AUTHORS].tolist()
    result = cluster_texts(
        TEXTS, 3, known=[name if i % 2 else None for i, name in enumerate(names)]
    )
    assert result.authors == names
    assert ((result.margins > 0.05) & (result.margins <= 1)).all()


def test_without_k_it_says_how_sure_it_is():
    assert cluster_texts(TEXTS).k == 3
    result = cluster_texts(TEXTS[:12])
    assert f"a guess among the candidates {result.k}, " in " ".join(str(result).split())


def test_topics():
    rng = np.random.default_rng(0)
    subjects = ["goal match referee pitch league", "oven flour butter dough sugar"]
    texts = [f"The {' and '.join(rng.choice(it.split(), 6))}" for it in subjects * 20][:-1]
    result = cluster_texts(texts, 2, by="topic")
    assert_array_equal(result.labels, np.arange(39) % 2)
    assert [set(words) for words in result.words] == [set(it.split()) for it in subjects]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "not one string"),
        ([*TEXTS, 5], {}, r"texts\[36\] is int"),
        (["a", "", None], {}, "at least 3"),
        (pd.DataFrame(columns=["id", "title", "text"]), {}, "not a whole table"),
        (["the", "of it", "and"], {"by": "topic"}, "share no words"),
        (TEXTS, {"k": 99}, "k must be"),
        (TEXTS, {"by": "mood"}, "by must be"),
        (TEXTS, {"known": ["a"]}, "known has 1 entries"),
        (TEXTS, {"known": ["a"] * 36}, "at least 2 authors"),
    ],
)
def test_bad_input(texts, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cluster_texts(texts, **options)

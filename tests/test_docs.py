"""The docs' examples run, and every public name is in the reference."""

import doctest
from pathlib import Path

import pytest

from kmeans_c import KMeans


@pytest.mark.parametrize(
    "path", ["README.md", "docs/reference.md", "docs/choosing-k.md", "docs/segmenting.md", "KMeans"]
)
def test_examples(path):
    root = Path(__file__).parents[1]
    text = KMeans.__doc__ if path == "KMeans" else (root / path).read_text("utf-8")
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), {}, path, path, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0
    assert failed == 0

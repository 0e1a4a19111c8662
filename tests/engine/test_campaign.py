"""A short slice of `make campaign`."""

import pytest

import campaign


@pytest.mark.parametrize("first", range(0, 4000, 1000))
def test_generated_cases(first):
    assert campaign.failures(range(first, first + 1000)) == []

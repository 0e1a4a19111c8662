"""A saved segmentation opens whole, and a damaged one is refused with the cause."""

import io
import json
import random
from functools import reduce
from operator import getitem
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kmeans_c import load
from tables import CUSTOMERS, TIERS

TEN = pd.read_csv(io.StringIO(CUSTOMERS))
VERSION_1 = Path(__file__).parent / "segmentation-1.json"
REMOVED = object()
NEVER_VALID = [float("nan"), float("inf"), -float("inf"), 10**400, [[[]]], [{"a": 1}], {}]
ODD = [*NEVER_VALID, REMOVED, None, True, 0, -1, 2, 1e308, 5e-324, 2**63, "", "1", "\ud800", []]


def places(value, above=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*above, key)
            yield from places(value[key], (*above, key))


PLACES = list(places(json.loads(VERSION_1.read_text())))


def edited(tmp_path, place, value):
    saved = json.loads(VERSION_1.read_text())
    parent = reduce(getitem, place[:-1], saved)
    if value is REMOVED:
        del parent[place[-1]]
    else:
        parent[place[-1]] = value
    (tmp_path / "model.json").write_text(json.dumps(saved))
    return tmp_path / "model.json"


def test_format_version_1_opens_whole():
    loaded = load(VERSION_1)
    assert_array_equal(loaded.predict(TEN), TIERS)
    assert loaded.to_dict() == json.loads(VERSION_1.read_text())


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["format"], REMOVED, "its 'format' is not"),
        (["version"], 2, "version is 2, so upgrade"),
        (["version"], True, "version is not a positive whole number"),
        (["reach"], 0, "reach is not a positive number"),
        (["verdict"], "fine", "verdict is unknown"),
        (["columns"], "abcd", "columns is not a list"),
        (["features", 1, "mean"], REMOVED, r"features\[1\].mean is missing"),
        (["features", 0, "knee"], "", r"features\[0\].knee is not"),
        (["features", 0, "name"], "tenure_months", "repeat a name"),
        (["features", 0, "name"], "age", "not among its columns"),
        (["centers", 2, 0], 1e300, r"centers\[2\]\[0\] is not a standardised value"),
        (["centers", 2], REMOVED, "centers is not 3 rows of 3"),
        (["profile"], {"columns": ["size"], "data": [[3]] * 3}, "lacks the segments' sizes"),
    ],
)
def test_the_refusal_names_the_cause(tmp_path, place, value, cause):
    with pytest.raises(ValueError, match=rf"model\.json is not a segmentation.*{cause}"):
        load(edited(tmp_path, place, value))


def test_what_is_not_json_is_refused(tmp_path):
    whole = VERSION_1.read_bytes()
    for data in b"", b"[" * 10**5, whole[:-9], whole.replace(b"low", b"\xff"):
        (tmp_path / "model.json").write_bytes(data)
        with pytest.raises(ValueError, match=r"model\.json is not a segmentation.*not valid JSON"):
            load(tmp_path / "model.json")


def check_refused_or_usable(tmp_path, place, value):
    path, refusal = edited(tmp_path, place, value), None
    try:
        loaded = load(path)
    except ValueError as error:
        refusal = str(error)
    if refusal:
        assert refusal.startswith(f"{path} is not a segmentation")
        return
    assert value not in NEVER_VALID
    labels = loaded.predict(TEN).tolist()
    assert set(labels) <= {-1, 0, 1, 2}
    assert labels == TIERS or place[0] in ("features", "centers", "reach")
    assert "3 segments" in str(loaded)
    loaded.save(path)
    assert load(path).predict(TEN).tolist() == labels


def test_any_edit_is_refused_or_leaves_a_usable_model(tmp_path):
    stream = random.Random(0)
    for _ in range(150):
        check_refused_or_usable(tmp_path, stream.choice(PLACES), stream.choice(ODD))

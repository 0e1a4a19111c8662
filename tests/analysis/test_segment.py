"""segment, its saved form and its report."""

import io
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.datasets import make_moons

from kmeans_c import load, segment
from tables import CUSTOMERS, TIERS

TEN = pd.read_csv(io.StringIO(CUSTOMERS))


def shoppers(n=300):
    """Three kinds, in falling numbers, and every sort of column."""
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [n // 2, n // 3, n // 6])
    table = {
        "CustomerID": rng.choice(10**6, n, replace=False),
        "row": np.arange(n) + 5,
        "income": (rng.normal([30, 60, 90], 3, (n, 3))[np.arange(n), kind] * 1000).round(),
        "age": rng.normal([50, 25, 50], 3, (n, 3))[np.arange(n), kind],
        "visits": rng.normal([5, 20, 20], 1.5, (n, 3))[np.arange(n), kind],
        "city": np.array(["Lyon", "Oslo", "Graz"])[kind],
        "member": np.where(kind == 1, "yes", "no"),
        "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=n), "D"),
        "year": rng.integers(2007, 2010, n),
        "country": 33,
        "fax": np.where(rng.random(n) < 0.1, rng.random(n), np.nan),
    }
    return pd.DataFrame(table), kind


@pytest.mark.parametrize("k", [3, None])
def test_ten_customers(k):
    result = segment(TEN, k)
    assert_array_equal(result.labels, TIERS)
    assert list(result.profile["size"]) == [3, 3, 3]
    assert_allclose(result.profile["monthly_spend"], [365 / 3, 2150, 4500])
    assert result.profile["name"][2].startswith("high ")
    assert "Isolated: customer_id 10." in str(result)
    assert_array_equal(result.predict(TEN), TIERS)


def test_each_kind_of_column_gets_its_role():
    table, kind = shoppers()
    result = segment(table)
    assert_array_equal(result.labels, kind)
    assert (result.verdict, result.findings) == ("groups", [])
    assert [feature.name for feature in result.features] == ["income", "age", "visits"]
    assert list(result.profile)[2:] == [
        "income",
        "age",
        "visits",
        "city",
        "member",
        "joined",
        "year",
    ]
    assert list(result.profile["city"]) == ["Lyon", "Oslo", "Graz"]
    assert_allclose(result.profile["income"], table.groupby(kind)["income"].mean())
    assert {"CustomerID: id, so left out.", "fax: mostly empty, so left out."} < set(
        result.decisions
    )
    assert_array_equal(result.typical["segment"], kind[result.typical.index])
    assert result.plot().collections


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda t: t[["income", "age", "visits"]].to_numpy(),
        pd.DataFrame.convert_dtypes,
    ],
)
def test_other_kinds_of_table(convert):
    table, kind = shoppers()
    result = segment(convert(table), 3)
    assert_array_equal(result.labels, kind)
    assert_array_equal(result.predict(convert(table[:5])), kind[:5])


def test_decisions_can_be_overridden():
    table, _ = shoppers()
    result = segment(table, 2, ["member", "AGE"], asinh=["age"])
    assert [(it.name, bool(it.knee)) for it in result.features] == [
        ("member", False),
        ("age", True),
    ]
    assert len(segment(table, 2, exclude=["age"]).features) == 2
    assert (segment(TEN, 3, isolate=False).labels >= 0).all()


def test_a_skewed_column_is_compressed_whatever_its_unit():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"spend": rng.lognormal(0, 1.5, 400), "age": rng.normal(40, 9, 400)})
    euros, cents = segment(table, 4), segment(table.assign(spend=table["spend"] * 128), 4)
    assert euros.features[0].knee == pytest.approx(np.median(table["spend"]), rel=0.01)
    assert_array_equal(euros.labels, cents.labels)
    assert euros.verdict == "continuum"


def test_rows_with_missing_cells_are_placed_by_the_rest():
    table, kind = shoppers()
    table.loc[::4, "age"] = table.loc[1::4, "visits"] = np.nan
    table.loc[299, ["income", "age", "visits"]] = np.nan
    assert_array_equal(segment(table).labels, [*kind[:-1], 0])


@pytest.mark.parametrize("rows", [[7], [7, 280]])
def test_a_typo_is_isolated_and_changes_nothing_else(rows):
    table, kind = shoppers()
    table.loc[rows, "income"] *= 1000
    result, kind[rows] = segment(table), -1
    assert_array_equal(result.labels, kind)
    assert result.features[0].knee is None
    assert_array_equal(result.findings[0].rows, rows)


def test_a_small_tight_group_is_a_segment():
    table, kind = shoppers()
    table.loc[:3, ["income", "age", "visits"]] += [150_000, 40, 40]
    assert_array_equal(segment(table, 4).labels, [3, 3, 3, 3, *kind[4:]])


def test_near_duplicates_are_named():
    table, _ = shoppers()
    (finding,) = segment(table.assign(months=table["age"] * 12), 3).findings
    assert (finding.kind, finding.columns) == ("duplicates", ["age", "months"])


def test_the_order_of_the_rows_and_the_seed_keep_the_numbers():
    table, kind = shoppers()
    assert_array_equal(segment(table[::-1], 3, random_state=5).labels, kind[::-1])


def test_our_columns_give_way_to_the_users():
    result = segment(
        TEN.rename(columns={"monthly_spend": "size"}).assign(segment=list("ab" * 5)), 3
    )
    assert list(result.profile)[:3] == ["segment_size", "name", "size"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TEN, {"k": 0}, "k must be"),
        (TEN, {"k": 11}, "k=11 is more than"),
        (TEN, {"columns": ["spend"]}, "no column 'spend'. It has 'customer_id'"),
        (TEN[["customer_id"]], {}, r"no column of numbers.*'customer_id' \(id\)"),
        (TEN.assign(a="x"), {"columns": ["a"]}, "'a' holds no numbers"),
        (TEN.assign(a=5), {"columns": ["a"]}, "All rows are the same in 'a'"),
        (TEN[:0], {}, "no rows"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(ValueError, match=message):
        segment(table, **options)


def test_a_saved_segmentation_predicts_the_same(tmp_path):
    table, _ = shoppers()
    table.loc[::9, "age"], table.loc[5, "visits"] = np.nan, 9000
    result = segment(table, asinh=["income"])
    result.save(tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert_array_equal(loaded.predict(table[table.columns[::-1]]), result.labels)
    assert_frame_equal(loaded.profile, result.profile)
    assert loaded.to_dict() == result.to_dict()


def test_a_series_is_a_table_of_one_column():
    assert_array_equal(segment(pl.Series(TEN["monthly_spend"]), 3).labels, TIERS)


def test_predict_is_not_stopped_by_a_column_that_it_does_not_use():
    assert_array_equal(segment(TEN, 3).predict(TEN.assign(fee=["4.500", "120"] * 5)), TIERS)


def test_the_report_is_one_page_on_which_text_stays_text(tmp_path):
    nasty = "<script>$\\frac{$</script>"
    table = pd.DataFrame(make_moons(400, noise=0.04, random_state=0)[0], columns=[nasty, "y"])
    segment(table.assign(note=[nasty, "b"] * 200), 2).to_html(tmp_path / "report.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert [attributes["src"][:10] for tag, attributes in tags if tag == "img"] == [
        "data:image"
    ] * 2
    assert nasty in texts
    assert any("second opinion" in text for text in texts)

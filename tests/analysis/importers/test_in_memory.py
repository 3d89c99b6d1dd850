"""Frames and dicts: every way to hold the same results gives the same comparison."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ogive

pytestmark = pytest.mark.filterwarnings("ignore:Left out as missing", "ignore:.*share")

SCORES = {"a": [1, 0, 1, 1, None, 0, 1, 1], "b": [0, 0, 1, 0, 1, 0, 0, 1]}
DICTS = [
    {"player": player, "item": f"q{item}", "score": score}
    for player, scores in SCORES.items()
    for item, score in enumerate(scores)
]
LONG = pd.DataFrame(DICTS)
WIDE = LONG.pivot(index="item", columns="player", values="score")
NUMBERED = WIDE.reset_index(drop=True)


def with_scores(convert, missing):
    return [{**row, "score": missing if row["score"] is None else convert(row["score"])} for row in DICTS]


FORMS = {
    "dicts": DICTS,
    "a generator": iter(DICTS),
    "floats": with_scores(float, float("nan")),
    "numpy floats": with_scores(np.float32, np.float32("nan")),
    "numpy booleans": with_scores(np.bool_, pd.NA),
    "decimals": with_scores(Decimal, pd.NaT),
    "numpy text": [{**row, "player": np.str_(row["player"])} for row in DICTS],
    "long": LONG,
    "shuffled": LONG.sample(frac=1, random_state=1),
    "nullable": LONG.convert_dtypes(),
    "booleans": LONG.astype({"score": "boolean"}),
    "categoricals": LONG.astype("category"),
    "arrow types": LONG.convert_dtypes(dtype_backend="pyarrow"),
    "item in the index": LONG.set_index("item"),
    "item in both": LONG.set_index("item", drop=False),
    "unnamed index": LONG.set_index("item").rename_axis(None),
    "two levels": LONG.set_index(["player", "item"]),
    "series": LONG.groupby(["player", "item"])["score"].mean(),
    "wide": WIDE,
    "wide, unnamed": WIDE.rename_axis(None),
    "wide, numbered": NUMBERED,
    "wide, booleans": WIDE.astype("boolean"),
    "wide, with names first": WIDE.rename_axis("name").reset_index(),
    "pivot": LONG.pivot(index="item", columns="player"),
    "pivot, reset": LONG.pivot(index="item", columns="player").reset_index(),
    "paired by index": [NUMBERED[["a"]], NUMBERED[["b"]].iloc[::-1]],
    "polars": pl.DataFrame(DICTS),
    "polars, lazy": pl.DataFrame(DICTS).lazy(),
    "polars, NaN": pl.DataFrame(with_scores(float, float("nan"))),
    "polars, types": pl.DataFrame(DICTS).cast({"player": pl.Categorical, "score": pl.Boolean}),
    "polars, wide": pl.DataFrame(DICTS).pivot("player", index="item", values="score"),
    "arrow": pa.Table.from_pylist(DICTS),
    "a frame and dicts": [LONG[:8], DICTS[8:]],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_means_and_pairing(form):
    result = ogive.compare(FORMS[form])
    assert {each.player: (each.n, each.mean.value) for each in result.players} == {
        "a": (7, pytest.approx(5 / 7)),
        "b": (8, 3 / 8),
    }
    (pair,) = result.to_dict()["pairs"]
    assert (pair["n"], pair["ties"], pair["wins"] * pair["losses"]) == (7, 4, 0)


def test_a_harnesss_records_are_recognised():
    passes = {"a": np.arange(6) < 2, "b": np.arange(6) < 3}
    subjects = [{"subject_id": name, "responses": dict(enumerate(each))} for name, each in passes.items()]
    assert [each.mean.value for each in ogive.compare(subjects).players] == [pytest.approx(1 / 3), 0.5]


def test_columns_may_be_named_by_numbers():
    result = ogive.compare(WIDE.set_axis([100, 200], axis=1), players=[100, 200])
    assert [each.player for each in result.players] == ["100", "200"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (LONG.drop(columns="item"), "no column of items"),
        (LONG.assign(player=[pd.NA, *LONG["player"][1:]]), "row 0, .* the player is missing"),
        ([{**DICTS[0], "item": float("nan")}], "the item is missing"),
        (LONG.assign(score=np.inf), "is not a number"),
        (LONG.assign(cost=2).pivot(index="item", columns="player"), "several levels of columns"),
        (pd.concat([WIDE, WIDE], axis=1), "2 columns named 'a'"),
        (LONG[:0], "holds no results"),
        ([], "There are no results"),
        (SCORES, "type dict"),
        (list(LONG.itertuples()), "tuples"),
        (np.ones((2, 2)), "type float64"),
    ],
)
def test_what_cannot_be_read_is_refused(given, message):
    with pytest.raises(ogive.UsageError, match=message):
        ogive.compare(given)

import json
import math
from random import Random

import pytest
from pytest import approx

from testkit import VECTOR_FOLDER
from tests.analysis.running import json_of, refusal, saved, text_of

CASES = json.loads((VECTOR_FOLDER / "curve.json").read_text())["cases"]


def counts(case):
    return list(zip(*(case["input"][name] for name in ("dial", "passes", "trials")), strict=True))


def counts_table(case):
    return "level,passes,trials\n" + "".join(f"{level},{k},{n}\n" for level, k, n in counts(case))


@pytest.mark.parametrize("case", [case for case in CASES if case.get("mle")], ids=lambda case: case["name"])
def test_fits_agree_with_the_references(case, tmp_path):
    log = case["input"]["scale"] != "linear"
    (row,) = json_of("fit", saved(tmp_path / "t.csv", counts_table(case)), *["--log"] * log)["rows"]
    fitted = math.log(row["threshold"]["value"]) if log else row["threshold"]["value"]
    assert fitted == approx(case["mle"]["threshold"], abs=0.08 if "lapse" in case["name"] else 0.03)


def test_single_trials_as_a_spreadsheet_saves_them_give_the_same_fit(tmp_path):
    trials = [f"{level};{'YES' if i < k else 'no'}" for level, k, n in counts(CASES[0]) for i in range(n)]
    sheet = "Résultats\r\n\r\nLEVEL;Passed\r\n" + "\r\n".join([*trials, "5.6;"]).replace(".", ",")
    (clean,) = json_of("fit", saved(tmp_path / "t.csv", counts_table(CASES[0])))["rows"]
    (row,) = json_of("fit", saved(tmp_path / "t.csv", sheet.encode("cp1252")))["rows"]
    assert "read as Windows-1252" in row["notes"][0]
    assert "1 row with no result" in row["notes"][1]
    assert {**row, "notes": []} == clean


def test_nothing_is_extrapolated(tmp_path):
    path = saved(tmp_path / "t.csv", "player,level,passes,trials\na,1,9,9\na,2,9,9\nb,1,0,9\nb,2,0,9\n")
    thresholds = [row["threshold"] for row in json_of("fit", path)["rows"]]
    assert [(each["value"], each["beyond"]) for each in thresholds] == [(None, "above"), (None, "below")]
    assert "above 2" in text_of("fit", path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("level,passes,trials\n1,5,4\n", "line 2, column 2"),
        ("level,passes,trials\n1,1,\n", "line 2, column 3"),
        ("level,passed\n1,1\n2,0.5\n", "line 3, column 2"),
        ("level,passed\n1,1\n,0\n", "line 3, column 1"),
        ("level,passed\n0,1\n", "logarithmic"),
        ("level,passes\n1,3\n", "no column of trials"),
        ("size,passed\n1,1\n", "--level"),
        ("level,passed\n1,\n", "no scored trials"),
    ],
)
def test_bad_rows_are_pointed_at(content, message, tmp_path):
    assert message in refusal("fit", saved(tmp_path / "t.csv", content), "--log")


def table_of(rate, trials, levels=range(1, 11)):
    return "level,passes,trials\n" + "".join(f"{x},{round(trials * rate(x))},{trials}\n" for x in levels)


def test_a_flat_player_gets_its_pass_rate_and_no_threshold(tmp_path):
    for rate, side in ((0.3, "below"), (0.5, None), (0.7, None), (0.85, "above")):
        path = saved(tmp_path / "t.csv", table_of(lambda _, rate=rate: rate, 20))
        (row,) = json_of("fit", path)["rows"]
        assert (row["flags"], row["threshold"]["value"], row["threshold"]["beyond"]) == (["flat"], None, side)
        assert row["flat_rate"]["value"] == approx(rate)
        assert f"The pass rate is {rate:.0%}" in text_of("fit", path)


def test_the_threshold_is_where_half_really_pass_and_the_ceiling_and_floor_are_shown(tmp_path):
    # It falls from 90% to 40% about level 4, so it passes 50% at 4 + ln(4) / 2 and 80% at 4 - ln(4) / 2.
    path = saved(tmp_path / "t.csv", table_of(lambda x: 0.4 + 0.5 / (1 + math.exp(2 * (x - 4))), 5000))
    (row,) = json_of("fit", path)["rows"]
    assert row["threshold"]["value"] == approx(4 + math.log(4) / 2, abs=0.03)
    assert (row["ceiling"]["value"], row["floor"]["value"]) == approx((0.9, 0.4), abs=0.01)
    assert (row["at"], row["flags"]) == (0.5, [])
    assert "falls from 90" in text_of("fit", path)

    (row,) = json_of("fit", path, "--at", "80%")["rows"]
    assert row["at"] == 0.8
    assert row["threshold"]["low"] < 4 - math.log(4) / 2 < row["threshold"]["high"] < 3.4
    never = [json_of("fit", path, "--at", at)["rows"][0]["threshold"] for at in (0.95, 0.2)]
    assert [(each["value"], each["beyond"]) for each in never] == [(None, "below"), (None, "above")]
    assert "seems never to cross 95%" in text_of("fit", path, "--at", 0.95)


def test_a_flawless_player_is_not_flat_at_a_high_rate(tmp_path):
    path = saved(tmp_path / "t.csv", table_of(lambda _: 1, 6))
    assert "flat" not in json_of("fit", path, "--at", 0.95)["rows"][0]["flags"]


def test_a_few_tasks_at_many_levels_are_clusters_and_a_blank_item_stands_alone(tmp_path):
    rows = [f"{level},{int(level < 2 + task)},t{task}" for task in range(8) for level in range(1, 11)]
    path = saved(tmp_path / "t.csv", "\n".join(["level,passed,item", *rows]))
    assert width(path) == approx(width(path, "--cluster", "item"))
    blanks = saved(tmp_path / "b.csv", "\n".join(["level,passed,item", *(row[:-2] for row in rows)]))
    assert width(blanks) == approx(width(path, "--item", "none"))


def test_a_flat_players_pass_rate_allows_for_clusters(tmp_path):
    rows = [f"{level},{int(suite < 7)},{suite}" for suite in range(12) for level in range(1, 11)] * 3
    path = saved(tmp_path / "t.csv", "\n".join(["level,passed,suite", *rows]))
    rate = json_of("fit", path, "--cluster", "suite")["rows"][0]["flat_rate"]
    assert rate["low"] < 0.4 and rate["high"] > 0.75


@pytest.mark.parametrize(
    "flags", [("--at", "80"), ("--at", "0"), ("--at", "x"), ("--at", "0.2", "--guess", "0.25")]
)
def test_a_rate_that_no_curve_reaches_is_refused(flags, tmp_path):
    assert "--at" in refusal("fit", saved(tmp_path / "t.csv", counts_table(CASES[0])), *flags)


def repeated_tasks(path, header="level,passed,item,suite", repeats=8):
    """Sixty tasks, each always passed or always failed, from six suites that differ greatly."""
    random, lines = Random(1), [header]
    for task in range(60):
        level, suite = 1 + task // 6, task % 6
        passed = random.random() < 1 / (1 + math.exp(level - 3 - suite))
        lines += [f"{level},{int(passed)},t{task},s{suite}"] * repeats
    return saved(path, "\n".join(lines))


def width(*arguments):
    (row,) = json_of("fit", *arguments)["rows"]
    return (row["threshold"]["high"] or 10) - (row["threshold"]["low"] or 1)


def test_repeats_of_an_item_do_not_narrow_the_interval(tmp_path):
    once, often = repeated_tasks(tmp_path / "a.csv", repeats=1), repeated_tasks(tmp_path / "b.csv")
    assert width(often) == approx(width(once))
    assert "The column 'item' names 60 items" in text_of("fit", often)
    assert width(often, "--item", "none") < 0.9 * width(often)

    other_name = repeated_tasks(tmp_path / "c.csv", "level,passed,task_id,suite")
    assert "give it to --item" in text_of("fit", other_name)
    assert width(other_name, "--item", "task_id") == approx(width(once))
    assert "--item" in refusal("fit", other_name, "--item", "nothing")


def test_clusters_widen_the_interval_and_two_give_none(tmp_path):
    path = repeated_tasks(tmp_path / "t.csv")
    assert width(path, "--cluster", "suite") > 1.5 * width(path)
    assert "only 6 clusters" in text_of("fit", path, "--cluster", "suite")
    (row,) = json_of("fit", path, "--cluster", "passed")["rows"]
    assert (row["flags"], set(row["threshold"].values())) == (["too-few-clusters"], {None})


def test_an_empty_column_of_clusters_is_refused(tmp_path):
    path = saved(tmp_path / "t.csv", "level,passed,suite\n1,1,\n2,0,\n")
    assert "is empty" in refusal("fit", path, "--cluster", "suite")

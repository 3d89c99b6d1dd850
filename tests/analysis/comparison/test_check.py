import pytest

from tests.analysis.running import json_of, long_table, refusal, text_of


@pytest.fixture
def sides(tmp_path):
    return lambda old, new: (long_table(tmp_path / "old.csv", old), long_table(tmp_path / "new.csv", new))


def failing(count, of):
    return [0] * count + [1] * (of - count)


@pytest.mark.parametrize(
    ("lost", "items", "result", "status", "strict_status", "words"),
    [
        (40, 200, "regression", 1, 1, "Regression."),
        (1, 200, "no-regression", 0, 0, "No regression."),
        (1, 10, "inconclusive", 0, 1, "too little data"),
        (12, 200, "inconclusive", 0, 1, "it is worse, but"),
        (20, 2000, "no-regression", 0, 0, "within the margin"),
    ],
)
def test_the_three_results(sides, lost, items, result, status, strict_status, words):
    command = ("check", *sides({"v1": failing(0, items)}, {"v2": failing(lost, items)}), "--margin", "5%")
    assert json_of(*command, status=status)["result"] == result
    assert words in text_of(*command, "--strict", status=strict_status)


def test_more_cost_is_a_regression(tmp_path):
    old, new = (
        long_table(tmp_path / f"{rate}.csv", {"m": [1] * 30}, tokens=lambda _, n, rate=rate: rate * (10 + n))
        for rate in (100, 150)
    )
    assert (
        json_of("check", old, new, "--score", "tokens", "--margin", "10%", status=1)["checks"][0]["margin"]
        == 245
    )
    assert json_of("check", new, old, "--score", "tokens")["result"] == "no-regression"


def test_players_are_matched_by_name_and_a_lost_one_is_not_a_pass(sides):
    good, bad = failing(0, 200), failing(100, 200)
    assert json_of("check", *sides({"a": good, "b": bad}, {"b": bad, "a": good}), "--margin", 0.05)["ok"]
    assert (
        json_of("check", *sides({"a": good, "b": bad}, {"a": good}), "--margin", 0.05)["result"]
        == "inconclusive"
    )


def test_it_says_when_the_number_of_checks_changes_a_result(sides):
    good, slightly = failing(0, 50), failing(6, 50)
    assert json_of("check", *sides({"a": good}, {"a": slightly}), status=1)["result"] == "regression"
    check, _ = json_of("check", *sides({"a": good, "b": good}, {"a": slightly, "b": good}))["checks"]
    assert (check["result"], check["resolved"]) == ("inconclusive", True)
    assert "not after Holm's correction for the number of checks" in check["verdict"]


def test_scores_that_went_missing_are_not_a_pass(sides):
    mostly_faults = [None] * 200 + [1] * 200
    result = json_of("check", *sides({"a": [1] * 400}, {"a": mostly_faults}), "--margin", 0.05)
    assert result["result"] == "inconclusive"


def test_a_gate_that_could_never_fail_is_refused(sides):
    assert "0.02 or 2%" in refusal("check", *sides({"a": [1]}, {"a": [0]}), "--margin", 2)
    assert "same items" in refusal("check", *sides({"a": [1, None]}, {"a": [None, 1]}))

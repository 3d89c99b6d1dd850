"""Tables that could give a plausible wrong number: each is read rightly, or the doubt is stated."""

import pytest
from pytest import approx

from ogive.analysis.importers.column_names import is_spending
from tests.analysis.running import json_of, long_table, means, refusal, saved


def table(path, header, rows):
    return saved(path, "".join(f"{line}\n" for line in (header, *rows)))


def notes(result):
    return " ".join(result["notes"])


@pytest.mark.parametrize(("sign", "options"), [("", ["--score", "cost"]), ("$", [])])
def test_costs_in_one_column_for_each_player_are_not_padded_as_scores(tmp_path, sign, options):
    costs = {"a": [0.01 + i / 1e4 for i in range(30)], "b": [0.03 + i / 5e3 for i in range(30)]}
    rows = [f"q{i},{sign}{costs['a'][i]},{sign}{costs['b'][i]}" for i in range(30)]
    long = long_table(tmp_path / "long.csv", costs, cost=lambda player, item: costs[player][item])
    result = json_of("compare", table(tmp_path / "wide.csv", "item,a,b", rows), *options)
    assert result["pairs"] == json_of("compare", long, "--score", "cost")["pairs"]
    assert result["verdict"].startswith("a is lower than b")


def test_unlabelled_small_numbers_are_said_to_be_taken_as_scores(tmp_path):
    path = table(tmp_path / "wide.csv", "item,a,b", ["q1,0.01,0.03", "q2,0.02,0.05"])
    assert "add --score cost" in notes(json_of("compare", path))


def test_one_players_measures_are_not_taken_for_players_costs(tmp_path):
    path = table(tmp_path / "a.csv", "item,f1,total_tokens", ["q1,0.5,300", "q2,1,200"])
    assert "no column 'tokens'" in refusal("compare", path, "--score", "tokens")
    path = table(tmp_path / "b.csv", "item,a,b,cost_usd", ["q1,0,1,0.1", "q2,1,1,0.2"])
    assert means(json_of("compare", path)) == {"a": 0.5, "b": 1}


@pytest.mark.parametrize("name", ["costUsd", "totalTokens", "Elapsed (s)", "cost_per_success", "tool_calls"])
def test_what_is_spent(name):
    assert is_spending(name)


@pytest.mark.parametrize("name", ["tokens_per_second", "tokens/s", "tool_calls_correct", "items", "f1"])
def test_what_is_not_spent(name):
    assert not is_spending(name)


def test_a_fall_in_speed_is_a_regression_and_the_direction_is_stated(tmp_path):
    old, new = (
        table(tmp_path / f"{speed}.csv", "item,tokens_per_second", [f"q{i},{speed + i}" for i in range(30)])
        for speed in (100, 50)
    )
    result = json_of("check", old, new, "--score", "tokens_per_second", status=1)
    assert "Higher tokens_per_second is taken as better" in notes(result)


def test_more_errors_are_a_regression(tmp_path):
    old, new = (
        table(tmp_path / f"{least}.csv", "item,errors", [f"q{i},{least + i % 3}" for i in range(30)])
        for least in (1, 5)
    )
    assert json_of("check", old, new, "--score", "errors", status=1)["result"] == "regression"


def test_a_percentage_is_no_count_of_passes(tmp_path):
    path = table(tmp_path / "t.csv", "level,passed,trials", ["1,100%,20", "2,0%,20"])
    assert "line 2, column 2 (passed): '100%' is a percentage" in refusal("fit", path)


@pytest.mark.parametrize(("header", "sign"), [("score", "%"), ("Score (%)", "")])
def test_percentages_are_not_divided_twice(tmp_path, header, sign):
    path = table(tmp_path / "t.csv", f"player,item,{header}", [f"a,q1,80{sign}", f"a,q2,60{sign}"])
    assert means(json_of("compare", path, "--out-of", 100)) == {"a": approx(0.7)}


@pytest.mark.parametrize("odd", [[1, -1, *[1, 0] * 9], [0, 100] * 10])
def test_a_code_or_another_scale_is_pointed_at(tmp_path, odd):
    result = json_of("compare", long_table(tmp_path / "t.csv", {"a": odd, "b": [0, 1] * 10}))
    assert "t.csv, line 3, column 3 (score)" in result["notes"][0]


def test_a_value_that_is_a_headers_name_does_not_move_the_header(tmp_path):
    rows = ["q1,math,1,0", "q2,system,1,0", "q3,math,1,1", "q4,math,0,0"]
    assert means(json_of("compare", table(tmp_path / "t.csv", "name,kind,a,b", rows))) == {
        "a": 0.75,
        "b": 0.25,
    }


def test_numbered_samples_of_a_problem_are_repeats(tmp_path):
    rows = [f"a,p{problem},{sample},{problem % 2}" for problem in range(12) for sample in range(5)]
    result = json_of("compare", table(tmp_path / "t.csv", "model,task_id,sample_id,score", rows))
    assert result["players"][0]["n"] == 12
    result = json_of("compare", table(tmp_path / "t.csv", "model,task,sample,score", rows))
    assert "add --item task" in notes(result)


def test_zeros_beside_errors_get_a_warning_whose_cure_works(tmp_path):
    path = table(tmp_path / "t.csv", "model,id,score,error", ["a,q1,0,HTTP 500", "a,q2,1,", "a,q3,0,"])
    assert "1 result with an error scored 0" in notes(json_of("compare", path))
    assert means(json_of("compare", path, "--where", "error=")) == {"a": 0.5}


def test_wald_is_plain_even_where_the_family_has_clusters(tmp_path):
    rows = [
        f"a,inventory,{i},c{i},1,{'pass' if i < 8 else 'wrong'},{int(i < 8)},t{i // 4}" for i in range(16)
    ]
    path = table(tmp_path / "t.csv", "player,family,trial,case,level,outcome,score,template", rows)
    assert json_of("compare", path)["families"][0]["cluster"] == "template"
    mean = json_of("compare", path, "--interval", "wald")["players"][0]["mean"]
    assert mean["high"] == approx(0.5 + 1.96 * (0.25 / 15) ** 0.5, abs=1e-5)


def test_fit_points_out_two_spellings_of_a_player(tmp_path):
    path = table(tmp_path / "t.csv", "player,level,passed", ["a,1,1", "A,2,0"])
    assert "a and A are taken as different players" in notes(json_of("fit", path)["rows"][0])

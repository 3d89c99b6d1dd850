import pytest

from tests.analysis.running import json_of, means, refusal, saved

LONG = "model,id,status\na,1,Ｒesolved.\na,2,open\na,3,\nb,1,open\nb,2,timeout\nb,3,resolved\n"


def test_other_words_fail_and_are_listed_and_a_blank_is_missing(tmp_path):
    path = saved(tmp_path / "t.csv", LONG)
    result = json_of("compare", path, "--pass", "resolved")
    assert means(result) == {"a": 1 / 2, "b": 1 / 3}
    assert "taken as failures: open (2), timeout (1)" in " ".join(result["notes"])
    assert means(json_of("compare", path, "--pass", "resolved", "--pass", "timeout"))["b"] == 2 / 3
    assert json_of("power", path, "--pass", "resolved", "-n", 100)["discordance"] == 0.5


def test_one_column_each_keeps_a_player_that_never_passes(tmp_path):
    path = saved(tmp_path / "t.csv", "item,a,b,hops\nx,AC,WA,3\ny,WA,WA,4\n")
    assert means(json_of("compare", path, "--pass", "AC")) == {"a": 0.5, "b": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pass", "resolve"], "No result is 'resolve'. The results are: open, resolved, timeout"),
        (["--pass", " "], "--pass is empty"),
        (["--score", "status"], "with --pass"),
        ([], "--pass"),
    ],
)
def test_a_wrong_or_missing_word_is_refused(tmp_path, options, message):
    assert message in refusal("compare", saved(tmp_path / "t.csv", LONG), *options)


def test_new_results_with_no_pass_are_a_regression(tmp_path):
    old, new = (
        saved(tmp_path / f"{word}.csv", "id,status\n" + "".join(f"{item},{word}\n" for item in range(20)))
        for word in ("resolved", "open")
    )
    assert json_of("check", old, new, "--pass", "resolved", status=1)["result"] == "regression"


def test_the_word_in_another_column_does_not_make_it_the_score(tmp_path):
    old = saved(tmp_path / "old.csv", "id,correct,cached\n1,yes,yes\n")
    new = saved(tmp_path / "new.csv", "id,correct,cached\n1,no,yes\n")
    assert means(json_of("compare", old, new, "--pass", "yes")) == {"old": 1, "new": 0}


def test_fit_takes_the_word_in_the_results_alone(tmp_path):
    path = saved(tmp_path / "t.csv", "level,verdict\n1,AC\n2,AC\n3,WA\n4,TLE\n")
    (row,) = json_of("fit", path, "--pass", "ac")["rows"]
    assert (row["outcomes"]["pass"], row["trials"]) == (2, 4)

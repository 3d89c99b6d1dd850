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


@pytest.mark.parametrize(
    "numbers",
    ["model,id,score\nc,1,1\nc,3,0.5\n", "id,c\n1,1\n3,0.5\n", "id,ok\n1,true\n2,true\n3,true\n4,false\n"],
)
def test_a_source_scored_in_numbers_keeps_them_beside_one_in_words(tmp_path, numbers):
    words, other = saved(tmp_path / "t.csv", LONG), saved(tmp_path / "c.csv", numbers)
    assert sorted(means(json_of("compare", words, other, "--pass", "resolved")).values()) == [
        1 / 3,
        0.5,
        0.75,
    ]
    assert "the scores are numbers" in refusal("compare", other, "--pass", "resolved")


@pytest.mark.parametrize(("word", "other"), [("5", "1"), ("false", "true"), ("no", "1")])
def test_a_word_that_is_itself_a_score_holds_for_every_source(tmp_path, word, other):
    old, new = (saved(tmp_path / f"{cell}.csv", f"id,score\n1,{cell}\n") for cell in (word, other))
    assert means(json_of("compare", old, new, "--pass", word)) == {word: 1, other: 0}


@pytest.mark.parametrize(
    ("header", "failure"), [("status", "invalid"), ("outcome", "invalid"), ("x", "none")]
)
def test_a_failure_may_be_a_word_that_elsewhere_means_missing(tmp_path, header, failure):
    rows = f"model,id,{header}\na,1,valid\na,2,{failure}\na,3,N/A\na,4,fault\n"
    result = json_of("compare", saved(tmp_path / "t.csv", rows), "--pass", "valid")
    assert means(result) == {"a": 0.5}
    assert f"taken as failures: {failure} (1)" in " ".join(result["notes"])

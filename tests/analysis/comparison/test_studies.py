import pytest
from pytest import approx

import ogive
from ogive.core.transcripts import Outcome
from testkit.studies import Simulated, logistic, troubled, write_study
from tests.analysis.running import json_of, means, refusal, saved, text_of

PLAYERS = ["baseline/weak", "baseline/strong"]


@pytest.fixture(scope="module")
def adaptive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adaptive") / "study"
    ogive.run(PLAYERS, ["sat"], out=folder, trials=30, seed="1", concurrency=1)
    return folder


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    def flaky(level, number, random):
        return Outcome.FAULT if number < 10 else Outcome.PASS

    players = [Simulated("m/steady", logistic(3.5), 30), Simulated("m/flaky", flaky, 30)]
    folder = write_study(tmp_path_factory.mktemp("swept") / "study", players)
    return write_study(folder, players[:1], "sat:variables=25")


def test_an_adaptive_study_compares_on_the_cards_thresholds(adaptive):
    result = json_of("compare", adaptive)
    card = {row["player"]: row["threshold"] for row in json_of("report", adaptive)["rows"]}
    for player in result["players"]:
        assert player["mean"] is None
        assert player["threshold"] == approx(card[player["player"]])
    (pair,) = result["pairs"]
    assert pair["on"] == "threshold"
    assert pair["diff"]["value"] == approx(card[pair["a"]]["value"] - card[pair["b"]]["value"])
    assert result["verdict"].startswith("baseline/strong is ahead of baseline/weak")
    assert "--pool" in refusal("compare", adaptive, "--pool")


def test_families_stay_apart_and_faults_are_missing(swept):
    result = json_of("compare", swept)
    counts = [(player["family"], player["player"], player["n"]) for player in result["players"]]
    assert counts == [("sat", "m/steady", 30), ("sat", "m/flaky", 20), ("sat:variables=25", "m/steady", 30)]
    assert means(result)["m/flaky"] == 1
    assert json_of("compare", swept, "--score", "cost_usd")["pairs"][0]["n"] == 20


@pytest.mark.parametrize("form", ["jsonl", "csv"])
@pytest.mark.parametrize("study", ["adaptive", "swept"])
def test_an_export_gives_what_its_study_gives(study, form, request, tmp_path):
    folder = request.getfixturevalue(study)
    export = saved(tmp_path / f"export.{form}", text_of("export", folder, "--format", form))
    for part in ("players", "pairs"):
        assert json_of("compare", export)[part] == json_of("compare", folder)[part]
    card = {(row["player"], row["family"]): row for row in json_of("report", folder)["rows"]}
    for row in json_of("fit", export)["rows"]:
        for field in ("trials", "outcomes", "threshold", "sharpness", "cost_usd"):
            assert row[field] == approx(card[row["player"], row["family"]][field])


def test_studies_with_other_seeds_share_no_cases_and_say_why(tmp_path):
    for seed in "12":
        ogive.run("baseline/medium", ["sat"], out=tmp_path / seed, trials=50, seed=seed, schedule="sweep")
    result = json_of("compare", tmp_path / "1", tmp_path / "2")
    assert (result["pairs"][0]["on"], result["pairs"][0]["score_diff"]["value"]) == ("threshold", None)
    assert any("seeds differ" in note for note in result["notes"])
    assert "seeds differ" in refusal("check", tmp_path / "1", tmp_path / "2", "--score", "score")


def test_one_player_under_two_conditions_is_two_players(tmp_path):
    write_study(tmp_path / "s", [Simulated("m/x", trials=5, max_tokens=cap) for cap in (1000, 2000)])
    assert list(means(json_of("compare", tmp_path / "s"))) == [
        "m/x [max-tokens=1000]",
        "m/x [max-tokens=2000]",
    ]


def test_a_token_cap_and_a_poor_fit_are_pointed_out(tmp_path):
    capped, _, backwards, *_ = troubled()
    notes = " ".join(json_of("compare", write_study(tmp_path / "s", [capped, backwards]))["notes"])
    assert "simulated/capped hit its token cap" in notes
    assert "simulated/backwards do not follow one falling curve" in notes


def test_a_fallen_threshold_is_a_regression(adaptive, tmp_path):
    lines = text_of("export", adaptive).splitlines(keepends=True)
    weak, strong = (saved(tmp_path / p[9:], "".join(line for line in lines if p in line)) for p in PLAYERS)
    assert json_of("check", strong, weak, "--margin", 0.2, status=1)["checks"][0]["on"] == "threshold"
    assert json_of("check", weak, strong, "--margin", 0.2)["result"] == "no-regression"

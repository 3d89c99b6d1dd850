"""Duels through the engine and a real store, with both sides played."""

import time
from pathlib import Path

import pytest

import ogive
from ogive.engine.duel.sides import with_opponent
from ogive.engine.study_spec import make_spec
from ogive.store.folder import amending
from testkit.duels import answer, duel, number_in, player, question_file


def always(number):
    return True


def never(number):
    return False


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def questions(tmp_path):
    return question_file(tmp_path / "q.jsonl", 60)


def test_a_duel_stops_at_its_verdict_and_stays_decided(questions):
    asked = []
    sides = player("new", never, asked), player("old", always, asked)
    card = duel(*sides, questions, out="s")
    assert card["decision"] == {"verdict": "worse", "pairs": 8}
    assert len(asked) <= 2 * (8 + 6)
    assert card["differences"] == []
    assert all("stopped this row" in " ".join(row["notes"]) for row in card["rows"])

    asked.clear()
    assert duel(*sides, questions, out="s", trials=50)["decision"] == card["decision"]
    assert asked == []
    assert ogive.load("s").to_dict()["decision"] == card["decision"]


def test_quick_answers_do_not_count_before_slow_ones(questions):
    """The players are equal, and the new one's failures come at once while its passes take long."""

    def thinks_to_pass(prompt):
        time.sleep(0.03 * (number_in(prompt) % 2))
        return answer(prompt, lambda n: n % 2)

    old = player("old", lambda n: not n % 2)
    slow = duel(thinks_to_pass, old, questions, out="slow", concurrency=32)
    assert slow["decision"] == {"verdict": None, "pairs": 60}
    assert slow["duels"][0]["undecided"] == "no-more-cases"


def test_the_verdict_does_not_depend_on_what_is_in_flight(questions):
    def uneven(prompt):
        time.sleep(0.01 * (number_in(prompt) % 3))
        return answer(prompt, lambda n: n % 5)

    old = player("old", lambda n: n % 3 == 0)
    first, second = (duel(uneven, old, questions, out=f"s{n}", concurrency=n) for n in (1, 16))
    assert first["duels"] == second["duels"]
    assert first["decision"]["verdict"] == "better"


def test_the_cap_leaves_it_undecided_and_more_trials_go_on(questions):
    asked = []
    sides = player("new", always, asked), player("old", always)
    with pytest.warns(RuntimeWarning, match="undecided after 10 pairs.*Raise --trials"):
        card = ogive.run(sides[0], questions, against=sides[1], until_decided=True, margin=0.2, trials=10)
    assert card.stopped
    assert card.to_dict()["decision"] == {"verdict": None, "pairs": 10}
    assert duel(*sides, questions, margin=0.2, seed=None)["decision"]["verdict"] == "equivalent"
    assert len(asked) == len(set(asked))


def test_faults_that_hide_failures_give_no_verdict_until_they_are_played(questions):
    broken = [True]

    def faults_or_passes(prompt):
        if broken and number_in(prompt) % 5 == 0:
            raise TimeoutError
        return answer(prompt, lambda n: n % 5)

    sides = faults_or_passes, player("old", always)
    (result,) = duel(*sides, questions, out="s", margin=0.2)["duels"]
    assert (result["verdict"], result["pairs"], result["lost"]) == (None, 48, 12)
    broken.clear()
    assert duel(*sides, questions, out="s", margin=0.2)["decision"]["verdict"] == "worse"


def test_a_side_that_cannot_play_stops_the_other(questions):
    def down(prompt):
        raise ConnectionError

    asked = []
    card = duel(player("new", always, asked), down, questions, out="s")
    assert card["decision"] == {"verdict": None, "pairs": 0}
    assert len(asked) <= 4


def test_an_invalid_trial_reopens_the_duel_and_is_played_again(questions):
    sides = player("new", never), player("old", always)
    duel(*sides, questions, out="s", concurrency=1, trials=8)
    with amending(Path("s")) as store:
        store.add_label(1, "The server was misconfigured.")
    assert ogive.load("s").to_dict()["decision"] == {"verdict": None, "pairs": 7}
    assert duel(*sides, questions, out="s", trials=8)["decision"] == {"verdict": "worse", "pairs": 8}


def test_removed_questions_leave_the_duel(tmp_path):
    sides = player("new", lambda n: n < 5), player("old", always)
    assert duel(*sides, question_file(tmp_path / "q.jsonl", 30))["decision"]["verdict"] == "worse"
    card = duel(*sides, question_file(tmp_path / "q.jsonl", 9))
    assert card["decision"] == {"verdict": None, "pairs": 9}
    assert card["duels"][0]["lost"] == 0


@pytest.mark.parametrize(
    ("count", "columns", "settings"),
    [(20, {"cluster": lambda n: n % 4}, {}), (4, {}, {"repeats": 5})],
    ids=["clusters", "repeats"],
)
def test_clusters_and_repeats_count_once(tmp_path, caplog, count, columns, settings):
    questions = question_file(tmp_path / "q.jsonl", count, **columns)
    card = duel(player("new", never), player("old", always), questions, **settings)
    assert card["decision"] == {"verdict": None, "pairs": 20}
    assert "4 independent cases" in caplog.text


def test_a_cluster_weighs_as_much_as_its_questions(tmp_path):
    """The new player wins 20 clusters of one and loses 4 of five, so the two score the same."""
    questions = question_file(tmp_path / "q.jsonl", 40, cluster=lambda n: n if n < 20 else f"big{n % 4}")
    (result,) = duel(player("new", lambda n: n < 20), player("old", lambda n: n >= 20), questions)["duels"]
    assert result["verdict"] is None
    assert result["diff"]["value"] == pytest.approx(0)


def test_each_family_has_a_verdict_and_worse_on_one_is_worse(tmp_path, questions):
    tied = question_file(tmp_path / "tied.jsonl", 5)
    card = duel(player("new", lambda n: n < 5), player("old", always), [questions, tied])
    assert [each["verdict"] for each in card["duels"]] == ["worse", None]
    assert card["decision"]["verdict"] == "worse"
    swapped = duel(player("old", always), player("new", lambda n: n < 5), [questions, tied])
    assert swapped["decision"]["verdict"] is None


def test_on_a_dial_both_play_the_same_cases_near_their_thresholds():
    card = ogive.run("baseline/strong", "digits", against="baseline/weak", until_decided=True, seed="1")
    cases = [[t["case"] for t in card.trials if t["player"] == row["player"]] for row in card.rows]
    assert cases[0] == cases[1]
    decision = card.to_dict()["decision"]
    assert decision == {"verdict": "better", "pairs": len(cases[0])}
    assert decision["pairs"] < 30
    card.save("public.html", public=True)
    page = Path("public.html").read_text()
    assert "stop at 40" in page
    assert page.count("These intervals do not allow for") == 1
    assert f"decided after {decision['pairs']} pairs" in page


def test_the_old_side_has_its_own_settings_and_shares_the_rest():
    given = {"system": "new", "temperature": 0.5, "max_tokens": 9, "label": "mine", "until_decided": True}
    against = {"name": "openai/m", "system": "old", "temperature": None}
    spec = with_opponent(make_spec(["openai/m"], ["sat"], {**given, "against": against}))
    new, old = (spec.settings(each) for each in spec.players)
    assert (new.sampling.system, new.sampling.temperature, new.label) == ("new", 0.5, "mine")
    assert (old.sampling.system, old.sampling.temperature, old.label) == ("old", None, None)
    assert new.sampling.max_tokens == old.sampling.max_tokens == 9


def test_a_study_file_names_the_old_side_by_its_label(tmp_path):
    (tmp_path / "d.toml").write_text(
        'against = "before"\nuntil-decided = true\nfamilies = ["digits"]\n'
        'players = [{name = "baseline/strong", label = "before"}, {name = "baseline/weak", label = "after"}]'
    )
    (result,) = ogive.run("d.toml", seed="1").to_dict()["duels"]
    assert (result["new"], result["old"], result["verdict"]) == ("after", "before", "worse")


@pytest.mark.parametrize(
    ("players", "settings", "cure"),
    [
        (["baseline/weak"], {"against": None}, "Add --against"),
        (["baseline/weak"], {"until_decided": None}, "needs --until-decided"),
        (["baseline/weak", "baseline/medium", "baseline/strong"], {}, "one new player"),
        (["baseline/strong"], {}, "Both sides are baseline/strong"),
        (["baseline/weak"], {"margin": 3}, "write 0.03"),
        (["baseline/weak"], {"precision": 1}, "Leave out --precision"),
        (["baseline/weak"], {"schedule": "staircase"}, "Leave out --schedule"),
        (["baseline/weak"], {"against": {"name": "baseline/strong", "levels": [3]}}, "the same levels"),
        (["baseline/weak"], {"against": "runs/typo"}, "no study in runs/typo"),
        (["baseline/weak"], {"against": 7}, "Cannot read"),
    ],
)
def test_a_duel_that_makes_no_sense_is_refused(players, settings, cure):
    with pytest.raises(ogive.UsageError, match=cure):
        ogive.run(players, "sat", **{"against": "baseline/strong", "until_decided": True, **settings})
    assert not Path("runs").exists()


def test_a_search_on_a_file_stays_near_the_thresholds(tmp_path):
    questions = question_file(tmp_path / "q.jsonl", 200, level=lambda n: 1 + n // 20)
    sides = player("new", lambda n: n < 100), player("old", lambda n: n < 140)
    decision = duel(*sides, questions, schedule="adaptive")["decision"]
    assert decision["verdict"] == "worse"
    assert decision["pairs"] < 25  # In random order, one pair in five would tell.

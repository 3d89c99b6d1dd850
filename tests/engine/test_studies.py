import asyncio
import re
from collections import Counter
from itertools import pairwise

import pytest

import ogive
from testkit.cli import ogive_json
from testkit.server import Server
from testkit.simulated import measure, observer, solving


def weak(out, families="sat", **settings):
    return ogive.run("baseline/weak", families, out=out, **{"seed": "test", **settings})


def played(card):
    return [(trial["case"], trial["outcome"]) for trial in card.trials]


def test_the_same_call_resumes_and_more_trials_or_players_extend(tmp_path):
    with Server(solving) as server:
        first = measure(server, tmp_path, trials=4)
        calls = len(server.requests), len(server.probes)
        assert measure(server, tmp_path, trials=4).trials == first.trials
        assert (len(server.requests), len(server.probes)) == calls
        card = measure(server, tmp_path, players=["compatible/scripted", "baseline/weak"], trials=6)
    assert [row["trials"] for row in card.rows] == [6, 6]
    assert len(server.requests) == 6


@pytest.mark.parametrize("schedule", ["adaptive", "sweep", "staircase"])
def test_a_resumed_study_equals_an_unbroken_one(tmp_path, schedule):
    weak(tmp_path / "broken", trials=7, schedule=schedule)
    broken, whole = (weak(tmp_path / name, trials=20, schedule=schedule) for name in ("broken", "whole"))
    assert sorted(played(broken)) == sorted(played(whole))


@pytest.mark.parametrize("change", [{"max_tokens": 999}, {"temperature": 0.5}, {"schedule": "sweep"}])
def test_a_changed_setting_starts_a_new_row(tmp_path, change):
    with Server(solving) as server:
        measure(server, tmp_path, trials=2)
        rows = measure(server, tmp_path, trials=3, **change).rows
    assert [row["trials"] for row in rows] == [2, 3]
    assert rows[0]["label"] != rows[1]["label"]


def test_players_meet_the_same_cases_and_seeds_share_none(tmp_path):
    card = ogive.run(
        ["baseline/weak", "baseline/strong"], out=tmp_path / "a", seed=1, schedule="sweep", trials=20
    )
    assert set(Counter(trial["case"] for trial in card.trials).values()) == {2}
    other = weak(tmp_path / "b", seed=2, schedule="sweep", trials=20)
    assert not {trial["case"] for trial in card.trials} & {trial["case"] for trial in other.trials}


def test_a_sweep_fills_its_levels_evenly(tmp_path):
    card = weak(tmp_path, levels=[2, 3.5, 5], trials=9)
    assert Counter(trial["level"] for trial in card.trials) == {2: 3, 3.5: 3, 5: 3}


def test_a_staircase_goes_up_after_a_pass_and_down_after_a_failure(tmp_path):
    trials = weak(tmp_path, "constraints", schedule="staircase", trials=15).trials
    assert trials[0]["level"] == 3
    for before, after in pairwise(trials):
        assert after["level"] == max(before["level"] + (1 if before["outcome"] == "pass" else -1), 1)


def test_precision_stops_at_that_width_and_not_before_forty_trials(tmp_path):
    with Server(observer(3.6)) as server:
        (loose,) = measure(server, tmp_path, precision=3, concurrency=1).rows
        (tight,) = measure(server, tmp_path, precision=0.25, concurrency=1).rows
    assert loose["trials"] == 40 < tight["trials"] < 600
    assert tight["threshold"]["high"] - tight["threshold"]["low"] <= 0.25


def test_repeats_are_each_bought_and_do_not_narrow_the_interval(tmp_path):
    with Server(observer(3.6)) as server:
        once = measure(server, tmp_path / "once", schedule="sweep", trials=20)
        thrice = measure(server, tmp_path / "thrice", schedule="sweep", trials=60, repeats=3)
    assert len(server.requests) == 80
    assert set(Counter(trial["case"] for trial in thrice.trials).values()) == {3}
    assert thrice.rows[0]["threshold"] == pytest.approx(once.rows[0]["threshold"], abs=0.01)


def test_run_works_inside_a_running_event_loop(tmp_path):
    async def notebook_cell():
        return weak(tmp_path, trials=3)

    card = asyncio.run(notebook_cell())
    assert card.rows[0]["trials"] == 3
    assert card._repr_html_().startswith("<iframe")
    assert (tmp_path / "card.html").is_file()


def test_a_study_file_sets_players_and_families_apart_and_flags_beat_it(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        """trials = 2
        seed = 7
        families = ["sat", {name = "arithmetic", levels = [5]}]
        players = ["baseline/weak", {name = "baseline/strong", trials = 3}]""",
        encoding="utf-8-sig",
    )
    card = ogive.run(study, out=tmp_path / "out")
    assert [row["trials"] for row in card.rows] == [2, 3, 2, 3]
    assert {trial["level"] for trial in card.trials if trial["family"] == "arithmetic"} == {5}
    assert [row["trials"] for row in ogive.run(study, out=tmp_path / "out", trials=4).rows] == [4] * 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("players = [", "not valid TOML"),
        ("", "no player"),
        ('players = ["baseline/weak"]\ntrails = 3', "Did you mean 'trials'"),
        ("players = [3]", "Cannot read the player"),
        ('players = [{name = "baseline/weak", budget = 1}]', "Unknown player setting 'budget'"),
        ('players = ["baseline/weak"]\ntrials = "many"', "trials='many'"),
    ],
)
def test_a_bad_study_file_gets_its_cause(tmp_path, text, words):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(ogive.UsageError, match=re.escape(words)):
        ogive.run(tmp_path / "study.toml", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("player", "family", "settings", "words"),
    [
        ("baseline/weak", "sats", {}, "Did you mean 'sat'"),
        ("baseline/weak", "sat:colour=red", {}, "Unknown sat option 'colour'"),
        ("baseline/weak", "sat:variables", {}, "option=value"),
        ("baseline/weak", "sat:variables=many", {}, "variables='many'"),
        ("baseline/weak", "sat", {"levels": [9]}, "off the dial"),
        ("baseline/weak", "arithmetic", {"levels": [2.5]}, "does not exist"),
        ("baseline/weak", "sat", {"trials": 0}, "trials=0"),
        ("baseline/weak", "sat", {"repeats": 10**9}, "repeats="),
        ("baseline/weak", "sat", {"max_tokens": 10**30}, "max_tokens="),
        ("baseline/weak", "sat", {"episode_tokens": 10**400}, "episode_tokens="),
        ("baseline/weak", "sat", {"price": (1e308, 1)}, "price="),
        ("baseline/weak", "sat", {"price": (3,)}, "too few values"),
        ("baseline/weak", "sat", {"budget": float("nan")}, "budget"),
        ("baseline/weak", "sat", {"schedule": "spiral"}, "schedule='spiral'"),
        ("baseline/feeble", "sat", {}, "weak, medium, strong"),
        ("acme/model", "sat", {}, "Unknown provider 'acme'"),
        ("gpt", "sat", {}, "PROVIDER/MODEL"),
        ("deepseek/model", "sat", {}, "DEEPSEEK_API_KEY"),
    ],
)
def test_bad_input_gets_its_cause_and_changes_nothing(tmp_path, monkeypatch, player, family, settings, words):
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    with pytest.raises(ogive.UsageError, match=re.escape(words)):
        ogive.run(player, family, out=tmp_path / "out", **settings)
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(ogive.UsageError, match="not a study"):
        weak(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_another_seed_is_refused(tmp_path):
    weak(tmp_path, trials=1)
    with pytest.raises(ogive.UsageError, match="another seed"):
        weak(tmp_path, seed="other")


def test_repeated_levels_are_weights(tmp_path):
    def played(levels):
        return ogive.run("baseline/weak", "digits", out=tmp_path, levels=levels, trials=8)

    assert sorted(trial["level"] for trial in played([10, 5, 10, 10]).trials) == [5] * 2 + [10] * 6
    assert len(played([5, 5, *[10] * 6]).rows) == 1
    with pytest.raises(ogive.UsageError, match="Name each level once"):
        ogive.run("baseline/weak", "digits", out=tmp_path, levels=[5, 10, 10], schedule="adaptive")


def test_with_no_family_a_small_and_a_strong_model_each_have_one(tmp_path):
    def families(*flags):
        rows = ogive_json("run", "baseline/weak", "--trials", 1, *flags, cwd=tmp_path)["rows"]
        return [row["family"] for row in rows]

    assert families("--levels", 4) == ["sat"]
    assert families() == ["digits", "sat-size"]
    assert [row["family"] for row in ogive.run("baseline/weak", out=tmp_path / "py", trials=1).rows] == [
        "sat"
    ]


@pytest.mark.parametrize("trials", [1, 2, 4])
def test_a_few_passes_claim_nothing(trials, tmp_path):
    card = ogive.run("baseline/strong", "digits", out=tmp_path, levels=[1, 2], trials=trials)
    assert card.rows[0]["threshold"] == {"value": None, "low": None, "high": None, "beyond": None}
    assert "too few" in repr(card) and "breaks" not in repr(card)


def test_a_row_off_the_dial_names_what_to_try(tmp_path):
    def silent(prompt):
        return ""

    card = ogive.run(silent, "sat-size", out=tmp_path, trials=10)
    assert card.rows[0]["threshold"]["beyond"] == "below"
    assert any("-f digits" in note for note in card.rows[0]["notes"])

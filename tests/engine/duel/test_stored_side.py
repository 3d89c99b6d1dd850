"""Duels against a stored study."""

import shutil
from pathlib import Path

import pytest

import ogive
from ogive.store.folder import amending
from testkit.duels import duel, player, question_file


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    questions = question_file(folder / "q.jsonl", 40)
    players = [player("good", lambda n: True), player("poor", lambda n: False)]
    ogive.run(players, questions, out=folder / "old", seed="old", trials=25)
    ogive.run("baseline/strong", "digits", out=folder / "dial", seed="old", trials=20)
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(stored, tmp_path, monkeypatch):
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_its_trials_are_reused_and_it_is_not_changed_or_needed_afterwards():
    before = Path("old/study.sqlite").read_bytes()
    card = duel(player("new", lambda n: False), "old:good", "q.jsonl", seed=None)
    assert card["decision"] == {"verdict": "worse", "pairs": 8}
    assert [row["player"] for row in card["rows"]] == ["new"]
    assert Path("old/study.sqlite").read_bytes() == before
    shutil.rmtree("old")
    assert ogive.load("runs/q-against-old").to_dict()["decision"] == card["decision"]


def test_when_its_trials_run_out_it_can_be_extended():
    new = player("new", lambda n: True)
    (result,) = duel(new, "old:good", "q.jsonl", seed=None, margin=0.15)["duels"]
    assert (result["verdict"], result["undecided"], result["pairs"]) == (None, "no-more-cases", 25)
    assert "leaves out 15 cases" in " ".join(repr(ogive.load("runs/q-against-old")).split())
    ogive.run([player("good", lambda n: True)], "q.jsonl", out="old", unchanged=True)
    assert duel(new, "old:good", "q.jsonl", seed=None, margin=0.15)["decision"]["verdict"] == "equivalent"


def test_a_trial_that_it_has_since_labelled_invalid_stops_counting():
    new = player("new", lambda n: False)
    assert duel(new, "old:good", "q.jsonl", seed=None)["duels"][0]["lost"] == 0
    first = ogive.load("runs/q-against-old").trials[0]["case"]
    trial = next(t for t in ogive.load("old").trials if (t["player"], t["case"]) == ("good", first))
    with amending(Path("old")) as store:
        store.add_label(trial["trial"], "It saw the key.")
    assert duel(new, "old:good", "q.jsonl", seed=None)["duels"][0]["lost"] == 1


def test_a_search_is_followed_in_its_own_order():
    """Its later levels show its earlier results, so any other order would choose cases by those results."""
    card = ogive.run("baseline/weak", "digits", against="dial", until_decided=True)
    cases = [trial["case"] for trial in card.trials]
    assert cases == [trial["case"] for trial in ogive.load("dial").trials][: len(cases)]
    assert card.to_dict()["decision"]["verdict"] == "worse"


@pytest.mark.parametrize(
    ("against", "family", "settings", "cure"),
    [
        ("old", "q.jsonl", {}, "several rows on q.jsonl. Name one:\n  --against old:good\n"),
        ("old:fair", "q.jsonl", {}, "no row 'fair'"),
        ("old:good", "q.jsonl:grader=exact", {}, "it has q.jsonl"),
        ("dial", "sat", {}, "it has digits"),
        ("dial", "digits", {"seed": "other"}, "Leave out --seed"),
        ("dial", "digits", {"out": "dial"}, "only read"),
        ("dial", "digits", {"levels": [3, 4]}, "Leave out --levels"),
        ({"name": "dial", "system": "Be brief."}, "digits", {}, "settings cannot change"),
    ],
)
def test_what_does_not_match_it_is_refused(against, family, settings, cure):
    with pytest.raises(ogive.UsageError, match=cure):
        duel(player("new", bool), against, family, **{"seed": None, **settings})


def test_edited_questions_are_not_paired_with_its_old_answers():
    Path("q.jsonl").write_text(Path("q.jsonl").read_text().replace('.", "answer', ', please.", "answer'))
    with pytest.raises(ogive.UsageError, match="no score for good on the present cases"):
        duel(player("new", bool), "old:good", "q.jsonl", seed=None)

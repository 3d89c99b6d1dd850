import sqlite3
from contextlib import closing
from random import Random

import pytest

import ogive
from ogive.core.cases import Brief, Case
from ogive.core.moves import Move, Observation, ToolCall
from ogive.core.study_records import Slot
from ogive.core.transcripts import Ending, Transcript, Turn, Verdict
from ogive.store.folder import STORE_FILE, running


@pytest.fixture
def study(tmp_path):
    ogive.run("baseline/weak", out=tmp_path, trials=5, seed="test")
    return tmp_path


def change(folder, *statements):
    with closing(sqlite3.connect(folder / STORE_FILE, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.mark.parametrize("statement", ["DELETE FROM verdicts", "UPDATE trials SET level = 2"])
def test_the_store_is_append_only(study, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        change(study, statement)


def test_trials_have_equal_content_when_their_prompts_are_equal(tmp_path):
    ogive.run("baseline/weak", "digits", out=tmp_path, seed="test", levels=[1], trials=70)
    with running(tmp_path, "unused") as store:
        (row,) = store.conditions()
        played = [(trial, store.case_of(trial.id)) for trial in store.trials(row)]
    assert all(trial.content == case.content() for trial, case in played)
    exported = {trial["content"] for trial in ogive.load(tmp_path).trials}
    assert len(exported) == len({case.brief.prompt for _, case in played}) < 70


def test_any_text_comes_back_as_it_went_in_and_a_trial_ends_once(study):
    odd = "nul \x00, lone \ud83d, escape \x1b[2J, emoji 🙂"
    turn = Turn(
        Move(odd, (ToolCall("1", odd, odd),), echo={"a": [odd]}), Observation((odd,), odd), {odd: 1}, 2.5
    )
    case, transcript = Case(Brief(odd), {"w": odd}), Transcript((turn,), Ending.FINISHED, evidence={"e": odd})
    with running(study, "unused") as store:
        ((row, condition),) = store.conditions().items()
        store.begin_run(None, [(condition, store.plan(row))])
        store.add_case("draw", "id", case)
        trial = store.open_trial(row, "draw", Slot(2, 99), None)
        store.add_turn(trial, 0, turn)
        store.close_trial(trial, transcript, Verdict.of(False, odd), 1)
        assert (store.case_of(trial), store.transcript(trial)) == (case, transcript)
        with pytest.raises(sqlite3.IntegrityError):
            store.close_trial(trial, transcript, Verdict.of(True), 1)


def test_a_store_from_a_newer_version_is_refused_untouched(study):
    change(study, "PRAGMA user_version = 999")
    before = (study / STORE_FILE).read_bytes()
    for attempt in (lambda: ogive.load(study), lambda: ogive.run("baseline/weak", out=study)):
        with pytest.raises(ogive.UsageError, match="newer ogive"):
            attempt()
    assert (study / STORE_FILE).read_bytes() == before


def test_another_programs_database_is_refused(tmp_path):
    change(tmp_path, "CREATE TABLE recipes (name)")
    with pytest.raises(ogive.UsageError, match="not an ogive store"):
        ogive.run("baseline/weak", out=tmp_path)


def test_a_damaged_store_gives_a_message_or_its_true_contents(study):
    path, random = study / STORE_FILE, Random(0)
    whole, trials, refused = path.read_bytes(), ogive.load(study).trials, 0
    for page in range(0, len(whole), 4096):
        path.write_bytes(whole[:page] + random.randbytes(4096) + whole[page + 4096 :])
        try:
            assert ogive.load(study).trials == trials
        except ogive.UsageError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused > 5

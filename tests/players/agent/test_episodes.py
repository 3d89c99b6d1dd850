"""A tiny agent, defined in a study file, plays in a real sandbox through the real proxy."""

import json
import warnings
from pathlib import Path

import pytest

import ogive
from ogive.core.moves import ToolCall
from ogive.core.transcripts import Ending, Outcome
from ogive.players.agent.session import CRASHED
from ogive.players.agent.step_builder import UNREPORTED
from testkit.server import FAILURES, Answer, Failure, Server, in_turn
from tests.players.agent.support import SOLVE, bash, record_of, solver

KEY = "sk-secret-0123456789"
GIVE_UP = bash("./system giveup")
STUDY = """
players = [{{ name = "agent/tiny", model = "compatible/scripted" }}]
families = ["constraints-shell"]
levels = [1]
trials = 1
seed = "1"
price = [3, 15]

[agents.tiny]
folder = {folder}
command = ["{{python}}", "-S", "{{folder}}/agent.py", "{quirk}"]
protocols = ["chat"]
status-pattern = '^status (\\d+)'
"""


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPATIBLE_API_KEY", KEY)
    study, out = tmp_path / "study.toml", tmp_path / "out"

    def run(server, quirk="plain", **settings):
        study.write_text(STUDY.format(folder=json.dumps(str(Path(__file__).parent / "tiny")), quirk=quirk))
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            return ogive.run(str(study), out=out, base_url=server.url, **settings)

    def play(script, quirk="plain", **settings):
        with Server(script) as server:
            run(server, quirk, **settings)
        return record_of(out), server

    play.run, play.out = run, out
    return play


def test_each_call_is_a_priced_step_with_its_commands_and_trace(play):
    record, server = play(
        solver(bash("env; head -c 9 system | wc -c; exit 3")), max_tokens=9000, temperature=0
    )
    trial, turns = record.trial, record.transcript.turns
    assert (trial.outcome, len(turns), len(server.requests)) == (Outcome.PASS, 3, 3)
    read, written = map(sum, zip(*(asked.billed for asked in server.requests), strict=True))
    assert (trial.usage.input_tokens, trial.usage.output_tokens) == (read, written)
    assert trial.cost_usd == pytest.approx((3 * read + 15 * written) / 1e6)
    commands = [turn.facts["commands"][0] for turn in turns]
    assert (commands[0]["status"], commands[1]["command"]) == (3, SOLVE)
    assert (trial.measures["source_use"], trial.measures["tool_level"]) == ("looked", 4)
    assert turns[0].facts["opening"] == record.transcript.as_shown(record.case.brief).prompt

    (environment,) = turns[0].observation.results
    assert "OPENAI_API_KEY=not-a-key\n" in environment
    assert "PATH=/usr/bin\n" in environment
    assert KEY not in environment
    for asked in server.requests:
        assert (asked.body["model"], asked.cap, asked.body["temperature"]) == ("scripted", 9000, 0)
        assert asked.headers["authorization"] == f"Bearer {KEY}"
        assert asked.headers["host"] in server.url
        assert "x-own" not in asked.headers
    assert record.condition.player_settings["model"] == "compatible/scripted"


def test_a_users_own_fields_reach_the_model_and_headers_never_reach_the_agent(play):
    own = {"system": "Be brief.", "template": "Task: {prompt}", "extra_body": {"top_k": 7}}
    record, server = play(in_turn(bash("env"), GIVE_UP), headers={"X-Team": "team-0123456789"}, **own)
    for asked in server.requests:
        assert [said.text for said in asked.history[:2]] == [
            "Be brief.",
            f"Task: {record.transcript.as_shown(record.case.brief).prompt}",
        ]
        assert (asked.body["top_k"], asked.headers["x-team"]) == (7, "team-0123456789")
    assert "team-" not in server.requests[1].results[0]


def test_a_call_that_the_server_cannot_parse_is_the_models_failure(play):
    record, server = play(in_turn(bash("ls"), Failure(500, "error parsing tool call: raw='{'")))
    assert (record.trial.outcome, len(server.requests)) == (Outcome.UNREADABLE, 2)


def test_other_routes_and_the_agents_own_reads_leave_no_mark(play):
    record, server = play(in_turn(bash("ls"), "I am done."), "curious")
    assert (record.transcript.ending, len(server.requests)) == (Ending.FINISHED, 2)
    assert (record.trial.outcome, record.trial.measures["source_use"]) == (Outcome.UNREADABLE, "never-looked")


def test_a_read_that_the_model_asked_for_is_a_look_and_no_more(play):
    record, _ = play(in_turn(Answer(calls=(ToolCall.of("read", path="system"),)), GIVE_UP))
    assert record.trial.measures["source_use"] == "looked"


def test_side_calls_take_turns_and_their_own_cap_ends_nothing(play):
    title = Answer("A long ti", finish="length")
    record, server = play(in_turn(bash("echo marker"), title, title, GIVE_UP), "titling")
    first, _, last_title, _ = record.transcript.turns
    assert [asked.cap for asked in server.requests] == [32_000, 5, 5, 32_000]
    assert (server.max_in_flight, record.transcript.ending) == (1, Ending.FINISHED)
    assert first.observation.results == (UNREPORTED,)
    assert "status 0\nmarker" in last_title.observation.text


def test_a_reply_cut_at_the_studys_cap_is_never_run(play):
    record, _ = play(in_turn(Answer(calls=GIVE_UP.calls, finish="length")))
    assert (record.trial.outcome, record.trial.measures["decision"] == "gave-up") == (
        Outcome.TRUNCATED,
        False,
    )


def test_failed_attempts_and_the_key_never_reach_the_agent(play):
    echo = bash(f"echo {KEY} | rev")
    record, server = play(in_turn(FAILURES["500"], echo, GIVE_UP))
    assert (len(server.requests), len(record.transcript.turns)) == (3, 2)
    assert "]detcader[" in record.transcript.turns[0].observation.results[0]


@pytest.mark.parametrize(
    ("quirk", "ending"), [("compacting", Ending.FINISHED), ("plain", Ending.OUT_OF_CONTEXT)]
)
def test_a_full_context_is_the_agents_to_mend(play, quirk, ending):
    record, _ = play(in_turn(bash("ls"), FAILURES["overflow"], GIVE_UP), quirk)
    assert record.transcript.ending is ending


def test_a_hang_runs_out_of_time_and_starting_is_off_the_clock(play):
    record, _ = play(in_turn(bash("sleep 600")), "slow", minutes=0.015)
    (turn,) = record.transcript.turns
    assert (record.trial.outcome, record.transcript.ending) == (Outcome.EXHAUSTED, Ending.OUT_OF_TIME)
    assert turn.move.waited >= 1


def test_a_crash_in_play_is_graded_and_noted(play):
    record, _ = play(in_turn(bash("ls")), "crashing")
    last = record.transcript.turns[-1]
    assert (record.trial.outcome, last.move.anomalies) == (Outcome.UNREADABLE, (CRASHED,))
    assert "Out of luck" in last.observation.text
    assert record.trial.usage.input_tokens == record.transcript.turns[0].move.usage.input_tokens


@pytest.mark.parametrize(
    ("quirk", "why"), [("broken", "No module named wheels"), ("greedy", "the field 'n'")]
)
def test_a_crash_at_the_start_or_on_a_refusal_is_a_fault(play, quirk, why):
    record, server = play(lambda asked: bash("ls"), quirk)
    assert record.trial.outcome is Outcome.FAULT
    assert why in record.trial.reason
    assert not any("n" in asked.body for asked in server.requests)


def test_the_spend_cap_ends_the_agent_and_a_resume_plays_afresh(play):
    costly = Answer(calls=bash("ls").calls, output_tokens=900)
    with Server(lambda asked: costly) as server:
        card = play.run(server, budget=0.06, max_tokens=1000)
        assert "spend cap" in card.stopped[0]
        assert server.requests
        assert server.cost(3, 15) <= 0.06
        server.script = lambda asked: GIVE_UP
        assert not play.run(server, budget=1, max_tokens=1000).stopped
    assert [record_of(play.out, trial).trial.outcome.scored for trial in (1, 2)] == [False, True]

"""A part-played episode goes on from its last stored call, and never in a world that is not its own."""

import sqlite3
import time
from contextlib import closing

import pytest

import ogive
from ogive.core.moves import ToolCall
from ogive.store.folder import reading
from testkit import fault_scenarios
from testkit.server import FAILURES, Answer, Failure, Server, throttled
from testkit.simulated import measure

SHELL = {"families": "constraints-shell", "levels": [1], "trials": 1}
GIVE_UP = "./system giveup"


def shell(command):
    return Answer(calls=(ToolCall.of("bash", command=command),))


def checking(asked):
    """Three turns of `constraints`."""
    return Answer(calls=(ToolCall("", "Check" if asked.turn < 2 else "GiveUp", "{}"),))


def bought(server):
    return [asked.turn for asked in server.requests if asked.billed]


def stopped_and_resumed(folder, commands, **settings):
    """The quota runs out before the last command. A command may be a function of the request."""

    def script(asked):
        if asked.number == len(commands) - 1:
            return FAILURES["quota"]
        command = commands[asked.turn]
        return shell(command(asked) if callable(command) else command)

    with Server(script) as server:
        assert measure(server, folder, **SHELL | settings).trials == []
        return measure(server, folder, **SHELL | settings).trials, server


def forget_endings(folder):
    """Leave the store as a kill would have, just after each trial's last turn."""
    with closing(sqlite3.connect(folder / "study.sqlite")) as store, store:
        for table in ("verdicts", "endings"):
            store.execute(f"DROP TRIGGER {table}_no_delete")
            store.execute(f"DELETE FROM {table}")


def test_an_episode_that_printed_the_time_resumes_with_its_stored_outputs(tmp_path):
    timed = "date +%s%N | tee started; ls -la --full-time; (time ./system check) >> log 2>&1; date >> log"
    (trial,), server = stopped_and_resumed(tmp_path, [timed, "cat log", f"ls started && {GIVE_UP}"])
    assert bought(server) == [0, 1, 2]
    assert server.requests[2].body == server.requests[3].body
    with reading(tmp_path) as store:
        outputs = [turn.observation.results[0] for turn in store.turns(trial["trial"])]
    assert outputs[:2] == server.requests[2].results
    assert outputs[2].startswith("started") and "closed" in outputs[2]


@pytest.mark.parametrize(
    "command",
    [
        "head -c 30 /dev/urandom | base64 | tee answer",
        "mktemp -d && mktemp",
    ],
)
def test_a_replay_that_leaves_other_files_than_the_player_saw_is_a_fault(tmp_path, command):
    (fault, played_again), _ = stopped_and_resumed(tmp_path, [command, GIVE_UP])
    assert (fault["outcome"], fault["score"]) == ("fault", None)
    assert "could not be rebuilt" in fault["reason"]
    assert played_again["case"] == fault["case"] and played_again["score"] is not None


def only_the_first_time(command):
    """The command, in a form that does nothing when it is replayed a second or more later."""
    return lambda asked: f"test $(date +%s%N) -lt {time.time_ns() + 10**9} && {command}"


def test_a_replay_in_which_a_command_fails_is_a_fault(tmp_path):
    trials, _ = stopped_and_resumed(tmp_path, [only_the_first_time("true"), "sleep 1", GIVE_UP])
    assert "could not be rebuilt" in trials[0]["reason"]


def test_a_replay_that_silently_decides_otherwise_is_not_graded(tmp_path):
    def script(asked):
        return shell(only_the_first_time(f"{GIVE_UP} > /dev/null; sleep 1")(asked))

    with Server(script) as server:
        (first,) = measure(server, tmp_path, **SHELL).trials
        forget_endings(tmp_path)
        fault, again = measure(server, tmp_path, **SHELL).trials
    assert "could not be rebuilt" in fault["reason"]
    assert again["outcome"] == first["outcome"]


def test_a_slow_replay_is_off_the_episodes_clock(tmp_path):
    def slower_in_replay(asked):
        return only_the_first_time("sleep 1 || sleep 3; date +%N")(asked)

    (trial,), server = stopped_and_resumed(tmp_path, [slower_in_replay, GIVE_UP], minutes=0.1)
    assert bought(server) == [0, 1]
    assert 1 < trial["seconds"] < 3 and trial["outcome"] != "exhausted"


def test_a_reply_that_came_too_late_is_still_late_after_a_resume(tmp_path):
    with Server(lambda asked: Answer("ANSWER: 1", delay=0.1)) as server:
        measure(server, tmp_path, "arithmetic", trials=1, minutes=0.001)
        forget_endings(tmp_path)
        (trial,) = measure(server, tmp_path, "arithmetic", trials=1, minutes=0.001).trials
    assert (trial["outcome"], len(server.requests)) == ("exhausted", 1)


@pytest.mark.parametrize("failure", [FAILURES["503"], throttled(0)], ids=["outage", "throttle"])
def test_a_short_outage_is_waited_out_in_mid_episode(tmp_path, failure):
    with Server(lambda asked: failure if asked.number in (2, 3) else checking(asked)) as server:
        (trial,) = measure(server, tmp_path, "constraints", trials=1, retries=0).trials
    assert (bought(server), trial["turns"]) == ([0, 1, 2], 3)


def test_waiting_through_rounds_of_retries_is_off_the_clock(tmp_path):
    slow = Failure(503, delay=0.3)
    with Server(lambda asked: slow if asked.number in (1, 2) else checking(asked)) as server:
        (trial,) = measure(server, tmp_path, "constraints", trials=1, retries=0).trials
    assert trial["turns"] == 3 and trial["seconds"] < 0.5


def test_an_episode_goes_on_in_the_same_run_once_another_shows_that_the_server_is_back(tmp_path):
    with Server(lambda asked: FAILURES["503"] if 2 <= asked.number < 5 else checking(asked)) as server:
        card = measure(server, tmp_path, "constraints", trials=2, retries=0, concurrency=1)
    assert bought(server) == [0, 1, 0, 1, 2, 2]
    assert (card.stopped, [trial["turns"] for trial in card.trials]) == ([], [3, 3])


def test_a_long_outage_leaves_episodes_open_for_a_resume(tmp_path):
    with Server(lambda asked: FAILURES["503"] if asked.turn == 2 else checking(asked)) as server:
        card = measure(server, tmp_path, "constraints", trials=4, retries=0)
        assert card.trials == []
        assert "kept for a resume" in card.stopped[0] and "Service unavailable" in card.stopped[0]
        server.script = checking
        card = measure(server, tmp_path, "constraints", trials=4, retries=0)
    assert (card.stopped, len(card.trials), len(bought(server))) == ([], 4, 4 * 3)


def test_an_episode_that_the_server_always_fails_on_does_not_stay_open_for_ever(tmp_path):
    with Server(lambda asked: FAILURES["500"] if asked.turn == 2 else checking(asked)) as server:
        cards = [measure(server, tmp_path, "constraints", trials=1, retries=0) for _ in range(3)]
    assert [[trial["outcome"] for trial in card.trials] for card in cards] == [[], [], ["fault"]]
    assert bought(server) == [0, 1]


def test_an_episode_that_must_fail_the_same_way_is_bought_once(tmp_path):
    with Server(lambda asked: FAILURES["rejected"] if asked.turn == 2 else checking(asked)) as server:
        card = measure(server, tmp_path, "constraints", trials=1)
    assert ([trial["outcome"] for trial in card.trials], bought(server)) == (["fault"], [0, 1])
    assert "malformed" in card.stopped[0]


def test_an_episode_that_outgrows_the_servers_requests_is_bought_once_and_flags_its_row(tmp_path):
    too_large = Failure(429, "Request too large for this model on tokens per min.", "rate_limit_exceeded")
    with Server(lambda asked: too_large if asked.number == 2 else checking(asked)) as server:
        card = measure(server, tmp_path, "constraints", trials=2, concurrency=1)
    assert bought(server) == [0, 1, 0, 1, 2]
    assert [trial["score"] is None for trial in card.trials] == [True, False]
    assert "context-limited" in card.rows[0]["flags"]


def test_a_resume_plays_episodes_that_must_fail_after_all_the_others(tmp_path):
    settings = {"families": "constraints", "levels": [3], "trials": 4, "concurrency": 1}
    with Server(lambda asked: FAILURES["rejected"] if asked.turn else checking(asked)) as server:
        lost = [trial["case"] for trial in measure(server, tmp_path, **settings).trials]
        server.script = checking
        resumed = [trial["case"] for trial in measure(server, tmp_path, **settings).trials[2:]]
    assert len(set(lost)) == len(lost) == 2
    assert resumed[2:] == lost


def test_a_function_that_raises_in_mid_episode_is_asked_again_for_that_turn_alone(tmp_path):
    asked = []

    def pipeline(messages):
        asked.append(len(messages))
        if len(asked) == 2:
            raise ConnectionError("no index")
        return "check" if len(messages) == 1 else "giveup"

    (trial,) = ogive.run(pipeline, "constraints", out=tmp_path, trials=1).trials
    assert (asked, trial["turns"]) == ([1, 3, 3], 2)


def test_outages_throttles_and_kills_buy_again_only_what_was_in_flight(tmp_path):
    run = fault_scenarios.interrupted_episodes(
        tmp_path, seed=0, episodes=4, kills=1, chance=0.4, durations=[0.1]
    )
    assert (run.scored, run.thrown_away, run.kills) == (4, 0, 1)
    assert run.outages and run.throttles
    assert 0 <= run.bought - run.needed <= run.in_flight_at_kills <= 4


@pytest.mark.parametrize(("padding", "rebuilt"), [(1000, True), (300_000, False)])
def test_times_are_masked_only_in_small_files(tmp_path, padding, rebuilt):
    command = f"yes | head -c {padding} > log; date +%s%N | tee -a log"
    trials, _ = stopped_and_resumed(tmp_path, [command, GIVE_UP])
    assert (trials[0]["outcome"] != "fault") == rebuilt


BROKEN_WORLD = """
from contextlib import asynccontextmanager

import ogive
from ogive.core.cases import Brief, Case
from ogive.core.errors import Fault, FaultKind
from ogive.core.family import Family, say
from ogive.core.transcripts import Verdict


class Down:
    async def act(self, move, seconds_left):
        raise Fault("The world is down.", FaultKind.TRANSIENT)


class Mine(Family):
    name, summary, dial = "mine", "", ogive.Dial("size", 1, 9)

    def generate(self, draw):
        return Case(Brief("Say yes."))

    @asynccontextmanager
    async def open(self, case, host):
        yield Down()

    def baseline(self, strength, brief, random):
        yield from say("yes")

    def grade(self, case, transcript):
        return Verdict.of(True)
"""


def test_a_trial_that_its_world_holds_up_in_three_runs_is_a_fault(tmp_path):
    family = tmp_path / "mine.py"
    family.write_text(BROKEN_WORLD)
    with Server(lambda asked: "yes") as server:
        cards = [measure(server, tmp_path / "out", [family], levels=[1], trials=1) for _ in range(3)]
    assert [[trial["outcome"] for trial in card.trials] for card in cards] == [[], [], ["fault"]]
    assert len(server.requests) == 2  # One for that trial, and one for the case that takes its place.
    with reading(tmp_path / "out") as store:
        assert [notice.caveat.code for notice in store.notices()] == ["stopped"]

"""Outside players, through the real `run`, `next` and `reply` commands."""

import json
import re
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from ogive.core.moves import Move, ToolCall
from ogive.engine.outside_replies import awaited_message, next_message, send_reply
from ogive.families.registry import load_family
from ogive.players.outside.mailbox import OutsideReply
from testkit.cli import exported, ogive, ogive_json, started
from testkit.server import Answer as Served
from testkit.server import Server
from tests.families.golden import SPECS


@contextmanager
def running(folder, *arguments):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with started("run", *arguments, "--out", folder, "--seed", "test", **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def waiting(folder, *flags):
    return ogive_json("next", folder, "--wait", 60, *flags)


def product(message):
    a, b = re.findall(r"\d+", message["messages"][0]["content"])
    return f"It is {int(a) * int(b)}."


def test_trials_in_flight_are_answered_in_any_order_and_state_their_own_cost(tmp_path):
    with running(tmp_path, "outside/me", "-f", "digits", "--levels", 3, "--trials", 3, "--budget", 1) as run:
        third, oldest = waiting(tmp_path, "--trial", 3), waiting(tmp_path)
        assert (oldest["trial"], oldest["tools"], oldest["done"]) == (1, [], False)
        stated = ["--input-tokens", 20, "--output-tokens", 5, "--cost", 0.25]
        ogive("reply", tmp_path, 3, *stated, stdin=product(third))
        ogive("reply", tmp_path, 1, product(oldest))
        assert waiting(tmp_path, "--trial", 1)["trial_done"]
        ogive("reply", tmp_path, waiting(tmp_path)["trial"], "It is", "--stop", "length")
        assert run.wait(60) == 0
    ended = ogive_json("next", tmp_path)
    assert (ended["trial"], ended["done"]) == (None, True)

    names = ("outcome", "input_tokens", "output_tokens", "cost_usd")
    assert [[trial[name] for name in names] for trial in exported(tmp_path)] == [
        ["pass", None, None, None],
        ["truncated", None, None, None],
        ["pass", 20, 5, 0.25],
    ]
    (row,) = ogive_json("report", tmp_path)["rows"]
    assert (row["kind"], row["cost_usd"], row["trials"]) == ("outside", None, 3)
    assert "played from outside" in ogive("report", tmp_path).stdout
    assert "played from outside" in (tmp_path / "card.html").read_text()
    assert "cannot vouch" in ogive("report", tmp_path, "--markdown").stdout
    # Replies of unknown cost do not keep a capped study from going on.
    ogive("run", "baseline/weak", "-f", "digits", "--trials", 1, "--out", tmp_path)


def test_it_sees_what_an_api_player_is_sent(tmp_path):
    settings = ["-f", "constraints", "--levels", 3, "--trials", 1]

    def script(asked):
        return Served(calls=(ToolCall("", ["Check", "GiveUp"][asked.turn], "{}"),))

    with Server(script) as server:
        api = ["compatible/m", "--base-url", server.url, "--seed", "test", "--out", tmp_path / "api"]
        ogive("run", *api, *settings)
    folder = tmp_path / "outside"
    with running(folder, "outside/me", *settings):
        assert "--- tools ---" in ogive("next", folder, "--wait", 60).stdout
        ogive("reply", folder, 1, "--tool", "Check")
        seen = waiting(folder)
        new, whole = ogive("next", folder).stdout, ogive("next", folder, "--all").stdout
    sent = server.requests[1].body
    assert [(m["role"], m["content"]) for m in seen["messages"]] == [
        (m["role"], m["content"] or "") for m in sent["messages"]
    ]
    assert seen["tools"] == [tool["function"] for tool in sent["tools"]]
    assert seen.keys() == {"trial", "turn", "player", "messages", "tools", "done", "trial_done"}
    prompt, result = seen["messages"][0]["content"], seen["messages"][-1]["content"]
    assert result in new and prompt not in new and prompt in whole


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_episode_and_a_reply_outlive_the_run(stop, tmp_path):
    arguments = ["outside/me", "-f", "oracle", "--levels", 1, "--trials", 1]
    with running(tmp_path, *arguments) as run:
        waiting(tmp_path)
        ogive("reply", tmp_path, 1, "Let me think.")
        assert waiting(tmp_path)["turn"] == 1
        run.send_signal(stop)
        run.wait(60)
    ogive("reply", tmp_path, 1, "I cannot tell.")
    assert ogive_json("next", tmp_path)["done"] is False
    with running(tmp_path, *arguments) as run:
        assert run.wait(60) == 0
    (trial,) = exported(tmp_path)
    assert (trial["trial"], trial["turns"], trial["outcome"]) == (1, 2, "unreadable")


def test_a_run_that_extends_a_study_is_not_taken_for_ended(tmp_path):
    for trials in (1, 2):
        with running(tmp_path, "outside/me", "-f", "digits", "--levels", 1, "--trials", trials) as run:
            message = next_message(tmp_path, 60, None, None).message
            assert message.trial == trials
            send_reply(tmp_path, message, OutsideReply(Move("42")))
            assert run.wait(60) == 0


def test_the_clock_waits_until_a_message_is_read(tmp_path):
    with running(
        tmp_path, "outside/me", "-f", "digits", "--levels", 1, "--trials", 2, "--minutes", 0.03
    ) as run:
        late = next_message(tmp_path, 60, 1, None).message
        time.sleep(2)
        prompt = next_message(tmp_path, 60, 2, None).message
        for message in (prompt, late):
            send_reply(tmp_path, message, OutsideReply(Move(product(vars(message)))))
        run.wait(60)
    assert [trial["outcome"] for trial in exported(tmp_path)] == ["exhausted", "pass"]


def test_it_plays_every_family(tmp_path):
    families = [spec for name, spec in SPECS.items() if "@" not in name and "clone" not in name]
    ogive("audit", SPECS["codebase"])
    study = tmp_path / "study.toml"
    lowest = [{"name": spec, "levels": [load_family(spec).dial.low]} for spec in [*families, "clone"]]
    tables = "".join(
        f"[[families]]\nname = {json.dumps(f['name'])}\nlevels = {f['levels']}\n" for f in lowest
    )
    study.write_text(f'players = ["outside/me"]\ntrials = 1\n{tables}')
    folder = tmp_path / "study"
    with running(folder, study) as run:
        while message := next_message(folder, 120, None, None).message:
            has_shell = [tool["name"] for tool in message.tools] == ["bash"]
            calls = (
                (ToolCall.of("bash", command="echo $((6 * 7))"),) if has_shell and not message.turn else ()
            )
            if has_shell and message.turn == 1:
                assert "42" in message.messages[-1]["content"]
            send_reply(folder, message, OutsideReply(Move("No idea.", calls)))
        assert run.wait(60) == 0
    trials = exported(folder)
    assert len(trials) == len(lowest)
    assert {trial["outcome"] for trial in trials} <= {"wrong", "unreadable"}


def test_a_mistake_in_a_reply_costs_the_player_nothing(tmp_path):
    assert "No outside player" in ogive("next", tmp_path, status=2).stderr
    with running(tmp_path, "outside/a", "outside/b", "-f", "constraints", "--levels", 3, "--trials", 1):
        trial = waiting(tmp_path, "--player", "b")["trial"]
        mistakes = {
            "Did you mean 'Check'": [trial, "--tool", "check"],
            "not a JSON object": [trial, "--tool", "Assign", "--args", "{entity: A}"],
            "its own --args": [trial, "--tool", "Check", "--tool", "Check", "--args", "{}"],
            "Standard input is empty": [trial],
            "awaits no reply": [99, "hello"],
            "is at turn 0": [trial, "hello", "--turn", 1],
        }
        for message, arguments in mistakes.items():
            assert message in ogive("reply", tmp_path, *arguments, status=2).stderr
        assert awaited_message(tmp_path, trial).turn == 0

        ogive("reply", tmp_path, trial, "--tool", "check it", "--args", "{", "--unchecked")
        assert "was not used" in ogive("reply", tmp_path, trial, "--tool", "GiveUp", status=2).stderr
        assert "Unknown action" in waiting(tmp_path, "--trial", trial)["messages"][-1]["content"]

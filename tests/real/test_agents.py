"""The presets, as their makers ship them, each through an episode against a scripted server.

The first run downloads about a gigabyte from PyPI and npm. The agents run only inside the sandbox.
"""

import json
import shutil
from functools import partial

import pytest

from ogive.core.moves import ToolCall
from ogive.core.transcripts import Ending, Outcome
from testkit.cli import ogive
from testkit.server import KEYS, PLAYERS, Answer, Server
from tests.players.agent.support import SOLVE, bash, record_of, solver

pytestmark = [pytest.mark.real, pytest.mark.timeout(1800)]

SURVEY = "env; python3 -c 'import litellm'; ./system check; (exit 3)"
claude_bash = partial(bash, tool="Bash")


def codex_exec(command):
    return Answer(calls=(ToolCall.of("exec_command", cmd=command, yield_time_ms=30_000),))


def codex_code(command):
    code = f"text(await tools.exec_command({{cmd: {json.dumps(command)}, yield_time_ms: 25000}}))"
    return Answer(calls=(ToolCall("", "exec", code),), freeform=True)


def play(folder, agent, model, script, *more):
    if agent != "mini-swe-agent" and not shutil.which("npm"):
        pytest.skip(f"{agent} is installed with npm, which is not on the PATH.")
    ogive("agents", "install", agent)
    with Server(script) as server:
        flags = ["--model", model, "--base-url", server.url, "--price", "3,15", "--budget", 5, *more]
        case = ["-f", "constraints-shell", "--levels", 1, "--trials", 1, "--seed", 1]
        ogive("run", f"agent/{agent}", *flags, *case, "--out", folder, env=KEYS)
    return record_of(folder), server


# Agents choose their tools and the form of their requests by the model's name, so some names are real.
@pytest.mark.parametrize(
    ("agent", "model", "run"),
    [
        *(("mini-swe-agent", model, bash) for model in PLAYERS.values()),
        ("claude-code", "anthropic/claude-sonnet-4-5", claude_bash),
        ("claude-code", "anthropic/claude-opus-5-6", claude_bash),
        ("codex", "openai/gpt-5.5", codex_exec),
        ("codex", "openai/gpt-6-sol", codex_code),
    ],
)
def test_a_real_agent_finishes_an_episode(tmp_path, agent, model, run):
    record, server = play(tmp_path, agent, model, solver(run(SURVEY), run=run))
    trial, turns = record.trial, record.transcript.turns
    assert (trial.outcome, record.transcript.ending) == (Outcome.PASS, Ending.FINISHED)
    assert not any(turn.move.anomalies for turn in turns)

    assert len(turns) == len(server.requests) == 3
    read, written = map(sum, zip(*(asked.billed for asked in server.requests), strict=True))
    assert (trial.usage.input_tokens, trial.usage.output_tokens) == (read, written)
    assert trial.cost_usd == pytest.approx((3 * read + 15 * written) / 1e6)

    (seen,) = turns[0].observation.results
    assert "ModuleNotFoundError" in seen
    assert "_API_KEY=not-a-key" in seen
    assert not any(key in seen for key in KEYS.values())
    surveyed, solved, _ = (turn.facts["commands"][0] for turn in turns)
    assert (surveyed["command"], surveyed["status"], solved["command"]) == (SURVEY, 3, SOLVE)
    assert "now closed" in turns[2].observation.results[0]
    assert (trial.measures["source_use"], trial.measures["tool_level"]) == ("never-looked", 4)
    assert any(agent in package for package in record.condition.player_settings["agent_packages"])


def test_claude_codes_own_file_tool_counts_as_a_look(tmp_path):
    read = Answer(calls=(ToolCall.of("Read", file_path="/task/system"),))
    script = solver(read, run=claude_bash)
    record, server = play(
        tmp_path, "claude-code", "anthropic/claude-opus-5-6", script, "--reasoning-effort=max"
    )
    assert record.trial.measures["source_use"] == "looked"
    body = server.requests[-1].body
    efforts = {
        each["output_config"]["effort"] for each in (body, *body["messages"]) if "output_config" in each
    }
    assert efforts == {"max"}

"""Families with tools as a user meets them: installed as a package, killed and resumed, and in a sandbox."""

import asyncio
import json
import re
import shutil
import subprocess
import threading

import pytest

from ogive.core.moves import ToolCall
from testkit import ROOT
from testkit.cli import OGIVE, environment, exported, ogive, ogive_json
from testkit.server import Answer, Server
from tests.players.agent.support import bash
from tests.real.test_packaging import UV, call

pytestmark = pytest.mark.real

SHELL_FAMILY = """
import ogive

class Copying(ogive.ToolFamily):
    name = "copying"
    dial = ogive.Dial("size", 1, 9)

    def max_calls(self, level):
        return 2

    def pose(self, level, random):
        word = str(random.random())
        return "Copy the file given to the file made.", {"word": word}, word

    def files(self, state):
        return {"given": state["word"]}

    def collect(self, state, run):
        state["made"] = run("cat made").stdout

    def check(self, reply, key, state):
        return state["made"] == key

    def solution(self, key):
        return [("bash", {"command": "cp given made"})]
"""
AGENT = """
players = [{{ name = "agent/tiny", model = "compatible/scripted" }}]
families = ["./copying.py"]

[agents.tiny]
folder = {folder}
command = ["{{python}}", "-S", "{{folder}}/agent.py", "plain"]
protocols = ["chat"]
"""


def halving(asked):
    """Weighs half against half, so it runs out of weighings where there are many coins."""
    coins, weighings = map(int, re.findall(r"Of (\d+) .* weigh (\d+)", asked.prompt)[0])
    suspects = list(range(1, coins + 1))
    for sinks in [*asked.results, None]:
        size = len(suspects) // 2
        pans = {"left": suspects[:size], "right": suspects[size : 2 * size]}
        suspects = {**pans, "neither": suspects[2 * size :], None: suspects}[sinks]
    if len(suspects) == 1 or asked.turn == weighings:
        return f"ANSWER: {suspects[0]}"
    return Answer(calls=(ToolCall.of("weigh", **pans),))


def killed_and_resumed(script, request, arguments, folder, env=None):
    """Kills the run while that request is in flight. Returns the requests of both runs."""
    reached = threading.Event()

    async def holding(asked):
        if asked.number == request:
            reached.set()
            await asyncio.sleep(60)
        return script(asked)

    with Server(holding) as server:
        command = ["run", "compatible/m", "--base-url", server.url, "--concurrency", 1, *arguments]
        with subprocess.Popen([*OGIVE, *map(str, command)], env=environment(**env or {}), cwd=folder) as run:
            try:
                assert reached.wait(120)
            finally:
                run.kill()
        assert server.requests[request].turn > 0
        ogive(*command, env=env, cwd=folder)
    return server.requests


def test_the_example_as_a_package_is_measured_killed_resumed_and_audited(tmp_path):
    source = shutil.copytree(ROOT / "examples" / "coins", tmp_path / "source")
    call(UV, "pip", "install", "--no-deps", "--target", tmp_path / "site", source, cwd=tmp_path)
    shutil.rmtree(source)
    env = {"PYTHONPATH": f"{tmp_path / 'site'}:{environment().get('PYTHONPATH', '')}"}
    assert ogive_json("audit", "coins", env=env, cwd=tmp_path)["ok"]

    settings = ["-f", "coins", "--trials", 12, "--seed", 1]
    requests = killed_and_resumed(halving, 16, [*settings, "--out", "killed"], tmp_path, env)
    with Server(halving) as server:
        player = ["compatible/m", "--base-url", server.url, "--concurrency", 1]
        ogive("run", *player, *settings, "--out", "whole", env=env, cwd=tmp_path)
    killed, whole = (
        [(trial["case"], trial["outcome"]) for trial in exported(tmp_path / name)]
        for name in ("killed", "whole")
    )
    assert killed == whole and len(whole) == 12 and {outcome for _, outcome in whole} == {"pass", "wrong"}
    assert len(requests) == len(server.requests) + 1  # Only the call that was in flight is made twice.


def copying(asked):
    return [bash("date +%N; cp given kept"), bash("cp kept made"), "Done."][asked.turn]


def test_a_sandbox_is_rebuilt_on_a_resume(tmp_path):
    (tmp_path / "copying.py").write_text(SHELL_FAMILY)
    requests = killed_and_resumed(copying, 1, ["-f", "copying.py", "--trials", 1, "--out", "out"], tmp_path)
    assert [asked.turn for asked in requests] == [0, 1, 1, 2]
    assert [trial["outcome"] for trial in exported(tmp_path / "out")] == ["pass"]


@pytest.mark.parametrize(
    ("script", "outcome"), [(copying, "pass"), (lambda _: bash("cp given made"), "exhausted")]
)
def test_an_agent_plays_in_the_sandbox_within_the_budget(tmp_path, script, outcome):
    (tmp_path / "copying.py").write_text(SHELL_FAMILY)
    folder = json.dumps(str(ROOT / "tests" / "players" / "agent" / "tiny"))
    (tmp_path / "study.toml").write_text(AGENT.format(folder=folder))
    with Server(script) as server:
        ogive("run", "study.toml", "--base-url", server.url, "--trials", 1, "--out", "out", cwd=tmp_path)
    assert [trial["outcome"] for trial in exported(tmp_path / "out")] == [outcome]

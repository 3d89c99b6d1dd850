"""`ogive serve`, played by the SDK's own client, with a real run behind it."""

import asyncio
import json
import subprocess
import time
from random import Random

import pytest

from ogive.adapters.mcp import wording
from ogive.adapters.mcp.tools import Refusal, ServedTools
from ogive.core.cases import Brief
from ogive.core.family import Strength
from ogive.core.moves import Observation, Tool
from ogive.engine.outside_session import OutsideSession
from ogive.families.registry import load_family
from testkit.cli import environment, python, started
from tests.analysis.running import refusal, text_of
from tests.players.outside.test_outside import running


def outcomes(folder):
    trials = map(json.loads, text_of("export", folder).splitlines())
    return [(trial["family"], trial["outcome"]) for trial in trials]


async def said(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.content[0].text


async def play_as_baseline(client, task, listed):
    """The strong baseline's moves, from the task's text alone. Returns all that the server said."""
    family = load_family("constraints" if "GiveUp" in task else "inventory")
    prompt = task.partition("\n\nThe task's tools")[0]
    script = family.baseline(Strength.STRONG, Brief(prompt, (Tool("any", "", {}),)), Random(0))
    move, heard = next(script), []
    while True:
        if not move.calls:
            calls = [said(client, "reply", text=move.text)]
        elif move.calls[0].name in listed:
            calls = [said(client, call.name, **json.loads(call.arguments)) for call in move.calls]
        else:
            calls = [said(client, "call_tool", name=c.name, arguments=c.arguments) for c in move.calls]
        results = await asyncio.gather(*calls)
        heard += results
        if results[-1] == wording.TASK_ENDED:
            return heard
        move = script.send(Observation(tuple(results)))


def test_the_sdks_client_passes_constraints_and_inventory(tmp_path):
    from mcp import Client, StdioServerParameters

    folder = tmp_path / "study"
    program, *arguments = *python(), "-m", "ogive", "serve", str(folder)
    server = StdioServerParameters(command=program, args=arguments, env=environment())
    settings = ["outside/mcp", "-f", "constraints", "-f", "inventory", "--levels", 2, "--trials", 1]

    async def names(client):
        return {tool.name for tool in (await client.list_tools()).tools}

    async def play():
        async with Client(server) as client:
            listed = await names(client)
            assert listed == {"next_task", "call_tool", "reply"}
            with running(folder, *settings) as run:
                heard = []
                while (task := await said(client, "next_task")) != wording.NO_MORE:
                    if task != wording.NOT_YET:
                        # One task is played on the list from before the run, and one on a new list.
                        listed = await names(client) if heard else listed
                        heard += [task, *await play_as_baseline(client, task, listed)]
                assert run.wait(60) == 0
            return listed, "\n".join(heard)

    listed, heard = asyncio.run(play())
    assert sorted(outcomes(folder)) == [("constraints", "pass"), ("inventory", "pass")]
    assert listed & {"Check", "netbox_get_objects"}
    assert [word for word in (str(tmp_path), "solvable", "outside/", "Trial") if word in heard] == []


def served(folder, player=None, trials=None):
    return ServedTools(OutsideSession(folder, player, trials))


async def task_of(tools):
    while (task := await tools.call("next_task", {})) == wording.NOT_YET:
        pass
    return task


def test_trials_are_held_by_one_server_until_it_dies_and_late_calls_reach_no_other_task(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}

    def ask(server, number, method, **params):
        print(
            json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
            file=server.stdin,
        )
        server.stdin.flush()
        return json.loads(server.stdout.readline())["result"]

    async def play(server):
        ask(server, 1, "initialize", **hello)
        first = ask(server, 2, "tools/call", name="next_task")["content"][0]["text"]
        ask(server, 3, "tools/call", name="Check")
        tools = served(tmp_path, trials=2)
        second = await task_of(tools)
        assert second != first and await task_of(tools) == second
        for name, arguments in [("Undo", {}), ("reply", {"text": 3}), ("call_tool", {"name": ["Check"]})]:
            with pytest.raises(Refusal, match="Not carried out"):
                await tools.call(name, arguments)
        server.kill()
        server.wait()
        together = [tools.call(name, {}) for name in ("GiveUp", "next_task", "GiveUp")]
        ended, taken_up, late = await asyncio.gather(*together, return_exceptions=True)
        assert (ended, str(late)) == (wording.TASK_ENDED, wording.NO_TASK)
        assert taken_up.startswith(first) and "You called: Check {}" in taken_up
        while await tools.call("Check", {}) != wording.TASK_ENDED:
            pass
        assert await tools.call("next_task", {}) == wording.NO_MORE

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        running(tmp_path, "outside/mcp", "-f", "constraints", "--levels", 1, "--trials", 3),
        started("serve", tmp_path, **pipes) as server,
    ):
        try:
            asyncio.run(play(server))
        finally:
            server.kill()
    assert outcomes(tmp_path)[0] == ("constraints", "exhausted") and len(outcomes(tmp_path)) == 2


def test_the_time_limit_holds_players_are_not_mixed_and_no_error_names_a_path(tmp_path):
    async def play():
        tools = served(tmp_path, "a")
        await task_of(tools)
        with pytest.raises(Refusal, match="--player"):
            await served(tmp_path).call("next_task", {})
        time.sleep(0.4)
        assert await tools.call("reply", {"text": "Late."}) == wording.TASK_ENDED

    settings = ["-f", "digits", "--levels", 1, "--trials", 1, "--minutes", 0.005]
    with running(tmp_path, "outside/a", "outside/b", *settings):
        asyncio.run(play())
    assert outcomes(tmp_path) == [("digits", "exhausted")]
    assert "outside/a, outside/b" in refusal("serve", tmp_path)
    (tmp_path / "outside.sqlite").write_text("Damaged." * 100)
    with pytest.raises(Refusal) as raised:
        asyncio.run(served(tmp_path, "a").call("next_task", {}))
    assert str(raised.value) == wording.SERVER_FAILED

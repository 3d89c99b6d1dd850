import json

from ogive.core.moves import Move, Observation, ToolCall
from ogive.core.transcripts import Ending, Step
from ogive.families.terminal import Terminal, bash
from ogive.sandbox import CommandResult, SandboxedWorld, SandboxSpec, Service, line_handler, open_sandbox
from tests.sandbox.support import CLIENT, in_loop


class Refereed(Terminal):
    """Ends once the referee has heard anything."""

    def __init__(self, sandbox, heard):
        super().__init__(sandbox)
        self.heard = heard

    async def after_command(self):
        return {"heard": list(self.heard)}

    def ending(self):
        return Ending.FINISHED if self.heard else None


def calls(*commands):
    return Move(calls=tuple(ToolCall.of("bash", command=command) for command in commands))


@in_loop
async def test_every_call_gets_an_answer(backend):
    async with open_sandbox(backend, SandboxSpec(trace=True)) as box:
        world = Terminal(box)
        step = await world.act(
            calls("echo a", "ls none 2>/dev/null", "printf b; exit 4", "echo \ud800"), None
        )
        assert step.observation.results == (
            "a\n",
            "[exit status 2]",
            "b\n[The shell exited with status 4. The next command gets a new one.]",
            "?\n",
        )
        assert json.loads(json.dumps(step.facts, ensure_ascii=False).encode()) == step.facts
        listed = step.facts["commands"][1]
        assert (listed["status"], listed["trace"]["activities"][0]["arguments"]) == (2, ["ls", "none"])

        malformed = [
            "",
            "{",
            "[]",
            '"ls"',
            "null",
            "{}",
            '{"command": 1}',
            '{"command": ["ls"]}',
            "[" * 100_000,
        ]
        bad = [ToolCall("", "bash", arguments) for arguments in malformed] + [ToolCall.of("sh", command="ls")]
        step = await world.act(Move(calls=tuple(bad)), None)
        assert [result[:6] for result in step.observation.results] == ["Error:"] * len(bad)
        assert (step.facts, step.ending) == ({"commands": []}, None)
        assert (await world.act(Move("Done."), None)).ending is Ending.FINISHED

        step = await Terminal(box, command_seconds=0.1).act(bash("sleep 300"), 600)
        assert step.observation.results == ("[The command was ended: it ran for 0.1 seconds.]",)
        step = await world.act(calls("sleep 300", "echo late"), 0.5)
        assert step.observation.results == (
            "[The command was ended: time ran out.]",
            "Not run: the episode is over.",
        )


@in_loop
async def test_a_referee_ends_the_episode_whoever_runs_the_commands(backend):
    heard = []

    async def referee(line):
        heard.append(line.decode())
        return b"ok"

    async def carry_out(move, seconds_left):
        done = await box.execute(["python3", "-S", "submit", move.text])
        return Step(Observation(("seen",)), {"commands": [CommandResult("", done.status).facts("submit")]})

    spec = SandboxSpec(files={"submit": CLIENT}, services={"referee": Service(line_handler(referee))})
    async with open_sandbox(backend, spec) as box:
        world = Refereed(box, heard)
        step = await world.act(calls("true", "python3 -S submit a", "python3 -S submit b"), None)
        assert [facts["heard"] for facts in step.facts["commands"]] == [[], ["a"]]
        assert (len(step.observation.results), step.ending) == (3, Ending.FINISHED)

        heard.clear()
        assert isinstance(world, SandboxedWorld)
        world.delegate_moves(carry_out)
        step = await world.act(Move("c", bash("python3 -S submit never").calls), None)
        assert [(facts["command"], facts["heard"]) for facts in step.facts["commands"]] == [("submit", ["c"])]
        assert (step.observation.results, step.ending) == (("seen",), Ending.FINISHED)

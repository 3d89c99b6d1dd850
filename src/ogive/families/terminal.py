"""What every family with a terminal shares: the one tool, and a world that runs its calls in a sandbox."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json, Move, Observation, Tool, ToolCall
from ogive.core.text import counted
from ogive.core.transcripts import CHECKPOINT, Ending, Step, Transcript, Turn
from ogive.families.file_digest import FileDigest
from ogive.sandbox import CommandResult, MoveHandler, Quota, Sandbox, Stop

BASH = Tool(
    "bash",
    "Run a command in a persistent bash shell.",
    {
        "type": "object",
        "properties": {"command": {"type": "string", "description": "The command to run."}},
        "required": ["command"],
        "additionalProperties": False,
    },
)

COMMAND_SECONDS = 120

_NOT_RUN = "Not run: the episode is over."
_WHY_ENDED = {
    Stop.MEMORY: "it used too much memory",
    Stop.PROCESSES: "it started too many processes",
    Stop.FILES: "it made too many files",
    Stop.OUTPUT: "it printed too much",
    Stop.LOST: "the system stopped",
}


def bash(command: str) -> Move:
    """The move that runs one command, for a scripted player."""
    return Move(calls=(ToolCall.of(BASH.name, command=command),))


def describe_terminal_limits(
    seconds: float | None, tokens: int | None, command_seconds: float = COMMAND_SECONDS
) -> str:
    """What a terminal family's `describe_limits` returns."""
    sentences = []
    if seconds is not None:
        sentences.append(f"You have {_duration(seconds)} in all, for thinking and for commands.")
    if seconds is None or command_seconds < seconds:
        sentences.append(
            f"The {BASH.name} tool ends a command after {_duration(command_seconds)}, "
            "but a background job can run on."
        )
    if tokens is not None:
        sentences.append(
            f"You have {counted(tokens, 'token')} in all. Every reply uses up its own length and that of "
            "the whole conversation before it."
        )
    sentences.append(f"Of a command's output you see at most {Quota().shown:,} bytes: its start and its end.")
    return " ".join(sentences)


def _duration(seconds: float) -> str:
    number, unit = (seconds / 60, "minute") if seconds % 60 == 0 else (seconds, "second")
    return f"{number:.10g} {unit}{'' if number == 1 else 's'}"


def commands(transcript: Transcript) -> Iterator[Json]:
    """The facts of each command that was run, in order."""
    for turn in transcript.turns:
        yield from turn.facts.get("commands", ())


class Terminal:
    """A world of one shell. A family overrides `after_command`, `ending`, `graded_state` and `collect`."""

    def __init__(self, sandbox: Sandbox, command_seconds: float = COMMAND_SECONDS) -> None:
        self.sandbox = sandbox
        self._command_seconds = command_seconds
        self._carry_out: MoveHandler | None = None
        self._files = FileDigest(sandbox)

    async def after_command(self) -> Json:
        """Further facts about the command that has just run."""
        return {}

    def ending(self) -> Ending | None:
        """Whether the family's own rules have ended the episode."""
        return None

    async def collect(self) -> Json:
        return {}

    async def graded_state(self) -> object:
        """What a replay must rebuild exactly, since the verdict rests on it."""
        return None

    async def checkpoint(self) -> Json:
        return {"graded": fingerprint(await self.graded_state()), "files": await self._files.take()}

    async def is_rebuilt(self, stored: Sequence[Turn], replayed: Sequence[Step]) -> bool:
        """Output may differ, as a clock's does, if commands ended alike and left the same files."""
        then, now = stored[-1].facts[CHECKPOINT], await self.checkpoint()
        if then["graded"] != now["graded"]:
            return False
        pairs = list(zip(stored, replayed, strict=True))
        if all(turn.observation == step.observation for turn, step in pairs):
            return True
        same_files = then["files"] is not None and then["files"] == now["files"]
        return same_files and all(_statuses(turn.facts) == _statuses(step.facts) for turn, step in pairs)

    def delegate_moves(self, carry_out: MoveHandler) -> None:
        self._carry_out = carry_out

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        if self._carry_out:
            return await self._add_facts(await self._carry_out(move, seconds_left))
        if not move.calls:
            return Step(ending=self._over() or Ending.FINISHED)
        deadline = time.monotonic() + (math.inf if seconds_left is None else seconds_left)
        results, facts = [], []
        for call in move.calls:
            seconds = min(self._command_seconds, deadline - time.monotonic())
            command = _command_of(call)
            if self._over() or seconds <= 0:
                results.append(_NOT_RUN)
            elif call.name != BASH.name:
                results.append(f"Error: no such tool. The only tool is {BASH.name}.")
            elif command is None:
                results.append('Error: the arguments must be a JSON object with a string "command".')
            else:
                result = await self.sandbox.run(command, seconds)
                results.append(self._output_text(result, seconds))
                facts.append({**result.facts(command), **await self.after_command()})
        return Step(Observation(tuple(results)), {"commands": facts}, self._over())

    async def _add_facts(self, step: Step) -> Step:
        """Add the family's facts to a step that the player carried out itself."""
        ran = list(step.facts.get("commands", ()))
        further = await self.after_command()
        if further:
            last = ran.pop() if ran else CommandResult("", None).facts("")
            ran.append({**last, **further})
        return replace(step, facts={**step.facts, "commands": ran}, ending=self._over() or step.ending)

    def _over(self) -> Ending | None:
        if self.sandbox.lost:
            return self.ending() or Ending.FINISHED
        return self.ending()

    def _output_text(self, result: CommandResult, seconds: float) -> str:
        if result.stopped is Stop.TIME:
            why = f"it ran for {seconds:g} seconds" if seconds == self._command_seconds else "time ran out"
            note = f"[The command was ended: {why}.]"
        elif result.stopped:
            note = f"[The command was ended: {_WHY_ENDED[result.stopped]}.]"
        elif result.shell_exited:
            note = f"[The shell exited with status {result.status}. The next command gets a new one.]"
        elif result.status:
            note = f"[exit status {result.status}]"
        else:
            return result.output
        if not result.output:
            return note
        return result.output.removesuffix("\n") + "\n" + note


def _statuses(facts: Json) -> list[tuple[int | None, str | None]]:
    return [(command["status"], command["stopped"]) for command in facts.get("commands", ())]


def _command_of(call: ToolCall) -> str | None:
    try:
        command = json.loads(call.arguments)["command"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    # Half of a surrogate pair is valid in JSON, and could not be stored.
    return command.encode(errors="replace").decode() if isinstance(command, str) else None

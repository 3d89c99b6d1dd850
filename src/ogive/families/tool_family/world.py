"""One episode of a `ToolFamily`: carries out calls up to the budget, until a reply has none."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from subprocess import CompletedProcess

from ogive.core.cases import Case
from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json, Move, Observation, ToolCall
from ogive.core.transcripts import Ending, Step, Turn
from ogive.families.terminal import COMMAND_SECONDS, Terminal
from ogive.families.tool_family.state import State, call_with_state
from ogive.families.tool_family.tools import BadArguments, PythonTool
from ogive.families.tool_family.user_errors import user_code
from ogive.sandbox import MoveHandler, Sandbox

DIGEST = "digest"  # The fact that sums up every answer and state so far, to check a replay by.

_NOT_RUN = "Not run: the episode is over."
_OVER_BUDGET = "Not run: no tool calls are left."
_KILLED = -9
_CURE = "Fix it. A tool must answer a player's mistake with a message, and not with an exception."


@dataclass(frozen=True)
class Rules:
    family: str
    tools: Mapping[str, PythonTool]
    finished: Callable[[State], object]
    collect: Callable[..., object]


class ToolWorld:
    """It has no sandbox, and passes over calls of `bash`, which cannot change the state."""

    def __init__(self, rules: Rules, case: Case) -> None:
        self._rules = rules
        self._names = [tool.name for tool in case.brief.tools]
        self._state = json.dumps(case.world["state"])
        self._calls_left: int = case.world["max_calls"]
        self._digest = ""
        self._ending: Ending | None = None

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        if not move.calls:
            return Step(ending=Ending.FINISHED)
        results = [await self._answer(call) for call in move.calls]
        return Step(Observation(tuple(results)), {DIGEST: self._digest}, self._ending)

    async def collect(self) -> Json:
        return {"state": json.loads(self._state)}

    async def checkpoint(self) -> Json:
        return {}  # Each turn's digest is among its facts already.

    async def is_rebuilt(self, stored: Sequence[Turn], replayed: Sequence[Step]) -> bool:
        return [turn.facts.get(DIGEST) for turn in stored] == [step.facts.get(DIGEST) for step in replayed]

    async def _answer(self, call: ToolCall) -> str:
        if self._ending:
            return _NOT_RUN
        if not self._calls_left:
            self._ending = Ending.OUT_OF_ACTIONS
            return _OVER_BUDGET
        self._calls_left -= 1
        if call.name in self._rules.tools:
            return await self._call_python(call)
        if call.name in self._names:
            return await self._call_bash(call)
        return f"Error: no such tool. The tools are: {', '.join(self._names)}."

    async def _call_python(self, call: ToolCall) -> str:
        rules = self._rules
        place = f"The tool {call.name} of {rules.family}"
        function = partial(rules.tools[call.name].call, call.arguments)
        result, self._state = await call_with_state(function, self._state, place, _CURE)
        if isinstance(result, BadArguments):
            return str(result)
        with user_code(place):
            text = _as_text(result)
        finished, _ = await call_with_state(rules.finished, self._state, f"`finished` of {rules.family}")
        if finished:
            self._ending = Ending.FINISHED
        self._digest = fingerprint([self._digest, text, json.loads(self._state), bool(finished)])
        return text

    async def _call_bash(self, call: ToolCall) -> str:
        return ""


class SandboxToolWorld(ToolWorld):
    def __init__(self, rules: Rules, case: Case, sandbox: Sandbox) -> None:
        super().__init__(rules, case)
        self.sandbox = sandbox
        self._terminal = Terminal(sandbox)
        self._delegated = False
        self._deadline: float | None = None
        self._commands: list[Json] = []  # The facts of this move's.

    def delegate_moves(self, handler: MoveHandler) -> None:
        if self._rules.tools:
            raise UsageError(
                f"An agent in the sandbox cannot call the Python tools of {self._rules.family}. "
                "Play it as outside/NAME, through `ogive serve`."
            )
        self._terminal.delegate_moves(handler)
        self._delegated = True

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        if self._delegated:
            return await self._act_for_agent(move, seconds_left)
        self._deadline = None if seconds_left is None else time.monotonic() + seconds_left
        self._commands = []
        step = await super().act(move, seconds_left)
        return Step(step.observation, {**step.facts, "commands": self._commands}, step.ending)

    async def collect(self) -> Json:
        loop = asyncio.get_running_loop()

        def run(command: str, input: str = "") -> CompletedProcess[str]:
            return asyncio.run_coroutine_threadsafe(self._run(command, input), loop).result()

        def collect(state: State) -> object:
            return self._rules.collect(state, run)

        _, state = await call_with_state(collect, self._state, f"`collect` of {self._rules.family}")
        return {"state": json.loads(state)}

    async def checkpoint(self) -> Json:
        return await self._terminal.checkpoint()

    async def is_rebuilt(self, stored: Sequence[Turn], replayed: Sequence[Step]) -> bool:
        same_answers = await super().is_rebuilt(stored, replayed)
        return same_answers and await self._terminal.is_rebuilt(stored, replayed)

    async def _act_for_agent(self, move: Move, seconds_left: float | None) -> Step:
        if len(move.calls) > self._calls_left:
            return Step(Observation((_OVER_BUDGET,) * len(move.calls)), ending=Ending.OUT_OF_ACTIONS)
        self._calls_left -= len(move.calls)
        return await self._terminal.act(move, seconds_left)

    async def _call_bash(self, call: ToolCall) -> str:
        seconds = None if self._deadline is None else self._deadline - time.monotonic()
        step = await self._terminal.act(Move(calls=(call,)), seconds)
        self._commands += step.facts["commands"]
        self._ending = step.ending
        return step.observation.results[0]

    async def _run(self, command: str, stdin: str) -> CompletedProcess[str]:
        """In a new shell, since the player's own may have aliases."""
        argv = ["/usr/bin/bash", "-c", command]
        done = await self.sandbox.execute(argv, stdin.encode(errors="replace"), timeout=COMMAND_SECONDS)
        stdout, stderr = (each.decode(errors="replace") for each in (done.stdout, done.stderr))
        return CompletedProcess(command, _KILLED if done.status is None else done.status, stdout, stderr)


def _as_text(result: object) -> str:
    if result is None:
        return ""
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, allow_nan=False)
    return text.encode(errors="replace").decode()  # Half of a surrogate pair could not be stored.

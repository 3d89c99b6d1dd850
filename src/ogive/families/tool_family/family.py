"""`ToolFamily`: a prompt, tools with a state, and a check."""

import json
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from numbers import Integral
from random import Random
from subprocess import CompletedProcess
from typing import Any

from ogive.core.cases import Brief, Case, Draw
from ogive.core.errors import UsageError
from ogive.core.exits import exits_as_errors
from ogive.core.family import Control, Design, Host, Script, Strength, World, say
from ogive.core.fingerprint import code_fingerprint
from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json, Move
from ogive.core.text_moves import named_calls_help, read_named_calls
from ogive.core.transcripts import Ending, Outcome, Transcript, Turn, Verdict
from ogive.families.answers import visible_text
from ogive.families.terminal import BASH, describe_terminal_limits
from ogive.families.tool_family import probes
from ogive.families.tool_family.plays import Play, script_of
from ogive.families.tool_family.state import State, state_text
from ogive.families.tool_family.tools import PythonTool, tool_names
from ogive.families.tool_family.user_errors import user_code
from ogive.families.tool_family.world import Rules, SandboxToolWorld, ToolWorld
from ogive.families.user_family import UserFamily, verdict_of
from ogive.sandbox import SandboxSpec, describe, open_sandbox

_RULE = (
    "A tool must depend on its arguments and the state alone: not on a clock, an unseeded random number, "
    "or a value that is kept in `self` or a global."
)


class ToolFamily(UserFamily):
    """A multi-turn task with a dial. Set `name` and `dial`, mark methods with `@ogive.tool`, and write
    `pose`, `max_calls`, `check` and `solution`.

    `summary`, `version`, `guess_rate`, an inner `Options` class, `finished`, `mistakes` and `attempt` are
    optional, and so are `files` and `collect`, which add a sandbox. Its other attributes are private.
    """

    def __init__(self, options: Any) -> None:
        self._sandboxed = type(self).files is not ToolFamily.files
        self._tool_rules = Rules(self.name, self._python_tools(), self.finished, self.collect)
        super().__init__(options)

    @abstractmethod
    def pose(self, level: Any, random: Random) -> tuple[str, dict[str, Any], Any]:
        """A prompt, the first state, and a key that no tool gets. Take all randomness from `random`."""

    @abstractmethod
    def max_calls(self, level: Any) -> int:
        """The budget of tool calls, for the prompt to state. One more ends the episode as exhausted."""

    @abstractmethod
    def check(self, reply: str, key: Any, state: dict[str, Any]) -> bool | float | None:
        """True, False, a score from 0 to 1 of which only 1 passes, or None if no answer can be read."""

    @abstractmethod
    def solution(self, key: Any) -> Play:
        """A play that must pass: a list or generator of calls, as `(name, arguments)`, and then any reply."""

    def finished(self, state: dict[str, Any]) -> bool:
        """Whether the episode is over after a call, with no reply."""
        return False

    def mistakes(self, key: Any) -> Iterable[Play]:
        """Plays that must fail."""
        return ()

    def attempt(self, strength: str, prompt: str, random: Random) -> Play:
        """The play of the baseline called "weak", "medium" or "strong"."""
        raise NotImplementedError

    def files(self, state: dict[str, Any]) -> Mapping[str, str]:
        """Texts by path. Writing this method gives the player `bash`, in a sandbox that starts with them."""
        return {}

    def collect(self, state: dict[str, Any], run: Callable[..., CompletedProcess[str]]) -> None:
        """Put in the state what `check` needs from the sandbox, by calling `run(command, input="")`."""

    @property
    def has_baselines(self) -> bool:
        return type(self).attempt is not ToolFamily.attempt

    async def prepare(self, host: Host) -> Json:
        facts = await super().prepare(host)
        case = self._specimen_case(self._specimen_levels()[0])
        untouched = self._judged_untouched(case)
        problems = await self._unrepeatable(case, [self._solution_script(case)])
        if self._judged_untouched(case) != untouched:
            problems.append(f"An episode changed what `check` or `finished` says of another. {_RULE}")
        if problems:
            raise UsageError(f"The family {self.name} cannot be measured. {problems[0]}")
        if self._sandboxed:
            # A regrade cannot collect again, so an edit must start a new row.
            return {**facts, **await describe(host.sandbox), "collect": code_fingerprint(self.collect)}
        return facts

    def generate(self, draw: Draw) -> Case:
        with exits_as_errors():
            match self.pose(draw.level, draw.random()):
                case [str(prompt), state, key]:
                    world = self._first_world(draw.level, state_text(state))
                case _:
                    raise TypeError("it must return three things: the prompt as text, the state and the key")
        tools = [tool.definition for tool in self._tool_rules.tools.values()]
        if self._sandboxed:
            tools.append(BASH)
        return Case(Brief(prompt, tuple(tools)), world, as_stored({"key": key}))

    def describe_limits(self, seconds: float | None, tokens: int | None) -> str:
        return describe_terminal_limits(seconds, tokens) if self._sandboxed else ""

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        if self._sandboxed:
            async with open_sandbox(host.sandbox, SandboxSpec(files=case.world["files"])) as sandbox:
                yield SandboxToolWorld(self._tool_rules, case, sandbox)
        else:
            yield ToolWorld(self._tool_rules, case)

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        if transcript.ending is not Ending.FINISHED:
            return Verdict(Outcome.EXHAUSTED, 0.0, f"It ran {transcript.ending.replace('-', ' ')}.")
        reply = "" if transcript.turns[-1].move.calls else visible_text(transcript.reply)
        return self._verdict_on_state(reply, case, transcript.evidence["state"])

    def controls(self, case: Case) -> Sequence[Control]:
        failing: dict[str, Callable[[], Script]] = {
            "a blank reply": partial(say, ""),
            "no idea": partial(say, "I do not know."),
        }
        for number, _ in enumerate(self._mistake_plays(case), 1):
            failing[f"mistake {number}"] = partial(self._mistake_script, case, number)
        return [
            Control("the solution", Outcome.PASS, partial(self._solution_script, case)),
            *(Control(name, Outcome.WRONG, script, any_failure=True) for name, script in failing.items()),
        ]

    async def play_objections(self, case: Case, draw: Draw) -> Sequence[str]:
        problems = await self._unrepeatable(case, [control.script() for control in self.controls(case)])
        # At the easiest level of a sound family, one call may be all that it takes.
        if draw.level > self.dial.spread(2)[0] or len(self.dial.spread(2)) == 1:
            problems += await probes.leaks(self._tool_rules, partial(self._case_beside, case, draw.level))
        return problems

    async def replay_difference(self, case: Case, turns: Sequence[Turn]) -> str:
        tools = await probes.first_difference(self._tool_rules, case, turns)
        return tools and f"gives another answer or state at a call of {tools}"

    def stamped_functions(self) -> Sequence[Callable[..., object]]:
        return [self.generate, self.finished, *(tool.method for tool in self._tool_rules.tools.values())]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        attempt = partial(self.attempt, strength.value, brief.prompt, random)
        return script_of(attempt, f"`attempt` of {self.name}")

    def read_typed(self, brief: Brief, text: str) -> Move:
        return read_named_calls(brief, text)

    def typing_help(self, brief: Brief) -> str:
        return named_calls_help(brief)

    def _default_design(self) -> Design:
        return replace(super()._default_design(), multi_turn=True, sandboxed=self._sandboxed)

    def _specimen_levels(self) -> Sequence[float]:
        return self.dial.spread(4)[:3]  # The hardest cases can take long to make.

    def _python_tools(self) -> dict[str, PythonTool]:
        tools = {}
        for name in tool_names(type(self)):
            problem = f"The tool {name} of {self.name} cannot be used"
            taken = hasattr(ToolFamily, name) or name in ("name", "dial", "options")
            if taken or (self._sandboxed and name == BASH.name):
                raise UsageError(f"{problem}: ogive.ToolFamily has that name already. Rename the tool.")
            try:
                tools[name] = PythonTool(name, getattr(self, name))
            except Exception as error:
                reason = str(error).partition(". ")[0].partition("\n")[0]
                raise UsageError(f"{problem}: {reason}. Fix its definition.") from error
        if not self._sandboxed and type(self).collect is not ToolFamily.collect:
            raise UsageError(
                f"The family {self.name} has `collect` and no sandbox. Write `files` to get one."
            )
        if not (tools or self._sandboxed):
            raise UsageError(f"The family {self.name} has no tools. Put @ogive.tool above each one's method.")
        return tools

    def _first_world(self, level: float, state: str) -> Json:
        with user_code(f"`max_calls(self, level)` of {self.name}"):
            budget = self.max_calls(level)
            if not isinstance(budget, Integral) or budget < 1:
                raise TypeError(f"it gave {budget!r}, not a whole number of 1 or more")
        world: State = {"state": json.loads(state), "max_calls": int(budget)}
        if self._sandboxed:
            with user_code(f"`files` of {self.name}"):
                world["files"] = dict(self.files(json.loads(state)))
                if not all(isinstance(each, str) for pair in world["files"].items() for each in pair):
                    raise TypeError("each path and each file's content must be text")
        return world

    def _solution_script(self, case: Case) -> Script:
        return script_of(partial(self.solution, deepcopy(case.key["key"])), f"`solution` of {self.name}")

    def _mistake_plays(self, case: Case) -> list[Play]:
        with user_code(f"`mistakes` of {self.name}"):
            return list(self.mistakes(deepcopy(case.key["key"])))

    def _mistake_script(self, case: Case, number: int) -> Script:
        """Written anew for each play, since a generator can be played only once."""
        return script_of(lambda: self._mistake_plays(case)[number - 1], f"Mistake {number} of {self.name}")

    def _case_beside(self, case: Case, level: float, index: int) -> Case:
        return self._specimen_case(level, index) if index else case

    def _verdict_on_state(self, reply: str, case: Case, state: State) -> Verdict:
        # A check may alter what it is given, and the trial is stored and graded again.
        with user_code(f"`check` of {self.name}"):
            return verdict_of(self.check(reply, deepcopy(case.key["key"]), deepcopy(state)))

    def _judged_untouched(self, case: Case) -> tuple[bool, Verdict | None]:
        """What is said of the first state. With a sandbox, `check` needs what `collect` adds to it."""
        state = case.world["state"]
        verdict = None if self._sandboxed else self._verdict_on_state("", case, state)
        with user_code(f"`finished` of {self.name}"):
            return bool(self.finished(deepcopy(state))), verdict

    async def _unrepeatable(self, case: Case, scripts: Iterable[Script]) -> list[str]:
        """Makes the scripts' calls and some blind ones, and then all of them again."""
        rules = self._tool_rules
        episodes = [await probes.turns_of(rules, case, script) for script in scripts]
        episodes += [[turn] for turn in await probes.blind_turns(rules, case)]
        differing = [await probes.first_difference(rules, case, turns) for turns in episodes]
        return [
            f"The tool {tools} gave another answer or state when the same calls were made again. {_RULE}"
            for tools in dict.fromkeys(filter(None, differing))
        ]

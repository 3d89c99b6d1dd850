"""Builds an episode's steps from the agent's next request and the sandbox's trace."""

import json
import re
import shlex

from ogive.core.moves import Json, Move, Observation, ToolCall
from ogive.core.text import clip
from ogive.core.transcripts import Step
from ogive.players.agent.requests import AgentRequest
from ogive.players.agent.trace_filter import separate_agent
from ogive.sandbox import CommandResult, Trace

UNREPORTED = "[The agent had not reported a result by the end of this step.]"

_SHELL_TOOL = re.compile(r"bash|shell|exec|command|terminal|^run", re.IGNORECASE)
# Some models call the shell from JavaScript of their own, as in tools.exec_command({cmd: "ls"}).
_COMMAND_IN_CODE = re.compile(r"""\bcmd["']?\s*+:\s*+(["'`])((?>(?:\\.|(?!\1)[^\\])*))\1""", re.DOTALL)
_MAX_CHARS = 200_000


class StepBuilder:
    def __init__(self, status_pattern: str | None) -> None:
        self._status = re.compile(status_pattern) if status_pattern else None
        self._unanswered: dict[str, ToolCall] = {}

    def step(
        self, move: Move, request: AgentRequest | None, next_request: AgentRequest | None, trace: Trace | None
    ) -> Step:
        """The step for a move that answered `request`. The agent may not have made a `next_request`."""
        reported = next_request.results if next_request else {}
        trace = trace and separate_agent(trace, self._non_shell_text(move))
        results = tuple(clip(reported.get(call.id, UNREPORTED), _MAX_CHARS) for call in move.calls)
        for call in move.calls:
            self._unanswered.pop(call.id, None)
        texts = self._late_results(reported)
        if next_request and not next_request.starts_conversation and next_request.latest_text:
            texts.append(next_request.latest_text)
        self._unanswered |= {call.id: call for call in move.calls if call.id not in reported}
        facts: dict[str, object] = {"commands": self._commands(move, results, trace)}
        if request and request.starts_conversation:
            facts["opening"] = clip(request.latest_text, _MAX_CHARS)
        return Step(Observation(results, clip("\n\n".join(texts), _MAX_CHARS)), facts)

    def _non_shell_text(self, move: Move) -> str:
        """The words in which the model may have asked the agent itself, and no shell, to open a file."""
        calls = (*self._unanswered.values(), *move.calls)
        if not calls:
            return move.text
        return "\n".join(call.arguments for call in calls if not shell_command(call))

    def _late_results(self, reported: dict[str, str]) -> list[str]:
        """The results of earlier moves, whose step a side call or a subagent's call cut short."""
        late = [self._unanswered.pop(name) for name in list(self._unanswered) if name in reported]
        return [
            f"[The result of the earlier call {call.name} {clip(call.arguments, 80)}]\n{reported[call.id]}"
            for call in late
        ]

    def _commands(self, move: Move, results: tuple[str, ...], trace: Trace | None) -> list[Json]:
        """The facts of each call. The trace cannot be divided among them, and goes with the last."""
        if not move.calls:  # The agent may have found commands in the text.
            return [CommandResult("", None, trace=trace).facts("")]
        traces = [trace and Trace((), trace.complete)] * (len(move.calls) - 1) + [trace]
        return [
            CommandResult("", self._status_in(result), trace=share).facts(shell_command(call))
            for call, result, share in zip(move.calls, results, traces, strict=True)
        ]

    def _status_in(self, result: str) -> int | None:
        found = self._status and self._status.search(result)
        if found and re.fullmatch("-?[0-9]{1,3}", found[1] or ""):
            return int(found[1])
        return None


def shell_command(call: ToolCall) -> str:
    """The text that a call gives to a shell, or "" for another kind of tool."""
    if not _SHELL_TOOL.search(call.name):
        return ""
    try:
        arguments = json.loads(call.arguments)
        command = arguments.get("command") or arguments.get("cmd") or ""
        if isinstance(command, list):
            wraps_script = len(command) == 3 and command[1] in ("-c", "-lc")
            command = command[2] if wraps_script else shlex.join(command)
        return str(command.encode(errors="replace").decode())
    except (ValueError, TypeError, AttributeError, RecursionError):
        return "\n".join(_unescaped(found[2]) for found in _COMMAND_IN_CODE.finditer(call.arguments))


def _unescaped(literal: str) -> str:
    return re.sub(r"\\([nt\\\"'`$/])", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), literal)

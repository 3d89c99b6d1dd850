"""A request in no particular protocol, with its history made fit to send again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ogive.core.moves import Json, Tool, ToolCall
from ogive.core.sampling import Sampling
from ogive.core.transcripts import Turn

# Every protocol needs the user to speak last, and some refuse an empty message.
_NOTHING_TO_SAY = "Continue."


@dataclass(frozen=True)
class Exchange:
    """A past move and what it was told. Its calls have distinct ids, and JSON objects for arguments."""

    text: str
    calls: tuple[ToolCall, ...]
    echo: Json
    results: tuple[str, ...]  # One for each call.
    told: str

    def answered(self) -> Iterator[tuple[ToolCall, str]]:
        return zip(self.calls, self.results, strict=True)


@dataclass(frozen=True)
class Conversation:
    prompt: str
    cap: int
    tools: Sequence[Tool] = ()
    history: Sequence[Exchange] = ()
    multi_turn: bool = False  # Whether later requests will repeat this one, so that caching it pays.

    def visible_text(self) -> Iterator[str]:
        """What any server must have read. Old reasoning is left out, since templates drop it."""
        yield self.prompt
        for exchange in self.history:
            yield from (exchange.text, *exchange.results, exchange.told)


@dataclass(frozen=True)
class RequestOptions:
    """What every request of one player has in common."""

    model: str
    cap_field: str
    sampling: Sampling
    routed: bool = False  # Whether a router, and not the model's own host, takes the request.


def history_of(turns: Sequence[Turn]) -> list[Exchange]:
    used: set[str] = set()
    history = []
    for turn in turns:
        move, seen = turn.move, turn.observation
        calls = tuple(_replayable(call, used) for call in move.calls)
        results = (*seen.results, *[""] * len(calls))[: len(calls)]
        told = seen.text if seen.text.strip() else "" if calls else _NOTHING_TO_SAY
        history.append(Exchange(move.text, calls, move.echo or {}, results, told))
    return history


def _replayable(call: ToolCall, used: set[str]) -> ToolCall:
    """Servers fail on the next turn if they are sent back the broken arguments that they passed on."""
    name = call.id or f"call_{len(used)}"
    while name in used:
        name = f"{name}_{len(used)}"
    used.add(name)
    return ToolCall(name, call.name or "unnamed", call.arguments if _is_object(call.arguments) else "{}")


def _is_object(arguments: str) -> bool:
    try:
        value = json.loads(arguments)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()  # Fails on NaN or a lone surrogate.
    except (ValueError, RecursionError):
        return False
    # Servers' parsers give up on deep nesting long before Python's does.
    return isinstance(value, dict) and _depth(value) <= 64


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
    return depth


def encode(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode(
        errors="replace"
    )

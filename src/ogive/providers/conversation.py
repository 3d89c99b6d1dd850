"""A request in no particular protocol, with its history repaired so that servers accept it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ogive.core.moves import Json, Move, Tool, ToolCall, Usage
from ogive.core.sampling import Sampling
from ogive.core.transcripts import Turn
from ogive.providers.model_failures import NOTICE_KEY
from ogive.providers.unparsed_text import holds_reasoning

# Every protocol needs the user to speak last, and some refuse an empty message.
_FILLER_TEXT = "Continue."
_WITHHELD_TEXT = "[The server withheld this reply.]"


@dataclass(frozen=True)
class Exchange:
    """A past move and the response to it. Its calls have distinct ids, and JSON objects for arguments."""

    text: str
    calls: tuple[ToolCall, ...]
    echo: Json
    results: tuple[str, ...]  # One for each call.
    user_text: str
    usage: Usage = field(default_factory=Usage)
    max_reasoning_tokens: int = 0

    def calls_with_results(self) -> Iterator[tuple[ToolCall, str]]:
        return zip(self.calls, self.results, strict=True)


@dataclass(frozen=True)
class Conversation:
    prompt: str
    cap: int
    tools: Sequence[Tool] = ()
    history: Sequence[Exchange] = ()
    multi_turn: bool = False  # Whether later requests will repeat this one, so that caching it pays.


@dataclass(frozen=True)
class RequestOptions:
    """What every request of one player has in common."""

    model: str
    cap_field: str
    sampling: Sampling
    routed: bool = False  # Whether a router, and not the model's own host, takes the request.
    plain_schemas: bool = False  # Whether the server refuses free-form objects in a tool's schema.

    @property
    def names_hosts(self) -> bool:
        """Whether a router has been told which hosts to use."""
        routing = (self.sampling.extra_body or {}).get("provider")
        by_hand = isinstance(routing, dict) and routing.keys() & {"order", "only", "allow_fallbacks"}
        return bool(self.sampling.upstream or by_hand)


def history_of(turns: Sequence[Turn]) -> list[Exchange]:
    used_ids: set[str] = set()
    history = []
    for turn in turns:
        move, observation = turn.move, turn.observation
        calls = tuple(_replayable(call, used_ids) for call in move.calls)
        results = (*observation.results, *[""] * len(calls))[: len(calls)]
        user_text = observation.text if observation.text.strip() else ""
        text, echo = move.text, move.echo or {}
        if NOTICE_KEY in echo:  # A call that the server never made would lack its signature, so it is told.
            user_text = "\n".join(filter(None, (echo[NOTICE_KEY], *results, user_text)))
            text, calls, echo, results = _WITHHELD_TEXT, (), {}, ()
        if not (user_text or calls):
            user_text = _FILLER_TEXT
        history.append(Exchange(text, calls, echo, results, user_text, move.usage, _max_reasoning(move)))
    return history


def _max_reasoning(move: Move) -> int:
    if not (move.reasoning or move.usage.reasoning_tokens or holds_reasoning(move.text)):
        return 0
    return move.usage.output_tokens or len(move.reasoning) + len(move.text)


def _replayable(call: ToolCall, used_ids: set[str]) -> ToolCall:
    """The call with a unique id and valid arguments. Servers fail on the broken ones that they passed on."""
    name = call.id or f"call_{len(used_ids)}"
    while name in used_ids:
        name = f"{name}_{len(used_ids)}"
    used_ids.add(name)
    arguments = call.arguments if _is_object(call.arguments) else "{}"
    return ToolCall(name, call.name or "unnamed", arguments)


def _is_object(arguments: str) -> bool:
    try:
        value = json.loads(arguments)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()  # Fails on NaN or a lone surrogate.
    except (ValueError, RecursionError):
        return False
    # Servers' parsers give up on deep nesting long before Python's does.
    return isinstance(value, dict) and _nests_within(value, 64)


def _nests_within(value: object, levels: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return True
    return levels > 0 and all(_nests_within(each, levels - 1) for each in value)

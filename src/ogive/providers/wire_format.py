"""What each protocol must supply: how to write a request, and how to put a reply together."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ogive.core.moves import Finish, Json, Move, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions

Object: TypeAlias = dict[str, Any]

# What comes of reading JSON that does not follow its protocol.
SHAPE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Merger(ABC):
    """Folds a stream's events into the body that the server would have sent without streaming."""

    def __init__(self) -> None:
        self.closed = False  # Whether the stream's last event has come.
        self.characters = 0
        self.pieces = 0

    @abstractmethod
    def add(self, event: Object) -> None: ...

    @abstractmethod
    def merged(self) -> Object: ...

    def extend(self, target: Object, name: str, piece: str | None) -> None:
        """Lengthen a text field in linear time. `joined` makes it a string again."""
        if not piece:
            return
        if not isinstance(piece, str):
            raise TypeError(f"{name} is not text")
        if not isinstance(target.get(name), _Pieces):
            target[name] = _Pieces([target.get(name) or ""])
        target[name].append(piece)
        self.characters += len(piece)
        self.pieces += 1


class _Pieces(list[str]):
    pass


def joined(target: Object) -> Object:
    return {name: "".join(value) if isinstance(value, _Pieces) else value for name, value in target.items()}


@dataclass(frozen=True)
class Reading:
    move: Move  # Its finish is not yet judged.
    ending: str | None  # The server's word for why it stopped.
    refused: bool = False


class Wire(ABC):
    endings: Mapping[str, Finish]  # Any other is a fault.
    settings: tuple[str, ...]  # The fields of `Sampling` that it sends. Any other is refused.

    @abstractmethod
    def body(self, conversation: Conversation, options: RequestOptions) -> Object: ...

    @abstractmethod
    def replay(self, exchange: Exchange) -> list[Object]:
        """A past move, with its opaque parts unchanged, and what it was told."""

    @abstractmethod
    def merger(self) -> Merger: ...

    @abstractmethod
    def read(self, body: Object) -> Reading: ...

    @abstractmethod
    def usage(self, body: Object) -> Usage: ...


def without_none(values: Json) -> Object:
    return {name: value for name, value in values.items() if value is not None}


def text_of(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError("a field that should be text is not")
    return value or ""


def arguments_of(value: object) -> str:
    """A call's arguments as text. Some servers send an object, and some nothing when there are none."""
    return value if isinstance(value, str) and value else json.dumps(value or {}, ensure_ascii=False)


def count(source: object, *path: str) -> int | None:
    """A token count, or None if what stands there could not be one."""
    for name in path:
        source = source.get(name) if isinstance(source, dict) else None
    if isinstance(source, bool) or not isinstance(source, int | float):
        return None
    return int(source) if 0 <= source < 1e10 else None


def openai_usage(usage: object, read: str, written: str) -> Usage:
    """Counts in OpenAI's layout, where `read` and `written` name the two totals."""
    inputs, outputs = count(usage, read), count(usage, written)
    reasoning = count(usage, f"{written}_details", "reasoning_tokens")
    cached = count(usage, f"{read}_details", "cached_tokens")
    if cached is None:
        cached = count(usage, "prompt_cache_hit_tokens")
    if inputs and outputs is not None:
        # Some servers count reasoning beside the output, and bill for it all the same.
        uncounted = (count(usage, "total_tokens") or 0) - inputs - outputs
        if uncounted > 0:
            outputs, reasoning = outputs + uncounted, reasoning or uncounted
        elif reasoning and reasoning > outputs:
            outputs += reasoning
    return Usage(inputs, outputs, reasoning, cached, count(usage, f"{read}_details", "cache_write_tokens"))

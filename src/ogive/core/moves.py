"""What passes between a player and an episode."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from json import dumps
from typing import Any, TypeAlias

Json: TypeAlias = Mapping[str, Any]
"""An object of plain JSON values: it must come back from storage equal, so lists and not tuples."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json  # A JSON Schema object.


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # As the player wrote them, so possibly not JSON.

    @classmethod
    def of(cls, name: str, /, **arguments: Any) -> "ToolCall":
        """A call made by a script or a person, which needs no id."""
        return cls("", name, dumps(arguments))


@dataclass(frozen=True)
class Usage:
    """Token counts. None is unknown, never zero."""

    input_tokens: int | None = None  # Includes the cached and the cache-written.
    output_tokens: int | None = None  # Includes reasoning.
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Finish(StrEnum):
    COMPLETE = "complete"
    TRUNCATED = "truncated"
    REFUSED = "refused"


@dataclass(frozen=True)
class Move:
    """One reply of a player."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    finish: Finish = Finish.COMPLETE
    usage: Usage = Usage()
    echo: Json | None = None  # The turn in the provider's own form, to send back unchanged.
    model: str = ""  # As the server names it.
    upstream: str = ""  # The host behind a router.
    anomalies: tuple[str, ...] = ()  # Sentences for the card, such as a server's cap below ours.
    waited: float = 0.0  # Seconds of our own throttling and retries, which no clock counts.


@dataclass(frozen=True)
class Observation:
    """All that a player sees of its move's effect."""

    results: tuple[str, ...] = ()  # One for each tool call, in order.
    text: str = ""  # A user message, after any results.

    def as_text(self) -> str:
        return "\n".join(part for part in (*self.results, self.text) if part)

"""What each protocol must supply: how to write a request, and how to put a reply together."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from ogive.core.moves import Finish, Move, Usage
from ogive.providers.conversation import Conversation, Exchange, RequestOptions
from ogive.providers.json_fields import JsonObject, token_count

# Sent in every protocol. Any setting that is neither here nor in a format's `settings` is refused.
COMMON_SETTINGS = ("system", "template", "extra_body")


class StreamMerger(ABC):
    """Folds a stream's events into the body that the server would have sent without streaming."""

    def __init__(self) -> None:
        self.closed = False  # Whether the stream's last event has come.
        self.characters = 0
        self.pieces = 0
        self.repeats = 0  # How many times running the latest piece has come again.
        self._latest = ""

    @abstractmethod
    def add(self, event: JsonObject) -> None: ...

    @abstractmethod
    def merged(self) -> JsonObject: ...

    def extend(self, target: JsonObject, name: str, piece: str | None) -> None:
        """Lengthen a text field in linear time. `join_pieces` makes it a string again."""
        if not piece:
            return
        if not isinstance(piece, str):
            raise TypeError(f"{name} is not text")
        if not isinstance(target.get(name), _Pieces):
            target[name] = _Pieces([target.get(name) or ""])
        target[name].append(piece)
        self.characters += len(piece)
        self.pieces += 1
        self.repeats = self.repeats + 1 if piece.strip() == self._latest else 0
        self._latest = piece.strip()


class _Pieces(list[str]):
    pass


def join_pieces(target: JsonObject) -> JsonObject:
    return {name: "".join(value) if isinstance(value, _Pieces) else value for name, value in target.items()}


@dataclass(frozen=True)
class ParsedReply:
    move: Move  # Its finish is not yet decided.
    ending: str | None  # The server's word for why it stopped.
    refused: bool = False


class WireFormat(ABC):
    endings: Mapping[str, Finish]  # Any other is a fault.
    settings: tuple[str, ...]  # The fields of `Sampling` that `body` sends, beside `COMMON_SETTINGS`.

    @abstractmethod
    def body(self, conversation: Conversation, options: RequestOptions) -> JsonObject: ...

    @abstractmethod
    def with_system(self, body: JsonObject, system: str) -> JsonObject:
        """The body with this system prompt, before any that it has."""

    @abstractmethod
    def replay(self, exchange: Exchange) -> list[JsonObject]:
        """The messages for a past move, with its opaque parts unchanged, and for its results."""

    @abstractmethod
    def merger(self) -> StreamMerger: ...

    @abstractmethod
    def read(self, body: JsonObject) -> ParsedReply: ...

    @abstractmethod
    def usage(self, body: JsonObject) -> Usage: ...


def prepended(text: str, content: object) -> object:
    """Content, which may be absent, text or a list of parts, with this text before it."""
    if isinstance(content, list):
        return [{"type": "text", "text": text}, *content]
    return f"{text}\n\n{content}" if content else text


def openai_usage(usage: object, input_key: str, output_key: str) -> Usage:
    """Counts in OpenAI's layout, where the two keys name the two totals."""
    inputs, outputs = token_count(usage, input_key), token_count(usage, output_key)
    reasoning = token_count(usage, f"{output_key}_details", "reasoning_tokens")
    cached = token_count(usage, f"{input_key}_details", "cached_tokens")
    if cached is None:
        cached = token_count(usage, "prompt_cache_hit_tokens")
    if inputs and outputs is not None:
        # Some servers count reasoning beside the output, and bill for it all the same.
        uncounted = (token_count(usage, "total_tokens") or 0) - inputs - outputs
        if uncounted > 0:
            outputs, reasoning = outputs + uncounted, reasoning or uncounted
        elif reasoning and reasoning > outputs:
            outputs += reasoning
    written = token_count(usage, f"{input_key}_details", "cache_write_tokens")
    return Usage(inputs, outputs, reasoning, cached, written)

"""From a response's bytes to a reply with a typed ending, or to a fault. It does no I/O."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Finish, Move, Usage
from ogive.core.player import Reply
from ogive.core.text import clip, printable
from ogive.providers.anthropic_messages import Messages
from ogive.providers.chat_completions import Chat
from ogive.providers.endpoint import Endpoint
from ogive.providers.faults import MAX_ERROR_BYTES, classify
from ogive.providers.openai_responses import Responses
from ogive.providers.presets import ProtocolName
from ogive.providers.stream_splitter import Framer
from ogive.providers.wire_format import SHAPE_ERRORS, Object, Reading, Wire

WIRES: Mapping[ProtocolName, Wire] = {"chat": Chat(), "responses": Responses(), "messages": Messages()}

STOPPED_SHORT = "The server cut replies well below the token cap: its own limit or its context is smaller."
RAN_OVER = "The server let replies run past the token cap. They count as truncated."
ONLY_REASONING = "Some finished replies held only reasoning. The server may be filing answers under it."

_DECODER = json.JSONDecoder(strict=False)
_CALL_ENDINGS = ("tool_calls", "tool_use")


class ResponseReader:
    """Reads one successful response to a request with this cap, whoever wrote the request.

    `feed` it each chunk until it is `done` or the body ends, then ask for the `reply`. Both raise Fault.
    """

    def __init__(self, endpoint: Endpoint, cap: int) -> None:
        self._endpoint, self._cap = endpoint, cap
        self._wire = WIRES[endpoint.preset.protocol]
        self._framer, self._merger = Framer(), self._wire.merger()
        self._whole: Object | None = None
        self._opening = b""
        self._bytes = 0
        self._events = 0
        # Far beyond anything that fits the cap, so that only a server which ignores it gets here.
        self._most_characters = 32 * cap + 1_000_000
        self._most_pieces = 4 * cap + 20_000

    @property
    def done(self) -> bool:
        return self._merger.closed or self._runaway

    @property
    def progress(self) -> int:
        """Grows as the model writes, and not with signs of life alone."""
        return self._merger.pieces

    @property
    def _runaway(self) -> bool:
        return self._merger.characters > self._most_characters or self._merger.pieces > self._most_pieces

    def feed(self, chunk: bytes) -> None:
        if self.done:
            return
        if self._bytes < MAX_ERROR_BYTES:
            self._opening += chunk
        self._bytes += len(chunk)
        self._take(self._framer.feed(chunk))
        if self._framer.unfinished > 8 * self._most_characters or self._bytes > 600 * self._most_pieces:
            raise self.fault(
                "The response was cut off: it was far too large for any reply.", FaultKind.REJECTED
            )

    def reply(self) -> Reply:
        if not self.done:
            self._take(self._framer.close())
        if not self._events:
            raise self.fault("The server answered with no reply in its body.")
        with self._expecting_shape():
            body, raw = self._cleaned(self._body())
            reading = self._wire.read(body)
            move = self._judged(reading, _credible(self._wire.usage(body), reading.move))
        return Reply(move, clip(raw, 2 * self._most_characters))

    def fault(self, message: str, kind: FaultKind = FaultKind.TRANSIENT) -> Fault:
        """A fault that keeps whatever had arrived."""
        fault = Fault(clip(printable(self._endpoint.redactor.error(message)), 600), kind)
        try:
            body, raw = self._cleaned(self._body())
            ended = self._whole is not None or self._merger.closed
            usage = self._wire.usage(body)
            # A running count of output says nothing of what was written, and billed, after the break.
            fault.usage = Usage() if not usage.input_tokens else usage if ended else Usage(usage.input_tokens)
        except SHAPE_ERRORS:
            raw = ""
        if not (raw and self._events):
            raw = self._opening.decode(errors="replace")
        fault.raw = clip(self._endpoint.redactor.error(raw), self._most_characters)
        return fault

    def _body(self) -> Object:
        return self._merger.merged() if self._whole is None else self._whole

    def _take(self, documents: list[bytes]) -> None:
        with self._expecting_shape():
            for document in documents:
                if document == b"[DONE]":
                    self._merger.closed |= self._endpoint.preset.protocol == "chat"
                elif not self.done:
                    self._add(_DECODER.decode(document.decode(errors="replace")))

    def _add(self, event: Object | list[Object]) -> None:
        event = event[0] if isinstance(event, list) else event
        error = _error_in(event)
        if self._framer.plain:
            self._whole = event
        elif not error or "usage" in event or "response" in event:
            self._merger.add(event)
        self._events += 1
        if error:
            fault = classify(self._endpoint, 200, {}, json.dumps({"error": error}))
            fault.usage = self.fault("").usage
            raise fault

    @contextmanager
    def _expecting_shape(self) -> Iterator[None]:
        try:
            yield
        except SHAPE_ERRORS as error:
            protocol = self._endpoint.preset.protocol
            raise self.fault(f"The server's reply does not follow the {protocol} protocol: {error}") from None

    def _cleaned(self, body: Object) -> tuple[Object, str]:
        """Without keys, lone surrogates or NaN, none of which can be stored. Events may have split them."""
        sent = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        raw = self._endpoint.redactor.reply(
            sent.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        if raw != sent or "NaN" in raw or "Infinity" in raw:
            body = json.loads(raw, parse_constant=lambda _: None)
        return body, raw

    def _judged(self, reading: Reading, usage: Usage) -> Move:
        move = replace(reading.move, usage=usage)
        if self._runaway or _characters(move) > self._most_characters:
            return self._cut_off(move)
        finish = self._finish(reading, usage)
        return replace(move, finish=finish, anomalies=tuple(self._anomalies(move, finish)))

    def _cut_off(self, move: Move) -> Move:
        most = self._most_characters
        return Move(
            move.text[:most],
            reasoning=move.reasoning[:most],
            finish=Finish.TRUNCATED,
            usage=move.usage if self._whole is not None else Usage(move.usage.input_tokens),
            model=move.model,
            upstream=move.upstream,
            anomalies=(RAN_OVER,),
        )

    def _finish(self, reading: Reading, usage: Usage) -> Finish:
        if not reading.ending:
            raise self.fault("The reply ended without saying that it had finished.")
        finish = self._wire.endings.get(reading.ending)
        if finish is None:
            raise self.fault(f"The reply ended for the reason {reading.ending!r}, which is not a finish.")
        if reading.refused or finish is Finish.REFUSED:
            return Finish.REFUSED
        # Some servers label a reply that hit the cap as finished.
        if finish is Finish.TRUNCATED or (usage.output_tokens or 0) >= self._cap:
            return Finish.TRUNCATED
        if reading.ending in _CALL_ENDINGS and not reading.move.calls:
            raise self.fault("The reply ended in a tool call that the server did not pass on.")
        return finish

    def _anomalies(self, move: Move, finish: Finish) -> Iterator[str]:
        written = move.usage.output_tokens
        if written is not None and finish is Finish.TRUNCATED and written < 0.9 * self._cap - 8:
            yield STOPPED_SHORT
        if written is not None and written > 1.1 * self._cap + 8:
            yield RAN_OVER
        if finish is Finish.COMPLETE and move.reasoning.strip() and not (move.text.strip() or move.calls):
            yield ONLY_REASONING


def _error_in(event: Object) -> object:
    """Errors come beside the choices, inside one, inside a failed response, or as an event of their own."""
    holders = (event, event.get("response") or {}, *(event.get("choices") or ()))
    for holder in holders:
        if error := holder.get("error"):
            return error
    return event if "error" in (event.get("type"), event.get("object")) else None


def _characters(move: Move) -> int:
    return len(move.text) + len(move.reasoning) + sum(len(call.arguments) for call in move.calls)


def _credible(usage: Usage, move: Move) -> Usage:
    """Servers that do not count send zeros. No prompt is empty, and no text is free."""
    if not usage.input_tokens:
        usage = replace(usage, input_tokens=None, cached_tokens=None, cache_write_tokens=None)
    if not usage.output_tokens and (_characters(move) or usage.input_tokens is None):
        usage = replace(usage, output_tokens=None, reasoning_tokens=None)
    return usage

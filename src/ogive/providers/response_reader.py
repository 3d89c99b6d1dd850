"""From a response's bytes to a reply with a typed ending, or to a fault. It does no I/O."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ogive.core.anomalies import CONTEXT_FULL, ONLY_REASONING, RAN_OVER, STOPPED_SHORT
from ogive.core.errors import Fault, FaultKind
from ogive.core.moves import Finish, Move, Usage
from ogive.core.player import Reply
from ogive.core.text import clip, printable
from ogive.providers.anthropic_messages import AnthropicMessages
from ogive.providers.chat_completions import ChatCompletions
from ogive.providers.endpoint import Endpoint
from ogive.providers.faults import MAX_ERROR_BYTES, classify
from ogive.providers.json_fields import SHAPE_ERRORS, JsonObject
from ogive.providers.model_failures import ModelFailure, Reason
from ogive.providers.openai_responses import OpenAIResponses
from ogive.providers.presets import ProtocolName
from ogive.providers.stream_splitter import StreamSplitter
from ogive.providers.wire_format import ParsedReply, WireFormat

WIRE_FORMATS: Mapping[ProtocolName, WireFormat] = {
    "chat": ChatCompletions(),
    "responses": OpenAIResponses(),
    "messages": AnthropicMessages(),
}


_TOO_LARGE = "The response was cut off: it was far too large for any reply."
_DECODER = json.JSONDecoder(strict=False)
_CALL_ENDINGS = ("tool_calls", "tool_use")
_FAILURE_ENDINGS = {
    **dict.fromkeys(("function_call_filter", "malformed_function_call"), Reason.BROKEN_CALL),
    "repetition": Reason.REPETITION,
}
_OLLAMA_REPEAT_LIMIT = 30  # After this many repeats of a token, it ends the stream and gives no reason.


class ResponseReader:
    """Reads one successful response to a request with this cap, whoever wrote the request.

    `feed` it each chunk until it is `done` or the body ends, then ask for the `reply`. Both raise Fault.
    """

    def __init__(self, endpoint: Endpoint, cap: int) -> None:
        self._endpoint, self._cap = endpoint, cap
        self._wire = WIRE_FORMATS[endpoint.preset.protocol]
        self._splitter, self._merger = StreamSplitter(), self._wire.merger()
        self._plain_body: JsonObject | None = None
        self._first_bytes = b""
        self._bytes = 0
        self._events = 0
        # Far beyond anything that fits the cap, so that only a server which ignores it gets here.
        self._max_characters = 32 * cap + 1_000_000
        self._max_pieces = 4 * cap + 20_000

    @property
    def done(self) -> bool:
        return self._merger.closed or self._over_limit

    @property
    def progress(self) -> int:
        """A count that grows as the model writes, and not with keep-alives alone."""
        return self._merger.pieces

    @property
    def _over_limit(self) -> bool:
        return self._merger.characters > self._max_characters or self._merger.pieces > self._max_pieces

    def feed(self, chunk: bytes) -> None:
        if self.done:
            return
        if self._bytes < MAX_ERROR_BYTES:
            self._first_bytes += chunk
        self._bytes += len(chunk)
        self._add_all(self._splitter.feed(chunk))
        if self._splitter.buffered_bytes > 8 * self._max_characters or self._bytes > 600 * self._max_pieces:
            raise self.fault(_TOO_LARGE, FaultKind.REJECTED)

    def reply(self) -> Reply:
        if not self.done:
            self._add_all(self._splitter.close())
        if not self._events:
            raise self.fault("The server answered with no reply in its body.")
        with self._shape_errors_as_faults():
            body, raw = self._cleaned(self._body())
            parsed = self._wire.read(body)
            move = self._final_move(parsed, _plausible_usage(self._wire.usage(body), parsed.move))
        return Reply(move, clip(raw, 2 * self._max_characters))

    def fault(self, message: str, kind: FaultKind = FaultKind.TRANSIENT) -> Fault:
        """A fault that keeps whatever had arrived."""
        fault = Fault(clip(printable(self._endpoint.redactor.error(message)), 600), kind)
        try:
            body, raw = self._cleaned(self._body())
            usage = self._wire.usage(body)
            if usage.input_tokens:
                ended = self._plain_body is not None or self._merger.closed
                # A running count of output says nothing of what was written, and billed, after the break.
                fault.usage = usage if ended else Usage(usage.input_tokens)
        except SHAPE_ERRORS:
            raw = ""
        if not (raw and self._events):
            raw = self._first_bytes.decode(errors="replace")
        fault.raw = clip(self._endpoint.redactor.error(raw), self._max_characters)
        return fault

    def _body(self) -> JsonObject:
        return self._merger.merged() if self._plain_body is None else self._plain_body

    def _add_all(self, documents: list[bytes]) -> None:
        with self._shape_errors_as_faults():
            for document in documents:
                if document == b"[DONE]":
                    if self._endpoint.preset.protocol == "chat":
                        self._merger.closed = True
                elif not self.done:
                    self._add(_DECODER.decode(document.decode(errors="replace")))

    def _add(self, event: JsonObject | list[JsonObject]) -> None:
        event = event[0] if isinstance(event, list) else event
        error = _error_in(event)
        if self._splitter.plain_json:
            self._plain_body = event
        elif not error or "usage" in event or "response" in event:
            self._merger.add(event)
        self._events += 1
        if error:
            fault = classify(self._endpoint, 200, {}, json.dumps({"error": error}))
            fault.usage = self.fault("").usage
            raise fault

    @contextmanager
    def _shape_errors_as_faults(self) -> Iterator[None]:
        try:
            yield
        except SHAPE_ERRORS as error:
            protocol = self._endpoint.preset.protocol
            raise self.fault(f"The server's reply does not follow the {protocol} protocol: {error}") from None

    def _cleaned(self, body: JsonObject) -> tuple[JsonObject, str]:
        """The body and its text, without keys, lone surrogates or NaN. Events may have split them."""
        sent = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        storable = sent.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        raw = self._endpoint.redactor.reply(storable)
        if raw != sent or "NaN" in raw or "Infinity" in raw:
            body = json.loads(raw, parse_constant=lambda _: None)
        return body, raw

    def _final_move(self, parsed: ParsedReply, usage: Usage) -> Move:
        move = replace(parsed.move, usage=usage)
        if self._over_limit or _characters(move) > self._max_characters:
            return self._cut_off(move)
        finish = self._finish(parsed, usage)
        return replace(move, finish=finish, anomalies=tuple(self._anomalies(move, finish)))

    def _cut_off(self, move: Move) -> Move:
        return Move(
            move.text[: self._max_characters],
            reasoning=move.reasoning[: self._max_characters],
            finish=Finish.TRUNCATED,
            usage=move.usage if self._plain_body is not None else Usage(move.usage.input_tokens),
            model=move.model,
            upstream=move.upstream,
            anomalies=(RAN_OVER,),
        )

    def _finish(self, parsed: ParsedReply, usage: Usage) -> Finish:
        if parsed.ending in _FAILURE_ENDINGS:
            raise ModelFailure(_FAILURE_ENDINGS[parsed.ending], self.fault(f"It ended in {parsed.ending}."))
        if not parsed.ending and self._merger.repeats >= _OLLAMA_REPEAT_LIMIT:
            raise ModelFailure(Reason.REPETITION, self.fault("It ended in repetition."))
        if not parsed.ending:
            raise self.fault("The reply ended without saying that it had finished.")
        finish = self._wire.endings.get(parsed.ending)
        if finish is None:
            raise self.fault(f"The reply ended for the reason {parsed.ending!r}, which is not a finish.")
        if parsed.refused or finish is Finish.REFUSED:
            return Finish.REFUSED
        # Some servers label a reply that hit the cap as finished.
        if finish is Finish.TRUNCATED or (usage.output_tokens or 0) >= self._cap:
            return Finish.TRUNCATED
        if parsed.ending in _CALL_ENDINGS and not parsed.move.calls:
            raise self.fault("The reply ended in a tool call that the server did not pass on.")
        return finish

    def _anomalies(self, move: Move, finish: Finish) -> Iterator[str]:
        written = move.usage.output_tokens
        if written is not None and finish is Finish.TRUNCATED and written < 0.9 * self._cap - 8:
            yield STOPPED_SHORT
            if _fills_a_context(move.usage):
                yield CONTEXT_FULL
        if written is not None and written > 1.1 * self._cap + 8:
            yield RAN_OVER
        if finish is Finish.COMPLETE and move.reasoning.strip() and not (move.text.strip() or move.calls):
            yield ONLY_REASONING


def _error_in(event: JsonObject) -> object:
    """The event's error: beside the choices, inside one, inside a failed response, or the event itself."""
    for holder in (event, event.get("response") or {}, *(event.get("choices") or ())):
        if holder.get("error"):
            return holder["error"]
    return event if "error" in (event.get("type"), event.get("object")) else None


def _fills_a_context(usage: Usage) -> bool:
    """Whether input and output add up to a context's size, which is nearly always a multiple of 1,024."""
    if not usage.input_tokens or not usage.output_tokens or usage.output_tokens % 1024 == 0:
        return False
    return (usage.input_tokens + usage.output_tokens + 2) % 1024 <= 4


def _characters(move: Move) -> int:
    return len(move.text) + len(move.reasoning) + sum(len(call.arguments) for call in move.calls)


def _plausible_usage(usage: Usage, move: Move) -> Usage:
    """The usage with impossible zeros made unknown. Servers that do not count send zeros."""
    if not usage.input_tokens:
        usage = replace(usage, input_tokens=None, cached_tokens=None, cache_write_tokens=None)
    if not usage.output_tokens and (_characters(move) or usage.input_tokens is None):
        usage = replace(usage, output_tokens=None, reasoning_tokens=None)
    return usage

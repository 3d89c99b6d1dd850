"""The HTTP server that an agent calls in place of its provider. It only queues the requests."""

import asyncio
import contextlib
from collections.abc import Collection
from dataclasses import dataclass, field

import h11

from ogive.core.text import clip, printable
from ogive.players.agent.paths import PORT
from ogive.players.agent.request_checks import RequestRefused
from ogive.players.agent.requests import AgentRequest
from ogive.providers.json_fields import encode
from ogive.providers.presets import ProtocolName
from ogive.sandbox import MB, Service

_ROUTES = {"chat": b"/v1/chat/completions", "responses": b"/v1/responses", "messages": b"/v1/messages"}
_TOKEN_COUNT_ROUTES = (b"/v1/messages/count_tokens", b"/v1/responses/input_tokens")
_MAX_BYTES = 32 * MB
_MAX_CONNECTIONS = 16


@dataclass(frozen=True)
class HttpResponse:
    body: bytes
    status: int = 200

    @classmethod
    def error(cls, status: int, message: str, code: str = "invalid_request_error") -> "HttpResponse":
        """An error in a form that clients of all three protocols can read."""
        error = {"type": "invalid_request_error", "code": code, "message": message}
        return cls(encode({"type": "error", "error": error}), status)


@dataclass(frozen=True)
class PendingRequest:
    """A request whose connection is held open until it has its answer."""

    request: AgentRequest
    connection: asyncio.StreamReader
    answer: asyncio.Future[HttpResponse] = field(default_factory=asyncio.Future)

    @property
    def abandoned(self) -> bool:
        return self.answer.done() or self.connection.at_eof()

    def reply(self, answer: HttpResponse) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)


class Proxy:
    def __init__(self, protocol: ProtocolName, allowed: Collection[str]) -> None:
        self.requests = asyncio.Queue[PendingRequest]()
        self.refusal = ""  # The latest.
        self.service = Service(self._serve, PORT, max_connections=_MAX_CONNECTIONS)
        self._protocol = protocol
        self._allowed = allowed

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serve one request and close, so that idle connections never use up the limit."""
        http = h11.Connection(h11.SERVER)
        with contextlib.suppress(h11.ProtocolError):
            request, body = await _receive(http, reader, writer)
            answer = await self._answer(request, body, reader)
            kind = "application/json" if answer.body.lstrip().startswith(b"{") else "text/event-stream"
            headers = {"Content-Type": kind, "Content-Length": str(len(answer.body)), "Connection": "close"}
            writer.write(http.send(h11.Response(status_code=answer.status, headers=list(headers.items()))))
            if request.method != b"HEAD":
                writer.write(http.send(h11.Data(answer.body)))
            await writer.drain()

    async def _answer(
        self, request: h11.Request, body: bytes, connection: asyncio.StreamReader
    ) -> HttpResponse:
        route, path = _ROUTES[self._protocol], request.target.partition(b"?")[0]
        if path in _TOKEN_COUNT_ROUTES:
            return HttpResponse(encode({"input_tokens": len(body) // 4 + 1}))
        if (request.method, path) != (b"POST", route):
            return HttpResponse.error(404, f"Only POST {route.decode()} is served here.")
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        try:
            if len(body) > _MAX_BYTES:
                raise RequestRefused(f"more than {_MAX_BYTES // MB} MB")
            parsed = await asyncio.to_thread(AgentRequest.read, body, headers, self._protocol, self._allowed)
        except RequestRefused as refusal:
            what = clip(printable(str(refusal)), 120)
            self.refusal = f"A request of the agent's was refused: it has {what}, so its cost has no bound."
            return HttpResponse.error(400, self.refusal)
        pending = PendingRequest(parsed, connection)
        self.requests.put_nowait(pending)
        return await pending.answer


async def _receive(
    http: h11.Connection, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[h11.Request, bytes]:
    """A request and its body. Of a body that is too long, only enough is kept to tell that it is."""
    request, body = None, bytearray()
    while True:
        event = http.next_event()
        match event:
            case h11.Request():
                request = event
            case h11.Data():
                body += event.data[: _MAX_BYTES + 1 - len(body)]
            case h11.EndOfMessage() if request:
                return request, bytes(body)
            case h11.NEED_DATA:
                if http.they_are_waiting_for_100_continue:
                    writer.write(http.send(h11.InformationalResponse(status_code=100, headers=[])))
                http.receive_data(await reader.read(1 << 16))
            case _:
                raise EOFError

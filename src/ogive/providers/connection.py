"""One attempt at a call: bytes out, bytes back, and no retries."""

import asyncio
import math
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.player import Reply
from ogive.providers.endpoint import Endpoint
from ogive.providers.faults import MAX_ERROR_BYTES, causes_of, classify
from ogive.providers.response_reader import ResponseReader

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

_IDLE_SECONDS = 900
_IDLE_VARIABLE = "OGIVE_IDLE_SECONDS"
_MAX_KEEPALIVE_PERIODS = 4  # For how many idle timeouts a server may send keep-alives and no text.
_ERROR_BODY_SECONDS = 60
_METADATA_SECONDS = 10


class Connection:
    """Calls one endpoint. The HTTP client is imported, and built, at the first call."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._idle = _idle_seconds()
        self._session: ClientSession | None = None
        self._default_headers: dict[str, str] = {}

    def import_client(self) -> None:
        """Import it now, so that a timed first call does not wait for it."""
        import_module("ogive.providers.http_client")

    async def call(
        self, body: bytes, cap: int, headers: Mapping[str, str] | None = None, sink: bytearray | None = None
    ) -> Reply:
        """Send a request and read its reply, whose bytes are added to `sink`. Raises Fault."""
        import aiohttp

        reader = ResponseReader(self.endpoint, cap)
        try:
            response = await self._send("POST", self.endpoint.base_url + self.endpoint.route, body, headers)
        except Fault:
            raise
        except Exception as error:
            raise self._send_fault(error, reader) from None
        try:
            await self._raise_for_status(response)
            await self._read(response, reader, sink)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            if not reader.done:
                raise reader.fault(f"The reply broke off: {self._cause(error)}") from None
        finally:
            response.release()
        return reader.reply()

    async def get_json(self, url: str) -> Any:
        """What the server says at another of its addresses, or None for any failure."""
        with suppress(Exception):
            async with asyncio.timeout(_METADATA_SECONDS), await self._send("GET", url) as response:
                return await response.json(content_type=None) if response.status == 200 else None
        return None

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _send(
        self, method: str, url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> "ClientResponse":
        session = self._session or self._connect()
        sent = self._headers_with(headers or {})
        response = await session.request(
            method, url, data=body, headers=sent, params=self.endpoint.query, allow_redirects=False
        )
        # llama.cpp promises to keep a connection open, but closes it after a stream. A call sent on it fails.
        if response.headers.get("server") == "llama.cpp":
            self._default_headers["connection"] = "close"
        return response

    def _connect(self) -> "ClientSession":
        from ogive.providers.http_client import default_headers, open_session

        try:
            self._session = open_session(self.endpoint, self._idle)
        except (ValueError, OSError) as error:
            raise self._unusable(str(error)) from None
        self._default_headers = default_headers(self.endpoint)
        return self._session

    def _headers_with(self, agents: Mapping[str, str]) -> dict[str, str]:
        """An agent's headers list the features that its body uses, so the user's add to them."""
        own = self.endpoint.headers
        both = {name: f"{agents[name]},{own[name]}" for name in agents if name in own}
        return {**self._default_headers, **agents, **own, **both}

    async def _raise_for_status(self, response: "ClientResponse") -> None:
        if 200 <= response.status < 300:
            return
        body = b""
        with suppress(Exception):  # The status alone is enough to go on.
            async with asyncio.timeout(_ERROR_BODY_SECONDS):
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > 2 * MAX_ERROR_BYTES:
                        break
        raise classify(self.endpoint, response.status, response.headers, body.decode(errors="replace"))

    async def _read(self, response: "ClientResponse", reader: ResponseReader, sink: bytearray | None) -> None:
        progress, progressed_at = 0, time.monotonic()
        async for chunk in response.content.iter_any():
            reader.feed(chunk)
            if sink is not None:
                sink += chunk
            if reader.done:
                break
            if reader.progress > progress:
                progress, progressed_at = reader.progress, time.monotonic()
            elif time.monotonic() - progressed_at > _MAX_KEEPALIVE_PERIODS * self._idle:
                raise reader.fault("The server kept the connection alive, but the reply never came.")
        if response.content.at_eof():
            return
        # Reading to the end lets the connection be used again, but is not worth waiting for.
        with suppress(TimeoutError):
            async with asyncio.timeout(0.25):
                async for _ in response.content.iter_any():
                    await asyncio.sleep(0)

    def _send_fault(self, error: BaseException, reader: ResponseReader) -> Fault:
        import aiohttp

        if isinstance(error, aiohttp.InvalidURL):  # Its text would repeat a proxy's password.
            return self._unusable("its address, or its proxy's, is malformed")
        if isinstance(error, ValueError) and not isinstance(error, aiohttp.ClientError):
            return self._unusable(str(error))
        if isinstance(error, aiohttp.ClientHttpProxyError):
            message = f"The proxy refused to connect to {self.endpoint.public_url}: HTTP {error.status}."
            may_pass = error.status in (408, 429) or error.status >= 500
            return Fault(message, FaultKind.TRANSIENT if may_pass else FaultKind.FATAL, free=True)
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            kind = FaultKind.FATAL if isinstance(error, aiohttp.ClientSSLError) else FaultKind.TRANSIENT
            reason = self.endpoint.redactor.error(str(error))
            return Fault(f"Could not reach {self.endpoint.public_url}: {reason}", kind, free=True)
        return reader.fault(f"No answer from {self.endpoint.public_url}: {self._cause(error)}")

    def _unusable(self, reason: str) -> Fault:
        fix = "Check the address, and any proxy or certificate variables in the environment."
        message = f"{self.endpoint.public_url} cannot be used: {reason}. {fix}"
        return Fault(self.endpoint.redactor.error(message), FaultKind.FATAL, free=True)

    def _cause(self, error: BaseException) -> str:
        import aiohttp

        causes = list(causes_of(error))
        if any(isinstance(cause, aiohttp.ClientPayloadError) for cause in causes):
            return "the connection was lost."
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return f"nothing came for {self._idle:g} seconds. Set {_IDLE_VARIABLE} to wait longer."
        return str(causes[-1]) or type(causes[-1]).__name__


def _idle_seconds() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get(_IDLE_VARIABLE) or _IDLE_SECONDS)
        if 0 < seconds < math.inf:
            return seconds
    raise UsageError(f"{_IDLE_VARIABLE} is not a positive number of seconds. Correct it, or unset it.")

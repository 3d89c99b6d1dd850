"""One attempt at a call, through the maker's SDK: bytes out, bytes back, and no retries."""

import asyncio
import math
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.player import Reply
from ogive.providers.endpoint import Endpoint
from ogive.providers.faults import MAX_ERROR_BYTES, causes_of, classify
from ogive.providers.response_reader import ResponseReader

if TYPE_CHECKING:
    from ssl import SSLContext

    from httpx2 import Response

_CONNECT_SECONDS = 60  # A busy machine with hundreds of calls in flight needs far more than the SDKs' 5.
_IDLE_SECONDS = 900
_IDLE_VARIABLE = "OGIVE_IDLE_SECONDS"
_MAX_KEEPALIVE_PERIODS = 4  # For how many idle timeouts a server may send keep-alives and no text.
_MAX_CONNECTIONS = 8192
_METADATA_SECONDS = 10


class Connection:
    """The HTTP client of one endpoint. The SDK is imported, and its client built, at the first call."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._idle = _idle_seconds()
        self._sdk: Any = None
        self._client: Any = None
        self._headers: dict[str, Any] = {}

    def import_sdk(self) -> None:
        """Import the SDK now, so that a timed first call does not wait for it."""
        import_module("anthropic" if self.endpoint.preset.protocol == "messages" else "openai")

    async def call(
        self, body: bytes, cap: int, headers: Mapping[str, str] | None = None, sink: bytearray | None = None
    ) -> Reply:
        """Send a request and read its reply, whose bytes are added to `sink`. Raises Fault."""
        import aiohttp
        import httpx2

        try:
            client = self._client or self._connect()
        except (httpx2.InvalidURL, ValueError, OSError) as error:
            fix = "Check the address, and any proxy or certificate variables in the environment."
            message = f"{self.endpoint.public_url} cannot be used: {error}. {fix}"
            raise Fault(self.endpoint.redactor.error(message), FaultKind.FATAL, free=True) from None
        reader = ResponseReader(self.endpoint, cap)
        options = {"headers": self._headers_with(headers or {}), "params": self.endpoint.query}
        try:
            response = await client.post(
                self.endpoint.route, cast_to=httpx2.Response, content=body, options=options, stream=True
            )
        except Exception as error:
            raise self._send_fault(error, reader) from None
        http_errors = httpx2.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError
        try:
            await self._read(response, reader, sink)
        except (*http_errors, self._sdk.APIError, TimeoutError, ConnectionError) as error:
            if not reader.done:
                raise reader.fault(f"The reply broke off: {self._cause(error)}") from None
        finally:
            await response.aclose()
        return reader.reply()

    async def get_json(self, url: str) -> Any:
        """What the server says at another of its addresses, or None for any failure."""
        with suppress(Exception):
            client = self._client or self._connect()
            options = {"headers": self._headers, "params": self.endpoint.query}
            async with asyncio.timeout(_METADATA_SECONDS):
                return await client.get(url, cast_to=object, options=options)
        return None

    def _headers_with(self, agents: Mapping[str, str]) -> dict[str, Any]:
        """An agent's headers list the features that its body uses, so the user's add to them."""
        both = {
            name: f"{agents[name]},{self._headers[name]}" for name in agents if name in self.endpoint.headers
        }
        return {**agents, **self._headers, **both}

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _read(self, response: "Response", reader: ResponseReader, sink: bytearray | None) -> None:
        progress, progressed_at = 0, time.monotonic()
        chunks = response.aiter_bytes()
        async for chunk in chunks:
            reader.feed(chunk)
            if sink is not None:
                sink += chunk
            if reader.done:
                break
            if reader.progress > progress:
                progress, progressed_at = reader.progress, time.monotonic()
            elif time.monotonic() - progressed_at > _MAX_KEEPALIVE_PERIODS * self._idle:
                raise reader.fault("The server kept the connection alive, but the reply never came.")
        # Reading to the end lets the connection be used again, but is not worth waiting for.
        with suppress(TimeoutError):
            async with asyncio.timeout(0.25):
                async for _ in chunks:
                    await asyncio.sleep(0)

    def _connect(self) -> Any:
        import httpx2

        _allow_many_sockets()
        transport = {
            "timeout": httpx2.Timeout(self._idle, connect=_CONNECT_SECONDS, pool=None),
            # Shorter than the five seconds after which common servers drop an idle connection.
            "limits": httpx2.Limits(max_connections=_MAX_CONNECTIONS, keepalive_expiry=4),
            "follow_redirects": False,
            "verify": _certificates(),
            "event_hooks": {"response": [self._raise_for_status]},
        }
        self._sdk, self._client = _sdk_and_client(self.endpoint, transport)
        own = self.endpoint.headers
        unwanted = [*_environment_headers(self.endpoint), "Authorization"]
        omitted = {name: self._sdk.omit for name in unwanted if name.lower() not in own}
        self._headers = {**omitted, "Accept-Encoding": "identity", **own}
        return self._client

    async def _raise_for_status(self, response: "Response") -> None:
        """Raise the Fault for an error status. This runs before the SDK, which would read an endless body."""
        if response.is_success:
            return
        body = b""
        with suppress(Exception):  # The status alone is enough to go on.
            async with asyncio.timeout(_CONNECT_SECONDS):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > 2 * MAX_ERROR_BYTES:
                        break
        raise classify(self.endpoint, response.status_code, response.headers, body.decode(errors="replace"))

    def _send_fault(self, error: BaseException, reader: ResponseReader) -> Fault:
        import aiohttp

        for cause in causes_of(error):
            if isinstance(cause, Fault):
                return cause
            if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
                kind = FaultKind.FATAL if isinstance(cause, aiohttp.ClientSSLError) else FaultKind.TRANSIENT
                reason = self.endpoint.redactor.error(str(cause))
                return Fault(f"Could not reach {self.endpoint.public_url}: {reason}", kind, free=True)
        return reader.fault(f"No answer from {self.endpoint.public_url}: {self._cause(error)}")

    def _cause(self, error: BaseException) -> str:
        import aiohttp

        causes = list(causes_of(error))
        if any(isinstance(cause, aiohttp.ClientPayloadError) for cause in causes):
            return "the connection was lost."
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return f"nothing came for {self._idle:g} seconds. Set {_IDLE_VARIABLE} to wait longer."
        return str(causes[-1]) or type(causes[-1]).__name__


def _sdk_and_client(endpoint: Endpoint, transport: dict[str, Any]) -> tuple[ModuleType, Any]:
    # The key travels in a header of each request. The placeholder stops an SDK from finding one of its own.
    options: dict[str, Any] = {"api_key": "unused", "base_url": endpoint.base_url, "max_retries": 0}
    if endpoint.preset.protocol == "messages":
        import anthropic

        http = anthropic.DefaultAioHttpClient(**transport)
        return anthropic, anthropic.AsyncAnthropic(**options, http_client=http, open_telemetry=False)
    import openai

    return openai, openai.AsyncOpenAI(**options, http_client=openai.DefaultAioHttpClient(**transport))


def _environment_headers(endpoint: Endpoint) -> list[str]:
    """The headers that SDKs take from the environment. They may hold a secret or an unrecorded setting."""
    maker = "ANTHROPIC" if endpoint.preset.protocol == "messages" else "OPENAI"
    lines = os.environ.get(f"{maker}_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    if endpoint.preset.protocol == "chat":
        names += ["OpenAI-Organization", "OpenAI-Project"]
    return [name for name in names if name.lower() != "authorization"]


@cache
def _certificates() -> "SSLContext":
    """The trusted certificates. They are slow to load, so all players share them."""
    import httpx2

    return httpx2.create_ssl_context()


def _allow_many_sockets() -> None:
    """Raise the limit on open files. Shells start with 256 or 1,024, and each call in flight needs one."""
    try:
        import resource
    except ImportError:  # Windows has no such limit.
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _MAX_CONNECTIONS:
        wanted = _MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(_MAX_CONNECTIONS, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _idle_seconds() -> float:
    with suppress(ValueError):
        seconds = float(os.environ.get(_IDLE_VARIABLE) or _IDLE_SECONDS)
        if 0 < seconds < math.inf:
            return seconds
    raise UsageError(f"{_IDLE_VARIABLE} is not a positive number of seconds. Correct it, or unset it.")

"""One attempt at a call, through the maker's SDK: bytes out, bytes back, and no retries."""

import asyncio
import math
import os
import resource
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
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
_THINKING_PATIENCE = 4  # How many idle times a server may send signs of life and no text.
_MAX_CONNECTIONS = 8192


class Connection:
    """The SDK is imported, and its client built, at the first call."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._idle = _idle_seconds()
        self._sdk: Any = None
        self._client: Any = None
        self._headers: dict[str, Any] = {}

    def import_sdk(self) -> None:
        """Ahead of a first call that is timed."""
        import_module("anthropic" if self.endpoint.preset.protocol == "messages" else "openai")

    async def call(
        self, body: bytes, cap: int, headers: Mapping[str, str] | None = None, heard: bytearray | None = None
    ) -> Reply:
        reader = ResponseReader(self.endpoint, cap)
        async with self.post(body, reader, headers) as response:
            await self._read(response, reader, heard)
        return reader.reply()

    @asynccontextmanager
    async def post(
        self, body: bytes, reader: ResponseReader, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator["Response"]:
        """A successful response, still unread. Trouble on the way, or while reading it, is a Fault."""
        import aiohttp
        import httpx2

        try:
            client = self._client or self._connect()
        except (httpx2.InvalidURL, ValueError, OSError) as error:
            cure = "Check the address, and any proxy or certificate variables in the environment."
            message = self.endpoint.redactor.error(f"{self.endpoint.shown} cannot be used: {error}. {cure}")
            raise Fault(message, FaultKind.FATAL, free=True) from None
        options = {"headers": {**(headers or {}), **self._headers}, "params": self.endpoint.query}
        try:
            response = await client.post(
                self.endpoint.route, cast_to=httpx2.Response, content=body, options=options, stream=True
            )
        except Exception as error:
            raise self._unanswered(error, reader) from None
        breaks = (self._sdk.APIError, httpx2.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError)
        try:
            yield response
        except (*breaks, TimeoutError, ConnectionError) as error:
            if not reader.done:
                raise reader.fault(f"The reply broke off: {self._cause(error)}") from None
        finally:
            await response.aclose()

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _read(self, response: "Response", reader: ResponseReader, heard: bytearray | None) -> None:
        progress, progressed_at = 0, time.monotonic()
        chunks = response.aiter_bytes()
        async for chunk in chunks:
            reader.feed(chunk)
            if heard is not None:
                heard += chunk
            if reader.done:
                break
            if reader.progress > progress:
                progress, progressed_at = reader.progress, time.monotonic()
            elif time.monotonic() - progressed_at > _THINKING_PATIENCE * self._idle:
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
        build = _anthropic if self.endpoint.preset.protocol == "messages" else _openai
        self._sdk, self._client = build(self.endpoint, transport)
        self._headers = {
            **dict.fromkeys(_ambient_headers(self.endpoint), self._sdk.omit),
            "Accept-Encoding": "identity",
            "Authorization": self.endpoint.authorization or self._sdk.omit,
        }
        return self._client

    async def _raise_for_status(self, response: "Response") -> None:
        """Runs before the SDK, which would read an error's body however long it was."""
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

    def _unanswered(self, error: BaseException, reader: ResponseReader) -> Fault:
        import aiohttp

        for cause in causes_of(error):
            if isinstance(cause, Fault):
                return cause
            if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
                lasting = isinstance(cause, aiohttp.ClientSSLError)
                message = f"Could not reach {self.endpoint.shown}: {self.endpoint.redactor.error(str(cause))}"
                return Fault(message, FaultKind.FATAL if lasting else FaultKind.TRANSIENT, free=True)
        return reader.fault(f"No answer from {self.endpoint.shown}: {self._cause(error)}")

    def _cause(self, error: BaseException) -> str:
        import aiohttp

        causes = list(causes_of(error))
        if any(isinstance(cause, aiohttp.ClientPayloadError) for cause in causes):
            return "the connection was lost."
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return f"nothing came for {self._idle:g} seconds. Set {_IDLE_VARIABLE} to wait longer."
        return str(causes[-1]) or type(causes[-1]).__name__


# The key travels in a header of each request. The placeholder stops an SDK from finding one of its own.
def _openai(endpoint: Endpoint, transport: dict[str, Any]) -> tuple[ModuleType, Any]:
    import openai

    http = openai.DefaultAioHttpClient(**transport)
    client = openai.AsyncOpenAI(api_key="unused", base_url=endpoint.base_url, max_retries=0, http_client=http)
    return openai, client


def _anthropic(endpoint: Endpoint, transport: dict[str, Any]) -> tuple[ModuleType, Any]:
    import anthropic

    http = anthropic.DefaultAioHttpClient(**transport)
    client = anthropic.AsyncAnthropic(
        api_key="unused", base_url=endpoint.base_url, max_retries=0, http_client=http, open_telemetry=False
    )
    return anthropic, client


def _ambient_headers(endpoint: Endpoint) -> list[str]:
    """What the SDKs add from the environment, which may be another's secret or an unrecorded setting."""
    variable = (
        "ANTHROPIC_CUSTOM_HEADERS" if endpoint.preset.protocol == "messages" else "OPENAI_CUSTOM_HEADERS"
    )
    names = [
        line.partition(":")[0].strip() for line in os.environ.get(variable, "").split("\n") if ":" in line
    ]
    if endpoint.preset.protocol == "chat":
        names += ["OpenAI-Organization", "OpenAI-Project"]
    return [name for name in names if name.lower() != "authorization"]


@cache
def _certificates() -> "SSLContext":
    """Slow to load, so all players share them."""
    import httpx2

    return httpx2.create_ssl_context()


def _allow_many_sockets() -> None:
    """Shells start with room for 256 or 1,024 open files, and each call in flight needs one."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _MAX_CONNECTIONS:
        wanted = _MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(_MAX_CONNECTIONS, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _idle_seconds() -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(os.environ.get(_IDLE_VARIABLE) or _IDLE_SECONDS)) < math.inf:
            return seconds
    raise UsageError(f"{_IDLE_VARIABLE} is not a positive number of seconds. Correct it, or unset it.")

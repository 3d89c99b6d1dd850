"""A real NetBox, over HTTP. The calls block, because questions are written in a thread."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.text import clip
from ogive.families.inventory.netbox.api import Query, Response
from ogive.families.inventory.netbox.schema import RESOURCES

READ_TOKEN = "NETBOX_TOKEN"
WRITE_TOKEN = "NETBOX_WRITE_TOKEN"

_READ_SECONDS, _WRITE_SECONDS = 120, 900
_RETRY_DELAYS = (0.2, 1.0)
# What a server in front of NetBox says, and not in JSON, about a query that is too long.
_TOO_LONG = (400, 414, 431)


class _NoRedirects(HTTPRedirectHandler):
    """Follows no redirect, so that the token goes only to the address that the user gave."""

    def redirect_request(self, *_: Any) -> None:
        return None


def base_url(url: str) -> str:
    """A NetBox's address without `/api/`. No error repeats it, since it could hold a secret."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not parts.geturl().isascii() or " " in parts.geturl():
        raise UsageError("The NetBox url is not a web address. Write it as https://netbox.example.com.")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise UsageError(f"The NetBox url must hold no login or query. Put the token in {READ_TOKEN}.")
    return parts.geturl().rstrip("/").removesuffix("/api")


@contextmanager
def fatal_as_usage_error() -> Iterator[None]:
    """Raises a fatal fault as a usage error: before any trial, an unusable server is the user's to fix."""
    try:
        yield
    except Fault as fault:
        if fault.kind is FaultKind.FATAL:
            raise UsageError(str(fault)) from None
        raise


class LiveNetBox:
    def __init__(self, url: str, variable: str = READ_TOKEN) -> None:
        """`variable` names the environment variable that holds the token."""
        self.url = base_url(url)
        self._variable = variable
        words = os.environ.get(variable, "").split()
        if not words or not (words[-1].isascii() and words[-1].isprintable()):
            raise UsageError(f"{variable} holds no API token. Create one in NetBox, and export it there.")
        token = words[-1]
        scheme = "Bearer" if token.startswith("nbt_") else "Token"
        self._authorization = f"{scheme} {token}"
        self._opener = build_opener(_NoRedirects)

    def get(self, kind: str, query: Query = (), object_id: int | None = None) -> Response:
        tail = f"?{urlencode(query, errors='replace')}"
        if object_id is not None:
            tail = f"{object_id}/{tail}"
        for delay in _RETRY_DELAYS:
            try:
                return self._send("GET", kind, tail, None)
            except Fault as fault:
                if fault.kind is not FaultKind.TRANSIENT:
                    raise
                time.sleep(delay)
        return self._send("GET", kind, tail, None)

    def write(self, method: str, kind: str, objects: list[Any]) -> Response:
        """One bulk write. It is never tried again, since it may have been carried out."""
        return self._send(method, kind, "", json.dumps(objects).encode())

    def _send(self, method: str, kind: str, tail: str, body: bytes | None) -> Response:
        headers = {
            "Authorization": self._authorization,
            "Accept": "application/json",
            "Content-Type": "application/json",
        }
        request = Request(f"{self.url}/api/{RESOURCES[kind].path}/{tail}", body, headers, method=method)
        timeout = _WRITE_SECONDS if body else _READ_SECONDS
        try:
            try:
                reply = self._opener.open(request, timeout=timeout)
            except HTTPError as error:
                reply = error
            with reply:
                self._check_version(reply.headers.get("API-Version", ""))
                return self._read(kind, reply.status, reply.read())
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise Fault(f"Cannot reach NetBox at {self.url}: {cause}.", FaultKind.TRANSIENT) from None

    def _check_version(self, version: str) -> None:
        """Refuses an old NetBox, which lacks the scopes that place prefixes, clusters and circuits."""
        numbers = tuple(map(int, re.findall(r"\d{1,4}", version)))
        if numbers and numbers < (4, 2):
            raise Fault(
                f"{self.url} runs NetBox {clip(version, 20)}. ogive needs 4.2 or later.", FaultKind.FATAL
            )

    def _read(self, kind: str, status: int, content: bytes) -> Response:
        summary = f"NetBox at {self.url} answered {status} for {kind}"
        if status >= 500 or status == 429:
            raise Fault(f"{summary}.", FaultKind.TRANSIENT)
        if status == 204:
            return Response(status, None)
        try:
            body = json.loads(content)
        except ValueError:
            if status in _TOO_LONG:
                return Response(status, {"detail": "The request is malformed or too long."})
            remedy = "Give the address of its home page, after any redirect."
            raise Fault(f"{summary}, and not in JSON. {remedy}", FaultKind.FATAL) from None
        if status in (401, 403):
            detail = body.get("detail", "") if isinstance(body, dict) else ""
            remedy = f"Check the token in {self._variable}, and its permissions."
            raise Fault(f"{summary}: {clip(str(detail), 200).rstrip('.')}. {remedy}", FaultKind.FATAL)
        return Response(status, body)

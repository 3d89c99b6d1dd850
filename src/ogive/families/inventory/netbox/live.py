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
from ogive.families.inventory.netbox.schema import KINDS

READ_TOKEN = "NETBOX_TOKEN"
WRITE_TOKEN = "NETBOX_WRITE_TOKEN"

_READ_SECONDS, _WRITE_SECONDS = 120, 900
_PAUSES = (0.2, 1.0)
# What a server in front of NetBox says, and not in JSON, about a query that is too long.
_TOO_LONG = (400, 414, 431)


class _NoRedirects(HTTPRedirectHandler):
    """The token goes to the address that the user gave, and to no other."""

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
def blaming_the_setup() -> Iterator[None]:
    """Before any trial, a server that can never be used is the user's to mend, and no outage."""
    try:
        yield
    except Fault as fault:
        if fault.kind is FaultKind.FATAL:
            raise UsageError(str(fault)) from None
        raise


class Live:
    def __init__(self, url: str, variable: str = READ_TOKEN) -> None:
        """`variable` names the environment variable that holds the token."""
        self.url = base_url(url)
        self._variable = variable
        words = os.environ.get(variable, "").split()
        if not words or not (words[-1].isascii() and words[-1].isprintable()):
            raise UsageError(f"{variable} holds no API token. Create one in NetBox, and export it there.")
        token = words[-1]
        self._authorization = f"{'Bearer' if token.startswith('nbt_') else 'Token'} {token}"
        self._opener = build_opener(_NoRedirects)

    def get(self, kind: str, query: Query = (), number: int | None = None) -> Response:
        tail = f"{'' if number is None else f'{number}/'}?{urlencode(query, errors='replace')}"
        for pause in _PAUSES:
            try:
                return self._send("GET", kind, tail, None)
            except Fault as fault:
                if fault.kind is not FaultKind.TRANSIENT:
                    raise
                time.sleep(pause)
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
        request = Request(f"{self.url}/api/{KINDS[kind].path}/{tail}", body, headers, method=method)
        try:
            try:
                reply = self._opener.open(request, timeout=_WRITE_SECONDS if body else _READ_SECONDS)
            except HTTPError as error:
                reply = error
            with reply:
                self._check_version(reply.headers.get("API-Version", ""))
                return self._read(kind, reply.status, reply.read())
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise Fault(f"Cannot reach NetBox at {self.url}: {cause}.", FaultKind.TRANSIENT) from None

    def _check_version(self, version: str) -> None:
        """Older versions lack the generic scopes that prefixes, clusters and circuits are placed by."""
        numbers = tuple(map(int, re.findall(r"\d{1,4}", version)))
        if numbers and numbers < (4, 2):
            raise Fault(
                f"{self.url} runs NetBox {clip(version, 20)}. ogive needs 4.2 or later.", FaultKind.FATAL
            )

    def _read(self, kind: str, status: int, content: bytes) -> Response:
        said = f"NetBox at {self.url} answered {status} for {kind}"
        if status >= 500 or status == 429:
            raise Fault(f"{said}.", FaultKind.TRANSIENT)
        try:
            body = None if status == 204 else json.loads(content)
        except ValueError:
            if status in _TOO_LONG:
                return Response(status, {"detail": "The request is malformed or too long."})
            cure = "Give the address of its home page, after any redirect."
            raise Fault(f"{said}, and not in JSON. {cure}", FaultKind.FATAL) from None
        if status in (401, 403):
            detail = body.get("detail", "") if isinstance(body, dict) else ""
            cure = f"Check the token in {self._variable}, and its permissions."
            raise Fault(f"{said}: {clip(str(detail), 200).rstrip('.')}. {cure}", FaultKind.FATAL)
        return Response(status, body)

"""A provider's address and credentials."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from ogive.core.errors import UsageError
from ogive.providers.presets import Preset
from ogive.providers.redaction import Redactor

_ROUTES = {"chat": "/chat/completions", "responses": "/responses", "messages": "/v1/messages"}
_SECRET_NAME = re.compile("key|token|secret|sig|auth|pass|code", re.IGNORECASE)
_EXAMPLE = "such as http://localhost:8000/v1"


@dataclass(frozen=True)
class Endpoint:
    preset: Preset
    base_url: str  # Without credentials or a query.
    public_url: str  # Safe to print and to store.
    key_variable: str | None  # The one that the key came from.
    authorization: str | None = field(repr=False)  # The header's value.
    query: Mapping[str, str] = field(repr=False)
    redactor: Redactor = field(repr=False)

    @property
    def route(self) -> str:
        return _ROUTES[self.preset.protocol]

    @classmethod
    def of(cls, preset: Preset, base_url: str | None = None, other_keys: Sequence[str] = ()) -> "Endpoint":
        """Read the address and the key. A provider is only ever sent the key in its own variables."""
        url = _address(preset, base_url)
        variable, key = _key(preset)
        query = dict(parse_qsl(url.query))
        public = {name: value for name, value in query.items() if not _SECRET_NAME.search(name)}
        secrets = [key, *other_keys, *(value for name, value in query.items() if name not in public)]
        authorization = f"Bearer {key}" if key else None
        if url.username or url.password:
            user, password = unquote(url.username or ""), unquote(url.password or "")
            token = b64encode(f"{user}:{password}".encode(errors="replace")).decode()
            authorization = f"Basic {token}"
            secrets += [token, password or user]
        redactor = Redactor(secrets)
        base = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{_base_path(preset, url.path)}"
        public_url = redactor.reply(f"{base}?{urlencode(public)}" if public else base)
        return cls(preset, base, public_url, variable, authorization, query, redactor)


def without_secrets(url: str) -> str:
    """An address without its password and keys. The rest of its query stays, as part of the condition."""
    base, _, query = url.partition("?")
    public = urlencode([(name, value) for name, value in parse_qsl(query) if not _SECRET_NAME.search(name)])
    base = re.sub(r"(?<=://)[^/]*@", "", base)
    return f"{base}?{public}" if public else base


def _address(preset: Preset, given: str | None) -> SplitResult:
    source = "--base-url"
    if given is None and preset.url_variable and os.environ.get(preset.url_variable):
        source, given = preset.url_variable, os.environ[preset.url_variable]
    text = preset.base_url if given is None else given.strip()
    if text is None:
        raise UsageError(f"A {preset.name}/ player needs its server's address. Give --base-url, {_EXAMPLE}.")
    try:
        url = urlsplit(text)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.fragment
    except ValueError:
        valid = False
    if not valid or " " in text or not text.isprintable():
        # It is not repeated, since there is no telling which part of a malformed address is a password.
        raise UsageError(f"{source} is not an http:// or https:// address. Give one, {_EXAMPLE}.")
    return url


def _base_path(preset: Preset, path: str) -> str:
    """The path before the route. People paste the whole route, or give every provider a path of /v1."""
    path = path.rstrip("/").removesuffix(_ROUTES[preset.protocol])
    if preset.protocol == "messages":
        return path.removesuffix("/v1")
    if preset.name == "ollama":
        return path or "/v1"
    return path


def _key(preset: Preset) -> tuple[str | None, str]:
    for variable in preset.key_variables:
        key = os.environ.get(variable, "").strip()
        if key:
            if not re.fullmatch("[!-~]+", key):
                raise UsageError(f"{variable} holds a space or a character that no key has. Set it again.")
            return variable, key
    if preset.key_required:
        raise UsageError(
            f"There is no key for {preset.name}. Set {preset.key_variables[0]} "
            "(to any text, if the server is your own and needs none)."
        )
    return None, ""

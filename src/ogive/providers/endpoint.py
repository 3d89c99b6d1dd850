"""A provider's address and credentials."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from ogive.core.errors import UsageError
from ogive.providers.presets import Preset
from ogive.providers.redaction import Redactor

_ROUTES = {"chat": "/chat/completions", "responses": "/responses", "messages": "/v1/messages"}
_SECRET_NAME = re.compile("key|token|secret|sig|auth|pass|code", re.IGNORECASE)
_EXAMPLE = "such as http://localhost:8000/v1"
_AZURE_EXAMPLE = "such as https://RESOURCE.openai.azure.com, or set AZURE_OPENAI_ENDPOINT"
KEY_HEADERS = {"authorization", "api-key", "x-api-key"}
_TRANSPORT_HEADERS = ("host", "content-length", "content-type", "transfer-encoding", "accept-encoding")


@dataclass(frozen=True)
class Endpoint:
    preset: Preset
    base_url: str  # Without credentials or a query.
    public_url: str  # Safe to print and to store.
    key_variable: str | None  # The one that the key came from.
    headers: Mapping[str, str] = field(repr=False)  # The key's and the user's, with names in lower case.
    query: Mapping[str, str] = field(repr=False)
    redactor: Redactor = field(repr=False)

    @property
    def route(self) -> str:
        return _ROUTES[self.preset.protocol]

    @classmethod
    def of(
        cls,
        preset: Preset,
        base_url: str | None = None,
        other_keys: Sequence[str] = (),
        *,
        model: str = "",
        headers: Mapping[str, str] | None = None,
        api_key_env: str | None = None,
    ) -> "Endpoint":
        """Read the address and the key. A provider is only ever sent the key in its own variables."""
        url = _address(preset, base_url)
        given = checked_headers(headers or {})
        variable: str | None
        if api_key_env:
            variable, key = api_key_env, named_key(api_key_env)
        else:
            variable, key = _key(preset, required=preset.key_required and not KEY_HEADERS & set(given))
        query = dict(parse_qsl(url.query))
        path = _base_path(preset, url.path)
        if preset.name == "azure":
            path, query = _azure_route(path, query, model)
        public = {name: value for name, value in query.items() if not _SECRET_NAME.search(name)}
        secrets = [key, *other_keys, *(value for name, value in query.items() if name not in public)]
        secrets += header_secrets(given, public=f"{model} {url.scheme}://{url.hostname}")
        sent = _key_header(preset, variable, key)
        if url.username or url.password:
            user, password = unquote(url.username or ""), unquote(url.password or "")
            token = b64encode(f"{user}:{password}".encode(errors="replace")).decode()
            sent["authorization"] = f"Basic {token}"
            secrets += [token, password or user]
        redactor = Redactor(secrets)
        base = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{path}"
        public_url = redactor.reply(f"{base}?{urlencode(public)}" if public else base)
        return cls(preset, base, public_url, variable, sent | given, query, redactor)


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """A user's headers, with names in lower case. No message repeats what could be a secret."""
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+", name):
            raise UsageError("A header's name holds a character that none may have. Write it as NAME:VALUE.")
        if name.lower() in _TRANSPORT_HEADERS:
            raise UsageError(f"The header {name} belongs to the HTTP client. Leave it out.")
        if not re.fullmatch("[ -~]*", value):
            raise UsageError(f"The header {name} holds a line break or is not ASCII. Correct its value.")
    return {name.lower(): value.strip() for name, value in headers.items()}


def header_secrets(headers: Mapping[str, str], public: str = "") -> list[str]:
    """Each value, and the token alone in one such as "Bearer TOKEN", unless it is part of what is public."""
    tokens = [re.sub(r"(?i)^(bearer|basic|token) +", "", each) for each in headers.values()]
    return [each for each in (*headers.values(), *tokens) if each not in f"ogive true false {public}"]


def named_key(variable: str) -> str:
    """The key in the variable that the user named."""
    key = _key_in(variable)
    if key:
        return key
    # A key that was given in place of a name must not be repeated.
    shown = variable if re.fullmatch("[A-Z_][A-Z0-9_]*", variable) else "The variable"
    raise UsageError(f"{shown}, which --api-key-env names, is not set. Put the key in it, and give its name.")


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
        example = _AZURE_EXAMPLE if preset.name == "azure" else _EXAMPLE
        raise UsageError(f"{preset.name}/ players need their server's address. Give --base-url, {example}.")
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


def _azure_route(path: str, query: dict[str, str], deployment: str) -> tuple[str, dict[str, str]]:
    """Azure's v1 API, unless a dated version is asked for: that has the deployment in its path."""
    if path.endswith("/v1"):
        return path, query
    if os.environ.get("OPENAI_API_VERSION"):
        query = {"api-version": os.environ["OPENAI_API_VERSION"], **query}
    root, _, named = path.removesuffix("/openai").partition("/openai/deployments/")
    if named and unquote(named) != deployment:
        raise UsageError(f"The address is that of the deployment {named!r}. Name the player azure/{named}.")
    if query.get("api-version", "v1") in ("v1", "preview"):
        return f"{root}/openai/v1", query
    return f"{root}/openai/deployments/{quote(deployment, safe='')}", query


def _key_header(preset: Preset, variable: str | None, key: str) -> dict[str, str]:
    if not key:
        return {}
    if preset.name == "azure" and variable != "AZURE_OPENAI_AD_TOKEN":
        return {"api-key": key}
    return {"authorization": f"Bearer {key}"}


def _key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch("[!-~]*", key):
        raise UsageError(f"{variable} holds a space or a character that no key has. Set it again.")
    return key


def _key(preset: Preset, *, required: bool) -> tuple[str | None, str]:
    for variable in preset.key_variables:
        key = _key_in(variable)
        if key:
            return variable, key
    if required:
        raise UsageError(
            f"There is no key for {preset.name}. Set {preset.key_variables[0]} "
            "(to any text, if the server is your own and needs none)."
        )
    return None, ""

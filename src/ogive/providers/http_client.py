"""The HTTP client of one endpoint: its headers, proxy, certificates and time limits."""

import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from ipaddress import ip_address, ip_network
from ssl import SSLContext
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp

from ogive.providers.endpoint import Endpoint

_CONNECT_SECONDS = 60  # A busy machine with hundreds of calls in flight can need many seconds.
_KEEPALIVE_SECONDS = 4  # Common servers drop an idle connection after five.
_MAX_CONNECTIONS = 8192
_ANTHROPIC_VERSION = "2026-10-21"
_OPENAI_ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}


def open_session(endpoint: Endpoint, idle_seconds: float) -> aiohttp.ClientSession:
    """Raises ValueError or OSError for a proxy or certificates that cannot be used."""
    _allow_many_sockets()
    proxy = _proxy_for(endpoint.base_url)
    encrypted = any(url.startswith("https:") for url in (endpoint.base_url, proxy or ""))
    named = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    connector = aiohttp.TCPConnector(
        limit=_MAX_CONNECTIONS,
        keepalive_timeout=_KEEPALIVE_SECONDS,
        ssl=_certificates(named) if encrypted else True,
    )
    timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=idle_seconds)
    return aiohttp.ClientSession(connector=connector, timeout=timeout, proxy=proxy)


def default_headers(endpoint: Endpoint) -> dict[str, str]:
    """What the maker's SDK would send, beside the key."""
    headers = {
        "accept": "application/json",
        "accept-encoding": "identity",
        "content-type": "application/json",
        "user-agent": f"ogive/{version('ogive')}",
    }
    if endpoint.preset.protocol == "messages":
        headers["anthropic-version"] = _ANTHROPIC_VERSION
    if endpoint.preset.name == "openai":
        for name, variable in _OPENAI_ACCOUNT.items():
            if os.environ.get(variable):
                headers[name] = os.environ[variable]
    return headers


def _proxy_for(url: str) -> str | None:
    """aiohttp's own `trust_env` would look again at every call, and would send passwords from .netrc."""
    proxies, address = getproxies(), urlsplit(url)
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or any(_exempts(entry.strip(), address) for entry in proxies.get("no", "").split(",")):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    if not proxy.startswith(("http://", "https://")):
        raise ValueError("the proxy is not an http:// or https:// address")
    return proxy


def _exempts(entry: str, address: SplitResult) -> bool:
    """An entry of NO_PROXY is *, a network, or a host or domain with an optional scheme and port."""
    with suppress(ValueError):
        return ip_address(address.hostname or "") in ip_network(entry, strict=False)
    host = entry.removeprefix(f"{address.scheme}://").rstrip("/").replace("*.", ".")
    return bool(proxy_bypass_environment(address.netloc, {"no": host}))


@cache
def _certificates(_named_in_environment: object) -> SSLContext:
    """They are slow to load, so players share them. On macOS, Python alone may know of none."""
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

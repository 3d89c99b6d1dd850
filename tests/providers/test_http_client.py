"""Headers, proxies and certificates, over real connections on loopback."""

import os
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

import pytest
import trustme
from openai import OpenAI

from ogive.core.errors import FaultKind
from testkit.exchanges import Raw
from testkit.server import KEYS, Server
from tests.providers.harness import ModelHarness, fault_for, move_for


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class _Proxy(socketserver.StreamRequestHandler):
    """Notes each request's head, and answers it with the server's `status`."""

    def handle(self):
        self.server.heads.append(b"".join(iter(self.rfile.readline, b"\r\n")).decode())
        self.wfile.write(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % self.server.status)
        self.connection.shutdown(socket.SHUT_WR)
        with suppress(OSError):
            self.rfile.read()


@contextmanager
def proxy(status=403):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Proxy) as server:
        server.heads, server.status, server.daemon_threads = [], status, True
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def _meaningful(headers):
    ignored = ("x-stainless", "user-agent", "accept-encoding", "content-length", "connection", "host")
    return {name: value for name, value in headers.items() if not name.startswith(ignored)}


def test_openai_gets_the_headers_that_its_sdk_sends(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEYS["OPENAI_API_KEY"])
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-1")
    with ModelHarness("responses", "a") as harness:
        harness.move()
    with Server(lambda _: "a") as server, OpenAI(base_url=server.url) as client:
        client.post("/responses", cast_to=object, body={"model": "m", "input": "?"})
    assert _meaningful(harness.sent.headers) == _meaningful(server.requests[0].headers)
    assert harness.sent.headers["user-agent"].startswith("ogive/")


def test_anthropic_gets_the_version_of_its_api_unless_the_user_gives_another():
    for given, sent in (({}, "2026-10-21"), ({"Anthropic-Version": "2023-06-01"}, "2023-06-01")):
        with ModelHarness("messages", "a", headers=given) as harness:
            harness.move()
        assert harness.sent.headers["anthropic-version"] == sent


@pytest.mark.parametrize(("server", "asked"), [("llama.cpp", "close"), ("uvicorn", None)])
def test_connections_are_used_again_except_with_llama_cpp(server, asked):
    body = {"choices": [{"message": {"content": "a"}, "finish_reason": "stop"}]}
    with ModelHarness("chat", lambda _: Raw(body, headers={"Server": server})) as harness:
        harness.move()
        harness.move()
    assert harness.sent.headers.get("connection") == asked


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_proxy_in_the_environment_gets_the_call_and_its_own_password(variable, scheme, monkeypatch):
    with proxy() as through, ModelHarness("chat", "a") as harness:
        monkeypatch.setenv(variable, f"{scheme}ann:hunter2@{through.address}")
        harness.fault()
    assert not harness.server.requests
    assert through.heads[0].startswith(f"POST {harness.server.url}/chat/completions ")
    assert "Proxy-Authorization: Basic YW5uOmh1bnRlcjI=" in through.heads[0]


@pytest.mark.parametrize(
    "exceptions", ["*", "a.test,*", "localhost, 127.0.0.1", "*.0.0.1", "127.0.0.0/8", "http://127.0.0.1"]
)
def test_no_proxy_is_obeyed(exceptions, monkeypatch):
    with proxy() as through:
        monkeypatch.setenv("HTTP_PROXY", through.address)
        monkeypatch.setenv("NO_PROXY", exceptions)
        assert move_for("chat", "a").text == "a"
    assert not through.heads


@pytest.mark.parametrize(
    "exceptions", ["", "10.0.0.0/8,::1,[::1]", "127.0.0.1:1", "https://127.0.0.1", "27.0.0.1"]
)
def test_no_proxy_exempts_only_what_it_names(exceptions, monkeypatch):
    with proxy() as through:
        monkeypatch.setenv("HTTP_PROXY", through.address)
        monkeypatch.setenv("NO_PROXY", exceptions)
        fault_for("chat", "a")
    assert through.heads


def test_a_key_in_the_query_is_redacted_as_it_is_sent(monkeypatch):
    with proxy() as through, ModelHarness("chat", "a", url="{}?code=Zm9v%2FYmFy%2BYmF6%3D%3D") as harness:
        monkeypatch.setenv("HTTP_PROXY", through.address)
        harness.fault()
    assert "?code=[redacted] " in harness.player.endpoint.redactor.error(through.heads[0])


@pytest.mark.parametrize(
    ("status", "kind"), [(407, FaultKind.FATAL), (429, FaultKind.TRANSIENT), (502, FaultKind.TRANSIENT)]
)
def test_a_proxy_that_refuses_a_tunnel_costs_nothing_and_never_sees_the_key(status, kind, monkeypatch):
    with proxy(status) as through:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ann:hunter2@{through.address}")
        fault = fault_for("responses", "a", url=lambda server: server.url.replace("http:", "https:"))
    assert (fault.kind, fault.free) == (kind, True)
    assert f"HTTP {status}" in str(fault)
    assert "hunter2" not in str(fault)
    assert through.heads[0].startswith("CONNECT 127.0.0.1:")
    assert "sk-test" not in through.heads[0]


@pytest.mark.parametrize("address", ["socks5://ann:hunter2@127.0.0.1:1", "http://ann:hunter2@127.0.0.1:port"])
def test_an_unusable_proxy_stops_the_player_and_is_not_shown(address, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", address)
    fault = fault_for("chat", "a")
    assert (fault.kind, fault.free) == (FaultKind.FATAL, True)
    assert "proxy" in str(fault)
    assert "hunter2" not in str(fault)


def test_a_certificate_must_be_signed_by_one_that_is_trusted(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    fault = fault_for("chat", "a", tls=tls)
    assert (fault.kind, fault.free) == (FaultKind.FATAL, True)
    assert "certificate verify failed" in str(fault)

    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    assert move_for("chat", "a", tls=tls).text == "a"

    (tmp_path / "authority.pem").unlink()  # The next player does not load it again.
    assert move_for("chat", "a", tls=tls).text == "a"

"""What is sent, to whom, and with which key."""

import json
import subprocess
import sys
from base64 import b64encode

import pytest

from ogive.core.errors import FaultKind, UsageError
from ogive.core.json_encoding import to_json
from ogive.core.moves import ToolCall
from ogive.core.settings import Settings
from ogive.players.model import ModelPlayer
from ogive.providers.presets import PRESETS
from testkit.cli import environment
from testkit.server import Answer, Failure, Raw, Server
from tests.providers.harness import BASH, ModelHarness, every_protocol, move_for

SECRET = "sk-very/secret-0123456789"
every_provider = pytest.mark.parametrize("provider", PRESETS)


def sent_by(player, **settings):
    with ModelHarness(player, "a", **settings) as harness:
        harness.move()
    return harness.sent


@every_provider
def test_the_cap_is_always_sent_and_nothing_is_added_unasked(provider):
    sent = sent_by(f"{provider}/org/m:7b")
    field = {"openai": "max_output_tokens", "azure": "max_completion_tokens"}.get(provider, "max_tokens")
    assert (sent.body["model"], sent.body[field]) == ("org/m:7b", 32_000)
    assert set(sent.body) <= {
        "model",
        field,
        "messages",
        "input",
        "stream",
        "stream_options",
        "store",
        "provider",
        "plugins",
    }
    assert [(said.role, said.text) for said in sent.history] == [("user", "What is 2 + 2?")]


@pytest.mark.parametrize(
    ("name", "cap"),
    [("openai/gpt-4o-mini", 16_384), ("openrouter/openai/gpt-4-turbo", 4096), ("openai/unheard-of", 32_000)],
)
def test_the_default_cap_is_the_models_maximum_if_lower(name, cap):
    assert ModelPlayer(name, Settings(price=(1, 1))).max_tokens == cap
    assert ModelPlayer(name, Settings(price=(1, 1), max_tokens=50_000)).max_tokens == 50_000


@pytest.mark.parametrize(
    ("player", "fields"),
    [
        ("chat", {"reasoning_effort": "high"}),
        ("responses", {"reasoning": {"effort": "high"}}),
        ("openrouter/m", {"reasoning": {"effort": "high"}}),
        ("messages", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "high"}}),
    ],
)
def test_effort_is_sent_in_each_protocols_form(player, fields):
    assert fields.items() <= sent_by(player, reasoning_effort="high").body.items()


@pytest.mark.parametrize("protocol", ["chat", "responses"])
def test_a_temperature_of_zero_is_sent_and_recorded(protocol):
    with ModelHarness(protocol, "a", temperature=0) as harness:
        harness.move()
    assert harness.sent.body["temperature"] == harness.player.condition()["temperature"] == 0


def test_a_server_that_wants_the_newer_cap_name_gets_it_on_the_retry():
    refusal = Failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with ModelHarness("chat", lambda asked: refusal if "max_tokens" in asked.body else "a") as harness:
        assert harness.fault().kind is FaultKind.TRANSIENT
        assert harness.run(harness.requests[0].send()).move.text == "a"
    assert harness.sent.body["max_completion_tokens"] == 32_000


def test_a_router_is_pinned_to_the_chosen_host():
    with ModelHarness("openrouter/m", Answer("a", upstream="Other"), upstream="chosen") as harness:
        assert [harness.move().upstream, harness.move().upstream] == ["Other", "Other"]
    pinned = {"require_parameters": True, "allow_fallbacks": False, "order": ["chosen"], "only": ["chosen"]}
    assert harness.sent.body["provider"] == pinned
    assert harness.sent.body["plugins"] == [{"id": "context-compression", "enabled": False}]


def test_a_router_left_to_choose_is_kept_to_its_first_choice():
    with ModelHarness("openrouter/m", Answer("a", upstream="First")) as harness:
        before = harness.player.condition()
        harness.move()
        harness.move()
    assert [asked.body["provider"].get("only") for asked in harness.server.requests] == [None, ["First"]]
    assert harness.player.condition() == before


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("antropic/m", {}, "Did you mean 'anthropic'"),
        ("openai/", {}, "openai/MODEL"),
        ("compatible/m", {}, "--base-url"),
        ("compatible/m", {"base_url": "localhost:8000"}, "http://"),
        ("compatible/m", {"base_url": "http://user:hunter2@host:port/v1"}, "http://"),
        ("openai/m", {"base_url": ""}, "http://"),
        ("anthropic/m", {"temperature": 0}, "temperature"),
        ("openai/m", {"upstream": "host"}, "cannot take --upstream"),
        ("openai/m", {"reasoning_effort": ""}, "empty"),
    ],
)
def test_bad_settings_are_refused_with_a_cure(name, settings, words):
    with pytest.raises(UsageError, match=words) as caught:
        ModelPlayer(name, Settings(**settings))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("key", ["", "  ", "sk-two words", "sk-“curly”"])
def test_a_missing_or_mangled_key_is_named_and_not_shown(key, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", key)
    with pytest.raises(UsageError, match="DEEPSEEK_API_KEY") as caught:
        ModelPlayer("deepseek/m", Settings())
    assert "sk-" not in str(caught.value)


@every_provider
def test_a_provider_gets_its_own_key_and_nothing_else_from_the_environment(provider, monkeypatch):
    for variable in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, "ambient")
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, "X-Gateway-Key: ambient\nauthorization: Bearer ambient")
    headers = sent_by(f"{provider}/m").headers
    own = f"Bearer sk-test-{provider}-0123456789" if PRESETS[provider].key_required else None
    if provider == "azure":
        assert headers["api-key"] == own.removeprefix("Bearer ")
        own = None
    assert headers.get("authorization") == own
    ambient = {name for name, value in headers.items() if "ambient" in value or "unused" in value}
    assert ambient == ({"openai-organization", "openai-project"} if provider == "openai" else set())


def test_an_address_in_the_environment_moves_its_own_provider_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    shown = {
        name: ModelPlayer(f"{name}/m", Settings(price=(1, 1))).condition()["base_url"]
        for name in ("openai", "deepseek")
    }
    assert shown == {"openai": "http://127.0.0.1:1/v1", "deepseek": "https://api.deepseek.com"}


@pytest.mark.parametrize(
    ("player", "tail"),
    [
        ("messages", ""),
        ("messages", "/v1/messages"),
        ("chat", "/v1/"),
        ("chat", "/v1/chat/completions"),
        ("ollama/m", ""),
    ],
)
def test_an_address_may_be_written_in_the_usual_ways(player, tail):
    assert move_for(player, "a", url=lambda server: server.root + tail).text == "a"


@every_protocol
def test_a_key_that_the_server_echoes_is_removed(protocol, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "COMPATIBLE_API_KEY"):
        monkeypatch.setenv(variable, SECRET)
    failures = [
        Failure(401, f"Bad key {SECRET}"),
        Failure(200, f"Bad key {SECRET}"),
        Raw(json.dumps({"error": SECRET}).replace("/", "\\/").encode(), 500),
        Raw(f"<p>{SECRET}".encode()),
        Answer(SECRET, broken="cut", pieces=9),
        Answer("a", finish=SECRET),
    ]
    echoed = Answer(SECRET, (ToolCall.of("bash", command=SECRET),), SECRET, model=SECRET, pieces=9)
    with ModelHarness(protocol, *failures, echoed) as harness:
        written = [f"{fault} {fault.raw}" for fault in (harness.fault() for _ in failures)]
        harness.move(tools=(BASH,))
    assert harness.sent.headers["authorization"] == f"Bearer {SECRET}"
    for text in (*written, to_json(harness.replies[0])):
        assert "[redacted]" in text
        assert "secret" not in text


def test_a_placeholder_key_does_not_spoil_answers(monkeypatch):
    for key in ("x", "none", "anything"):
        monkeypatch.setenv("COMPATIBLE_API_KEY", key)
        assert move_for("chat", "x1=T, none of anything").text == "x1=T, none of anything"


@every_protocol
def test_credentials_in_the_address_are_sent_and_never_shown(protocol):
    def url(server):
        return server.url.replace("//", "//ann:hunter%402@") + "?api-version=3&key=query-hunter"

    def echo(asked):
        return Failure(404, f"{asked.headers['authorization']} hunter@2 {asked.query}")

    with ModelHarness(protocol, echo, url=url) as harness:
        fault = harness.fault()
    token = b64encode(b"ann:hunter@2").decode()
    assert harness.sent.headers["authorization"] == f"Basic {token}"
    assert harness.sent.query == {"api-version": "3", "key": "query-hunter"}
    assert harness.player.condition()["base_url"].endswith("?api-version=3")
    for text in (str(fault), fault.raw, to_json(harness.player.condition()), repr(harness.player.endpoint)):
        assert "hunter" not in text
        assert token not in text


def test_only_what_a_call_needs_is_imported():
    script = """if True:
        import asyncio, sys
        from ogive.core.settings import Settings
        from ogive.players.model import ModelPlayer

        def loaded():
            print(*sorted({"openai", "anthropic", "genai_prices", "aiohttp", "httpx2"} & set(sys.modules)))

        async def main():
            player = ModelPlayer("compatible/m", Settings(base_url=sys.argv[1]))
            loaded()
            await player.connection.call(b'{"messages": []}', 10)
            await player.close()
            loaded()

        asyncio.run(main())
    """
    with Server(lambda _: "a") as server:
        done = subprocess.run(
            [sys.executable, "-c", script, server.url], capture_output=True, text=True, env=environment()
        )
    assert (done.stdout, done.stderr) == ("\naiohttp\n", "")

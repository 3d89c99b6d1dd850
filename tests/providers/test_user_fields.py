"""A system prompt, a template, extra fields, headers and a key's variable are sent, or refused."""

import pytest

from ogive.core.errors import UsageError
from ogive.core.json_encoding import to_json
from ogive.core.settings import Settings
from ogive.players.model import ModelPlayer
from testkit.server import Failure
from testkit.strict import Azure
from tests.providers.harness import ModelHarness, every_protocol

TOKEN = "gateway-token-0123456789"


@every_protocol
def test_each_is_sent_and_is_part_of_the_condition(protocol, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-mine-0123456789")
    own = {"system": "Be brief.", "template": "{a} {prompt}!", "extra_body": {"top_p": 0.5}}
    with ModelHarness(protocol, "a", headers={"X-Team": TOKEN}, api_key_env="MY_KEY", **own) as harness:
        harness.move("Sum.")
    sent, condition = harness.sent, harness.player.condition()
    assert [(said.role, said.text) for said in sent.history] == [
        ("system", "Be brief."),
        ("user", "{a} Sum.!"),
    ]
    assert (sent.body["top_p"], sent.headers["x-team"]) == (0.5, TOKEN)
    assert sent.headers["authorization"] == "Bearer sk-mine-0123456789"
    assert (own | {"headers": ["x-team"], "api_key_env": "MY_KEY"}).items() <= condition.items()
    assert TOKEN not in to_json(condition) + repr(harness.player.endpoint)


@every_protocol
@pytest.mark.parametrize("setting", ["system", "template", "extra_body"])
def test_the_bound_on_input_includes_them(protocol, setting):
    text = "{prompt}" + "x" * 50_000
    with ModelHarness(
        protocol, "a", **{setting: {"documents": text} if setting == "extra_body" else text}
    ) as h:
        h.move()
    assert h.requests[0].max_input_tokens > h.sent.size > 50_000


def test_extra_fields_are_merged_in_depth_and_hosts_chosen_there_are_kept():
    with ModelHarness("openrouter/m", "a", extra_body={"provider": {"order": ["a", "b"]}}) as harness:
        assert harness.preflight()["upstream"].status == "ok"
        harness.move()
    expected = {"require_parameters": True, "allow_fallbacks": False, "order": ["a", "b"]}
    assert harness.sent.body["provider"] == expected


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        *(({"extra_body": {name: 2}}, repr(name)) for name in ("model", "messages", "stream", "n", "tools")),
        ({"extra_body": {"max_completion_tokens": 9}}, "--max-tokens"),
        ({"extra_body": {"options": {"num_predict": -1}}}, "options.num_predict"),
        ({"extra_body": {"service_tier": "priority"}}, "--price"),
        ({"extra_body": {"temperature": 1}, "temperature": 0}, "Keep one"),
        ({"extra_body": {"reasoning": {"effort": "low"}}, "reasoning_effort": "high"}, "reasoning.effort"),
        ({"headers": {"Content-Length": "3"}}, "HTTP client"),
        ({"api_key_env": "UNSET_KEY"}, "UNSET_KEY"),
        ({"upstream": "host"}, "only openrouter/"),
    ],
)
def test_what_would_defeat_the_measurement_is_refused(settings, words):
    with pytest.raises(UsageError, match=words):
        ModelPlayer("openai/m", Settings(**settings))


@every_protocol
def test_a_header_can_stand_for_the_key_and_is_redacted(protocol, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    replies = Failure(400, f"Bad {TOKEN}"), f"Yours is {TOKEN}"
    with ModelHarness(protocol, *replies, headers={"Authorization": f"Token {TOKEN}"}) as harness:
        fault, move = harness.fault(), harness.move()
    assert harness.sent.headers["authorization"] == f"Token {TOKEN}"
    assert move.text == "Yours is [redacted]"
    assert TOKEN not in f"{fault} {fault.raw} {harness.replies[0].raw}"


@pytest.mark.parametrize(
    ("tail", "path"),
    [
        ("/", "/openai/v1"),
        ("/openai/v1/", "/openai/v1"),
        ("?api-version=2024-10-21", "/openai/deployments/mine"),
        ("/openai/deployments/mine/chat/completions?api-version=2024-10-21", "/openai/deployments/mine"),
    ],
)
def test_azure_takes_the_addresses_that_its_portal_shows(tail, path):
    with ModelHarness("azure/mine", "a", url=lambda server: server.root + tail, strict=Azure()) as harness:
        harness.move()
    sent = harness.sent
    assert (sent.path, sent.body["model"]) == (f"{path}/chat/completions", "mine")
    assert (sent.headers["api-key"], sent.headers.get("authorization")) == ("sk-test-azure-0123456789", None)


def test_azure_reads_the_variables_of_its_sdk(monkeypatch):
    with pytest.raises(UsageError, match="AZURE_OPENAI_ENDPOINT"):
        ModelPlayer("azure/mine", Settings())
    monkeypatch.delenv("AZURE_OPENAI_API_KEY")
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", TOKEN)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")

    def from_environment(server):
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.root)

    with ModelHarness("azure/mine", "a", url=from_environment, strict=Azure()) as harness:
        harness.move()
    assert harness.sent.query == {"api-version": "2024-10-21"}
    assert harness.sent.headers["authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    ("name", "cap"),
    [
        ("openai/gpt-5.5", 128_000),
        ("openai/gpt-5.3-chat-latest", 16_384),
        ("anthropic/claude-haiku-4-5-20251001", 64_000),
        ("anthropic/claude-opus-4-1", 32_000),
        ("openrouter/anthropic/claude-sonnet-5.5", 128_000),
        ("google/gemini-3.5-flash", 65_536),
        ("deepseek/deepseek-v4-pro", 393_216),
        ("ollama/gpt-oss:20b", 65_536),
        ("openrouter/qwen/qwen3-32b", 65_536),
    ],
)
def test_the_default_cap_is_the_models_own_limit(name, cap):
    assert ModelPlayer(name, Settings(price=(1, 1))).max_tokens == cap

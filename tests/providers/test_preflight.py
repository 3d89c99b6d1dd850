"""Preflight stops what would be unsound, warns of what is doubtful, and lets plain servers through."""

import pytest

from ogive.core.errors import Fault
from testkit.server import FAILURES, Answer, Failure, pass_probe
from tests.providers.harness import ModelHarness, every_protocol


def checks_with(probe, player="chat", tools=False, **settings):
    with ModelHarness(player, probe=probe, **settings) as harness:
        return harness.preflight(tools)


def doubts(checks):
    return {name: check.status for name, check in checks.items() if check.status != "ok"}


@every_protocol
@pytest.mark.parametrize(("tools", "calls"), [(False, 2), (True, 4)])
def test_a_sound_server_passes_in_a_few_tiny_calls(protocol, tools, calls):
    with ModelHarness(protocol, reasoning_effort="low") as harness:
        checks = harness.preflight(tools)
    assert doubts(checks) == {}
    assert set(checks) == {"key", "model", "parameters", "reply", "usage", "token cap", *(["tools"] * tools)}
    assert [asked.cap for asked in harness.server.probes] == [32_000, 32, 2048, 2048][:calls]
    assert sum(harness.server.billed()) < 600


@every_protocol
@pytest.mark.parametrize(
    "answer",
    [
        Answer("ANSWER: 4"),
        Answer("ANSWER: 4", input_tokens=1000, output_tokens=500),
        Answer("ANSWER: 4", usage=False),
        Answer(""),
        Answer(reasoning="Let me think", finish="length"),
    ],
)
def test_a_server_with_one_reply_for_everything_gets_through(protocol, answer):
    assert "failed" not in doubts(checks_with(lambda _: answer, protocol, tools=True)).values()


@pytest.mark.parametrize("name", ["bad-key", "no-model", "quota", "503", "cut"])
def test_a_bad_key_or_an_outage_comes_out_as_a_fault(name):
    with pytest.raises(Fault):
        checks_with(lambda _: FAILURES[name])


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("Unsupported parameter: 'temperature'.", "leave out the setting"),
        ("max_tokens is too large: this model supports at most 8192.", "--max-tokens"),
        ("This model's maximum context length is 4096 tokens.", "--max-tokens"),
    ],
)
def test_a_refused_parameter_fails_in_the_servers_words(words, cure):
    (check,) = checks_with(lambda _: Failure(400, words), temperature=0).values()
    assert check.status == "failed"
    assert words in check.detail
    assert cure in check.detail


@every_protocol
@pytest.mark.parametrize("usage", [True, False])
def test_an_ignored_cap_fails(protocol, usage):
    checks = checks_with(lambda _: Answer("one " * 422, output_tokens=422, usage=usage), protocol)
    assert checks["token cap"].status == "failed"


def test_a_cap_that_leaves_out_reasoning_is_a_warning():
    thinker = Answer("1 2", finish="length", output_tokens=532, reasoning_tokens=500)
    assert doubts(checks_with(lambda asked: thinker if asked.cap == 32 else "ready")) == {
        "token cap": "warning"
    }


def test_a_tiny_cap_that_is_refused_is_a_warning():
    checks = checks_with(lambda asked: FAILURES["rejected"] if asked.cap == 32 else "ready")
    assert doubts(checks) == {"token cap": "warning"}


@every_protocol
def test_a_reply_filed_under_reasoning_is_flagged(protocol):
    checks = checks_with(lambda _: Answer(reasoning="ready"), protocol)
    assert doubts(checks) == {"reply": "warning"}
    assert "misconfigured" in checks["reply"].detail


def test_missing_usage_is_a_warning():
    assert doubts(checks_with(lambda _: Answer("ready", usage=False))) == {"usage": "warning"}


@pytest.mark.parametrize("refuses", [lambda asked: asked.tools, lambda asked: asked.results])
def test_refused_tools_fail(refuses):
    checks = checks_with(
        lambda asked: FAILURES["rejected"] if refuses(asked) else pass_probe(asked), tools=True
    )
    assert doubts(checks) == {"tools": "failed"}


@pytest.mark.parametrize(("tool_tokens", "status"), [(0, "failed"), (60, "warning")])
def test_tools_that_the_model_never_saw_fail_and_tools_that_it_ignored_do_not(tool_tokens, status):
    def probe(asked):
        return Answer(asked.prompt[-9:], input_tokens=len(asked.prompt) // 4 + tool_tokens * len(asked.tools))

    assert doubts(checks_with(probe, tools=True)) == {"tools": status}


def test_an_unpinned_router_is_a_warning_and_is_pinned():
    with ModelHarness("openrouter/m", "a", probe=lambda _: Answer("ready", upstream="Host")) as harness:
        assert doubts(harness.preflight()) == {"upstream": "warning"}
        harness.move()
    assert harness.sent.body["provider"]["only"] == ["Host"]

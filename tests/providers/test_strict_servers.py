"""Each provider's quirks, through a server that rejects what the real one rejects."""

import json

import pytest

from ogive.core.anomalies import CAP_LOWERED, CONTEXT_FULL, UNPARSED_TOOL_CALLS
from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.moves import Finish, Observation, Tool, ToolCall
from ogive.core.settings import Settings
from ogive.engine.doctor import check_player
from ogive.players.model import ModelPlayer
from testkit import strict
from testkit.server import Answer, Failure, Raw, pass_probe
from tests.providers.harness import BASH, ModelHarness, chunk, every_protocol, fault_for, move_for

LS = Answer(calls=(ToolCall.of("bash", command="ls"),))
every_wording = pytest.mark.parametrize("wording", ["2024", "2025", "2026", "sglang"])


def output(tokens):
    return Observation(("abc " * tokens,))


@every_wording
def test_a_cap_that_no_longer_fits_is_lowered_and_recorded(wording):
    with ModelHarness("chat", LS, strict=strict.Vllm(32_768, wording)) as harness:
        moves = harness.loop(output(2000), output(20_000))
    assert [move.anomalies for move in moves[:2]] == [
        (),
        ("The token cap was lowered to fit the server's context of 32,768 tokens.",),
    ]
    for asked in harness.server.requests[1:]:
        room = 32_768 - asked.size // 4
        assert 0.89 * room < asked.cap <= room
    assert len(harness.server.rejected) < 12


@every_wording
def test_only_a_conversation_that_fills_the_context_overflows(wording):
    with ModelHarness("chat", "a", strict=strict.Vllm(4096, wording)) as harness:
        assert harness.move("abc " * 4000).text == "a"
        assert harness.fault("abc " * 4100).kind is FaultKind.OVERFLOW


def test_a_reply_that_the_context_cuts_says_so():
    long = Answer("a", finish="length")
    assert CAP_LOWERED in move_for("chat", long, strict=strict.Vllm(4096)).anomalies
    assert CONTEXT_FULL in move_for("chat", long, strict=strict.LlamaCpp(4096)).anomalies


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 32000. This model supports at most 8192 completion tokens.",
        "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for m",
        "`max_tokens` must be less than or equal to `8192`",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    ],
)
def test_an_output_limit_is_learnt_once_and_told(words):
    def script(asked):
        return Failure(400, words) if asked.cap > 8192 else pass_probe(asked)

    with ModelHarness("chat", script, probe=script) as harness:
        assert "8,192" in harness.preflight()["lowered cap"].detail
        harness.move()
    assert [asked.cap for asked in harness.server.requests] == [8192]


def test_a_request_above_the_rate_limit_is_no_overflow():
    harness = ModelHarness("chat", LS, strict=strict.Groq(8000), max_tokens=4000)
    with harness, pytest.raises(Fault, match=r"Limit 8000.*--max-tokens") as caught:
        harness.loop(output(5000))
    assert caught.value.kind is FaultKind.TOO_LARGE


@pytest.mark.parametrize(
    ("words", "wait"),
    [
        ("Please try again in 1m2.5s.", 62.5),
        ("Try again in 20ms.", 0.02),
        ("Retry after 6 seconds.", 6),
        ("", None),
    ],
)
def test_a_limit_by_the_minute_is_a_throttle(words, wait):
    fault = fault_for("chat", Failure(429, f"Rate limit reached on tokens per min. {words}"))
    assert (fault.kind, fault.retry_after) == (FaultKind.THROTTLED, wait)


@pytest.mark.parametrize("reasoning", ["", "Let me look."])
def test_dropped_messages_are_noticed_in_an_episode(reasoning):
    ollama, answer = strict.Ollama(4096), Answer(calls=LS.calls, reasoning=reasoning)
    listing = Observation((json.dumps([{"identifier": n, "description": "switchboard"} for n in range(30)]),))
    with ModelHarness("ollama/m", answer, strict=ollama) as harness:
        harness.preflight()
        with pytest.raises(Fault, match="OLLAMA_CONTEXT_LENGTH") as caught:
            harness.loop(*[listing] * 20, prompt="Find the broken switchboard. " * 80)
    assert caught.value.kind is FaultKind.TOO_LARGE
    assert sum(map(bool, ollama.dropped)) == 1


@pytest.mark.parametrize("inline", [False, True])
def test_reasoning_that_a_template_drops_is_not_a_dropped_message(inline):
    thought = "<think>" + "hm " * 3000 + "</think>"
    reply = {"text": thought} if inline else {"reasoning": thought}
    answers = [Answer(calls=LS.calls, input_tokens=n, output_tokens=3000, **reply) for n in (100, 3200, 300)]
    with ModelHarness("chat", *answers) as harness:
        harness.preflight()
        moves = harness.loop(output(50), Observation(("ok",), "Go on."))
    assert moves[-1].usage.input_tokens == 300


def test_ollamas_own_sampling_is_told():
    with ModelHarness("ollama/m", temperature=0.6) as harness:
        assert "uses top_p 1.0," in harness.preflight()["parameters"].detail
    with ModelHarness("ollama/m", temperature=0.6, extra_body={"top_p": 0.9}) as harness:
        assert harness.preflight()["parameters"].status == "ok"


MODEL_FAILURES = {
    "gemini": Answer(finish="function_call_filter: MALFORMED_FUNCTION_CALL"),
    "ollama-call": Raw({"error": {"message": "error parsing tool call: raw='{', err=unexpected end"}}, 500),
    "groq": Failure(400, "Failed to call a function.", "tool_use_failed"),
    "ollama-repeat": Failure(500, "prediction aborted, token repeat limit reached"),
    "ollama-stream": Raw([chunk(content="ANSWER: 4"), *[chunk(content=" 4")] * 31]),
    "vllm": Answer("ANSWER: 4 4 4", finish="repetition"),
}


@pytest.mark.parametrize("failure", MODEL_FAILURES.values(), ids=MODEL_FAILURES)
def test_the_models_own_failure_is_a_move_and_the_model_is_told(failure):
    with ModelHarness("google/m", failure, LS, "done", failure, strict=strict.Gemini()) as harness:
        broken, _, last = harness.loop(Observation(("Bad arguments.",)), output(1))
        told = harness.sent.history[2]
        alone = harness.move()
    with pytest.raises(json.JSONDecodeError):
        json.loads(broken.calls[0].arguments)
    assert (told.role, last.text) == ("user", "done")
    assert told.text.endswith("nothing was run.\nBad arguments.")
    assert (alone.text, alone.calls, alone.finish) == ("", (), Finish.COMPLETE)


@pytest.mark.parametrize(
    ("player", "reply"),
    [
        ("google/m", Answer(finish="content_filter: PROHIBITED_CONTENT")),
        ("google/m", Raw({"choices": [{"finish_reason": "content_filter: OTHER"}]})),
        ("google/m", Answer(finish="SAFETY")),
        ("responses", Failure(400, "Blocked.", "cyber_policy")),
        ("responses", Raw([{"type": "response.failed", "response": {"error": {"code": "cyber_policy"}}}])),
        ("azure/m", Failure(400, "The response was filtered.", "content_filter")),
        ("openrouter/m", Failure(403, "m requires moderation. Your input was flagged.")),
    ],
)
def test_a_policy_refusal_is_a_refusal(player, reply):
    assert move_for(player, reply).finish is Finish.REFUSED


def test_a_router_is_pinned_to_a_host_that_takes_the_real_cap():
    with ModelHarness("openrouter/m", "a", strict=strict.OpenRouter()) as harness:
        assert "Large" in harness.preflight(tools=True)["upstream"].detail
        assert harness.move().upstream == "Large"
    assert harness.server.rejected == []


def test_empty_reasoning_goes_back_to_deepseek():
    with ModelHarness("deepseek/m", LS, strict=strict.DeepSeek()) as harness:
        harness.loop(output(1))
    assert harness.sent.body["messages"][1]["reasoning_content"] == ""


def test_thinking_goes_back_to_mistral_as_it_came():
    with ModelHarness("chat", Answer("So.", LS.calls, "Hm."), strict=strict.Mistral()) as harness:
        move, _ = harness.loop(output(1))
    assert (move.text, move.reasoning) == ("So.", "Hm.")
    assert harness.sent.body["messages"][1]["content"] == [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "So."},
    ]


@pytest.mark.parametrize(
    ("model", "effort", "thinking"),
    [
        ("claude-haiku-4-5-20251001", "low", {"type": "enabled", "budget_tokens": 4096}),
        ("claude-opus-4-5", "high", {"type": "enabled", "budget_tokens": 24_000}),
        ("claude-sonnet-5-5", "none", {"type": "between_tools"}),
        ("claude-sonnet-5", "none", {"type": "disabled"}),
        ("claude-opus-5-5", "high", {"type": "adaptive"}),
    ],
)
def test_each_claude_gets_its_own_form_of_thinking(model, effort, thinking):
    settings = {"reasoning_effort": effort, "price": (1, 1)}
    with ModelHarness(f"anthropic/{model}", "a", strict=strict.Anthropic(), **settings) as harness:
        harness.preflight(tools=True)
        harness.move()
    assert (harness.sent.body["thinking"], harness.server.rejected) == (thinking, [])


@pytest.mark.parametrize(
    ("model", "settings", "cure"),
    [
        ("claude-opus-5-5", {"reasoning_effort": "none"}, "--reasoning-effort low"),
        ("claude-haiku-4-5", {"reasoning_effort": "max"}, "Choose from"),
        ("claude-haiku-4-5", {"reasoning_effort": "high", "max_tokens": 8000}, "Raise --max-tokens"),
    ],
)
def test_an_effort_that_cannot_be_had_is_refused(model, settings, cure):
    with pytest.raises(UsageError, match=cure):
        ModelPlayer(f"anthropic/{model}", Settings(price=(1, 1), **settings))


def test_a_free_form_object_goes_as_text_to_a_server_that_refuses_it():
    filters = {"type": "object", "additionalProperties": True}
    tool = Tool("find", "Finds.", {"type": "object", "properties": {"filters": filters}})
    answer = Answer(calls=(ToolCall.of("find", filters='{"id": 3}'),))
    with ModelHarness("google/m", answer, strict=strict.Gemini()) as harness:
        assert harness.fault(tools=(tool,)).kind is FaultKind.TRANSIENT
        move = harness.run(harness.requests[0].send()).move
    assert json.loads(move.calls[0].arguments) == {"filters": {"id": 3}}


def test_a_tool_call_left_as_text_is_flagged_and_the_preflight_names_the_option():
    with ModelHarness("chat", LS, strict=strict.Vllm(100_000, tool_parser=False)) as harness:
        assert "--tool-call-parser" in harness.preflight(tools=True)["tools"].detail
        assert harness.move(tools=(BASH,)).anomalies == (UNPARSED_TOOL_CALLS,)


CALLS_AS_TEXT = [
    '<tool_call>\n{"arguments": {"command": "ls"}, "name": "bash"}\n</tool_call>',
    "I will look.\n<tool_call>\n<function=bash>\n<parameter=command>ls</parameter>\n</function>",
    "<tool_call>bash\n<arg_key>command</arg_key>",
    '[TOOL_CALLS] [{"name": "bash", "arguments": {"command": "ls"}}]',
    '[TOOL_CALLS]bash[ARGS]{"command": "ls"}',
    '<|python_tag|>{"type": "function", "name": "bash", "parameters": {"command": "ls"}}',
    '[bash(command="ls")]',
    '```json\n{\n  "name": "bash",\n  "arguments": {"command": "ls"}\n}\n```',
    '<|channel|>commentary to=functions.bash <|constrain|>json<|message|>{"command": "ls"}',
    'analysisLook.assistantcommentary to=functions.bash json{"command": "ls"}',
]
PROSE = [
    "I ran bash(ls), and the <tool_call> tag is not needed.",
    'I called `{"name": "bash", "arguments": {}}` earlier. Done.',
    '{"name": "switch-1", "parameters": {"site": 3}}',
    "bash ls\nassign A 3\ncheck",
    '<think>\n{"name": "bash", "arguments": {}}\n</think>Done.',
]


@every_protocol
def test_the_forms_of_common_templates_are_flagged_and_prose_is_not(protocol):
    with ModelHarness(protocol, *CALLS_AS_TEXT, *PROSE, CALLS_AS_TEXT[0]) as harness:
        moves = [harness.move(tools=(BASH,)) for _ in CALLS_AS_TEXT + PROSE] + [harness.move()]
    assert [move.text for move in moves if UNPARSED_TOOL_CALLS in move.anomalies] == CALLS_AS_TEXT


@pytest.mark.parametrize(
    "text", ["<think>Hm.</think>ready", "Hm.</think>ready", "analysisSay it.assistantfinalready"]
)
def test_reasoning_left_in_the_text_is_a_warning_that_names_the_option(text):
    with ModelHarness("chat", probe=lambda _: text) as harness:
        assert "--reasoning-parser" in harness.preflight()["reasoning"].detail


class SilentOllama(strict.Ollama):
    def pages(self):
        return {}


class SilentLlamaCpp(strict.LlamaCpp):
    def pages(self):
        return {}


@pytest.mark.parametrize(
    ("server", "status", "words", "max_tokens_read"),
    [
        (strict.LlamaCpp(4096), "warning", "4,096 tokens", 600),
        (strict.Vllm(8192), "warning", "8,192 tokens", 600),
        (strict.Ollama(4096), "warning", "4,096 tokens", 600),
        (strict.Vllm(131_072), "ok", "131,072 tokens", 600),
        (SilentLlamaCpp(4096), "warning", "4,096 tokens", 600),
        (SilentOllama(4096), "warning", "OLLAMA_CONTEXT_LENGTH", 10_000),
        (None, "ok", "9,000 tokens", 10_000),
    ],
)
def test_doctor_finds_a_small_context_cheaply(server, status, words, max_tokens_read):
    with ModelHarness("chat", strict=server) as harness:
        checks = {check.name: check for check in harness.run(check_player(harness.player))}
    assert (checks["context"].status, words in checks["context"].detail) == (status, True)
    assert harness.server.billed()[0] < max_tokens_read

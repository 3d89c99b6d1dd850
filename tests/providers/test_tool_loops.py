"""What goes back to the server on later turns."""

import json

import pytest

from ogive.core.moves import Move, Observation, ToolCall
from ogive.core.transcripts import Turn
from testkit.dialects import SIGNATURE
from testkit.server import Answer, Raw
from tests.providers.harness import BASH, ModelHarness, chunk, every_protocol

LS = ToolCall("c1", "bash", '{"command": "ls"}')
LISTED = Observation(("a.py",))


def second_request(player, reply, observation=LISTED):
    with ModelHarness(player, reply, "done") as harness:
        move, _ = harness.loop(observation)
    return move, harness.sent


@every_protocol
def test_calls_and_their_results_go_back_in_order(protocol):
    calls = (LS, ToolCall("c2", "bash", '{"command": "pwd"}'))
    _, sent = second_request(
        protocol, Answer("Looking.", calls), Observation(("a.py", ""), "Two turns left.")
    )
    assert sent.tools == ["bash"]
    assert [(said.role, said.text, said.calls, said.call_id) for said in sent.history[1:]] == [
        ("assistant", "Looking.", calls, ""),
        ("tool", "a.py", (), "c1"),
        ("tool", "", (), "c2"),
        ("user", "Two turns left.", (), ""),
    ]


def test_reasoning_goes_back_unchanged():
    answer = Answer(calls=(LS,), reasoning="First, look.", pieces=3)
    assert second_request("chat", answer)[1].body["messages"][1]["reasoning_content"] == "First, look."
    assert second_request("messages", answer)[1].body["messages"][1]["content"][0] == {
        "type": "thinking",
        "thinking": "First, look.",
        "signature": SIGNATURE,
    }
    assert second_request("responses", answer)[1].body["input"][1] == {
        "type": "reasoning",
        "id": "rs_1",
        "summary": [{"type": "summary_text", "text": "First, look."}],
        "encrypted_content": SIGNATURE,
    }


def test_blank_and_redacted_thinking_goes_back_too():
    blocks = [
        {"type": "thinking", "thinking": "", "signature": "s"},
        {"type": "redacted_thinking", "data": "opaque"},
        {"type": "tool_use", "id": "t", "name": "bash", "input": {"command": "ls"}},
    ]
    _, sent = second_request("messages", Raw({"content": blocks, "stop_reason": "tool_use"}))
    assert sent.body["messages"][1]["content"] == blocks


def test_a_messages_phase_goes_back():
    said = {"type": "message", "role": "assistant", "phase": "commentary", "content": [{"text": "Wait."}]}
    events = [
        {"type": "response.output_item.done", "item": said},
        {"type": "response.completed", "response": {"status": "completed", "output": []}},
    ]
    assert second_request("responses", Raw(events), Observation(text="Go on."))[1].body["input"][1] == said


def test_a_routers_signed_reasoning_goes_back_whole():
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "z"}
    details = [{**text, "text": "First, "}, {**text, "text": "look."}, {**text, "signature": "s"}, sealed]
    events = [*(chunk(reasoning_details=[detail]) for detail in details), chunk("stop", content="a")]
    _, sent = second_request("openrouter/m", Raw(events), Observation(text="Go on."))
    assert sent.body["messages"][1]["reasoning_details"] == [
        {**text, "text": "First, look.", "signature": "s"},
        sealed,
    ]


def test_calls_without_ids_or_indexes_stay_apart_and_keep_their_signatures():
    signed = {"google": {"thought_signature": "s"}}
    first = {"id": "", "function": {"name": "bash", "arguments": LS.arguments}, "extra_content": signed}
    second = {"function": {"name": "bash", "arguments": {"command": "pwd"}}}
    events = [chunk(tool_calls=[first]), chunk("stop", tool_calls=[second])]
    move, sent = second_request("google/m", Raw(events), Observation(("a.py", "/task")))
    assert [json.loads(call.arguments)["command"] for call in move.calls] == ["ls", "pwd"]
    calls = sent.body["messages"][1]["tool_calls"]
    assert [call.get("extra_content") for call in calls] == [signed, None]
    assert (
        [call["id"] for call in calls] == [said.call_id for said in sent.history[2:]] == ["call_0", "call_1"]
    )


@every_protocol
def test_repeated_call_ids_are_made_distinct(protocol):
    with ModelHarness(protocol, Answer(calls=(LS, LS))) as harness:
        harness.loop(*[Observation(("a", "b"))] * 2)
    asked = [call.id for said in harness.sent.history for call in said.calls]
    assert asked == [said.call_id for said in harness.sent.history if said.role == "tool"]
    assert len(set(asked)) == 4


@every_protocol
@pytest.mark.parametrize(
    "arguments", ['{"command": "ls', "[1]", '{"a": NaN}', '{"a": "\\ud800"}', '{"a":' * 99 + "1" + "}" * 99]
)
def test_broken_arguments_reach_the_episode_but_not_the_server(protocol, arguments):
    answer = Answer(calls=(ToolCall("c1", "bash", arguments),))
    move, sent = second_request(protocol, answer, Observation(("That is not JSON.",)))
    assert move.calls[0].arguments == arguments
    assert (sent.history[1].calls[0].arguments, sent.results) == ("{}", ["That is not JSON."])


@every_protocol
@pytest.mark.parametrize("answer", [Answer(""), Answer(" \n"), Answer(reasoning="Hm.")])
def test_a_blank_turn_can_be_followed_by_another(protocol, answer):
    _, sent = second_request(protocol, answer, Observation(text="Use a tool."))
    assert sent.history[-1].role == "user"
    assert sent.history[-1].text.endswith("Use a tool.")
    if protocol == "messages":
        assert [message["role"] for message in sent.body["messages"]] == ["user"]
    assert all(item.get("type") != "reasoning" for item in sent.body.get("input", ())) or answer.text


@every_protocol
def test_a_history_without_echoes_is_rebuilt(protocol):
    with ModelHarness(protocol, "done") as harness:
        harness.move(turns=(Turn(Move("Looking.", (LS,)), LISTED), Turn(Move("Hm."))), tools=(BASH,))
    assert [said.text for said in harness.sent.history[1:]] == ["Looking.", "a.py", "Hm.", "Continue."]
    assert harness.sent.history[1].calls == (LS,)


def test_caching_is_asked_for_in_tool_loops_alone():
    players = {
        "messages": "cache_control",
        "responses": "prompt_cache_key",
        "openrouter/anthropic/m": "cache_control",
    }
    for player, field in players.items():
        with ModelHarness(player, Answer(calls=(LS,))) as harness:
            assert harness.move().echo is None
            harness.loop(*[LISTED] * 6)
        single, *loop = (json.dumps(asked.body).count(field) for asked in harness.server.requests)
        assert single == 0
        assert set(loop) <= {1, 2}


@every_protocol
@pytest.mark.parametrize("usage", [True, False])
def test_the_input_bound_holds_even_at_a_token_a_byte(protocol, usage):
    def script(asked):
        return Answer("é" * 500, (LS,), "Hm. " * 300, input_tokens=asked.size, output_tokens=600, usage=usage)

    with ModelHarness(protocol, script) as harness:
        harness.loop(*[Observation(("世界" * 2000,))] * 5)
    for request, asked in zip(harness.requests, harness.server.requests, strict=True):
        assert asked.size <= request.max_input_tokens <= asked.size + 2500
        assert request.max_output_tokens == asked.cap


def test_the_input_bound_of_a_long_episode_follows_the_reported_count():
    with ModelHarness("chat", Answer(calls=(LS,))) as harness:
        harness.loop(*[Observation(("word " * 1000,))] * 20)
    assert harness.requests[-1].max_input_tokens < 1.3 * harness.sent.billed[0]

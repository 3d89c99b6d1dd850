"""Every reply gets a typed ending, and a break in the pipe never looks like an answer."""

import pytest

from ogive.core.errors import FaultKind
from ogive.core.moves import Finish, ToolCall, Usage
from ogive.families.answers import read_integer
from ogive.providers.response_reader import ONLY_REASONING, RAN_OVER, STOPPED_SHORT
from testkit.server import FAILURES, Answer, Failure, Raw
from tests.providers.harness import ModelHarness, chunk, every_protocol, fault_for, move_for

LONG_PROMPT = "(x1 ON) or (x7 OFF) or (x12 ON)\n" * 1000


@every_protocol
@pytest.mark.parametrize("plain", [False, True])
def test_a_reply_reads_the_same_streamed_or_whole(protocol, plain):
    call = ToolCall("c1", "bash", '{"command": "ls"}')
    counts = {"input_tokens": 90, "output_tokens": 40, "reasoning_tokens": 25, "cached_tokens": 30}
    answer = Answer(
        "Héllo 世界", (call,), "Hm.", pieces=4, plain=plain, model="m-1", cache_write_tokens=7, **counts
    )
    move = move_for(protocol, answer)
    assert (move.text, move.calls, move.reasoning, move.model) == ("Héllo 世界", (call,), "Hm.", "m-1")
    assert (move.finish, move.anomalies, move.usage) == (Finish.COMPLETE, (), Usage(90, 40, 25, 30, 7))


@every_protocol
def test_no_failure_becomes_a_reply_and_none_is_retried_here(protocol):
    with ModelHarness(protocol, *FAILURES.values()) as harness:
        faults = {name: harness.fault() for name in FAILURES}
    assert len(harness.server.requests) == len(FAILURES)
    billed = {"error-in-200", "empty-200", "cut", "reset", "stream-error", "unknown-finish"}
    assert {name for name, fault in faults.items() if not fault.free} == billed
    assert all(faults[name].kind in (FaultKind.TRANSIENT, FaultKind.THROTTLED) for name in billed)


@every_protocol
def test_a_finished_blank_is_the_models_reply(protocol):
    move = move_for(protocol, Answer(""))
    assert (move.text, move.finish) == ("", Finish.COMPLETE)


@every_protocol
@pytest.mark.parametrize(
    "body", [{}, {"choices": []}, {"id": "x", "choices": None}, b" \n", b"<html>", b"[]", [], ["7"]]
)
def test_a_success_without_a_reply_is_tried_again(protocol, body):
    assert fault_for(protocol, Raw(body)).kind is FaultKind.TRANSIENT


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("code", "kind"), [(429, "throttled"), (502, "transient"), (402, "fatal"), (400, "rejected")]
)
def test_an_error_inside_a_success_is_sorted_by_its_own_code(code, kind, streamed):
    body = {"error": {"code": code, "message": "The host's words."}}
    fault = fault_for("chat", Raw([chunk(content="AN"), body] if streamed else body))
    assert (fault.kind, fault.free) == (kind, False)
    assert "The host's words." in str(fault)


def test_a_failed_response_keeps_its_usage():
    usage = {"input_tokens": 9, "output_tokens": 5}
    failed = {
        "status": "failed",
        "error": {"code": "rate_limit_exceeded", "message": "Slow."},
        "usage": usage,
    }
    fault = fault_for("responses", Raw([{"type": "response.failed", "response": failed}]))
    assert (fault.kind, fault.usage) == (FaultKind.THROTTLED, Usage(9, 5))


def test_an_overload_in_mid_stream_slows_us_down_and_its_output_is_unknown():
    fault = fault_for("messages", Answer("ANSWER: 4", broken="error", input_tokens=20))
    assert (fault.kind, fault.usage) == (FaultKind.THROTTLED, Usage(20, None))


@every_protocol
@pytest.mark.parametrize("broken", ["cut", "reset"])
def test_a_stream_with_no_ending_is_a_fault_that_keeps_its_text(protocol, broken):
    fault = fault_for(protocol, Answer("ANSWER: 4", broken=broken))
    assert fault.usage.output_tokens is None
    assert broken == "reset" or "ANSWER: 4" in fault.raw


@every_protocol
@pytest.mark.parametrize("plain", [False, True])
def test_a_missing_finish_reason_is_never_taken_for_a_stop(protocol, plain):
    assert fault_for(protocol, Answer("ANSWER: 4", finish=None, plain=plain)).kind is FaultKind.TRANSIENT


@pytest.mark.parametrize(
    ("protocol", "reason"),
    [
        ("chat", "insufficient_system_resource"),
        ("chat", "abort"),
        ("chat", "error"),
        ("chat", "tool_calls"),
        ("responses", "max_messages"),
        ("messages", "pause_turn"),
        ("messages", "schema_enforcement_failed"),
    ],
)
def test_an_ending_that_is_no_finish_is_a_fault_that_was_paid_for(protocol, reason):
    assert fault_for(protocol, Answer("ANSWER: 4", finish=reason, output_tokens=6)).usage.output_tokens == 6


@every_protocol
def test_a_cap_spent_on_reasoning_is_a_truncation(protocol):
    move = move_for(protocol, Answer(reasoning="Let me see", finish="length"), max_tokens=100)
    assert (move.finish, move.text, move.reasoning, move.anomalies) == (
        Finish.TRUNCATED,
        "",
        "Let me see",
        (),
    )


@every_protocol
@pytest.mark.parametrize(("written", "finish"), [(99, Finish.COMPLETE), (100, Finish.TRUNCATED)])
def test_the_token_count_shows_a_truncation_that_the_label_hides(protocol, written, finish):
    answer = Answer(calls=(ToolCall.of("bash", command="rm -r /task/bui"),), output_tokens=written)
    assert move_for(protocol, answer, max_tokens=100).finish is finish


@every_protocol
def test_a_server_with_a_lower_cap_or_none_is_noticed(protocol):
    short, long = Answer("a", finish="length", output_tokens=4096), Answer("a", output_tokens=40_000)
    with ModelHarness(protocol, short, long) as harness:
        moves = [harness.move(), harness.move()]
    assert [(move.finish, *move.anomalies) for move in moves] == [
        ("truncated", STOPPED_SHORT),
        ("truncated", RAN_OVER),
    ]


@every_protocol
def test_a_refusal_is_a_refusal(protocol):
    assert move_for(protocol, Answer(finish="refusal")).finish is Finish.REFUSED


def test_a_refusal_with_an_ordinary_ending_is_one_too():
    item = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    for move in (
        move_for("chat", Raw([chunk(refusal="No."), chunk("stop")])),
        move_for("responses", Raw({"status": "completed", "output": [item]})),
    ):
        assert (move.finish, move.text) == (Finish.REFUSED, "No.")


def test_unclosed_inline_reasoning_holds_no_answer():
    move = move_for("chat", "<think>Perhaps\nANSWER: 4")
    assert move.text.endswith("ANSWER: 4")
    assert read_integer(move.text) is None


@every_protocol
def test_a_reply_filed_under_reasoning_is_kept_apart_and_noticed(protocol):
    move = move_for(protocol, Answer(reasoning="ANSWER: 4"))
    assert (move.text, move.reasoning, move.anomalies) == ("", "ANSWER: 4", (ONLY_REASONING,))


@every_protocol
@pytest.mark.parametrize("answer", [Answer("a", usage=False), Answer("a", input_tokens=0, output_tokens=0)])
def test_missing_usage_is_unknown_and_not_zero(protocol, answer):
    assert move_for(protocol, answer).usage == Usage()


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 100}}, Usage(10, 120, 100)),
        ({"total_tokens": 130}, Usage(10, 120, 100)),
        ({"completion_tokens_details": {"reasoning_tokens": 100}}, Usage(10, 120, 100)),
        ({"total_tokens": 30, "completion_tokens_details": {"reasoning_tokens": 15}}, Usage(10, 20, 15)),
        ({"prompt_cache_hit_tokens": 8}, Usage(10, 20, cached_tokens=8)),
        ({"completion_tokens": -1}, Usage(10)),
        ({"completion_tokens": "many", "prompt_tokens": True}, Usage()),
    ],
)
def test_reasoning_is_counted_once_within_the_output(usage, expected):
    early = {**chunk(content="a"), "usage": {"prompt_tokens": 10, "completion_tokens": 1}}
    last = {**chunk("stop"), "usage": {"prompt_tokens": 10, "completion_tokens": 20, **usage}}
    assert move_for("chat", Raw([early, last])).usage == expected


@every_protocol
@pytest.mark.parametrize("probed", [False, True])
def test_a_prompt_that_the_server_cut_is_a_fault(protocol, probed):
    with ModelHarness(protocol, Answer("ANSWER: 4", input_tokens=2050), "ANSWER: 4") as harness:
        if probed:
            harness.preflight()
        fault = harness.fault(LONG_PROMPT)
        assert harness.move(LONG_PROMPT).text == "ANSWER: 4"
    assert (fault.kind, fault.usage.input_tokens) == (FaultKind.TOO_LARGE, 2050)
    assert "cut the prompt" in str(fault)


@pytest.mark.parametrize(("count", "probed"), [(10, False), (100, True), (1500, True)])
def test_a_server_that_reports_one_count_for_everything_has_cut_nothing(count, probed):
    answer = Answer("ANSWER: 4", input_tokens=count)
    with ModelHarness("chat", answer, probe=lambda _: answer) as harness:
        if probed:
            harness.preflight()
        assert harness.move(LONG_PROMPT).text == "ANSWER: 4"


def test_text_that_packs_into_few_tokens_has_not_been_cut():
    with ModelHarness("chat", Answer("a", input_tokens=150)) as harness:
        harness.preflight()
        assert harness.move("=" * 5000 + " " * 5000).text == "a"


def test_an_error_beside_the_models_words_is_not_sorted_by_them():
    body = {"choices": [{"message": {"content": "insufficient_quota"}, "error": {"message": "Oops."}}]}
    assert fault_for("chat", Raw(body)).kind is FaultKind.TRANSIENT
    assert fault_for("chat", Failure(200, kind="insufficient_quota")).kind is FaultKind.FATAL

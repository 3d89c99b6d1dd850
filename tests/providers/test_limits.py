"""Endless, enormous, silent and malformed responses all end, and in bounded space."""

import asyncio
import json
from dataclasses import replace
from random import Random

import pytest

from ogive.core.errors import Fault, FaultKind
from ogive.core.json_encoding import to_json
from ogive.core.moves import Finish, ToolCall
from ogive.providers.endpoint import Endpoint
from ogive.providers.presets import PRESETS
from ogive.providers.response_reader import RAN_OVER, ResponseReader
from testkit.dialects import DIALECTS
from testkit.server import PLAYERS, Answer, Raw
from tests.providers.harness import ModelHarness, chunk, every_protocol, fault_for, move_for

RICH = Answer("Héllo 世界 😀", (ToolCall("c", "bash", '{"a": 1}'),), "Hm.", "stop", 9, 5, model="m", pieces=3)
ODD_VALUES = [None, 7, -1.5, float("nan"), True, "", "text", [], [None], [[]], {}, {"type": 3}]


def events_of(protocol):
    (dialect,) = (each for each in DIALECTS.values() if each.name == protocol)
    content, ending = dialect.events(RICH, {"stream_options": {"include_usage": True}})
    return json.loads(json.dumps(content + ending))


def stream_of(events, newline="\n"):
    lines = (event if event == "[DONE]" else json.dumps(event, ensure_ascii=False) for event in events)
    return "".join(f": ping{newline}data: {line}{newline}{newline}" for line in lines).encode()


def read(protocol, chunks):
    preset = PRESETS[PLAYERS[protocol].partition("/")[0]]
    reader = ResponseReader(Endpoint.of(preset, "http://127.0.0.1/v1"), 100)
    for piece in chunks:
        reader.feed(piece)
    return reader.reply()


@every_protocol
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_reply_does_not_depend_on_how_its_bytes_are_split(protocol, newline):
    stream = b"\xef\xbb\xbf" + stream_of(events_of(protocol), newline)
    whole = read(protocol, [stream])
    assert (whole.move.text, whole.move.calls) == (RICH.text, RICH.calls)
    for size in (1, 2, 7, 100):
        assert read(protocol, [stream[at : at + size] for at in range(0, len(stream), size)]) == whole


@every_protocol
def test_a_stream_cut_at_any_byte_is_a_fault_or_the_whole_reply(protocol):
    stream = stream_of(events_of(protocol))
    faults = 0
    for end in range(0, len(stream), 11):
        try:
            move = read(protocol, [stream[:end]]).move
        except Fault:
            faults += 1
        else:
            assert (move.text, move.calls) == (RICH.text, RICH.calls)
    assert faults > 0.7 * len(stream) / 11


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@every_protocol
def test_any_damaged_field_gives_a_fault_or_a_reply_that_can_be_stored(protocol):
    random = Random(0)
    for _ in range(400):
        events = events_of(protocol)
        holder, key = random.choice(list(places(events)))
        holder[key] = random.choice(ODD_VALUES)
        try:
            move = read(protocol, [stream_of(events)]).move
        except Fault as fault:
            assert fault.kind is FaultKind.TRANSIENT
        else:
            assert to_json(move).encode()
            assert all(isinstance(text, str) for text in (move.text, move.reasoning, move.model))


@every_protocol
def test_an_endless_reply_is_cut_off_as_a_truncation_of_unknown_cost(protocol):
    move = move_for(protocol, Answer("again " * 100, broken="endless"), max_tokens=100)
    assert (move.finish, move.anomalies, move.usage.output_tokens) == (Finish.TRUNCATED, (RAN_OVER,), None)
    assert len(move.text) < 1_100_000


def test_an_endless_reply_of_tiny_pieces_is_cut_off_too():
    assert move_for("chat", Answer("a", broken="endless"), max_tokens=100).finish is Finish.TRUNCATED


@pytest.mark.parametrize("plain", [False, True])
def test_an_enormous_reply_is_not_kept(plain):
    with ModelHarness(
        "chat", Answer("a" * 3_000_000, plain=plain), Answer("a" * 9_000_000, plain=plain), max_tokens=9
    ) as harness:
        move, fault = harness.move(), harness.fault()
    assert (move.finish, fault.kind) == (Finish.TRUNCATED, FaultKind.REJECTED)
    assert max(len(move.text), len(fault.raw), len(harness.replies[0].raw)) < 2_100_000


def test_an_endless_stream_of_nothing_is_a_fault():
    with pytest.raises(Fault, match="too large"):
        read("chat", iter(lambda: b": " + b"ping" * 10_000 + b"\n\n", None))


@every_protocol
@pytest.mark.parametrize("answer", [Answer("a", broken="stall"), Answer("a", delay=60)])
def test_silence_is_a_fault_that_may_have_been_billed(protocol, answer, monkeypatch):
    monkeypatch.setenv("OGIVE_IDLE_SECONDS", "0.05")
    fault = fault_for(protocol, answer)
    assert (fault.kind, fault.free) == (FaultKind.TRANSIENT, False)
    assert "OGIVE_IDLE_SECONDS" in str(fault)


def test_signs_of_life_alone_do_not_keep_a_call_open_for_ever(monkeypatch):
    monkeypatch.setenv("OGIVE_IDLE_SECONDS", "0.05")
    assert fault_for("chat", Answer("", broken="endless")).kind is FaultKind.TRANSIENT


@every_protocol
def test_lone_surrogates_are_replaced_and_split_pairs_rejoined(protocol):
    move = move_for(protocol, Answer("\ud83d\ude00 \ud800", pieces=4))
    assert move.text == "😀 \ufffd"


def test_deep_nesting_is_a_fault():
    assert fault_for("chat", Raw([chunk(content="a"), "[" * 100_000])).kind is FaultKind.TRANSIENT


def test_hundreds_of_calls_can_be_in_flight():
    async def crowded(asked):
        while harness.server.max_in_flight < 200:
            await asyncio.sleep(0.1)
        return replace(RICH, text=asked.prompt)

    async def together():
        return await asyncio.gather(*(harness.moving(str(number)) for number in range(200)))

    with ModelHarness("chat", crowded) as harness:
        assert [move.text for move in harness.run(together())] == [str(number) for number in range(200)]

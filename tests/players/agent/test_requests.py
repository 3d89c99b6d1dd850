"""What the proxy makes of a request, and the transcript of a call."""

import json
from random import Random

import pytest

from ogive.core.moves import ToolCall
from ogive.players.agent.request_checks import RequestRefused
from ogive.players.agent.requests import AgentRequest
from ogive.players.agent.step_builder import shell_command

HELLO = [{"role": "user", "content": "Hello."}]
PIXEL = "data:image/png;base64,AAAA"


def read(protocol, *parts, allowed=(), **fields):
    history = [{"role": "user", "content": list(parts)}] if parts else HELLO
    body = {"input" if protocol == "responses" else "messages": history, **fields}
    return AgentRequest.read(json.dumps(body).encode(), {}, protocol, allowed)


def by_address(kind):
    return {"type": "image", "source": {"type": kind, "url": "https://pictures.invalid/a.png"}}


@pytest.mark.parametrize(
    ("protocol", "parts", "fields", "named"),
    [
        ("chat", [], {"n": 2}, "'n'"),
        ("chat", [], {"web_search_options": {}}, "web_search_options"),
        ("chat", [], {"models": ["dearer"]}, "models"),
        ("chat", [], {"service_tier": "priority"}, "service_tier"),
        ("chat", [{"type": "image_url", "image_url": {"url": "https://pictures.invalid"}}], {}, "image"),
        ("chat", [{"type": "file", "file": {"file_id": "f"}}], {}, "file"),
        ("responses", [], {"previous_response_id": "r"}, "previous_response_id"),
        ("responses", [], {"conversation": "c"}, "conversation"),
        ("responses", [], {"input": [{"id": "msg_1"}]}, "item_reference"),
        ("responses", [], {"reasoning": {"mode": "pro"}}, "pro"),
        ("responses", [], {"tools": [{"type": "web_search"}]}, "web_search"),
        ("responses", [], {"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}, "mcp"),
        ("responses", [], {"input": [{"type": "additional_tools", "tools": [{"type": "shell"}]}]}, "shell"),
        ("responses", [{"type": "input_image", "file_id": "f"}], {}, "image"),
        ("messages", [], {"tools": [{"type": "web_search_20250305"}]}, "web_search"),
        ("messages", [], {"speed": "fast"}, "speed"),
        ("messages", [], {"context_management": {"edits": [{"type": "compact_20260112"}]}}, "compact"),
        ("messages", [{"type": "tool_result", "content": [by_address("url")]}], {}, "image"),
        ("messages", [{"type": "tool_addition", "tool": {"definition": {"type": "advisor"}}}], {}, "advisor"),
        ("messages", [{"type": "document", "source": {}}], {}, "document"),
    ],
)
def test_what_has_no_bound_is_refused_by_name(protocol, parts, fields, named):
    with pytest.raises(RequestRefused, match=named):
        read(protocol, *parts, **fields)


def test_what_is_harmless_passes():
    request = read("chat", {"type": "image_url", "image_url": {"url": PIXEL}}, n=1, own=1, allowed=["own"])
    assert (request.images, set(request.fields)) == (1, {"messages", "own"})
    assert read("messages", by_address("base64")).images == 1
    call = {"type": "tool_use", "input": {"type": "document", "content": [{"type": "image"}]}}
    assert read("messages", call).images == 0


def test_the_studys_settings_replace_the_agents_wherever_they_stand():
    marked = {"type": "text", "text": "Hello.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    history = [{"role": "user", "content": [marked]}, {"role": "system", "output_config": {"effort": "max"}}]
    own = {"thinking": {"type": "enabled", "budget_tokens": 9000}, "output_config": {"format": "f"}}
    request = read("messages", messages=history, model="dearer", max_tokens=10_000, **own)
    sent = json.loads(
        request.body({"model": "m", "max_tokens": 2000, "output_config": {"effort": "low"}}, 2000)
    )
    assert (sent["model"], sent["max_tokens"], sent["thinking"]["budget_tokens"]) == ("m", 2000, 1999)
    assert sent["output_config"] == {"format": "f", "effort": "low"}
    assert sent["messages"][1]["output_config"] == {"effort": "low"}
    assert sent["messages"][0]["content"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize("stream", [True, False])
def test_a_stream_must_report_its_usage(stream):
    request = read("chat", stream=stream, stream_options={"include_usage": False})
    sent = json.loads(request.body({"stream_options": {"include_usage": True}}, 10))
    assert sent.get("stream_options") == ({"include_usage": True} if stream else None)


@pytest.mark.parametrize(
    ("protocol", "after"),
    [
        ("chat", [{"role": "assistant"}, {"role": "tool", "tool_call_id": "a", "content": "4"}]),
        (
            "responses",
            [{"type": "function_call"}, {"type": "function_call_output", "call_id": "a", "output": "4"}],
        ),
        (
            "messages",
            [
                {"role": "assistant", "content": []},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "4"}]},
            ],
        ),
    ],
)
def test_results_and_the_latest_words_are_found(protocol, after):
    history = [*HELLO, *after, {"role": "user", "content": "Go on \ud83d."}]
    request = read(protocol, **{"input" if protocol == "responses" else "messages": history})
    assert (request.results, request.latest_text, request.starts_conversation) == (
        {"a": "4"},
        "Go on ?.",
        False,
    )


def test_any_body_is_read_or_refused():
    random = Random(1)
    names = [
        "messages",
        "input",
        "role",
        "type",
        "content",
        "tools",
        "text",
        "max_tokens",
        "thinking",
        "output",
    ]
    leaves = [None, 1, 1e999, True, "", "user", "tool", "text", "image", "tool_result", "tool_addition"]

    def value(depth):
        if depth == 0 or random.random() < 0.4:
            return random.choice(leaves)
        return [record(depth - 1) for _ in range(random.randrange(3))]

    def record(depth):
        return {"role": "user"} | {random.choice(names): value(depth) for _ in range(random.randrange(3))}

    passed = 0
    for _ in range(3000):
        protocol = random.choice(["chat", "responses", "messages"])
        body = {name: value(3) for name in random.sample(names, 1)}
        body["input" if protocol == "responses" else "messages"] = value(3)
        try:
            request = AgentRequest.read(json.dumps(body).encode(), {}, protocol)
        except RequestRefused:
            continue
        assert json.loads(request.body({"model": "m"}, 5))["model"] == "m"
        assert all(isinstance(text, str) for text in (request.latest_text, *request.results.values()))
        passed += 1
    assert passed > 100


@pytest.mark.parametrize(
    ("name", "arguments", "command"),
    [
        ("Bash", '{"command": "ls"}', "ls"),
        ("exec_command", '{"cmd": "ls"}', "ls"),
        ("shell", '{"command": ["bash", "-lc", "ls | wc"]}', "ls | wc"),
        ("shell", '{"command": ["cat", "a b"]}', "cat 'a b'"),
        ("exec", 'tools.exec_command({cmd: "echo \\"a\\"\\nls"}); f({"cmd": `pwd`})', 'echo "a"\nls\npwd'),
        ("str_replace_editor", '{"command": "view"}', ""),
        ("bash", '{"command": 3}', ""),
        ("bash", "[", ""),
    ],
)
def test_a_calls_shell_command(name, arguments, command):
    assert shell_command(ToolCall("", name, arguments)) == command


@pytest.mark.parametrize(
    ("settings", "cap", "kept"),
    [({}, 2000, True), ({}, 1000, False), ({"thinking": {"type": "disabled"}}, 2000, False)],
)
def test_thinking_is_not_cleared_where_it_was_turned_off(settings, cap, kept):
    clearing = {"edits": [{"type": "clear_thinking_20251015"}]}
    thinking = {"type": "enabled", "budget_tokens": 9000}
    request = read("messages", thinking=thinking, context_management=clearing)
    assert ("context_management" in json.loads(request.body(settings, cap))) == kept


def test_a_setting_inside_an_object_keeps_the_agents_other_fields():
    request = read("responses", text={"format": {"type": "text"}, "verbosity": "high"})
    sent = json.loads(request.body({"text": {"verbosity": "low"}}, 10))
    assert sent["text"] == {"format": {"type": "text"}, "verbosity": "low"}

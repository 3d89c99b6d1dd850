"""What a whole run makes of a server's limits: an outcome and a flag, and never a silent zero."""

import pytest

import ogive
from ogive.core.moves import ToolCall
from testkit import strict
from testkit.server import Answer, Failure, Raw, Server, in_turn

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

CHECK = Answer("Let me think about this. " * 150, (ToolCall.of("check"),))
GIVE_UP = Answer(calls=(ToolCall.of("GiveUp"),))


def row_of(folder, provider, script, **settings):
    with Server(script, strict=provider) as server:
        options = {"out": folder, "base_url": server.url, "trials": 1, "levels": [3], "seed": "1"}
        card = ogive.run("compatible/scripted", "constraints", **options, **settings)
    (row,) = card.to_dict()["rows"]
    return {trial["outcome"] for trial in card.trials}, row["flags"]


def test_the_default_cap_exhausts_no_episode(tmp_path):
    outcomes, _ = row_of(tmp_path, strict.Vllm(32_768), in_turn(CHECK, CHECK, GIVE_UP))
    assert outcomes <= {"pass", "wrong"}


@pytest.mark.parametrize("provider", [strict.Ollama(2048), strict.Groq(3000)], ids=["ollama", "groq"])
def test_a_servers_limit_in_mid_episode_has_no_score_and_flags_the_row(tmp_path, provider):
    outcomes, flags = row_of(tmp_path, provider, in_turn(CHECK), max_tokens=1200)
    assert outcomes == {"fault"}
    assert "context-limited" in flags


def test_calls_left_as_text_flag_the_row(tmp_path):
    _, flags = row_of(tmp_path, strict.Vllm(100_000, tool_parser=False), in_turn(GIVE_UP))
    assert "unparsed-tool-calls" in flags


def digits_row(folder, server, player="compatible/scripted", **settings):
    options = {"out": folder, "base_url": server.url, "trials": 1, "levels": [2], "seed": "1"}
    (row,) = ogive.run(player, "digits", **options, **settings).to_dict()["rows"]
    return row


@pytest.mark.parametrize("value", ["true", "filter"])
def test_a_headers_value_does_not_turn_a_refusal_into_a_fault(tmp_path, value):
    body = {"error": {"code": "content_filter", "message": "No.", "filtered": True}}
    with Server(in_turn(Raw(body, status=400))) as server:
        row = digits_row(tmp_path, server, headers={"X-Cache": value})
    assert row["outcomes"]["refused"] == 1


def test_a_header_that_repeats_the_address_or_the_model_hides_neither(tmp_path):
    headers = {"HTTP-Referer": "http://127.0.0.1", "X-Model": "scripted-7b", "X-Title": "ogive"}
    with Server(in_turn(Answer("4", model="scripted-7b"))) as server:
        digits_row(tmp_path, server, "compatible/scripted-7b", headers=headers)
    for file in ("card.html", "run.log"):
        assert "[redacted]" not in (tmp_path / file).read_text()


def test_a_reply_that_pushes_the_prompt_out_of_ollamas_context_flags_the_row(tmp_path):
    with Server(in_turn(Answer("4", output_tokens=12_000)), strict=strict.Ollama(4096)) as server:
        assert "context-limited" in digits_row(tmp_path, server, "ollama/scripted")["flags"]


def test_a_higher_cap_is_not_advised_where_the_server_has_a_lower_limit(tmp_path):
    def script(asked):
        if asked.cap > 4096:
            return Failure(400, "max_tokens is too large. This model supports at most 4096 tokens.")
        return Answer("4", finish="length", output_tokens=4096)

    with Server(script) as server:
        notes = " ".join(digits_row(tmp_path, server, max_tokens=20_000)["notes"])
    assert "raise its limit" in notes
    assert "Try --max-tokens" not in notes


@pytest.mark.parametrize(("budget", "cap"), [(1, 32_000), (10, 128_000)])
def test_a_small_budget_lowers_the_default_cap_and_a_resume_keeps_it(tmp_path, budget, cap):
    with Server(in_turn("4")) as server:
        for given in (budget, 100):
            row = digits_row(tmp_path, server, "openai/gpt-5", budget=given, price=(1.25, 10))
            assert (row["trials"], row["max_tokens"]) == (1, cap)

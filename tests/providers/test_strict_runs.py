"""What a whole run makes of a server's limits: an outcome and a flag, and never a silent zero."""

import pytest

import ogive
from ogive.core.moves import ToolCall
from testkit import strict
from testkit.server import Answer, Server, in_turn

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

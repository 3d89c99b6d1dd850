"""Transcripts as chat messages, and searching them."""

import json

import pytest

import ogive
from ogive.core.moves import ToolCall
from testkit.server import Answer, Server, in_turn
from tests.analysis.running import json_of, refusal, text_of


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A function that queries once and then answers, with all that it was sent."""
    out, sent = tmp_path_factory.mktemp("study"), []

    def player(messages):
        sent.append(messages)
        return 'query {"x": 3}' if len(messages) == 2 else f"Guess number {len(sent)}.\nANSWER: 0"

    settings = {"levels": [1], "trials": 3, "concurrency": 1, "system": "Be brief.", "template": "<{prompt}>"}
    return ogive.run(player, "oracle-tools", out=out, **settings), out, sent


def test_the_export_is_what_python_gets_and_has_no_key_unless_asked(played):
    card, out, sent = played
    exported = [json.loads(line) for line in text_of("export", out, "--transcripts").splitlines()]
    assert exported == card.transcripts()
    assert [each["trial"] for each in exported] == [trial["trial"] for trial in card.trials]
    assert exported[0]["messages"][:2] == sent[0]
    assert exported[0].keys().isdisjoint({"key", "reason", "tags"})
    keyed = json.loads(text_of("export", out, "--transcripts", "--key").splitlines()[0])
    assert keyed["key"] == json_of("show", out, 1, "--key")["key"]


def test_the_messages_are_those_that_a_server_was_sent(tmp_path):
    requests = []
    moves = in_turn(
        Answer("Let me see.", (ToolCall.of("check"), ToolCall.of("check"))),
        Answer("Thinking aloud."),
        Answer(calls=(ToolCall("", "check", '{"cut'),)),
        Answer(calls=(ToolCall.of("GiveUp"),)),
    )

    def script(asked):
        requests.append(asked.body)
        return moves(asked)

    settings = {"levels": [3], "trials": 1, "system": "Be brief.", "template": "<{prompt}>"}
    with Server(script) as server:
        card = ogive.run("compatible/m", "constraints", out=tmp_path, base_url=server.url, **settings)
    (transcript,), sent = card.transcripts(), requests[-1]["messages"]
    assert transcript["tools"] == requests[-1]["tools"]
    assert sent[-2]["tool_calls"][0]["function"]["arguments"] == "{}"  # Servers refuse what is not JSON.
    sent[-2]["tool_calls"][0]["function"]["arguments"] = '{"cut'
    assert transcript["messages"][: len(sent)] == sent
    assert transcript["messages"][len(sent)]["tool_calls"][0]["function"]["name"] == "GiveUp"


def test_a_search_lists_the_trials_that_match(played):
    card, out, _ = played

    def found(*flags):
        return [(each["trial"], each["part"]) for each in json_of("show", out, *flags)["matches"]]

    assert found("--search", "GUESS NUMBER 2.") == [(1, "reply")]
    assert found("--search", "number 2.", "--in", "prompt", "--in", "result") == []
    assert found("--search", "number .") == found("--pattern", "^guess number") == []
    assert found("--pattern", r"^Guess number 2\.$") == [(1, "reply")]
    assert found("--search", '"x": 3', "--in", "call", "--where", "trial=2") == [(2, "call")]
    assert len(found("--where", "level=1.0", "--where", f"outcome={card.trials[0]['outcome']}")) == 3
    assert found("--where", "outcome=fault") == []
    assert text_of("show", out, "--search", "number 2").rstrip().endswith("reply: Guess number 2. ANSWER: 0")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show --pattern (", "Cannot read --pattern"),
        ("show --search a --pattern a", "Give one of them"),
        ("show 1 --search a", "Leave out TRIAL"),
        ("show --in reply", "Add --search"),
        ("show --where outcom=pass", "Did you mean 'outcome'?"),
        ("show --where outcome=passed", "Did you mean 'pass'?"),
        ("export --transcripts --format csv", "writes JSON Lines"),
        ("export --key", "is for --transcripts"),
    ],
)
def test_a_mistake_gets_its_cure(played, arguments, message):
    command, *flags = arguments.split()
    assert message in refusal(command, played[1], *flags)


def test_a_question_without_a_level_is_listed_without_one(tmp_path):
    (tmp_path / "quiz.csv").write_text("prompt,answer\nWhat is 3 + 4?,7\n")
    ogive.run("baseline/weak", str(tmp_path / "quiz.csv"), out=tmp_path / "study")
    listed = text_of("show", tmp_path / "study", "--search", "3 + 4")
    assert "quiz.csv" in listed and "level" not in listed

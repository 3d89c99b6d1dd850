"""A prompt that the server refuses as too long is a finding about the server."""

import pytest

from testkit.cli import ogive
from testkit.recall import look_up
from testkit.server import Answer, Failure, Server
from testkit.simulated import measure

REFUSALS = {
    "context": Failure(400, "This model's maximum context length is 8192 tokens.", "invalid_request_error"),
    "rate": Failure(429, "Request too large for this model on tokens per min.", "rate_limit_exceeded"),
}


def lines_of(asked):
    return asked.prompt.count("\nThe code") + 1


def model(takes, reads=10**9, refusal=REFUSALS["context"]):
    """Its server takes so many lines, and it finds the code in so many."""

    def script(asked):
        if lines_of(asked) > takes:
            return refusal
        return f"It is {look_up(asked.prompt)[0] if lines_of(asked) <= reads else 1}."

    return script


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("schedule", ["adaptive", "sweep", "staircase"])
def test_a_flawless_model_is_limited_by_its_server_and_never_wrong(schedule, refusal, tmp_path):
    with Server(model(300, refusal=REFUSALS[refusal])) as server:
        card = measure(server, tmp_path, "recall", schedule=schedule, trials=30, concurrency=1)
    (row,) = card.rows
    assert (card.stopped, row["trials"], row["outcomes"]["pass"]) == ([], 30, 30)
    assert row["flags"] == ["context-limited"]
    assert row["threshold"]["beyond"] == "above" and row["threshold"]["low"] <= 300

    refused = [asked.prompt for asked in server.requests if lines_of(asked) > 300]
    limit = row["context_limit"]
    assert limit["refused"] == len(refused) == len(set(refused)) <= 8
    assert limit["highest_scored_level"] <= 300 < limit["lowest_refused_level"]
    if schedule == "adaptive":
        assert limit["lowest_refused_level"] / limit["highest_scored_level"] < 1.1
    assert "larger context" in repr(card)


def test_a_model_that_breaks_below_the_limit_gets_its_threshold_in_lines_and_tokens(tmp_path):
    with Server(model(300, reads=100)) as server:
        (row,) = measure(server, tmp_path, "recall", trials=40, concurrency=1).rows
    assert row["threshold"]["low"] < 105 and row["threshold"]["high"] > 100
    assert "low-coverage" not in row["flags"]
    billed = min(
        (each for each in server.requests if each.billed), key=lambda each: abs(lines_of(each) - 100)
    )
    assert row["threshold_tokens"]["value"] == pytest.approx(billed.billed[0], rel=0.15)


def test_a_prompt_that_the_server_cuts_short_is_not_scored(tmp_path):
    def script(asked):
        return Answer("It is 1.", input_tokens=2000) if lines_of(asked) > 300 else model(300)(asked)

    with Server(script) as server:
        (row,) = measure(server, tmp_path, "recall", levels=[10, 5000], trials=6, concurrency=1).rows
    assert (row["outcomes"]["wrong"], row["context_limit"]["lowest_refused_level"]) == (0, 5000)


def test_a_server_that_silently_keeps_its_last_tokens_is_not_taken_for_the_models_limit(tmp_path):
    def script(asked):
        lines, (code, _) = lines_of(asked), look_up(asked.prompt)
        seen = str(code) in "".join(asked.prompt.splitlines()[-290:])
        return Answer(f"It is {code if seen else 111111}.", input_tokens=min(14 * lines + 20, 4096))

    with Server(script) as server:
        (row,) = measure(server, tmp_path, "recall:high=3000", trials=40, concurrency=1).rows
    assert "context-limited" in row["flags"]
    assert row["threshold"]["value"] is None
    assert row["context_limit"]["lowest_refused_level"] < 450


def test_a_run_with_no_prompt_short_enough_stops_and_resumes_on_a_larger_context(tmp_path):
    with Server(model(300)) as server:
        command = ["run", "compatible/m", "--base-url", server.url, "-f", "recall", "--out", tmp_path]
        command += ["--levels", "400,500", "--trials", 6, "--concurrency", 1]
        assert "too long for the server" in ogive(*command, status=3).stderr
        assert len(server.requests) == 1
        server.script = model(1000)
        card = ogive(*command).stdout
    assert "6 scored: 6 pass" in card and "context-limited" not in card

import time

import pytest

from tests.support.cli import ogive
from tests.support.ordeals import flaky_run
from tests.support.server import FAILURES, Answer, Server, in_turn, throttled
from tests.support.simulated import answer, level_of, measure, observer, solving


def test_threshold_is_recovered_through_mixed_failures_and_no_fault_is_scored(tmp_path):
    run = flaky_run(tmp_path, seed=1, threshold=3.8, trials=120, retries=1, concurrency=32)
    outcomes = run.row["outcomes"]
    assert run.failed > 0.2 * run.requests
    assert outcomes["pass"] + outcomes["wrong"] == run.row["trials"] == 120 == run.requests - run.failed
    assert run.row["threshold"]["value"] == pytest.approx(3.8, abs=0.3)


def test_a_fault_is_kept_without_a_score_and_its_case_is_played_again(tmp_path):
    with Server(lambda asked: solving(asked) if asked.number else FAILURES["cut"]) as server:
        fault, replay = measure(server, tmp_path, trials=1, retries=0).trials
    assert (fault["outcome"], fault["score"], replay["outcome"]) == ("fault", None, "pass")
    assert fault["case"] == replay["case"]


def test_every_attempt_is_stored_and_shown(tmp_path):
    with Server(in_turn(FAILURES["503"], "No idea.")) as server:
        (trial,) = measure(server, tmp_path, trials=1).trials
    shown = ogive("show", tmp_path, trial["trial"]).stdout
    assert shown.index("Service unavailable") < shown.index("No idea.")


def test_retries_and_replays_are_bounded_in_an_outage_and_the_study_resumes(tmp_path):
    with Server(lambda asked: FAILURES["503"]) as server:
        card = measure(server, tmp_path, trials=10, retries=1)
        assert "Service unavailable" in card.stopped[0]
        assert (card.rows[0]["trials"], card.rows[0]["threshold"]) == (0, None)
        assert len(server.requests) <= 3 * 3 * 2
        server.script = solving
        resumed = measure(server, tmp_path, trials=10, retries=1)
    assert (resumed.stopped, resumed.rows[0]["trials"]) == ([], 10)


def test_retry_after_is_honoured(tmp_path):
    times = []

    def script(asked):
        times.append(time.monotonic())
        return solving(asked) if asked.number else throttled(1)

    with Server(script) as server:
        (trial,) = measure(server, tmp_path, trials=1).trials
    assert times[1] - times[0] >= 1
    assert trial["seconds"] < time.monotonic() - times[0] - 1  # Our own wait is off the episode's clock.


def test_a_wait_of_hours_stops_the_player(tmp_path):
    with Server(lambda asked: throttled(7200)) as server:
        assert "120 minutes" in measure(server, tmp_path, trials=1).stopped[0]


def test_concurrency_falls_under_throttling_and_rises_again(tmp_path):
    crowding = []

    def script(asked):
        crowding.append(server.in_flight)
        if asked.number < 80 and server.in_flight > 3:
            return throttled()
        return Answer(answer(asked.prompt), delay=0.05)

    with Server(script) as server:
        card = measure(server, tmp_path, trials=200, schedule="sweep", concurrency=12)
    assert card.rows[0]["outcomes"]["pass"] == len(card.trials) == 200
    assert max(crowding[50:80]) <= 6 < max(crowding[80:]) <= 12


@pytest.mark.parametrize(("failure", "words"), [("quota", "current quota"), ("bad-key", "Incorrect API key")])
def test_a_fatal_error_stops_that_player_alone_in_the_providers_words(tmp_path, failure, words):
    def script(asked):
        return FAILURES[failure] if asked.body["model"] == "poor" else solving(asked)

    with Server(script) as server:
        card = measure(server, tmp_path, players=["compatible/poor", "compatible/rich"], trials=6)
    (reason,) = card.stopped
    assert reason.startswith("compatible/poor") and words in reason
    assert [row["trials"] for row in card.rows] == [0, 6]
    assert sum(asked.body["model"] == "poor" for asked in server.requests) <= 2


def test_a_failed_preflight_stops_the_player_before_any_trial(tmp_path):
    with Server(solving, probe=lambda asked: FAILURES["no-model"]) as server:
        card = measure(server, tmp_path, trials=3)
    assert "does not exist" in card.stopped[0]
    assert server.requests == []


def test_faults_that_gather_at_one_level_are_flagged(tmp_path):
    model = observer(3.5)

    def script(asked):
        return FAILURES["rejected"] if level_of(asked.prompt) == 5.6 else model(asked)

    with Server(script) as server:
        (row,) = measure(server, tmp_path, trials=20, schedule="sweep").rows
    assert "low-coverage" in row["flags"]
    assert any("level 5.6" in note for note in row["notes"])


def test_a_context_that_the_episode_filled_is_the_players_failure(tmp_path):
    with Server(lambda asked: FAILURES["overflow"] if asked.turn else "Hmm.") as server:
        (trial,) = measure(server, tmp_path, "constraints", trials=1).trials
    assert trial["outcome"] == "exhausted"


def test_a_prompt_that_never_fitted_is_a_fault(tmp_path):
    with Server(lambda asked: FAILURES["overflow"]) as server:
        card = measure(server, tmp_path, trials=1)
    assert {trial["outcome"] for trial in card.trials} == {"fault"}

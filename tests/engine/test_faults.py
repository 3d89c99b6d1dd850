import time

import pytest

from testkit import ROOT
from testkit.cli import ogive
from testkit.fault_scenarios import flaky_run
from testkit.server import FAILURES, Answer, Server, in_turn, throttled
from testkit.simulated import answer, level_of, measure, observer, solving


def test_threshold_is_recovered_through_mixed_failures_and_no_fault_is_scored(tmp_path):
    run = flaky_run(tmp_path, seed=1, threshold=3.8, trials=120, retries=1, concurrency=32)
    outcomes = run.row["outcomes"]
    assert run.failed > 0.2 * run.requests
    assert outcomes["pass"] + outcomes["wrong"] == run.row["trials"] == 120 == run.requests - run.failed
    assert run.scored_threshold["value"] == pytest.approx(3.8, abs=0.3)
    # Which levels a search plays depends on timing, so its interval misses the truth in some runs.
    assert (run.row["threshold"]["low"] or 2) < run.scored_threshold["value"] <= run.row["threshold"]["high"]
    assert outcomes["pass"] == run.right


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
        # Slow enough later on that calls pile up even where cases are slow to generate.
        return Answer(answer(asked.prompt), delay=0.05 if asked.number < 150 else 0.5)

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


def test_levels_that_never_fit_the_context_are_no_outage(tmp_path):
    def script(asked):
        return FAILURES["overflow"] if level_of(asked.prompt) > 5 else solving(asked)

    with Server(script) as server:
        card = measure(server, tmp_path, trials=16, schedule="sweep", concurrency=1)
    assert (card.stopped, card.rows[0]["trials"]) == ([], 16)
    assert card.rows[0]["flags"] == ["context-limited"]


def test_cases_that_can_never_be_played_do_not_stop_every_resume(tmp_path):
    barred = set()

    def script(asked):
        if len(barred) < 2:
            barred.add(asked.prompt)
        return FAILURES["rejected"] if asked.prompt in barred else solving(asked)

    with Server(script) as server:
        assert measure(server, tmp_path, trials=4, levels=[3], concurrency=1).stopped
        resumed = measure(server, tmp_path, trials=4, levels=[3], concurrency=1)
    assert (resumed.stopped, resumed.rows[0]["trials"]) == ([], 4)
    assert resumed.rows[0]["outcomes"]["fault"] == 2 * 2 * 3


def test_a_preflight_rides_out_as_much_as_a_trial_does(tmp_path):
    with Server(solving, probe=in_turn(FAILURES["503"], FAILURES["503"], "ready", "1 2 3")) as server:
        card = measure(server, tmp_path, trials=1, retries=0)
    assert (card.stopped, card.rows[0]["trials"]) == ([], 1)


def test_a_mistyped_model_leaves_no_row_once_it_is_put_right(tmp_path):
    def probe(asked):
        return FAILURES["no-model"] if asked.body["model"] == "typo" else "ready"

    with Server(solving, probe=probe) as server:
        assert len(measure(server, tmp_path, players="compatible/typo", trials=1).rows) == 1
        card = measure(server, tmp_path, players="compatible/right", trials=1)
    assert [row["player"] for row in card.rows] == ["compatible/right"]
    assert "typo" not in repr(card)


BREAKING_EXAMINER = """
    async def examine(self, case, transcript, host):
        from ogive.core.errors import Fault

        if failures := sorted(Path(__file__).parent.glob("*.failure")):
            failures[0].unlink()
            raise Fault("The examiner is down.")
        return {}

    def check("""


@pytest.mark.parametrize(
    ("failures", "stops", "faults"), [(1, [False], 0), (3, [True, False], 0), (6, [True, False], 1)]
)
def test_a_paid_episode_outlives_a_fault_in_examining_it(tmp_path, failures, stops, faults):
    example = (ROOT / "examples" / "sorting.py").read_text()
    family = tmp_path / "mine.py"
    family.write_text(example.replace("    def check(", BREAKING_EXAMINER) + "\nfrom pathlib import Path\n")
    for number in range(failures):
        (tmp_path / f"{number}.failure").touch()
    with Server(lambda asked: "No idea.") as server:
        cards = [measure(server, tmp_path / "study", family, trials=1) for _ in stops]
    assert [bool(card.stopped) for card in cards] == stops
    assert (cards[-1].rows[0]["trials"], cards[-1].rows[0]["outcomes"]["fault"]) == (1, faults)
    assert len(server.requests) == 1 + faults

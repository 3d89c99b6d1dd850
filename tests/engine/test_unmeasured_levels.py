"""A search whose hard levels always fault ends below them, and says so."""

import re

import pytest

from testkit.server import FAILURES, Server
from testkit.simulated import level_of, measure, observer, solving

UNMEASURED = re.compile(r"Levels from ([\d.]+) up could not be measured")


def failing_above(limit, model, failure="500"):
    return lambda asked: FAILURES[failure] if level_of(asked.prompt) > limit else model(asked)


@pytest.mark.parametrize(
    ("schedule", "limit", "failure"),
    [("adaptive", 4.2, "500"), ("adaptive", 2.5, "rejected"), ("staircase", 4.2, "500")],
)
def test_the_row_ends_and_names_the_levels(tmp_path, schedule, limit, failure):
    with Server(failing_above(limit, solving, failure)) as server:
        card = measure(server, tmp_path, schedule=schedule, trials=20, retries=0, concurrency=2)
    (row,) = card.rows
    assert (card.stopped, row["trials"], row["threshold"]["value"]) == ([], 20, None)
    assert row["threshold"]["high"] is None and row["threshold"]["low"] > 2
    assert row["threshold"]["low"] <= limit < float(UNMEASURED.search(repr(card))[1]) <= limit + 0.5
    assert row["outcomes"]["fault"] <= 3 * 12


def test_a_threshold_below_those_levels_is_still_found(tmp_path):
    with Server(failing_above(3.4, observer(2.9))) as server:
        card = measure(server, tmp_path, trials=40, retries=0, concurrency=1)
    threshold = card.rows[0]["threshold"]
    assert card.stopped == [] and threshold["low"] < 2.9 < threshold["high"]


def test_a_short_outage_rules_out_no_level(tmp_path):
    with Server(lambda asked: FAILURES["503"] if asked.number < 3 else solving(asked)) as server:
        card = measure(server, tmp_path, trials=12, retries=0, concurrency=1)
    assert card.stopped == [] and not UNMEASURED.search(repr(card))
    assert max(trial["level"] for trial in card.trials) > 5.4


def test_a_long_outage_stops_the_row_and_blames_no_level(tmp_path):
    with Server(lambda asked: FAILURES["503"] if asked.number > 1 else solving(asked)) as server:
        card = measure(server, tmp_path, trials=12, retries=0, concurrency=1)
    assert "Service unavailable" in card.stopped[0] and not UNMEASURED.search(repr(card))
    assert len(server.requests) == 2 + 2 * 3


def test_the_warning_stays_until_a_later_run_scores_those_levels(tmp_path):
    with Server(failing_above(4.2, solving, "rejected")) as server:
        for trials in (8, 8, 12):
            card = measure(server, tmp_path, trials=trials, retries=0, concurrency=1)
            assert len(UNMEASURED.findall(repr(card))) == 1
        server.script = solving
        assert not UNMEASURED.search(repr(measure(server, tmp_path, trials=20, concurrency=1)))

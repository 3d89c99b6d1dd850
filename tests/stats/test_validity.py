"""A quick slice of `make validity`. The bounds allow for its few runs."""

import pytest

from testkit.validity import cell

RUNS = 30


@pytest.mark.parametrize(
    ("truth", "schedule", "trials"),
    [
        ("floor at 40%", "sweep", 100),
        ("floor at 25%", "sweep", 1000),
        ("constant hazard", "sweep", 1000),
        ("flat", "adaptive", 30),
        ("flat", "staircase", 30),
        ("clustered", "sweep", 1000),
        ("slow failures", "sweep", 100),
        ("outcome-dependent faults", "staircase", 30),
    ],
)
def test_the_interval_holds_the_truth_or_the_row_says_why_it_has_none(truth, schedule, trials):
    found = cell(truth, schedule, trials, RUNS)
    assert found.right >= 26 / RUNS
    assert found.differs <= 2 / (RUNS / 2)


def test_a_sound_run_is_seldom_flagged_and_keeps_a_narrow_interval():
    found = cell("unrelated faults", "adaptive", 60, RUNS)
    assert found.flagged <= 3 / RUNS
    assert found.median_width < 0.15

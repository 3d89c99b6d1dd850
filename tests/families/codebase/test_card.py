from random import Random

import pytest
from scipy.stats import ttest_ind

from ogive.core.family import Played
from ogive.core.transcripts import Outcome, Trial
from ogive.families.codebase.card import differences, section
from ogive.stats.unpaired import mean_difference


def played(player, passes, seconds=60, cost=1.0, edition="1"):
    tags = {"pack": "task", "edition": edition}
    trials = [
        Trial(
            i,
            edition,
            1,
            i,
            Outcome.PASS if p else Outcome.WRONG,
            p,
            tags=tags,
            seconds=seconds + i,
            cost_usd=cost + i / 100,
        )
        for i, p in enumerate(passes)
    ]
    return Played(player, "sweep", trials)


def resolved(players):
    return {each.quantity.label: each.resolved for each in differences(players)}


def test_a_task_that_all_pass_is_compared_on_time_and_cost():
    players = [played("a", [1] * 3, cost=1), played("b", [1] * 3, cost=3)]
    assert section(players).notes[0].startswith("task does not separate the players: all 6 runs passed.")
    assert resolved(players) == {
        "pass rate on task": False,
        "seconds on task": False,
        "dollars on task": True,
    }
    assert differences(players)[-1].quantity.estimate.value == pytest.approx(-2)


def test_four_runs_each_can_separate_and_three_cannot():
    assert "chance could explain" in section([played("a", [1] * 3), played("b", [0] * 3)]).notes[0]
    players = [played("a", [1] * 4), played("b", [0] * 4)]
    assert (section(players).notes, resolved(players)) == ((), {"pass rate on task": True})


def test_editions_of_a_pack_are_not_compared():
    players = [played("a", [1] * 5), played("b", [0] * 5, edition="2")]
    assert (section(players).notes, differences(players)) == ((), ())


def test_the_difference_of_means_is_the_wider_of_welchs_and_students():
    random = Random(0)
    for _ in range(20):
        a, b = ([random.expovariate(1) for _ in range(random.randint(2, 9))] for _ in "ab")
        (estimate, p), tests = (
            mean_difference(a, b),
            [ttest_ind(a, b, equal_var=each) for each in (True, False)],
        )
        ends = [end for known in tests for end in known.confidence_interval()]
        assert (estimate.low, estimate.high) == pytest.approx((min(ends), max(ends)))
        assert p == pytest.approx(max(known.pvalue for known in tests))

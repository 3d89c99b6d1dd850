"""The baselines of the single-turn families break in order, and within the dial."""

from itertools import pairwise
from random import Random

import pytest

from ogive.core.family import Strength
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.families.registry import load_family
from ogive.stats.search import Search
from testkit.play import case_of


def threshold_of(family, strength):
    dial = family.dial
    search = Search(dial.low, dial.high, log=dial.log, levels=dial.levels())
    # On sat the strong baseline levels off near one half, which leaves its threshold hard to place.
    for index in range(300 if family.name == "sat" else 100):
        level = search.ask()
        case = case_of(family, level, index)
        move = next(family.baseline(strength, case.brief, Random(index)))
        search.tell(level, family.grade(case, Transcript((Turn(move),), Ending.FINISHED)).outcome == "pass")
    return search.estimate()


@pytest.mark.parametrize(
    "name", ["sat", "sat-size", "arithmetic", "arithmetic@1", "digits", "digits:operation=add", "recall"]
)
def test_the_intervals_are_apart_and_in_order(name):
    family = load_family(name)
    thresholds = [threshold_of(family, strength) for strength in Strength]
    assert all(found.value is not None for found in thresholds)
    assert all(weaker.high < stronger.low for weaker, stronger in pairwise(thresholds))

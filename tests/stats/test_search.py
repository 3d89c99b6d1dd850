import doctest
import math
from random import Random

import numpy as np
import pytest

from ogive.core.errors import UsageError
from ogive.core.findings import Threshold
from ogive.stats import search as module
from ogive.stats.curve import fit_curve
from ogive.stats.search import Search
from testkit.observers import SHALLOW, STANDARD, Observer, adaptive, covers


def run(search, rate, trials, seed=0):
    random, played = Random(seed), []
    for _ in range(trials):
        level = search.ask()
        played.append((level, random.random() < rate(level)))
        search.tell(*played[-1])
    return played


def test_the_example_runs():
    assert doctest.testmod(module) == (0, 4)


@pytest.mark.parametrize("in_flight", [1, 8])
def test_sixty_trials_find_a_threshold(in_flight):
    found = [
        (fit_curve(adaptive(STANDARD.dial, o, random, 60, in_flight), **STANDARD.dial).threshold, o.threshold)
        for o, random in STANDARD.draw(40)
    ]
    assert math.sqrt(np.mean([(estimate.value - truth) ** 2 for estimate, truth in found])) < 0.125
    assert sum(covers(*pair) for pair in found) >= 35


def test_a_shallow_player_is_tried_widely_enough_to_close_its_interval():
    runs = [adaptive(SHALLOW.dial, observer, random, 60) for observer, random in SHALLOW.draw(30)]
    found = [fit_curve(played, **SHALLOW.dial).threshold for played in runs]
    assert sum(None in (each.low, each.high) for each in found) <= 3


def test_the_estimate_is_the_fit_of_its_trials():
    search = Search(10, 2000, log=True)
    played = run(search, Observer(math.log(300), 0.3, log=True).rate, 60)
    assert search.estimate() == fit_curve(played, low=10, high=2000, log=True).threshold
    assert search.estimate().low < 300 < search.estimate().high


def test_with_guessing_the_threshold_is_halfway_up_from_the_floor():
    search = Search(0, 10, guess=0.5)
    run(search, lambda level: 0.5 + Observer(4, 0.5).rate(level) / 2, 400)
    assert search.estimate().value == pytest.approx(4, abs=0.25)


@pytest.mark.parametrize(
    ("rate", "end", "expected"),
    [(1, 5.6, Threshold(None, 5.6, None, "above")), (0, 2, Threshold(None, None, 2, "below"))],
)
def test_a_player_off_the_dial_is_tried_at_its_end_and_gets_no_number(rate, end, expected):
    search = Search(2, 5.6)
    assert run(search, lambda level: rate, 60)[-1][0] == end
    assert search.estimate() == expected


def test_before_any_trial_nothing_is_known():
    assert Search(0, 1).estimate() == Threshold(None, None, None, None)


@pytest.mark.parametrize("levels", [[3], [1, 2, 5, 40], range(1, 2001)])
def test_only_the_given_levels_are_asked(levels):
    search = Search(1, 2000, log=True, levels=levels)
    asked = [level for level, _ in run(search, lambda level: level < 4, 20)] + [
        search.ask() for _ in range(5)
    ]
    assert all(type(level) is int and level in levels for level in asked)


def test_trials_in_flight_are_spread_and_proposing_changes_nothing():
    search = Search(2, 5.6)
    first = search.propose()
    assert search.propose([first]) != first == search.propose()
    asked = [search.ask() for _ in range(8)]
    assert len(set(asked)) >= 7  # Quantiles past an end of the dial share that end.
    assert max(asked) - min(asked) > 2


def test_a_level_told_back_rounded_is_no_longer_in_flight():
    search = Search(2, 5.6)
    for _ in range(10):
        level = round(search.ask(), 1)
        search.tell(level, level < 3)
    assert search.ask() == search.propose()


def test_a_long_search_stays_at_the_threshold_and_keeps_narrowing():
    search, observer = Search(2, 5.6), Observer(3.317, 0.1, 0.02)
    played = run(search, observer.rate, 6000)  # Far past where plain likelihoods underflow.
    found = search.estimate()
    assert all(abs(level - 3.317) < 0.15 for level, _ in played[-100:])
    assert covers(found, observer.threshold)
    assert 0.005 < found.high - found.low < 0.015


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Search(5, 2),
        lambda: Search(2, 2),
        lambda: Search(0, math.inf),
        lambda: Search(-1e308, 1e308),
        lambda: Search("2", 5),
        lambda: Search(0, 5, log=True),
        lambda: Search(0, 5, guess=1),
        lambda: Search(0, 5, levels=[]),
        lambda: Search(0, 5, levels=[1, 6]),
        lambda: Search(0, 5).tell(math.nan, True),
        lambda: Search(0, 5).tell(1, 0.5),
        lambda: Search(0, 5).tell(1, "False"),
        lambda: Search(0, 5).tell(1, None),
        lambda: Search(1, 5, log=True).tell(0, True),
    ],
)
def test_bad_input_is_refused(mistake):
    with pytest.raises(UsageError):
        mistake()

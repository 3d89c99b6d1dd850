"""A bank's estimates, on simulated players whose true scores are known."""

import numpy as np
import pytest

from ogive.stats.bank.adaptive import AdaptiveTest, subset
from ogive.stats.bank.model import ItemModel
from ogive.stats.bank.sampling import RandomOrder
from ogive.stats.bank.validation import random_variance
from testkit.banks import World, bank_of, covers, play

ITEMS = 150


@pytest.fixture(scope="module")
def earlier():
    return World(ITEMS).players(24)


@pytest.fixture(scope="module")
def bank(earlier):
    return bank_of(earlier)


@pytest.fixture
def world():
    world = World(ITEMS)
    world.random = np.random.default_rng(1)
    return world


def test_it_beats_random_items_and_covers(bank, world):
    players, model = world.players(40), ItemModel.of(bank)
    estimates = [
        play(AdaptiveTest(bank, n, model), results, 25, in_flight=3) for n, results in enumerate(players)
    ]
    truths = players.mean(axis=1)
    error = np.mean((np.array([each.value for each in estimates]) - truths) ** 2)
    assert error < np.mean([random_variance(results, 25) for results in players]) / 2
    assert sum(map(covers, estimates, truths)) >= 35


@pytest.mark.parametrize("ability", [-6.0, 0.0, 6.0])
def test_the_score_is_exact_once_every_item_is_asked(bank, world, ability):
    (results,) = world.players(1, ability)
    test = AdaptiveTest(bank)
    estimate = play(test, results, ITEMS, in_flight=20)
    assert (estimate.low, estimate.value, estimate.high) == pytest.approx((results.mean(),) * 3)
    assert test.choose() is None


def test_a_player_outside_the_bank_is_noticed_and_then_sampled(bank, world):
    (usual,) = world.players(1, 0.0)
    for results, why in ((np.ones(ITEMS), "above"), (np.zeros(ITEMS), "below"), (1 - usual, "misfit")):
        test = AdaptiveTest(bank)
        estimate = play(test, results, 60, in_flight=2)
        assert (test.outside, test.by_sample) == (why, True)
        assert covers(estimate, results.mean())


def test_a_strong_player_is_covered_when_few_items_are_left(bank, world):
    players = world.players(8, 3.5)
    estimates = [play(AdaptiveTest(bank, n), results, ITEMS - 8, 16) for n, results in enumerate(players)]
    assert sum(map(covers, estimates, players.mean(axis=1))) >= 7


def test_a_fixed_subset_flags_and_widens(bank, world):
    (usual,) = world.players(1, 0.0)
    items, model = subset(bank, 40), ItemModel.of(bank)
    assert items[:10] == subset(bank, 10)
    assert sorted(subset(bank, ITEMS)) == sorted(bank.ids)
    fits, odd = (
        AdaptiveTest.from_subset(bank, {item: results[int(item)] for item in items}, model)
        for results in (usual, 1 - usual)
    )
    assert (fits.outside, odd.outside, odd.by_sample) == (None, "misfit", False)
    assert covers(odd.estimate(), 1 - usual.mean())
    assert odd.interval().variance > 2 * fits.interval().variance


def test_items_that_someone_else_chose_are_no_sample(bank):
    test = AdaptiveTest(bank)
    for item in bank.ids[:140]:
        test.tell(item, 1, chosen_here=False)
    assert (test.outside, test.by_sample) == ("above", False)


def test_sampling_is_unbiased_however_wrong_the_model():
    random = np.random.default_rng(0)
    chances = np.linspace(0.01, 0.7, 200)
    results, totals = (chances < 0.2) * 1.0, []
    for _ in range(1000):
        order = RandomOrder(chances, np.ones(200, dtype=bool), random.random(200))
        seen = np.isin(np.arange(200), order.items[:60])
        totals.append(results[seen].sum() + order.estimate(results, seen, chances).value)
    assert np.mean(totals) == pytest.approx(results.sum(), abs=3 * np.std(totals) / 1000**0.5)


def test_duplicates_do_not_make_up_for_too_few_players(earlier, world):
    bank = bank_of(np.tile(earlier[:4], (4, 1)))
    assert not bank.helps
    assert sum(player.weight for player in bank.players) == pytest.approx(4, abs=0.3)
    (results,) = world.players(1, 0.0)
    told = {item: results[int(item)] for item in subset(bank, 30)}
    assert AdaptiveTest.from_subset(bank, told, ItemModel.of(bank)).by_sample


def test_missing_results_do_not_shift_a_players_score(earlier, world):
    holed, player = earlier.copy(), earlier.mean(axis=1).argsort()[12]
    holed[player, world.difficulties > 0] = np.nan
    truth = earlier[player].mean()
    assert np.nanmean(holed[player]) > truth + 0.15
    assert bank_of(holed, validate=False).players[player].score == pytest.approx(truth, abs=0.06)


@pytest.mark.parametrize("kind", ["zeros", "halves", "noise", "sparse"])
def test_results_that_say_nothing_make_a_bank_that_does_not_help(kind):
    random = np.random.default_rng(0)
    values = {"zeros": np.zeros((9, 12)), "halves": np.full((9, 12), 0.5)}.get(
        kind, random.random((9, 12)).round()
    )
    if kind == "sparse":
        values[np.add.outer(np.arange(9), np.arange(12)) % 9 > 0] = np.nan
    bank = bank_of(values)
    assert not bank.helps
    assert covers(play(AdaptiveTest(bank), np.arange(12) % 2, 9), 0.5)

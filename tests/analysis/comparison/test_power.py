import numpy as np
import pytest
from pytest import approx

from ogive.stats.paired import significant
from ogive.stats.paired_passes import mcnemar
from ogive.stats.power import PairedTest
from testkit.pairs import Population
from tests.analysis.running import json_of, long_table, refusal, text_of


def test_exact_power_is_what_the_test_achieves():
    studies = np.random.default_rng(0).multinomial(90, [0.16, 0.04, 0.8], 10_000)
    found = np.mean([significant(mcnemar(wins, losses)) for wins, losses, _ in studies.tolist()])
    assert PairedTest(0.2).chance(90, 0.12) == approx(found, abs=0.012)


def test_items_and_effect_give_each_other():
    items = json_of("power", "--effect", "5%", "--discordance", 0.2)["items"]
    assert items == approx(7.85 * 0.2 / 0.05**2, rel=0.06)
    assert json_of("power", "--items", items)["effect"] == approx(0.05, rel=0.01)
    assert json_of("power", "--items", items, "--effect", 0.05)["power"] == approx(0.8, abs=0.005)
    assert json_of("power", "--effect", 0.05, "--pairs", 10)["items"] > 1.5 * items
    assert json_of("power", "--effect", 0.001)["items"] == approx(7.85 * 0.2 / 0.001**2, rel=0.01)


def test_five_items_can_show_nothing():
    assert json_of("power", "--items", 5)["effect"] is None
    assert "No difference can be found" in text_of("power", "--items", 5)


def test_a_pilot_gives_the_disagreement(tmp_path):
    pilot = long_table(tmp_path / "t.csv", {"a": [1] * 10, "b": [0] * 3 + [1] * 7})
    assert json_of("power", pilot, "--effect", 0.1) == json_of("power", "--effect", 0.1, "--discordance", 0.3)


def test_impossible_requests_are_refused():
    assert "% sign" in refusal("power", "--effect", 5)
    assert "cannot differ" in refusal("power", "--effect", 0.3, "--discordance", 0.1)
    assert "Cannot use 'nan'" in refusal("power", "--effect", "nan")


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("kind", ["pass or fail", "graded"])
def test_equal_players_seldom_raise_an_alarm(kind, clustered):
    alarms, difference, mean = Population(kind, 1, 0, clustered).rates(50, 600)
    assert alarms <= 0.055
    assert min(difference, mean) >= 0.93

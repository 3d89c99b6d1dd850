"""`ogive power` for thresholds. The benchmark `choosing` tries its answers on simulated searches."""

import math

import pytest

import ogive
from tests.analysis.running import json_of, refusal, text_of


def test_trials_and_effect_are_each_other_s_inverse():
    plan = json_of("power", "--sharpness", 3, "--effect", "35%")
    # No design can beat the Cramér-Rao bound.
    assert plan["trials"] > 8 * (2.8 / 3 / math.log(1 / 0.65)) ** 2
    assert json_of("power", "--sharpness", 3, "--log", "--trials", plan["trials"])["effect"] == pytest.approx(
        0.35, abs=0.002
    )
    assert (
        json_of("power", "--sharpness", 3, "--effect", "35%", "--trials", plan["trials"] - 1)["power"] < 0.8
    )
    assert json_of("power", "--sharpness", 3, "--effect", math.log(1 / 0.65))["trials"] == plan["trials"]
    assert json_of("power", "--sharpness", 3, "--effect", "35%", "--pairs", 10)["trials"] > plan["trials"]


def test_a_search_as_the_pilot_gives_its_sharpness_and_how_sure_that_is(tmp_path):
    (row,) = ogive.run("baseline/weak", "sat", out=tmp_path, trials=50, seed="test").rows
    plan = json_of("power", tmp_path, "--effect", "10%")
    assert plan["sharpness"] == row["sharpness"]
    assert plan["effect"] == pytest.approx(row["threshold"]["value"] / 10)
    assert plan["if_sharp"]["trials"] < plan["trials"] < plan["if_shallow"]["trials"]
    assert "baseline/weak on sat" in text_of("power", tmp_path)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--trials", 100), "either a study"),
        (("--sharpness", "nan"), "above 0"),
        (("--sharpness", 3, "--trials", 10), "under 50"),
        (("--sharpness", 3, "--effect", "100%"), "below 100%"),
        (("--sharpness", 3, "--discordance", 0.2), "Give one kind"),
    ],
)
def test_a_bad_question_is_refused(flags, message):
    assert message in refusal("power", *flags)


def test_where_without_a_pilot_is_refused():
    with pytest.raises(ogive.UsageError, match="pilot's rows"):
        ogive.power(sharpness=2, effect=1, where="family=sat")

import json
from random import Random

import pytest
from typer.testing import CliRunner

from ogive.cli.app import build_app
from ogive.core.errors import UsageError
from ogive.stats.sdt import Counts, d_prime_difference, detect
from testkit import VECTOR_FOLDER
from testkit.cli import ogive

VECTORS = json.loads((VECTOR_FOLDER / "sdt.json").read_text())["cases"]
FLAGS = ("--hits", "--misses", "--false-alarms", "--correct-rejections")


def arguments(*counts):
    return ["sdt", *(f"{flag}={count}" for flag, count in zip(FLAGS, counts, strict=True))]


def sdt(*counts):
    done = CliRunner().invoke(build_app(), [*arguments(*counts), "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_the_command_matches_the_reference_values(vector):
    got = sdt(*vector["input"].values())
    extreme = vector["uncorrected"]["d_prime"] is None
    assert got["corrected"] == extreme
    for ours, theirs in (("d_prime", "d_prime"), ("criterion", "c")):
        expected = vector["loglinear" if extreme else "uncorrected"][theirs]
        assert got[ours]["value"] == pytest.approx(expected, abs=1e-6)
        ends = [got[ours]["low"], got[ours]["high"]]
        assert ends == pytest.approx(vector["jeffreys_95"][theirs], abs=1e-4)
        if "published" in vector:
            assert round(got[ours]["value"], 3) == vector["published"][theirs]


def test_the_text_says_when_rates_were_corrected():
    assert "(k + 0.5) / (n + 1)" in ogive(*arguments(30, 0, 5, 15)).stdout


def test_the_text_gives_flawless_answers_a_bound_and_no_bias():
    sensitivity, criterion, *_ = ogive(*arguments(30, 0, 0, 20)).stdout.splitlines()
    assert sensitivity.endswith("at least 3.17") and criterion.endswith("unknown")


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ((-1, 5, 5, 5), "--hits is -1"),
        ((5, 5, 10**30, 5), "--false-alarms is"),
        ((0, 0, 5, 5), "--hits and --misses are both 0"),
        ((5, 5, 0, 0), "--false-alarms and --correct-rejections are both 0"),
    ],
)
def test_impossible_counts_are_explained(counts, cause):
    with pytest.raises(UsageError, match=cause):
        sdt(*counts)


def test_any_table_gets_a_finite_interval_around_its_value():
    random = Random(1)
    for _ in range(15):
        a, b, c, d = (random.choice((0, 1, 7, 10**4, 10**9)) for _ in range(4))
        found = detect(Counts(a, b or 1, c, d or 1))
        for estimate in (found.d_prime, found.criterion, found.balanced_accuracy):
            assert -20 < estimate.low <= estimate.value <= estimate.high < 20


def test_pairing_narrows_a_difference():
    yes, no, gain, loss = (True, True), (False, False), (True, False), (False, True)
    alike, p = d_prime_difference([yes] * 60 + [gain] * 15 + [no] * 25, [yes] * 30 + [no] * 70)
    unlike, _ = d_prime_difference(
        [yes] * 45 + [gain] * 30 + [loss] * 15 + [no] * 10, [yes] * 9 + [gain, loss] * 21 + [no] * 49
    )
    assert alike.value == pytest.approx(0.6745 - 0.2533, abs=1e-4) == unlike.value
    assert unlike.low < 0 < alike.low
    assert p < 0.05


def test_identical_players_are_not_certainly_equal():
    gap, p = d_prime_difference([(True, True)] * 30, [(False, False)] * 20)
    assert gap.low < -1 < gap.value == 0 < 1 < gap.high
    assert p > 0.9

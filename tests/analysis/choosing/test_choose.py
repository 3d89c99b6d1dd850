"""`ogive choose`, on stored studies whose true thresholds and costs are known."""

import json
import math
import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import ogive
from ogive.core.findings import Estimate
from ogive.core.transcripts import Outcome
from ogive.stats.bar_chances import among_many, score_chance
from ogive.stats.cost_curve import cost_at
from ogive.stats.means import mean_interval
from testkit.banks import World
from testkit.simulated import answer, level_of
from testkit.studies import Simulated, logistic, write_study
from tests.analysis.running import json_of, long_table, refusal, saved, text_of


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    def changing(number):
        return {"text": "reply", "model": f"snapshot-{number % 2}"}

    players = [
        Simulated("m/large", logistic(5.0, 0.1), price=10),
        Simulated("m/medium", logistic(4.2, 0.1), price=3),
        Simulated("m/small", logistic(2.6, 0.1), price=1),
        Simulated("m/changing", lambda *_: Outcome.PASS, price=0.1, move=changing),
        Simulated("m/unplayed", trials=0),
    ]
    folder = write_study(
        tmp_path_factory.mktemp("sweeps"), [replace(players[0], trials=20)], "sat:variables=30"
    )
    return write_study(folder, players)


def chosen(folder, *needs, flags=(), status=0):
    return json_of(
        "choose", folder, *(word for need in needs for word in ("--need", need)), *flags, status=status
    )


def test_the_cheapest_row_that_meets_the_bar_is_chosen_and_a_flagged_one_is_not(sweeps):
    result = chosen(sweeps, "sat:threshold>=3.5")
    assert result["choice"]["label"] == "m/medium"
    assert result["choice"]["chance"] > 0.95
    # Replies average 225 tokens times the square of the level.
    assert result["choice"]["cost"]["value"] == pytest.approx(225 * 3.5**2 * 3e-6, rel=0.1)
    assert [(row["label"], row["meets"], row["set_aside"]) for row in result["rows"]] == [
        ("m/changing", False, "it is flagged model-changed"),
        ("m/small", False, None),
        ("m/medium", True, None),
        ("m/large", True, None),
        ("m/unplayed", False, "it has no scored trial"),
    ]
    assert "The chosen row is ringed" in (sweeps / "choice.html").read_text()


def test_every_need_must_be_met(sweeps):
    assert chosen(sweeps, "score>=45%", flags=("-f", "sat"))["choice"]["label"] == "m/medium"
    both = chosen(sweeps, "sat:score>=0.45", "sat:variables=30:threshold>=3")
    assert both["choice"]["label"] == "m/large"
    assert both["choice"]["chance"] == pytest.approx(math.prod(n["chance"] for n in both["choice"]["needs"]))
    assert "it did not play sat:variables=30" in [row["set_aside"] for row in both["rows"]]
    assert "No row meets threshold ≥ 5.5" in text_of(
        "choose", sweeps, "--need", "sat:threshold>=5.5", status=1
    )


@pytest.mark.parametrize(
    ("need", "message"),
    [
        ("threshold", "in quotes"),
        ("sat:threshold<=4", "Cannot read"),
        ("threshold>=4", "several families"),
        ("sta:threshold>=4", "Unknown family"),
        ("sat:threshold>=40", "off the dial"),
        ("sat:score>=80", "below 1"),
    ],
)
def test_a_bad_need_is_refused(sweeps, need, message):
    assert message in refusal("choose", sweeps, "--need", need)


def test_searches_are_priced_at_the_bar_and_an_unknown_cost_is_not_zero(tmp_path):
    def player(label, threshold, price):
        def reply(prompt):
            level = level_of(prompt)
            return ogive.Reply(answer(prompt, level < threshold), cost_usd=price and price * math.exp(level))

        return {"name": reply, "label": label}

    players = [player("strong", 5.0, 1e-4), player("weak", 3.4, 1.5e-4), player("unpriced", 4.5, None)]
    card = ogive.run(players, "sat", out=tmp_path, trials=24, seed="test", concurrency=1)
    spent = {row["label"]: row["cost_usd"] for row in card.rows}
    assert spent["strong"] > 2 * spent["weak"]  # It played harder levels.

    result = chosen(tmp_path, "threshold>=3")
    assert [(row["label"], row["meets"]) for row in result["rows"]] == [
        (label, True) for label in ("strong", "weak", "unpriced")
    ]
    assert result["choice"]["cost"]["value"] == pytest.approx(1e-4 * math.exp(3), rel=0.01)
    assert result["choice"]["cost_extrapolated"]
    assert result["rows"][-1]["cost"] is None
    assert any("unpriced, at an unknown cost" in note for note in result["notes"])
    assert "a search goes to where half pass" in refusal("choose", tmp_path, "--need", "score>=0.3")


def test_the_luckiest_of_a_crowd_loses_its_chance_and_a_clear_leader_does_not():
    crowd = [0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.45, 0.5, 0.6, 0.9]
    assert among_many(crowd)[-1] < 0.6
    assert among_many([0, 0, 0.9, 1, 1]) == pytest.approx([0, 0, 0.9, 1, 1], abs=0.02)
    assert among_many([0.5, 0.99, 0.99, 0.99])[0] <= 0.5


def test_a_few_passes_in_a_row_do_not_make_a_high_score_likely():
    assert score_chance(mean_interval([1] * 20), 0.99) < 0.2
    assert score_chance(mean_interval([1] * 80 + [0] * 20), 0.72) == pytest.approx(0.96, abs=0.02)
    assert score_chance(Estimate(0.9, 0.9, 0.9), 0.8) == 1


def test_any_costs_give_a_finite_ordered_estimate():
    random = Random(1)
    for _ in range(200):
        count = random.choice((1, 2, 3, 30))
        positions = [random.choice((0.5, random.random())) for _ in range(count)]
        costs = [random.choice((0, 1, random.lognormvariate(0, 4))) for _ in range(count)]
        estimate = cost_at(random.random(), positions, costs)
        assert np.isfinite(estimate.high) and 0 <= estimate.low <= estimate.value <= estimate.high


def test_a_row_that_a_bank_chose_is_judged_by_its_estimated_score(tmp_path):
    world = World(60)
    questions = "".join(
        json.dumps({"id": f"q{n}", "prompt": f"Say {n}.", "answer": "x"}) + "\n" for n in range(60)
    )
    results = long_table(tmp_path / "results.csv", dict(enumerate(world.players(12))))
    ogive.Bank.fit(results).save(tmp_path / "bank.json")

    def player(label, ability, tokens):
        (results,) = world.players(1, ability)

        def reply(prompt):
            passed = results[int(re.search(r"Say (\d+)", prompt)[1])]
            return ogive.Reply("ANSWER: x" if passed else "ANSWER: y", output_tokens=tokens)

        return {"name": reply, "label": label}

    players = [player("weak", -1.5, 10), player("strong", 1.8, 50)]
    family, out = saved(tmp_path / "questions.jsonl", questions), tmp_path / "study"
    card = ogive.run(
        players, family, out=out, bank=tmp_path / "bank.json", trials=20, seed="a", concurrency=1
    )
    result = chosen(out, "score>=0.45")
    assert (result["choice"]["label"], result["cost_unit"]) == ("strong", "output_tokens")
    assert [row["needs"][0]["estimate"] for row in result["rows"]] == [row["score"] for row in card.rows]
    assert [row["smaller_caps"] for row in card.rows] == [None, None]

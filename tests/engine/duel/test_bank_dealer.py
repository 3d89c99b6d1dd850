"""Duels whose questions a bank chooses."""

import numpy as np
import pytest

import ogive
from testkit.duels import duel, player, question_file

SIZE = 200


def passes_below(limit):
    return lambda number: number < limit


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Question N is the Nth easiest."""
    folder, random = tmp_path_factory.mktemp("bank"), np.random.default_rng(0)
    results = [
        {"player": f"p{limit}", "item": f"q{n}", "score": int(n + random.logistic(0, 12) < limit)}
        for limit in range(20, 190, 8)
        for n in range(SIZE)
    ]
    ogive.Bank.fit(results).save(folder / "bank.json")
    question_file(folder / "q.jsonl", SIZE)
    return folder


def banked(folder, new, old, out, **settings):
    return duel(new, old, str(folder / "q.jsonl"), bank=str(folder / "bank.json"), out=out, **settings)


def test_it_decides_sooner_and_the_rows_estimate_the_whole_file(folder, tmp_path):
    sides = player("new", passes_below(130)), player("old", passes_below(150))
    assert banked(folder, *sides, tmp_path, trials=6)["decision"] == {"verdict": None, "pairs": 6}
    card = banked(folder, *sides, tmp_path)
    assert card["decision"]["verdict"] == "worse"
    assert card["decision"]["pairs"] < 60  # A random order takes about 80.
    assert [row["score"]["value"] for row in card["rows"]] == pytest.approx([0.65, 0.75], abs=0.07)
    assert ogive.load(tmp_path).to_dict()["duels"] == card["duels"]

    with pytest.raises(ogive.UsageError, match="cannot speak for the whole file"):
        duel(sides[0], f"{tmp_path}:old", str(folder / "q.jsonl"), seed=None, out=tmp_path / "other")


def test_winning_the_telling_questions_is_not_enough(folder, tmp_path):
    ogive.run([player("old", passes_below(120))], str(folder / "q.jsonl"), out=tmp_path / "old", seed="1")
    careless = player("new", lambda number: 70 <= number < 145)
    assert banked(folder, careless, tmp_path / "old", tmp_path / "new")["decision"]["verdict"] != "better"

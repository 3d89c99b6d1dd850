"""Under a tight cap, rows end level with each other."""

import logging
import warnings

import pytest

import ogive
from testkit.server import FAILURES, Answer, Server
from testkit.simulated import measure

FAST, SLOW = "compatible/fast", "compatible/slow"
TEN_CENTS_EACH = {"max_tokens": 101, "price": (0, 1000), "schedule": "sweep", "levels": [3]}


def two_speeds(asked):
    return Answer("No.", output_tokens=asked.cap - 1, delay=0.04 * (asked.body["model"] == "slow"))


def counts(card):
    return [row["trials"] for row in card.rows]


def run_file(server, folder, text, **settings):
    (folder / "study.toml").write_text(text)
    return measure(server, folder / "out", (), folder / "study.toml", **settings)


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_fast_player_does_not_take_a_slow_ones_share(tmp_path, concurrency):
    settings = {"trials": 40, "budget": 3, "concurrency": concurrency, **TEN_CENTS_EACH}
    with Server(two_speeds) as server:
        card = measure(server, tmp_path, "digits", [FAST, SLOW], **settings)
    assert max(counts(card)) - min(counts(card)) <= 1
    assert 2.7 < server.cost(0, 1000) <= 3
    assert [("spend cap" in reason) for reason in card.stopped] == [True, True]


def test_a_cheap_player_stops_level_with_a_dear_one_and_a_free_one_plays_on(tmp_path):
    players = f"""players = [
        {{ name = "{FAST}", price = [0, 1] }}, {{ name = "{SLOW}", price = [0, 1000] }},
        {{ name = "compatible/free", price = [0, 0] }},
    ]
    families = ["digits"]"""
    settings = {"trials": 20, "max_tokens": 101, "levels": [3]}
    with Server(two_speeds) as server:
        cheap, dear, free = counts(run_file(server, tmp_path, players, budget=1, **settings))
        assert (cheap - dear in (0, 1), dear >= 7, free) == (True, True, 20)
        assert counts(run_file(server, tmp_path, players, budget=9, **settings)) == [20, 20, 20]


def test_one_players_rows_get_the_same_share_of_unequal_targets(tmp_path):
    study = f"""players = ["{SLOW}"]
    families = [{{ name = "digits", trials = 40 }}, {{ name = "sat", trials = 10 }}]"""
    with Server(two_speeds) as server:
        card = run_file(server, tmp_path, study, budget=2.6, concurrency=4, **TEN_CENTS_EACH)
    by_family = {row["family"]: row["trials"] for row in card.rows}
    assert by_family["digits"] / 40 == pytest.approx(by_family["sat"] / 10, abs=0.11)


@pytest.mark.parametrize("replies_before_failing", [None, 3])
def test_a_row_that_stops_for_another_reason_holds_nobody_back(tmp_path, replies_before_failing):
    replied = []

    def script(asked):
        if asked.body["model"] == "slow":
            replied.append(asked)
            if len(replied) > (replies_before_failing or 0):
                return FAILURES["bad-key"]
        return "No."

    with Server(script) as server:
        card = measure(server, tmp_path, "digits", [FAST, SLOW], trials=12, budget=5, **TEN_CENTS_EACH)
    assert counts(card)[0] == 12
    assert [reason.partition(":")[0] for reason in card.stopped] == [SLOW]


def test_an_ample_cap_leaves_rows_their_concurrency(tmp_path):
    with Server(lambda asked: Answer("No.", delay=0.3)) as server:
        card = measure(server, tmp_path, "digits", [FAST, SLOW], trials=8, budget=100, **TEN_CENTS_EACH)
    assert (counts(card), server.max_in_flight) == ([8, 8], 16)


def test_the_costs_that_functions_state_are_capped_and_shared(tmp_path):
    def cheap(prompt):
        return ogive.Reply("No.", cost_usd=0.01)

    def dear(prompt):
        return ogive.Reply("No.", cost_usd=0.09)

    with warnings.catch_warnings(action="ignore"):
        card = ogive.run([cheap, dear], "digits", out=tmp_path, trials=40, budget=0.995, concurrency=1)
    assert all(9 <= count <= 12 for count in counts(card))
    assert len(card.stopped) == 2


def test_a_rerun_with_nothing_left_says_so(tmp_path, caplog):
    for told in (0, 1):
        with caplog.at_level(logging.WARNING):
            ogive.run("baseline/weak", "digits", out=tmp_path, trials=2)
        assert caplog.text.count("Nothing is left to play") == told

"""A function as a player: what it is given, what it may state, and how it is left behind when it hangs."""

import asyncio
import threading
import time
from decimal import Decimal

import numpy as np
import pytest

import ogive
from testkit import cli
from tests.analysis.running import json_of, saved, text_of


def played(player, out, **settings):
    return ogive.run(player, "digits", **{"out": out, "levels": [1], "trials": 2, **settings})


def test_it_gets_the_system_prompt_and_the_template_and_each_makes_a_row(tmp_path):
    seen = []

    def chat(messages):
        seen.append(messages)
        return "30"

    players = [{"name": chat, "system": text} for text in ("One.", "Two.")]
    assert len(played(players, tmp_path, template="<{prompt}>").rows) == 2
    assert {(first["role"], first["content"]) for first, _ in seen} == {
        ("system", "One."),
        ("system", "Two."),
    }
    assert all(task["content"].startswith("<What is") for _, task in seen)


def test_a_reply_states_tokens_cost_and_its_ending(tmp_path):
    stops = iter(["end_turn", "length", "content_filter"])

    def priced(prompt):
        return ogive.Reply("I cannot say.", np.int64(20), 5, Decimal("0.25"), next(stops))

    card = played(priced, tmp_path, trials=3, concurrency=1)
    assert [trial["outcome"] for trial in card.trials] == ["unreadable", "truncated", "refused"]
    assert {(t["input_tokens"], t["output_tokens"], t["cost_usd"]) for t in card.trials} == {(20, 5, 0.25)}
    assert card.rows[0]["cost_usd"] == card.to_dict()["studies"][0]["cost_usd"] == 0.75
    assert "$0.75" in repr(card)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": None},
        {"input_tokens": -1},
        {"output_tokens": 1.5},
        {"output_tokens": True},
        {"cost_usd": float("nan")},
        {"cost_usd": "1"},
        {"stop": "exploded"},
    ],
)
def test_a_bad_reply_names_its_field(fields):
    with pytest.raises(ogive.UsageError, match=next(iter(fields))):
        ogive.Reply(**{"text": "", **fields})


def test_one_reply_of_unknown_cost_makes_the_total_unknown(tmp_path):
    replies = iter([ogive.Reply("30", cost_usd=0.25), "30"])
    card = played(lambda prompt: next(replies), tmp_path)
    assert card.rows[0]["cost_usd"] is None
    assert card.to_dict()["studies"][0]["cost_usd"] is None


def test_unknown_cost_is_nowhere_shown_as_nothing(tmp_path, capsys):
    file = saved(tmp_path / "mine.py", "def answer(prompt): return '30'")
    command = ("run", f"python/{file}:answer", "-f", "digits", "--trials", 2, "--out", tmp_path / "out")
    assert json_of(*command, "--dry-run")["worst_case_usd"] is None
    printed = text_of(*command, "--dry-run") + text_of(*command) + capsys.readouterr().err
    assert "$0" not in printed + (tmp_path / "out" / "card.html").read_text()
    assert json_of("report", tmp_path / "out")["studies"][0]["cost_usd"] is None


def test_a_traceback_is_logged_and_the_failed_call_has_no_cost(tmp_path):
    replies = iter([None, ogive.Reply("30", cost_usd=0.25)])

    def flaky(prompt):
        return next(replies) or 1 / 0

    card = played(flaky, tmp_path, trials=1)
    assert [(trial["outcome"] == "fault", trial["cost_usd"]) for trial in card.trials] == [
        (True, None),
        (False, 0.25),
    ]
    assert "at least $0.25" in repr(card)
    assert "return next(replies) or 1 / 0" in (tmp_path / "run.log").read_text()


HANGING = """
import asyncio, time

def plain(prompt):
    time.sleep(600)

async def waits(prompt):
    await asyncio.sleep(600)

async def stubborn(prompt):
    while True:
        try:
            await asyncio.sleep(600)
        except asyncio.CancelledError:
            pass

async def in_thread(prompt):
    await asyncio.to_thread(time.sleep, 600)

async def blocks(prompt):
    time.sleep(600)
"""


def test_functions_that_hang_end_at_the_time_limit_and_let_the_process_end(tmp_path):
    file = saved(tmp_path / "hanging.py", HANGING)
    players = [f"python/{file}:{name}" for name in ("plain", "waits", "stubborn", "in_thread", "blocks")]
    flags = ("-f", "digits", "--trials", 2, "--concurrency", 1, "--minutes", 0.002, "--out", tmp_path / "out")
    began = time.monotonic()
    rows = cli.ogive_json("run", *players, *flags)["rows"]
    assert time.monotonic() - began < 60
    assert [row["outcomes"]["exhausted"] for row in rows] == [2] * 5


def test_a_call_that_blocks_the_event_loop_costs_the_others_no_score(tmp_path):
    calls, release = iter(range(100)), threading.Event()

    async def sometimes(prompt):
        if next(calls) == 1:
            release.wait(30)
        await asyncio.sleep(0.05)
        return "I cannot say."

    try:
        outcomes = played(sometimes, tmp_path, trials=4, minutes=0.01).rows[0]["outcomes"]
    finally:
        release.set()
    assert (outcomes["exhausted"], outcomes["unreadable"]) == (1, 3)


def test_async_functions_share_one_event_loop(tmp_path):
    loops = set()

    async def answer(prompt):
        loops.add(asyncio.get_running_loop())
        return "30"

    played([{"name": answer, "label": label} for label in "ab"], tmp_path)
    assert len(loops) == 1

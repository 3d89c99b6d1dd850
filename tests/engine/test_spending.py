import json
import os
import pty
import threading
import time

import pytest

import ogive as library
from testkit.cli import ogive
from testkit.fault_scenarios import capped_run, start
from testkit.server import PLAYERS, Answer, Server
from testkit.simulated import measure, solving


def at_cap(asked):
    return Answer(finish="length")


@pytest.mark.parametrize("seed", range(3))
def test_spend_never_passes_the_cap(tmp_path, seed):
    run = capped_run(tmp_path, seed)
    assert 0 < run.billed <= run.budget
    assert "spend cap" in run.stopped[0]


def test_cost_is_what_the_server_billed(tmp_path):
    with Server(solving) as server:
        card = measure(server, tmp_path, trials=5, price=(3, 15))
    billed = sum(3 * asked.billed[0] + 15 * asked.billed[1] for asked in server.requests) / 1e6
    assert card.rows[0]["cost_usd"] == pytest.approx(billed)
    assert sum(trial["cost_usd"] for trial in card.trials) == pytest.approx(billed)


def test_missing_usage_is_unknown_and_counts_its_reserve(tmp_path):
    with Server(lambda asked: Answer("No.", usage=False)) as server:
        card = measure(server, tmp_path, max_tokens=1000, price=(0, 1000), budget=5.5, concurrency=1)
    assert len(server.requests) == 5
    assert card.rows[0]["cost_usd"] is None
    assert {(trial["cost_usd"], trial["output_tokens"]) for trial in card.trials} == {(None, None)}


def test_the_cap_is_kept_until_another_is_given(tmp_path):
    settings = {"max_tokens": 1000, "price": (0, 1000), "trials": 6}
    with Server(at_cap) as server:
        assert measure(server, tmp_path, budget=3.5, **settings).rows[0]["trials"] == 3
        assert "spend cap" in measure(server, tmp_path, **settings).stopped[0]
        assert measure(server, tmp_path, budget=10, **settings).rows[0]["trials"] == 6
    assert len(server.requests) == 6


def test_a_budget_needs_a_price(tmp_path):
    with Server(solving) as server, pytest.raises(library.UsageError, match="--price"):
        measure(server, tmp_path / "study", budget=1)
    assert (server.probes, list(tmp_path.iterdir())) == ([], [])


def test_calls_made_at_an_unknown_price_count_once_it_is_known(tmp_path):
    with Server(at_cap) as server:
        assert measure(server, tmp_path, max_tokens=1000, trials=3).rows[0]["cost_usd"] is None
        measure(server, tmp_path, max_tokens=1000, trials=9, price=(0, 1000), budget=4.5)
    assert len(server.requests) == 4


@pytest.mark.parametrize("family", ["sat", "constraints"])
def test_a_dry_run_calls_nothing_and_its_worst_case_holds(tmp_path, family):
    def wordy(asked):
        return Answer("Hmm.", output_tokens=asked.cap - 1)

    with Server(wordy) as server:
        flags = [
            "-f",
            family,
            "--trials",
            4,
            "--max-tokens",
            900,
            "--episode-tokens",
            1500,
            "--price",
            "3,15",
        ]
        command = ["run", PLAYERS["chat"], "--base-url", server.url, "--out", tmp_path / "study", *flags]
        plan = json.loads(ogive(*command, "--dry-run", "--json").stdout)
        assert (server.probes, server.requests, list(tmp_path.iterdir())) == ([], [], [])
        settings = {"trials": 4, "max_tokens": 900, "episode_tokens": 1500, "price": (3, 15)}
        (row,) = measure(server, tmp_path / "study", family, **settings).rows
    assert plan["rows"][0]["trials"] == 4
    assert 0 < row["cost_usd"] <= plan["worst_case_usd"]


def test_an_episode_ends_at_its_token_allowance(tmp_path):
    with Server(lambda asked: Answer("Hmm.", output_tokens=900)) as server:
        (trial,) = measure(server, tmp_path, "constraints", trials=1, episode_tokens=500).trials
    assert (trial["outcome"], trial["turns"]) == ("exhausted", 1)


@pytest.mark.parametrize(("reply", "calls", "status"), [("n", 0, 0), ("y", 1, 0), ("\x04", 0, 130)])
def test_on_a_terminal_a_priced_run_asks_first(tmp_path, reply, calls, status):
    ours, theirs = pty.openpty()
    with Server(solving) as server:
        process = start(server, tmp_path / "s", "--trials", 1, "--price", "3,15", stdin=theirs, stderr=theirs)
        shown = b""
        while b"Go on?" not in shown:
            shown += os.read(ours, 4096)
        assert server.probes == []
        os.write(ours, f"{reply}\n".encode())
        process.communicate()
    os.close(ours)
    os.close(theirs)
    assert b"Worst-case cost: $" in shown
    assert (len(server.requests), process.returncode) == (calls, status)


def test_the_worst_case_covers_the_preflight_too(tmp_path):
    def wordy(asked):
        return Answer("Hmm.", output_tokens=asked.cap - 1)

    with Server(wordy, probe=wordy) as server:
        flags = ["-f", "sat", "--base-url", server.url, "--out", tmp_path, "--trials", 1, "--price", "3,15"]
        plan = json.loads(ogive("run", PLAYERS["chat"], *flags, "--dry-run", "--json").stdout)
        (study,) = measure(server, tmp_path, trials=1, price=(3, 15)).to_dict()["studies"]
    assert study["cost_usd"] <= plan["worst_case_usd"] < 1.05 * study["cost_usd"]


@pytest.mark.parametrize(("budget", "trials"), [(0.3, 1), (1.1, 4)])
def test_a_function_that_states_its_cost_keeps_to_the_cap_in_every_run(tmp_path, budget, trials):
    def dear(prompt):
        time.sleep(0.05)
        return library.Reply("No.", cost_usd=0.25)

    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="spend cap"):
            (row,) = library.run(dear, "digits", out=tmp_path, trials=20, levels=[3], budget=budget).rows
        assert (row["trials"], row["cost_usd"]) == (trials, 0.25 * trials)


@pytest.mark.parametrize("cost", [None, 0.25])
def test_a_function_has_its_concurrency_after_its_first_reply(tmp_path, cost):
    replied, together = threading.Event(), threading.Barrier(4, timeout=10)

    def player(prompt):
        if replied.is_set():
            together.wait()
        replied.set()
        return library.Reply("No.", cost_usd=cost)

    card = library.run(player, "digits", out=tmp_path, trials=5, levels=[3], budget=2, concurrency=4)
    assert [trial["outcome"] for trial in card.trials] == ["unreadable"] * 5

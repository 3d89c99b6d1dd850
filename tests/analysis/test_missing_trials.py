"""Trials without a result, through real runs: they must not be taken for missing at random."""

import signal
from dataclasses import replace
from random import Random

import ogive
from testkit.fault_scenarios import start, wait_until
from testkit.observers import Observer
from testkit.server import FAILURES, Answer, Failure, Server
from testkit.simulated import answer, chances_by_attempt, level_of, measure
from tests.analysis.running import json_of, saved, text_of

PLAYER = Observer(3.2, 0.3)
TIMED_OUT = Failure(504, "Gateway Timeout")


def holds(threshold):
    return threshold["low"] < PLAYER.threshold < (threshold["high"] or 5.6)


def test_failures_still_under_way_at_an_interruption_are_counted(tmp_path):
    slow = []

    def script(asked):
        # Seeded by the case, since requests come in any order.
        _, passed = PLAYER.play(level_of(asked.prompt), Random(asked.prompt))
        if not passed:
            slow.append(asked)
        return Answer(answer(asked.prompt, passed), delay=0 if passed else 600)

    with Server(script) as server:
        flags = ("--schedule", "sweep", "--trials", 40, "--concurrency", 64, "--seed", 1)
        process = start(server, tmp_path, *flags)
        wait_until(lambda: len(server.requests) == 40 == len(ogive.load(tmp_path).trials) + len(slow))
        process.send_signal(signal.SIGINT)
        process.communicate()
    (row,) = ogive.load(tmp_path).rows
    assert row["flags"] == ["unfinished"]
    assert (row["threshold"]["value"], row["threshold"]["beyond"]) == (None, None)
    both = row["missing_trials"]
    assert (both["unfinished"], both["as_dropped"]["beyond"]) == (len(slow), "above")
    assert holds(both["as_failures"]) and holds(row["threshold"])
    (fitted,) = json_of("fit", tmp_path)["rows"]
    assert (fitted["threshold"], fitted["flags"]) == (row["threshold"], row["flags"])


def gateway(fault_of, delay=0):
    """A run in which a reply may be replaced by a fault, and is then asked for again."""
    random_for = chances_by_attempt()

    def script(asked):
        random = random_for(asked)
        _, passed = PLAYER.play(level_of(asked.prompt), random)
        return fault_of(passed, random) or Answer(answer(asked.prompt, passed), delay=delay)

    return Server(script)


def test_a_gateway_that_times_out_on_wrong_replies_gives_both_figures(tmp_path):
    late = replace(TIMED_OUT, delay=0.3)
    with gateway(lambda passed, random: not passed and random.random() < 0.8 and late) as server:
        card = measure(server, tmp_path / "study", trials=100, schedule="sweep", concurrency=64, retries=2)
    (row,) = card.rows
    assert "fault-dependent" in row["flags"]
    both = row["missing_trials"]
    assert holds(row["threshold"]) and holds(both["as_failures"])
    assert both["as_dropped"]["value"] > PLAYER.threshold + 0.2 and not holds(both["as_dropped"])
    assert "with them as failures" in " ".join(row["notes"])
    assert max(trial["lost_seconds"] or 0 for trial in card.trials) >= 0.3

    exported = saved(tmp_path / "trials.jsonl", text_of("export", tmp_path / "study"))
    for flags in ((), ("--item", "case", "--cluster", "none")):
        (fitted,) = json_of("fit", exported, *flags)["rows"]
        assert fitted["threshold"] == row["threshold"]


def test_faults_that_ignore_the_result_raise_no_flag(tmp_path):
    # Faults and replies take equally long, and long enough that a busy machine does not set them apart.
    fault = replace(FAILURES["503"], delay=0.4)
    with gateway(lambda _, random: random.random() < 0.3 and fault, fault.delay) as server:
        (row,) = measure(server, tmp_path, trials=100, schedule="sweep", concurrency=64).rows
    assert (row["flags"], row["missing_trials"]) == ([], None)
    assert holds(row["threshold"])

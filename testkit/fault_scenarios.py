"""Rough treatment of whole runs. The tests give each a few rounds, and a benchmark gives it many."""

import signal
import subprocess
import time
from collections import Counter
from random import Random
from types import SimpleNamespace

import ogive
from ogive.store.folder import reading
from testkit.cli import OGIVE, environment
from testkit.server import FAILURES, PLAYERS, Answer, Server
from testkit.simulated import answer, level_of, measure, observer

PASSING_FAILURES = (
    *("500", "503", "overloaded", "throttled", "error-in-200", "empty-200"),
    *("html", "cut", "reset", "stream-error", "unknown-finish"),
)


def wait_until(happened, seconds=120):
    deadline = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)


def start(server, out, *flags, **options):
    command = [*OGIVE, "run", PLAYERS["chat"], "-f", "sat", "--base-url", server.url, "--out", str(out)]
    command += map(str, flags)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment(), text=True, **{**pipes, **options})


def flaky_run(out, seed, threshold, trials, **settings):
    """Requests fail in mixed ways: 30% of them at the threshold, and more at harder levels."""
    random, model, failed = Random(seed), observer(threshold), []

    def script(asked):
        if random.random() < 0.3 + 0.1 * (level_of(asked.prompt) - threshold):
            failed.append(asked)
            return FAILURES[random.choice(PASSING_FAILURES)]
        return model(asked)

    with Server(script) as server:
        card = measure(server, out, seed=seed, trials=trials, **settings)
    (row,) = card.rows
    return SimpleNamespace(row=row, requests=len(server.requests), failed=len(failed))


def killed_run(out, seed, kills, trials, concurrency=4):
    """Kill a study again and again with SIGKILL, then let it finish."""
    random, stored, most_rebought, lost = Random(seed), {}, 0, 0
    with Server(lambda asked: Answer(answer(asked.prompt), delay=random.uniform(0, 0.03))) as server:
        flags = ("--trials", trials, "--concurrency", concurrency, "--schedule", "sweep")
        for _ in range(kills):
            mark, process = len(server.requests), start(server, out, *flags)
            if random.random() < 0.8:
                wait_until(lambda: len(server.requests) > mark or process.poll() is not None)  # noqa: B023
                time.sleep(random.uniform(0, 0.08))
            else:  # While it starts, which includes creating the store.
                time.sleep(random.uniform(0.2, 1.0))
            process.send_signal(signal.SIGKILL)
            process.communicate()
            assert process.returncode == -signal.SIGKILL, "The study was too short for its kills."
            now = _stored(out)
            lost += sum(now.get(number) != trial for number, trial in stored.items())
            stored, most_rebought = now, most_rebought + concurrency
        process = start(server, out, *flags)
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    final = _stored(out)
    with reading(out) as store:
        receipts = [[bool(attempt.receipt) for attempt in store.attempts(number)] for number in final]
    return SimpleNamespace(
        scored=sum(trial["outcome"] == "pass" for trial in final.values()),
        lost=lost + sum(final.get(number) != trial for number, trial in stored.items()),
        doubled=len(final) - len({trial["case"] for trial in final.values()}),
        rebought=sum(count - 1 for count in Counter(asked.prompt for asked in server.requests).values()),
        in_flight_at_kills=sum(arrived.count(False) for arrived in receipts),
        stored_twice=sum(arrived.count(True) - 1 for arrived in receipts),
    )


def capped_run(out, seed):
    """A random cap, concurrency and mix of failures, stopped and resumed. Returns the cap and the bill."""
    random = Random(seed)
    cap, price = random.choice([200, 1000, 4000]), (random.uniform(0.5, 5), random.uniform(2, 30))
    budget = random.uniform(3, 80) * (cap * price[1] + 1000 * price[0]) / 1e6

    def script(asked):
        if random.random() < 0.1:
            return FAILURES[random.choice(PASSING_FAILURES)]
        used = random.choice([cap - 1, random.randint(1, cap - 1)])
        return Answer("No.", output_tokens=used, usage=random.random() < 0.8, delay=random.uniform(0, 0.03))

    with Server(script) as server:
        for share in (random.uniform(0.2, 1), 1, 1):
            settings = {"max_tokens": cap, "price": price, "concurrency": random.choice([1, 8, 32, 64, 64])}
            card = measure(
                server, out, trials=5000, schedule="sweep", budget=budget * share, retries=0, **settings
            )
            assert server.cost(*price) <= budget * share
    return SimpleNamespace(
        budget=budget, billed=server.cost(*price), in_flight=server.max_in_flight, stopped=card.stopped
    )


def _stored(out):
    try:
        return {trial["trial"]: trial for trial in ogive.load(out).trials}
    except ogive.UsageError as error:
        assert "There is no study" in str(error)
        return {}

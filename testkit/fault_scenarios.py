"""Rough treatment of whole runs. The tests give each a few rounds, and a benchmark gives it many."""

import signal
import subprocess
import time
from collections import Counter
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import ogive
from ogive.families.terminal import bash
from ogive.store.folder import reading
from testkit.cli import started
from testkit.server import FAILURES, PLAYERS, Answer, Failure, Server, pass_probe, throttled
from testkit.simulated import answer, chances_by_attempt, level_of, measure, observer, solving

PASSING_FAILURES = (
    *("500", "503", "overloaded", "throttled", "error-in-200", "empty-200"),
    *("html", "cut", "reset", "stream-error", "unknown-finish"),
)
UNANNOUNCED_LIMIT = Failure(429, "Rate limit reached for tokens per min.", "rate_limit_exceeded")
# One episode of `constraints-shell`. No command but the last prints the same twice.
TIMED_COMMANDS = (
    "date +%s%N | tee started; ls -la --full-time",
    "time ./system inspect; date >> log; date +%N",
    "cat started log; ./system check",
    "./system giveup",
)


def wait_until(happened, seconds=120):
    deadline = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)


def typing(commands):
    """A model that runs these commands in a terminal, one a turn."""
    return lambda asked: Answer(calls=bash(commands[asked.turn]).calls)


def start(server, out, *flags, family="sat", **options):
    arguments = ("run", PLAYERS["chat"], "-f", family, "--base-url", server.url, "--out", out, *flags)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return started(*arguments, **{**pipes, **options})


def flaky_run(out, seed, threshold, trials, **settings):
    """Requests fail in mixed ways: 30% of them at the threshold, and more at harder levels."""
    random_for, model, answered = chances_by_attempt(seed), observer(threshold), []

    def script(asked):
        random = random_for(asked)
        if random.random() < 0.3 + 0.1 * (level_of(asked.prompt) - threshold):
            return FAILURES[random.choice(PASSING_FAILURES)]
        answered.append(asked)
        return model(asked)

    with Server(script) as server:
        card = measure(server, out, seed=seed, trials=trials, **settings)
    (row,) = card.rows
    # Faults that rise with the level may leave the headline with no value.
    scored = row["missing_trials"]["as_dropped"] if row["missing_trials"] else row["threshold"]
    right = sum(model(asked) == solving(asked) for asked in answered)
    return SimpleNamespace(
        row=row,
        scored_threshold=scored,
        requests=len(server.requests),
        failed=len(server.requests) - len(answered),
        right=right,
    )


def killed_run(out, seed, kills, trials, concurrency=4):
    """Kill a study again and again with SIGKILL, then let it finish."""
    random, stored, lost, killing = Random(seed), {}, 0, True

    def script(asked):
        if killing and asked.number >= mark + trials // (kills + 1):
            return Answer("Too late.", delay=600)  # The study must outlast its kills.
        return Answer(answer(asked.prompt), delay=Random(asked.prompt).uniform(0, 0.03))

    with Server(script) as server:
        flags = ("--trials", trials, "--concurrency", concurrency, "--schedule", "sweep")
        for _ in range(kills):
            mark, early = len(server.requests), random.random() >= 0.8
            process = start(server, out, *flags, fresh=early)
            if not early:
                wait_until(lambda: len(server.requests) > mark or process.poll() is not None)  # noqa: B023
                time.sleep(random.uniform(0, 0.08))
            else:  # While it starts, which includes creating the store.
                time.sleep(random.uniform(0.2, 1.0))
            process.send_signal(signal.SIGKILL)
            process.communicate()
            assert process.returncode == -signal.SIGKILL, "The study was too short for its kills."
            now = _stored(out)
            lost += sum(now.get(number) != trial for number, trial in stored.items())
            stored = now
        killing = False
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


class _Unreliable:
    """A provider that goes down, or throttles, for a while at random."""

    def __init__(self, random, chance, durations):
        self.outages = self.throttles = 0
        self._random, self._chance, self._durations = random, chance, durations
        self._failure, self._until = None, 0.0

    def probe(self, asked):
        return self._failure if time.monotonic() < self._until else pass_probe(asked)

    def script(self, asked):
        random = self._random
        if time.monotonic() >= self._until and random.random() < self._chance:
            self._until = time.monotonic() + random.choice(self._durations)
            if random.random() < 0.5:
                self.outages += 1
                self._failure = FAILURES[random.choice(["500", "503", "html"])]
            else:
                self.throttles += 1
                self._failure = random.choice([throttled(0.1), UNANNOUNCED_LIMIT])
        if time.monotonic() < self._until:
            return self._failure
        return replace(typing(TIMED_COMMANDS)(asked), delay=random.uniform(0, 0.1))


def interrupted_episodes(out, seed, episodes, kills, chance, durations):
    """Terminal episodes that print the time, through outages, throttles and SIGKILL.

    Each request has this `chance` of beginning an outage or a throttle, which lasts one of `durations`.
    """
    random, needed = Random(seed), episodes * len(TIMED_COMMANDS)
    provider = _Unreliable(Random(seed + 1), chance, durations)
    # The last calls are left out, so that the study is not over before a kill.
    kill_points = sorted(random.sample(range(1, needed - 8), kills))
    flags = ("--trials", episodes, "--levels", 1, "--concurrency", 4, "--retries", 1, "--seed", seed)
    killed, stops, status = 0, 0, None

    def bought():
        return sum(asked.billed is not None for asked in server.requests)

    with Server(provider.script, provider.probe) as server:
        while status != 0:
            process = start(server, out, *flags, family="constraints-shell")
            if killed < kills:
                point = max(kill_points[killed], bought() + 1)
                wait_until(lambda: bought() >= point or process.poll() is not None, 600)  # noqa: B023
                time.sleep(random.uniform(0, 0.05))
                process.send_signal(signal.SIGKILL)
            _, errors = process.communicate()
            status = process.returncode
            assert status in (0, 3, -signal.SIGKILL), errors
            killed += status == -signal.SIGKILL
            stops += status == 3
            assert stops < 100, errors
    trials = _stored(out)
    with reading(out) as store:
        attempts = [attempt for number in trials for attempt in store.attempts(number)]
    return SimpleNamespace(
        scored=sum(trial["score"] is not None for trial in trials.values()),
        thrown_away=sum(trial["score"] is None and trial["turns"] > 0 for trial in trials.values()),
        needed=needed,
        bought=bought(),
        in_flight_at_kills=sum(attempt.receipt is None for attempt in attempts),
        kills=killed,
        stops=stops,
        outages=provider.outages,
        throttles=provider.throttles,
    )


def many_interrupted_episodes(out):
    """The full scenario. The longest outages would outlast every retry."""
    durations = (0.2, 0.2, 0.5, 0.5, 1, 1, 2, 16)
    return interrupted_episodes(out, seed=0, episodes=200, kills=20, chance=0.03, durations=durations)


def capped_run(out, seed):
    """A random cap, concurrency and mix of failures, stopped and resumed. Returns the cap and the bill."""
    random = Random(seed)
    cap, price = random.choice([200, 1000, 4000]), (random.uniform(0.5, 5), random.uniform(2, 30))
    budget = random.uniform(3, 80) * (cap * price[1] + 1000 * price[0]) / 1e6

    random_for = chances_by_attempt(seed)

    def script(asked):
        luck = random_for(asked)
        if luck.random() < 0.1:
            return FAILURES[luck.choice(PASSING_FAILURES)]
        used = luck.choice([cap - 1, luck.randint(1, cap - 1)])
        return Answer("No.", output_tokens=used, usage=luck.random() < 0.8, delay=luck.uniform(0, 0.03))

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

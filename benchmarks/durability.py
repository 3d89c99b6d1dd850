"""Whole runs under failing requests, kills and tight spend caps."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from ogive.core.findings import Threshold
from testkit.fault_scenarios import (
    PASSING_FAILURES,
    capped_run,
    flaky_run,
    killed_run,
    many_interrupted_episodes,
)
from testkit.observers import covers

THRESHOLD = 3.8
FLAKY_RUNS = 20
KILLS = 50
CAPPED_RUNS = 200


def failures(folder: Path) -> str:
    runs = [flaky_run(folder / f"flaky-{seed}", seed, THRESHOLD, trials=60) for seed in range(FLAKY_RUNS)]
    thresholds = [Threshold(**run.scored_threshold) for run in runs]
    failed = sum(run.failed for run in runs) / sum(run.requests for run in runs)
    covered = sum(covers(each, THRESHOLD) for each in thresholds)
    scored_faults = sum(run.row["trials"] - (run.requests - run.failed) for run in runs)
    return (
        f"| {FLAKY_RUNS} runs of 60 trials, {failed:.0%} of requests failing "
        f"in {len(PASSING_FAILURES)} ways, more at hard levels "
        f"| Threshold {THRESHOLD} recovered, no fault scored "
        f"| Mean {fmean(each.value for each in thresholds):.2f}; {covered} intervals cover it; "
        f"{scored_faults} faults scored |"
    )


def kills(folder: Path) -> str:
    run = killed_run(folder / "killed", seed=0, kills=KILLS, trials=1500)
    return (
        f"| {KILLS} kills with SIGKILL, 4 in flight "
        "| Nothing lost or doubled; only calls in flight paid twice "
        f"| {run.scored:,} trials, {run.lost} lost, {run.doubled} doubled; "
        f"{run.rebought} calls paid twice, "
        f"of {run.in_flight_at_kills} in flight at a kill; {run.stored_twice} stored replies paid again |"
    )


def episodes(folder: Path) -> str:
    run = many_interrupted_episodes(folder / "episodes")
    return (
        f"| {run.scored} terminal episodes that print the time, through {run.outages} outages, "
        f"{run.throttles} throttles and {run.kills} kills "
        "| No episode starts again; only calls in flight paid twice "
        f"| {run.thrown_away} started again; {run.bought} calls bought for {run.needed} needed, "
        f"with {run.in_flight_at_kills} in flight at a kill |"
    )


def caps(folder: Path) -> str:
    runs = [capped_run(folder / f"capped-{seed}", seed) for seed in range(CAPPED_RUNS)]
    over = sum(run.billed > run.budget for run in runs)
    return (
        f"| {CAPPED_RUNS} random studies, each resumed twice, "
        f"up to {max(run.in_flight for run in runs)} in flight "
        f"| Spend never passes the cap | {over} passed it; the closest reached "
        f"{max(run.billed / run.budget for run in runs):.1%} |"
    )


def main() -> None:
    print("## Faults, kills and the spend cap\n")
    print("Whole runs of a simulated model on `sat` and `constraints-shell`, checked against the loopback")
    print("server's own bill. Some of its replies carry no usage, and broken streams are billed.\n")
    print("| Scenario | Target | Result |\n|---|---|---|")
    scenarios = (failures, kills, episodes, caps)
    # All at once, since each spends most of its time waiting.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(len(scenarios)) as pool:
        for row in [pool.submit(scenario, Path(folder)) for scenario in scenarios]:
            print(row.result(), flush=True)


if __name__ == "__main__":
    main()

"""What a run costs in CPU, memory and time: beside its peers, at scale, and with many in flight."""

import asyncio
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harnesses import (
    IN_FLIGHT,
    Use,
    bare_client,
    inspect_eval,
    inspect_program,
    lm_eval,
    lm_eval_program,
    ogive_run,
)
from benchmarks.stalls import TARGET_MS, WIDE, SlowModel, stalls
from benchmarks.tables import against_target
from testkit.programs import LOOPBACK_ALONE
from testkit.server import Server
from testkit.simulated import observer

MODEL = observer(threshold=3.8)
STARTS, ROUNDS = 5, 3
FEW, SOME, MANY, MOST = 2_000, 10_000, 20_000, 50_000
WIDEST, WAVES, REPLY_SECONDS = 512, 8, 5
# Inspect without its live log of samples and its control server, which ogive's store also stands for.
LEAN = ("--no-log-realtime", "--ctl-server=false")


def side_by_side(server: Server, trials: int) -> list[Use]:
    """ogive, Inspect, lm-eval and the bare client, in that order."""
    played = ogive_run(server, trials)
    return [played.use, *(peer(server, played) for peer in (inspect_eval, lm_eval, bare_client))]


def table_row(*cells: str, met: bool = True) -> str:
    return f"| {against_target(' | '.join(cells), met)} |"


def compared(measure: str, figures: list[float], unit: str, target: int | None = None) -> str:
    ours, inspects, *_ = figures
    shown = [f"{figure:,.{2 if figure < 10 else 0}f} {unit}" for figure in figures]
    shown += [""] * (4 - len(shown))
    ratio = inspects / ours
    return table_row(
        measure, *shown, f"{target}x" if target else "", f"{ratio:.1f}x", met=ratio >= (target or 0)
    )


def per_trial(uses: list[Use], trials: int) -> list[float]:
    return [1000 * use.cpu / trials for use in uses]


def medians(server: Server, trials: int, rounds: int) -> list[Use]:
    """Of several rounds side by side, since a machine's speed can change from minute to minute."""
    by_harness = zip(*(side_by_side(server, trials) for _ in range(rounds)), strict=True)
    return [Use(*map(median, zip(*uses, strict=True))) for uses in by_harness]


def one_trial(server: Server) -> str:
    side_by_side(server, 1)  # Compiles everyone's bytecode.
    seconds = [use.seconds for use in medians(server, 1, STARTS)]
    return compared(f"Command to result, one trial; median of {STARTS}", seconds, "s", 6)


def longest_stall() -> str:
    model = SlowModel(MODEL)
    with Server(model) as server, tempfile.TemporaryDirectory() as folder:
        ticks = Path(folder, "ticks.json")
        played = ogive_run(server, FEW, "--schedule", "sweep", in_flight=WIDE, ticks=ticks)
        assert server.max_in_flight == WIDE
        ours = max(stalls(ticks, model.first, model.last))
        model.reset()
        inspect_eval(server, played, in_flight=WIDE, ticks=ticks)
        theirs = max(stalls(ticks, model.first, model.last))
    measure = f"Longest event-loop stall, first to last call; {WIDE} in flight, replies in 0.5 to 2 s"
    cells = f"{ours:,.0f} ms", f"{theirs:,.0f} ms", "", "", f"Under {TARGET_MS} ms", f"{theirs / ours:.1f}x"
    return table_row(measure, *cells, met=ours < TARGET_MS)


def against_itself(server: Server, some: Use) -> Iterator[str]:
    def within(measure: str, ours: float, name: str, other: float, unit: str, target: float) -> str:
        cells = (
            f"{ours:,.1f} {unit}",
            f"{name}: {other:,.1f} {unit}",
            f"Within {target}x",
            f"{ours / other:.2f}x",
        )
        return table_row(measure, *cells, met=ours / other <= target)

    async def slowly(asked):
        await asyncio.sleep(REPLY_SECONDS)
        return MODEL(asked)

    most, size, smaller = ogive_run(server, MOST).use, f"{MOST:,} trials", f"At {SOME:,}"
    yield within(f"CPU a trial, {size}", 1000 * most.cpu / MOST, smaller, 1000 * some.cpu / SOME, "ms", 1.2)
    yield within(f"Peak memory, {size}", most.megabytes, smaller, some.megabytes, "MiB", 1.5)
    with Server(slowly) as slow:
        used = ogive_run(slow, WIDEST * WAVES, "--schedule", "sweep", in_flight=WIDEST).use
    assert slow.max_in_flight == WIDEST
    measure = f"A sweep of {WIDEST * WAVES:,} trials, {WIDEST} in flight, {REPLY_SECONDS} s each"
    yield within(measure, used.seconds, "The ideal", WAVES * REPLY_SECONDS, "s", 1.3)


def version_of(program: Path, package: str) -> str:
    code = f"from importlib.metadata import version; print(version({package!r}))"
    return subprocess.check_output([program.with_name("python"), "-c", code], text=True).strip()


def measure() -> None:
    print("## Throughput\n")
    print(
        f"A whole `ogive run` on `sat`, with {IN_FLIGHT} calls in flight to a loopback server that replies "
        "at once. ogive searches, generates, streams, grades,\nstores every step and writes the card. "
        f"Inspect {version_of(inspect_program(), 'inspect-ai')} and lm-eval "
        f"{version_of(lm_eval_program(), 'lm-eval')} get the same prompts ready-made and the same answer "
        "reader, and must\nfind the same passes. They have their defaults, so they do not stream, except "
        "for `--display none` and `--log_samples`. The floor is a bare\naiohttp loop, which only streams the "
        "replies. CPU includes start-up. Each figure is of one run, unless it says otherwise.\n"
    )
    print("| Measure | ogive | Inspect | lm-eval | Floor | Target | Inspect over ogive |")
    print("|---|---|---|---|---|---|---|")
    with Server(MODEL) as server:
        print(one_trial(server), flush=True)
        few = per_trial(medians(server, FEW, ROUNDS), FEW)
        print(compared(f"CPU a trial, {FEW:,} trials; median of {ROUNDS}", few, "ms", 10), flush=True)
        many = per_trial(side_by_side(server, MANY), MANY)
        print(compared(f"CPU a trial, {MANY:,} trials", many, "ms", 10), flush=True)
        some = side_by_side(server, SOME)
        played = ogive_run(server, FEW)
        lean = per_trial([played.use, inspect_eval(server, played, *LEAN)], FEW)
        print(compared(f"At {FEW:,}, with Inspect's `{' '.join(LEAN)}`", lean, "ms"))
        print(compared(f"Peak memory, {SOME:,} trials", [use.megabytes for use in some], "MiB", 5))
        print(longest_stall(), flush=True)
        print("\n| ogive at scale | Figure | Against | Target | Result |\n|---|---|---|---|---|")
        print(*against_itself(server, some[0]), sep="\n")


def main() -> None:
    inspect_program(), lm_eval_program()  # Installed while there is still a network.
    code = "from benchmarks.throughput import measure; measure()"
    subprocess.run([*LOOPBACK_ALONE, sys.executable, "-c", code], check=True)


if __name__ == "__main__":
    main()

"""What a run costs in CPU, memory and time: beside `inspect eval`, at scale, and with many in flight."""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from benchmarks import stalls
from benchmarks.harnesses import IN_FLIGHT, inspect_eval, inspect_program, ogive_run
from testkit.programs import LOOPBACK_ALONE
from testkit.server import Server
from testkit.simulated import observer

MODEL = observer(threshold=3.8)
STARTS = 5
CPU_TRIALS, MEMORY_TRIALS = 2_000, 10_000
FEW, MANY = 5_000, 50_000
WIDE, WAVES, REPLY_SECONDS = 512, 8, 5
# Inspect without its live log of samples and its control server, which ogive's store also stands for.
LEAN = ("--no-log-realtime", "--ctl-server=false")
WHY_SLOWER = (
    "Starting up and writing the card take about a quarter of the CPU of 2,000 trials. The rest goes to the "
    "SDK's requests, generating cases and writing the store."
)


def line(work: str, ours: str, beside: str, target: str, result: str, met: bool = True) -> str:
    return f"| {work} | {ours} | {beside} | {target} | {result}{'' if met else ' (**missed**)'} |"


def against_inspect(work: str, ours: float, theirs: float, unit: str, target: int | None) -> str:
    ratio, wanted = theirs / ours, f"{target}x less" if target else "None"
    shown = f"{ours:,.1f} {unit}", f"Inspect: {theirs:,.1f} {unit}"
    return line(work, *shown, wanted, f"{ratio:.1f}x less", ratio >= (target or 0))


def within(work: str, ours: float, name: str, other: float, unit: str, target: float) -> str:
    ratio, shown = ours / other, (f"{ours:,.1f} {unit}", f"{name}: {other:,.1f} {unit}")
    return line(work, *shown, f"Within {target}x", f"{ratio:.2f}x", ratio <= target)


def start(server: Server) -> Iterator[str]:
    inspect_eval(server, ogive_run(server, 1))  # Compiles both sides' bytecode.
    played = (ogive_run(server, 1) for _ in range(STARTS))
    ours, theirs = zip(*((each.use.cpu, inspect_eval(server, each).cpu) for each in played), strict=True)
    yield against_inspect(f"CPU of a one-trial run, median of {STARTS}", median(ours), median(theirs), "s", 3)


def cpu(server: Server) -> Iterator[str]:
    played, each = ogive_run(server, CPU_TRIALS), 1000 / CPU_TRIALS
    for work, options, target in (
        (f"CPU per trial, {CPU_TRIALS:,} trials", (), 5),
        (f"The same, with Inspect's `{' '.join(LEAN)}`", LEAN, None),
    ):
        theirs = inspect_eval(server, played, *options)
        yield against_inspect(work, played.use.cpu * each, theirs.cpu * each, "ms", target)


def memory(server: Server) -> Iterator[str]:
    played = ogive_run(server, MEMORY_TRIALS)
    ours, theirs, each = played.use, inspect_eval(server, played), 1000 / MEMORY_TRIALS
    size = f"{MEMORY_TRIALS:,} trials"
    yield against_inspect(f"CPU per trial, {size}", ours.cpu * each, theirs.cpu * each, "ms", None)
    yield against_inspect(f"Peak memory, {size}", ours.megabytes, theirs.megabytes, "MiB", 3)


def scale(server: Server) -> Iterator[str]:
    few, many = ogive_run(server, FEW).use, ogive_run(server, MANY).use
    size, itself = f"{MANY:,} trials", f"ogive at {FEW:,}"
    yield within(f"CPU per trial, {size}", 1000 * many.cpu / MANY, itself, 1000 * few.cpu / FEW, "ms", 1.2)
    yield within(f"Peak memory, {size}", many.megabytes, itself, few.megabytes, "MiB", 1.5)


def width() -> str:
    async def slowly(asked):
        await asyncio.sleep(REPLY_SECONDS)
        return MODEL(asked)

    with Server(slowly) as server:
        used = ogive_run(server, WIDE * WAVES, "--schedule", "sweep", in_flight=WIDE).use
    assert server.max_in_flight == WIDE
    work = f"A sweep of {WIDE * WAVES:,} trials, {WIDE} in flight, {REPLY_SECONDS} s each; no call failed"
    return within(work, used.seconds, "The ideal", WAVES * REPLY_SECONDS, "s", 1.3)


def beside_peers() -> None:
    version = subprocess.check_output([inspect_program(), "--version"], text=True).strip()
    print("## Throughput\n")
    print(
        f"A whole `ogive run` on `sat` against `inspect eval` {version}, on one loopback server with "
        f"{IN_FLIGHT} calls in flight. ogive generates, streams, grades, stores and writes the card.\n"
        "Inspect gets the same prompts ready-made and the same answer reader, and must find the same passes. "
        "It has its defaults except `--display none`, so it does not stream.\n"
    )
    print("| Measure | ogive | Against | Target | Result |\n|---|---|---|---|---|")
    with Server(MODEL) as server:
        for measure in (start, cpu, memory, scale):
            for row in measure(server):
                print(row, flush=True)
    print(width(), end="\n\n", flush=True)
    print(f"{WHY_SLOWER}\n", flush=True)


def main() -> None:
    inspect_program()  # Installed while there is still a network.
    code = "from benchmarks.throughput import beside_peers; beside_peers()"
    subprocess.run([*LOOPBACK_ALONE, sys.executable, "-c", code], check=True)
    stalls.main()  # Outside that namespace, in which a sandbox cannot start.


if __name__ == "__main__":
    main()

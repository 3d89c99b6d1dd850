"""How long the event loop waits while a run generates cases, plays them and grades them, family by family."""

import asyncio
import json
import math
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import quantiles

from benchmarks.harnesses import OGIVE, ticking
from benchmarks.tables import against_target
from benchmarks.ticking import TICK
from testkit.server import PLAYERS, Server

WIDE = 256
TARGET_MS = 50
_START_SECONDS = 0.5  # From when the run takes its folder.
# A family, a high level, and how many trials. The scripted server plays these, WIDE at a time.
SERVED = (("sat-size", 150, 512), ("arithmetic", 2000, 512), ("recall", 8000, 512), ("constraints", 12, 256))
# A baseline plays these, with their tools or in a sandbox, eight at a time.
WITH_TOOLS = (
    ("inventory", 4, 60),
    ("inventory-estate", 12, 8),
    ("constraints-shell", 3, 16),
    ("clone", 4, 8),
)


class SlowModel:
    """Takes from half a second to two over a reply, and notes when it was first and last asked."""

    def __init__(self, script):
        self._script = script
        self.reset()

    def reset(self):
        self.first, self.last = math.inf, 0.0

    async def __call__(self, asked):
        self.first, self.last = min(self.first, time.time()), time.time()
        await asyncio.sleep(Random(asked.number).uniform(0.5, 2))
        return self._script(asked)


def stalls(ticks: Path, since: float, until: float = math.inf) -> list[float]:
    """In milliseconds."""
    return [1000 * late for due, late in json.loads(ticks.read_text()) if since <= due <= until]


def _row(family: str, level: int, trials: int, in_flight: int, *player: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        ticks, study = Path(folder, "ticks.json"), Path(folder, "study")
        command = [
            *ticking(OGIVE, ticks),
            "run",
            *player,
            "-f",
            family,
            "--levels",
            level,
            "--trials",
            trials,
        ]
        command += ["--concurrency", in_flight, "--seed", "bench", "--out", study]
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        found = stalls(ticks, since=(study / "run.lock").stat().st_mtime + _START_SECONDS)
    usual, longest = quantiles(found, n=100, method="inclusive")[-1], max(found)
    worst = against_target(f"{longest:.0f} ms", met=longest < TARGET_MS)
    return f"| `{family}` at {level:,} | {trials} | {in_flight} | {usual:.0f} ms | {worst} |"


def main() -> None:
    print("## Stalls of the event loop\n")
    print(f"How late, by the clock, a timer is that goes off every {1000 * TICK:g} ms inside `ogive run`.")
    print(
        "The scripted server answers the text families in 0.5 to 2 s, and `baseline/medium` plays the others."
    )
    print(f"The first {_START_SECONDS:g} s, with the last imports, are left out.")
    print(f"The target is under {TARGET_MS} ms.\n")
    print("| Family and level | Trials | Most in flight | 99th percentile | Longest |\n|---|---|---|---|---|")
    with Server(SlowModel(lambda _: "ANSWER: 1")) as server:
        for workload in SERVED:
            print(_row(*workload, WIDE, PLAYERS["chat"], "--base-url", server.url), flush=True)
    for workload in WITH_TOOLS:
        print(_row(*workload, 8, "baseline/medium"), flush=True)


if __name__ == "__main__":
    main()

"""How long the event loop waits while a run generates cases, plays them in sandboxes and grades them."""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import quantiles

from ogive.cli.app import tune_interpreter
from ogive.engine.launch import planned
from ogive.engine.run import opened_run
from ogive.engine.study_spec import make_spec

# A family, the level that is the most work, and how many trials.
WORKLOADS = (
    ("sat-size", 150, 100),
    ("constraints@1", 20, 60),
    ("constraints-shell@1", 10, 16),
    ("clone@1", 12, 8),
    ("inventory", 4, 60),
)
_TICK = 0.005


async def waits(family: str, level: int, trials: int, folder: Path) -> list[float]:
    """The CPU milliseconds that the process spent between each two turns of a task that wakes often."""
    found = []

    async def tick() -> None:
        while True:
            before = time.process_time()
            await asyncio.sleep(_TICK)
            found.append(1000 * (time.process_time() - before))

    given = {"out": folder, "seed": "bench", "levels": [level], "trials": trials}
    async with planned(make_spec(["baseline/medium"], [family], given)) as plan:
        with opened_run(plan, print) as run:
            ticking = asyncio.create_task(tick())
            await run.play()
            ticking.cancel()
    assert not run.stops(), run.stops()
    return found


def main() -> None:
    tune_interpreter()
    print("### Stalls of the event loop\n")
    print(f"How long a task waits that asks to wake every {1000 * _TICK:g} ms, in CPU time of all threads.")
    print("Meanwhile a baseline plays 8 trials at a time. There is no target.\n")
    print("| Family and level | Trials | 99th percentile | Longest |\n|---|---|---|---|")
    for family, level, trials in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            found = asyncio.run(waits(family, level, trials, Path(folder)))
        usual = quantiles(found, n=100, method="inclusive")[-1]
        print(f"| `{family}` at {level} | {trials} | {usual:.0f} ms | {max(found):.0f} ms |", flush=True)


if __name__ == "__main__":
    main()

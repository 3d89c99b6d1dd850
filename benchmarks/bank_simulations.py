"""Item banks on simulated players that break the model, and the speed of calibrating and choosing."""

import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

import numpy as np

import ogive
from ogive.stats.bank.adaptive import AdaptiveTest, subset
from ogive.stats.bank.model import ItemModel
from ogive.stats.bank.validation import random_variance
from testkit.banks import World, bank_of, covers

ITEMS, BANKS, PLAYERS = 300, 5, 24
COUNTS = (10, 50, 150, 280)
BATCHES = (2, 4, 7, 10, 15, 20, 26, 34, 42, 50, 60, 75, 90, 110, 130, 150, 190, 230, 280)
PRECISION = 0.12
_NONE = np.array([], dtype=np.intp)
# The world, the players in its bank, and the share of their results that is missing.
WORLDS = {
    "One ability": ({}, 45, 0),
    "Six skills, on clusters of items": ({"skills": 0.8}, 45, 0),
    "Guessing earns a quarter": ({"guess": 0.25}, 45, 0),
    "Near-duplicates, partial scores, 30% missing": ({"relatives": 3, "plays": 3, "skills": 0.3}, 45, 0.3),
    "A bank of 10": ({"skills": 0.3}, 10, 0),
    "A bank of 4, which draws at random": ({"skills": 0.3}, 4, 0),
}
# New players in the first of those worlds.
ODD_PLAYERS = {
    "A player far above the bank": lambda world: world.players(PLAYERS, ability=3.5),
    "A player far below it": lambda world: world.players(PLAYERS, ability=-3.5),
    "A player that passes 40% at random": lambda world: world.coins(PLAYERS, 0.4),
    "A player to which 30% of answers leaked": lambda w: np.maximum(
        w.players(PLAYERS), w.coins(PLAYERS, 0.3)
    ),
    "A player that loses 20% of its replies": lambda w: w.players(PLAYERS) * w.coins(PLAYERS, 0.8),
}


@cache
def calibrated(name, seed):
    options, size, missing = WORLDS[name]
    world = World(ITEMS, seed, **options)
    return world, bank_of(np.where(world.coins(size, missing), np.nan, world.players(size)))


def measure_all(seed):
    return {name: measure(name, seed) for name in (*WORLDS, *ODD_PLAYERS)}


def measure(name, seed):
    world, bank = calibrated(name if name in WORLDS else "One ability", seed)
    model, fixed, found = ItemModel.of(bank), subset(bank, 50), defaultdict(list)
    players = ODD_PLAYERS[name](world) if name in ODD_PLAYERS else world.players(3 * PLAYERS)[::3]
    for number, results in enumerate(players):
        test, truth, stopped = AdaptiveTest(bank, f"{seed}/{number}", model), results.mean(), None
        for count in BATCHES:
            items = np.array(test.estimator.choose(~test.estimator.posterior.seen, _NONE, count - test.told))
            test.estimator.tell(items, results[items])
            estimate = test.estimate()
            if count >= 20 and estimate.high - estimate.low <= PRECISION:
                stopped = stopped or estimate
            found[count].append(covers(estimate, truth))
            if count == 50:
                found["error"].append((estimate.value - truth) ** 2)
                found["random"].append(random_variance(results, count))
                found["flagged"].append(bool(test.outside))
        found["stopped"].append(covers(stopped or estimate, truth))
        on_subset = AdaptiveTest.from_subset(bank, {item: results[int(item)] for item in fixed}, model)
        found["subset"].append(covers(on_subset.estimate(), truth))
    return found


def validity():
    print(f"""## Item banks on simulated players

Each line has {BANKS} banks of {ITEMS} items, and {PLAYERS} new players for each, asked in batches
of growing size. A coverage near 95% is good to about 4 points.

| Case | Saving at 50 | Coverage at {" / ".join(map(str, COUNTS))} | `outside-bank` by 50 | Coverage at \
`--precision {PRECISION}` | On a fixed 50 |
|---|---|---|---|---|---|""")
    with ProcessPoolExecutor() as pool:
        runs = list(pool.map(measure_all, range(BANKS)))
    for name in runs[0]:
        mean = {key: np.mean([run[name][key] for run in runs]) for key in runs[0][name]}
        coverage = " / ".join(f"{mean[count]:.0%}" for count in COUNTS)
        shares = " | ".join(f"{mean[key]:.0%}" for key in ("flagged", "stopped", "subset"))
        print(f"| {name} | {mean['random'] / mean['error']:.1f} | {coverage} | {shares} |", flush=True)


def timed(players, items):
    """From a CSV file with a line for each result, in a process of its own."""
    world = World(items, skills=0.5)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.csv")
        with path.open("w") as file:
            file.write("player,item,score\n")
            for player, results in enumerate(world.players(players).tolist()):
                file.writelines(f"p{player},{item},{result:g}\n" for item, result in enumerate(results))
        start = time.process_time()
        bank = ogive.Bank.fit(path)
        seconds = time.process_time() - start
    test, (results,) = bank.test(), world.players(1, ability=0.0)
    start = time.process_time()
    for _ in range(50):
        item = test.ask()
        test.tell(item, results[int(item)])
    choice = (time.process_time() - start) / 50
    return f"{seconds:.1f} s | {getrusage(RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB | {choice * 1000:.1f} ms"


def speed():
    print("""
CPU time to read results and calibrate, with cross-validation, and to choose an item and take its result. The
targets are 30 s at the first size, no more than ten times as much at the others, and 5 ms.

| Players × items | Calibrating | Peak memory | Choosing |
|---|---|---|---|""")
    for players, items in ((200, 1000), (2000, 1000), (200, 10_000)):
        with ProcessPoolExecutor(1) as pool:
            print(f"| {players:,} × {items:,} | {pool.submit(timed, players, items).result()} |", flush=True)


if __name__ == "__main__":
    validity()
    speed()

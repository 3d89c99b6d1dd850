"""Real outcomes replayed through the search."""

import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from statistics import fmean

import numpy as np
from scipy.optimize import isotonic_regression

from benchmarks.public_results import zebra, zebra_levels
from ogive.stats.curve import fit_counts
from ogive.stats.search import Search
from testkit.observers import covers

RUNS = 10  # For each model.


def models():
    """Each model's outcomes, by level."""
    levels = zebra_levels()
    for scores in zebra()[1].tolist():
        outcomes = defaultdict(list)
        for level, score in zip(levels, scores, strict=True):
            if not math.isnan(score):
                outcomes[level].append(score == 1)
        yield dict(sorted(outcomes.items()))


def own_points(outcomes):
    """Where half of all its items pass: by our fit, and by straight lines through a monotone one."""
    levels, trials = list(outcomes), [len(each) for each in outcomes.values()]
    passes = [sum(each) for each in outcomes.values()]
    fitted = fit_counts(levels, passes, trials, low=levels[0], high=levels[-1], log=True).threshold.value
    rates = isotonic_regression(np.divide(passes, trials), weights=trials, increasing=False).x
    after = int(np.argmax(rates < 0.5))
    if fitted is None or after == 0:
        return None
    pair = [after, after - 1]
    return fitted, math.exp(np.interp(0.5, rates[pair], np.log(levels)[pair]))


def coverage(schedule, trials, outcomes):
    levels, points, held = list(outcomes), own_points(outcomes), []
    for seed in range(RUNS):
        random, search = Random(f"{points}{seed}"), Search(levels[0], levels[-1], log=True, levels=levels)
        for trial in range(trials):
            level = search.ask() if schedule == "adaptive" else levels[trial % len(levels)]
            search.tell(level, random.choice(outcomes[level]))
        held.append([covers(search.estimate(), point) for point in points])
    return np.mean(held, axis=0)


def main():
    every = list(models())
    placed = [outcomes for outcomes in every if own_points(outcomes)]
    lines = [
        "## Real outcomes, replayed\n",
        f"ZeroEval's public results for {len(every)} models on ZebraLogic, with a puzzle's cells as a log",
        f"dial. Each of the {len(placed)} models that break on it is replayed {RUNS} times, with items drawn",
        "at random. The table gives the coverage of the model's own 50% point, from all its items. The",
        "target is 92%. The results are not in this repository.\n",
        "| Schedule | Trials | Point from our fit | Point from a monotone fit |\n|---|---|---|---|",
    ]
    with ProcessPoolExecutor() as pool:
        for schedule in ("adaptive", "sweep"):
            for trials in (60, 240):
                shares = zip(*pool.map(partial(coverage, schedule, trials), placed), strict=True)
                lines.append(f"| {schedule} | {trials} | {' | '.join(f'{fmean(s):.1%}' for s in shares)} |")
    print("\n".join(lines))


if __name__ == "__main__":
    main()

"""The threshold search beside a sweep, a staircase, the `questplus` package and the Cramér-Rao bound."""

import argparse
import math
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import questplus
from scipy.special import entr

from benchmarks.tables import against_target
from ogive.stats.curve import fit_curve
from ogive.stats.search import LAPSES, LOG_SCALES, THRESHOLDS, Search
from testkit.observers import LOG_DIAL, SHALLOW, STANDARD, adaptive, covers, sweep

TRIALS = 60
LEVELS = np.linspace(STANDARD.ruler.low, STANDARD.ruler.high, 121)
SD_PER_SCALE = 1.702  # The normal curve nearest to a logistic one: `questplus` has no logistic.


def staircase(dial, observer, random, trials):
    """One up, one down, on the sweep's ten levels, from the middle."""
    levels, rung, played = np.linspace(dial["low"], dial["high"], 10).tolist(), random.choice((4, 5)), []
    for _ in range(trials):
        played.append(observer.play(levels[rung], random))
        rung = min(rung + 1, 9) if played[-1][1] else max(rung - 1, 0)
    return played


def new_quest():
    """`questplus` on the search's own grid. Its curves rise, so its "yes" is a failure."""
    return questplus.QuestPlus(
        stim_domain={"intensity": LEVELS},
        param_domain={
            "mean": STANDARD.ruler.level(THRESHOLDS),
            "sd": np.exp(LOG_SCALES) * STANDARD.ruler.span * SD_PER_SCALE,
            "lower_asymptote": LAPSES,
            "lapse_rate": [1e-6],
        },
        outcome_domain={"response": ["failed", "passed"]},
        func="norm_cdf",
        stim_scale="linear",
    )


@cache
def quest_tables():
    likelihoods = new_quest().likelihoods.sel(response="passed").transpose("intensity", ...)
    rates = np.ascontiguousarray(likelihoods.values.reshape(LEVELS.size, -1))
    return rates, entr(rates) + entr(1 - rates)


def quest(dial, observer, random, trials):
    """The choices of `questplus`, from its own tables by a faster sum. `time_choices` checks them."""
    rates, entropies = quest_tables()
    mass, played = np.full(rates.shape[1], 1 / rates.shape[1]), []
    for _ in range(trials):
        chance = rates @ mass
        best = np.argmax(entr(chance) + entr(1 - chance) - entropies @ mass)
        played.append(observer.play(float(LEVELS[best]), random))
        mass *= rates[best] if played[-1][1] else 1 - rates[best]
        mass = np.maximum(mass / mass.sum(), 1e-100)
    return played


def time_choices(observers):
    """CPU seconds per choice for ogive and for `questplus`, and the share of choices that `quest` matches."""
    ours = theirs = matched = 0
    for observer, random in STANDARD.draw(observers):
        search, peer = Search(**STANDARD.dial), new_quest()
        for level, passed in quest(STANDARD.dial, observer, random, TRIALS):
            start = time.process_time()
            matched += peer.next_stim["intensity"] == level
            theirs += time.process_time() - start
            peer.update(stim={"intensity": level}, outcome={"response": "passed" if passed else "failed"})
        for _ in range(TRIALS):
            start = time.process_time()
            level = search.ask()
            ours += time.process_time() - start
            search.tell(*observer.play(level, random))
    return [total / observers / TRIALS for total in (ours, theirs, matched)]


@dataclass(frozen=True)
class Result:
    trials: int
    rmse: float
    coverage: float
    open_ended: float  # The share of intervals that run off the levels tried.


def readings(population, design, checkpoints, drawn):
    """Every design is read by the same fit. An estimate off the dial counts as the dial's end."""
    ruler, (observer, random), found = population.ruler, drawn, []
    played = design(population.dial, observer, random, max(checkpoints))
    for trials in checkpoints:
        curve = fit_curve(played[:trials], **population.dial)
        (median,) = curve.interval.quantiles_if_crossing(np.array([0.5]))
        value = np.clip(curve.dial.level(median), ruler.low, ruler.high)
        error = (ruler.position(value) - ruler.position(observer.threshold)) * ruler.span
        interval = curve.threshold
        found.append((error**2, covers(interval, observer.threshold), None in (interval.low, interval.high)))
    return found


def simulate(population, design, observers, checkpoints=(TRIALS,)):
    read = partial(readings, population, design, checkpoints)
    with ProcessPoolExecutor() as pool:
        means = np.mean(list(pool.map(read, population.draw(observers), chunksize=10)), axis=0)
    return [
        Result(trials, math.sqrt(squared_error), coverage, open_ended)
        for trials, (squared_error, coverage, open_ended) in zip(checkpoints, means, strict=True)
    ]


def saving(ours, theirs):
    """How many times as many calls a peer needs for our error, on a power law through its results."""
    slope, intercept = np.polyfit(np.log([r.rmse for r in theirs]), np.log([r.trials for r in theirs]), 1)
    return math.exp(intercept + slope * math.log(ours.rmse)) / ours.trials


def cramer_rao(observers):
    """The least RMSE of an unbiased estimate that knows slope and lapse, with all trials at the threshold."""
    slopes = [(1 - 2 * o.lapse) / (4 * (1 - o.lapse) * o.scale) for o, _ in STANDARD.draw(observers)]
    return math.sqrt(np.mean([0.25 / slope**2 / TRIALS for slope in slopes]))


def rows(observers):
    run = partial(simulate, observers=observers)
    (ours,), bound = run(STANDARD, adaptive), cramer_rao(observers)
    yield "RMSE after 60 trials", "at most 0.100", against_target(f"{ours.rmse:.3f}", met=ours.rmse <= 0.1)
    over_bound = against_target(f"{ours.rmse / bound:.2f}x", met=ours.rmse <= 1.2 * bound)
    yield f"RMSE over the Cramér-Rao bound ({bound:.3f})", "at most 1.2x", over_bound
    (logs,), (shallow,) = run(LOG_DIAL, adaptive), run(SHALLOW, adaptive)
    (busy,) = run(STANDARD, partial(adaptive, in_flight=8))
    swept = run(STANDARD, sweep, checkpoints=(140, 190))
    for name, least, mine, peer in (
        ("a sweep", 2.4, ours, lambda: swept),
        ("a sweep, with 8 in flight", 2.4, busy, lambda: swept),
        ("a sweep, on the log dial", 3.3, logs, partial(run, LOG_DIAL, sweep, checkpoints=(190, 250))),
        ("`questplus`", 1.5, ours, partial(run, STANDARD, quest, checkpoints=(80, 110))),
        ("a staircase", 1.0, ours, partial(run, STANDARD, staircase, checkpoints=(60, 75))),
        ("a sweep, on shallow curves", None, shallow, partial(run, SHALLOW, sweep, checkpoints=(80, 120))),
    ):
        target = f"at least {least}x" if least else "none"
        saved = saving(mine, peer())
        yield f"Saving against {name}", target, against_target(f"{saved:.2f}x", met=saved >= (least or 0))
    for name, least, most, result in (
        (" of the 95% interval", 93, 98, ours),
        (" with 8 in flight", 93, 98, busy),
        (" on the log dial", 93, 98, logs),
        (" on shallow curves", 92, 100, shallow),
    ):
        target = f"{least} to {most}%" if most < 100 else f"at least {least}%"
        coverage = against_target(f"{result.coverage:.1%}", met=least <= 100 * result.coverage <= most)
        detail = f"RMSE {result.rmse:.3f}; {result.open_ended:.1%} open-ended"
        yield f"Coverage{name}", target, f"{coverage} ({detail})"
    mine, theirs, matched = time_choices(5)
    faster = against_target(f"{theirs / mine:.0f}x", met=theirs >= 50 * mine)
    times = f"{mine * 1e3:.3f} ms against {theirs * 1e3:.1f} ms"
    yield "CPU to choose a level, against `questplus`", "at least 50x less", f"{faster} ({times})"
    share = against_target(f"{matched:.1%} of {5 * TRIALS}", met=matched == 1)
    yield "Choices of `questplus` that the faster sum matches", "all", share


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observers", type=int, default=2000)
    observers = parser.parse_args().observers
    print(
        "## Finding a threshold\n\n"
        f"The adaptive search, against the known thresholds of {observers:,} simulated players. Their curves "
        "are logistic on a dial from 2 to 5.6 (log dial: 10 to 2,000), with midpoints from 2.6 to 5.0, "
        "scales from 0.1 to 0.6 (shallow: 0.45 to 1.0) and lapses up to 5%.\n"
        "A saving is how many times more calls another method needs, with the same fit, for the search's "
        f"error after 60 trials. `questplus` {questplus.__version__} has the search's grid with no floor, "
        "and its error comes from a faster sum over its tables. "
        "The search reaches 8 in flight over its first 12 trials.\n"
    )
    print("| Measure | Target | Result |\n|---|---|---|")
    for row in rows(observers):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

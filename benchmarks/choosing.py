"""The chances that `choose` states, costs at one level, smaller token caps, and power for thresholds."""

import argparse
import math
import time
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean, median

import numpy as np

from ogive.stats.bar_chances import among_many, score_chance, threshold_chance
from ogive.stats.cost_curve import cost_at
from ogive.stats.curve import fit_curve
from ogive.stats.curve_comparison import threshold_difference
from ogive.stats.means import mean_interval
from ogive.stats.missing_trials import Play
from ogive.stats.smaller_caps import capped_threshold
from ogive.stats.threshold_power import ThresholdTest
from testkit.observers import LOG_DIAL, Observer, adaptive, covers

DIAL, RULER = LOG_DIAL.dial, LOG_DIAL.ruler
ROWS, TRIALS, IN_FLIGHT, ITEMS, SURE = 12, 60, 8, 100, 0.8


def searches(count):
    """Each an observer, its trials and their fit."""
    runs = []
    for observer, random in replace(LOG_DIAL, midpoints=(math.log(50), math.log(500))).draw(count, "figures"):
        played = adaptive(DIAL, observer, random, TRIALS, IN_FLIGHT)
        runs.append((observer, played, fit_curve(played, **DIAL)))
    return runs


def gaps(scene, random):
    """How far each row truly lies above the bar, in usual standard errors, from the cheapest row up."""
    if scene == "Far apart":
        return random.uniform(-8, 8, ROWS)
    if scene == "Dearer is better":
        return np.sort(random.normal(random.uniform(-3, 3), 3, ROWS))
    if scene == "Nearly alike":
        return random.normal(random.uniform(-4, 4), 0.4, ROWS)
    if scene == "Two crowds":
        return random.normal(np.repeat(random.uniform(-5, 5, 2), ROWS // 2), 0.4)
    return np.full(ROWS, -0.5)


def calibration(runs, studies):
    yield "| Rows | Measure | Studies with a choice, and its chance | The same, with no allowance for luck |"
    yield "|---|---|---|---|"
    offsets = (
        np.sinh(np.linspace(-3, 3, 61)) / 5
    )  # In log units. A search is much the same wherever its threshold lies.
    tables = [
        [threshold_chance(curve, observer.threshold * math.exp(-offset)) or 0 for offset in offsets]
        for observer, _, curve in runs
    ]
    error = float(
        np.std([math.log(c.threshold.value / o.threshold) for o, _, c in runs if c.threshold.value])
    )
    of_passes = [score_chance(mean_interval([1] * k + [0] * (ITEMS - k)), 0.7) for k in range(ITEMS + 1)]

    def thresholds(truth, random):
        picked = random.choice(len(tables), ROWS, replace=False)
        return [
            float(np.interp(gap * error, offsets, tables[i])) for gap, i in zip(truth, picked, strict=True)
        ]

    def scores(truth, random):
        rates = 1 / (1 + np.exp(-math.log(0.7 / 0.3) - truth / math.sqrt(ITEMS * 0.21)))
        return [of_passes[passes] for passes in random.binomial(ITEMS, rates)]

    for scene in ("Far apart", "Dearer is better", "Nearly alike", "Two crowds", "All just short"):
        for name, measure in (("threshold", thresholds), ("score", scores)):
            random, picks, plain = np.random.default_rng(1), [], []
            for _ in range(studies):
                truth = gaps(scene, random)
                own = measure(truth, random)
                for chances, found in ((among_many(own), picks), (own, plain)):
                    found += [(c, gap >= 0) for c, gap in zip(chances, truth, strict=True) if c >= SURE][:1]
            yield f"| {scene} | {name} | {picks_text(picks, studies)} | {picks_text(plain, studies)} |"


def picks_text(picks, studies):
    if not picks:
        return "0%"
    stated, met = np.mean(picks, axis=0)
    return f"{len(picks) / studies:.1%}: {stated:.0%} stated, {met:.0%} met"


def reply_length(level, random):
    """A fixed part, one that grows faster than the level, and log-normal noise with a mean of 1."""
    return (200 + level**1.3) * random.lognormvariate(-0.125, 0.5)


def costs(runs):
    yield "| Cost at a level | Cases | Median error | Coverage | Median error of the row's plain mean |"
    yield "|---|---|---|---|---|"
    found = {"Among those played": [], "Extrapolated": []}
    for number, (observer, played, _) in enumerate(runs):
        random, levels = Random(number), [level for level, _ in played]
        paid = [reply_length(level, random) for level in levels]
        for bar in (observer.threshold * share for share in (1, 0.7, 0.5, 0.25)):
            estimate, truth = (
                cost_at(float(RULER.position(bar)), RULER.position(levels), paid),
                200 + bar**1.3,
            )
            errors = abs(estimate.value / truth - 1), covers(estimate, truth), abs(fmean(paid) / truth - 1)
            found["Among those played" if bar >= min(levels) else "Extrapolated"].append(errors)
    for name, cases in found.items():
        error, covered, plain = zip(*cases, strict=True)
        yield f"| {name} | {len(cases)} | {median(error):.0%} | {fmean(covered):.0%} | {median(plain):.0%} |"


def true_capped_threshold(observer, cap):
    levels = np.geomspace(1, 4000, 600)
    fits = [math.erfc(-(math.log(cap / (200 + x**1.3)) + 0.125) / 0.5 / math.sqrt(2)) / 2 for x in levels]
    rates = np.array([observer.rate(level) for level in levels]) * fits
    return float(np.interp(-0.5, -rates, levels))


def caps(runs):
    yield "| Cap, over a reply at the threshold | Median true threshold, of the uncapped | Given a value | Coverage | Coverage of those with a value |"  # noqa: E501
    yield "|---|---|---|---|---|"
    seconds = 0.0
    shares = (2, 1, 0.6, 0.35)
    for share in shares:
        results = []
        for number, (observer, played, curve) in enumerate(runs):
            random, cap = Random(number), share * (200 + observer.threshold**1.3)
            cut = [reply_length(level, random) > cap for level, _ in played]
            start = time.process_time()
            threshold = capped_threshold(curve, [Play(*each) for each in played], cut)
            seconds += time.process_time() - start
            truth = true_capped_threshold(observer, cap)
            results.append(
                (truth / observer.threshold, threshold.value is not None, covers(threshold, truth))
            )
        left, valued, covered = zip(*results, strict=True)
        of_valued = fmean(held for _, given, held in results if given)
        cells = (median(left), fmean(valued), fmean(covered), of_valued)
        yield f"| {share:g} | {' | '.join(f'{cell:.0%}' for cell in cells)} |"
    each = seconds / len(shares) / len(runs)
    yield f"\nOne cap takes {each * 1000:.0f} ms of CPU, and a card fits at most four a row."


def power(runs):
    yield "| Sharpness | Guessing | Loss | Trials a side, for 80% | Found |"
    yield "|---|---|---|---|---|"
    for sharpness, guess, loss in (
        (8, 0, 0.35),
        (4, 0, 0.4),
        (2, 0, 0.5),
        (3, 0, 0.35),
        (3, 0, 0.2),
        (5, 0.25, 0.4),
    ):
        change = -math.log(1 - loss)
        trials = ThresholdTest(sharpness, guess).trials_needed(change)
        dial, sides = {**DIAL, "guess": guess}, []
        for shift in (0, change):
            random = Random(f"{sharpness} {loss} {shift}")
            observer = Guesser(math.log(200) - shift, 1 / sharpness, 0.02, True, guess)
            sides.append(
                [fit_curve(adaptive(dial, observer, random, trials, IN_FLIGHT), **dial) for _ in range(runs)]
            )
        pairs = [(sides[0][i], sides[1][(i + step) % runs]) for i in range(runs) for step in range(4)]
        found = fmean((threshold_difference(*pair)[1] or 1) < 0.05 for pair in pairs)
        yield f"| {sharpness} | {guess:.0%} | {loss:.0%} | {trials:,} | {found:.0%} |"


@dataclass(frozen=True)
class Guesser(Observer):
    guess: float = 0.0

    def rate(self, level):
        return self.guess + (1 - self.guess) * super().rate(level)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=240)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--pairs", type=int, default=60)
    given = parser.parse_args()
    runs = searches(given.runs)
    print(
        f"## Choosing\n\n{given.studies:,} studies of {ROWS} rows for each line, choosing at {SURE:.0%}. "
        f"A threshold's row is one of {given.runs} real searches of {TRIALS} trials by\n"
        f"simulated players on a log dial, with the bar moved to suit; a score's has {ITEMS} items. "
        "Where all rows fall just short, any choice is wrong.\n"
    )
    print("\n".join(calibration(runs, given.studies)))
    print("\nThe same searches, with replies that grow faster than the level and vary by a factor of 1.6.\n")
    print("\n".join([*costs(runs), "", *caps(runs)]))
    if given.pairs:
        print(f"\n`power`'s answers, tried on {given.pairs} searches a side that its formula never saw.\n")
        print("\n".join(power(given.pairs)))


if __name__ == "__main__":
    main()

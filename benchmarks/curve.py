"""How often the fit's intervals hold the truth, and how often its flags go up, rightly and wrongly."""

import argparse
from dataclasses import replace
from random import Random

import numpy as np

from benchmarks.tables import against_target
from ogive.stats.curve import fit_counts, fit_curve
from ogive.stats.curve_comparison import drifted, threshold_difference
from ogive.stats.missing_trials import Play
from ogive.stats.search import Search
from testkit.observers import STANDARD, adaptive, covers, sweep

DIAL = STANDARD.dial
SHIFT = 0.8
TARGETS = ((0.93, 0.98), (0.93, 0.98), (0, 0.02), (0, 0.02), (0, 0.06))  # In the order of the columns.


def has_drifted(played):
    return drifted(fit_curve(played, **DIAL), [Play(*each) for each in played])


def shifting(observer, random, trials):
    """An adaptive run on a player whose threshold falls by `SHIFT` halfway through."""
    search, played = Search(**DIAL), []
    for trial in range(trials):
        shift = SHIFT / 2 if trial < trials // 2 else -SHIFT / 2
        played.append(replace(observer, midpoint=observer.midpoint + shift).play(search.ask(), random))
        search.tell(*played[-1])
    return played


def huge_sweep(observer, random):
    levels = np.linspace(DIAL["low"], DIAL["high"], 10)
    rates = [observer.rate(level) for level in levels]
    passes = np.random.default_rng(random.getrandbits(64)).binomial(100_000, rates)
    return fit_counts(levels, passes, [100_000] * 10, **DIAL)


def steady(observers, design):
    """One row of the table: a design's curves, with the trials in time order where it has them."""
    results, twin_stream = [], Random(1)
    for observer, random in STANDARD.draw(observers):
        (curve, played), (twin, _) = design(observer, random), design(observer, twin_stream)
        p = threshold_difference(curve, twin)[1]
        results.append(
            (
                covers(curve.threshold, observer.threshold),
                np.nan if curve.sharpness.value is None else covers(curve.sharpness, 1 / observer.scale),
                curve.poor_fit,
                np.nan if played is None else has_drifted(played),
                p is not None and p < 0.05,
            )
        )
    columns = np.ma.masked_invalid(np.array(results, dtype=float)).mean(axis=0)
    return [
        "" if share is np.ma.masked else against_target(f"{share:.1%}", met=least <= share <= most)
        for share, (least, most) in zip(columns, TARGETS, strict=True)
    ]


def fitted(schedule, trials):
    def design(observer, random):
        played = schedule(DIAL, observer, random, trials)
        return fit_curve(played, **DIAL), played

    return design


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observers", type=int, default=500)
    observers = parser.parse_args().observers
    print(
        "## Calibration of the fit\n\n"
        f"Coverage and false alarms on {observers:,} simulated players, drawn as for the search, whose "
        "curves never change. Sharpness counts only where it is reported. A false difference is one at "
        "p < 0.05 between two runs of one player.\n\n"
        "| Design | Threshold coverage | Sharpness coverage | `poor-fit` | `drift` | False differences |\n"
        "|---|---|---|---|---|---|\n| Target | 93 to 98% | 93 to 98% | at most 2% | at most 2% | at most 6% |"
    )
    for name, design in (
        ("Adaptive, 60 trials", fitted(adaptive, 60)),
        ("Adaptive, 240 trials", fitted(adaptive, 240)),
        ("Sweep, 200 trials", fitted(sweep, 200)),
        ("Sweep, 1,000,000 trials", lambda observer, random: (huge_sweep(observer, random), None)),
    ):
        print(f"| {name} | {' | '.join(steady(observers, design))} |", flush=True)
    caught = [
        np.mean([has_drifted(shifting(*drawn, trials)) for drawn in STANDARD.draw(observers)])
        for trials in (60, 240)
    ]
    print(
        f"\nWhen the threshold falls by {SHIFT} halfway through an adaptive run, `drift` is raised in "
        f"{caught[0]:.0%} of runs of 60 trials and {caught[1]:.0%} of runs of 240."
    )


if __name__ == "__main__":
    main()

"""One cell of the table of validity: many runs of one kind of player, under one schedule."""

from dataclasses import dataclass
from statistics import fmean, median

from ogive.analysis.curve_results import curve_caveats
from ogive.stats.curve import NO_THRESHOLD, empty_curve
from ogive.stats.curve_comparison import drifted, threshold_difference
from ogive.stats.play_fitting import fit_plays
from testkit.observers import covers
from testkit.truths import run, truths

MIN_RIGHT, MAX_FLAGGED, MAX_FALSE_DIFFERENCES = 0.92, 0.05, 0.06
_SOUND = ("logistic", "unrelated faults")


@dataclass(frozen=True)
class Cell:
    right: float
    flagged: float
    width: float  # The mean, as a share of the dial.
    differs: float  # From a second run of the same player.
    median_width: float


def cell(name, schedule, trials, runs):
    curves, results = [], []
    for index, truth in enumerate(truths(name, runs)):
        plays = run(truth, schedule, trials, seed=f"{name}{schedule}{trials}{index}")
        curve = fit_plays(empty_curve(truth.dial.low, truth.dial.high, log=truth.dial.log), plays)
        explained = curve.poor_fit or any(caveat.flagged for caveat in curve_caveats(curve, ""))
        scored = [play for play in plays if play.passed is not None]
        flagged = explained or (name in _SOUND and drifted(curve, scored))
        curves.append(curve)
        results.append((is_right(curve.threshold, truth, explained), flagged, width(curve)))
    p_values = [threshold_difference(*pair)[1] for pair in zip(curves[::2], curves[1::2], strict=True)]
    right, flagged, widths = zip(*results, strict=True)
    differs = fmean(p is not None and p < 0.05 for p in p_values)
    return Cell(fmean(right), fmean(flagged), fmean(widths), differs, median(widths))


def is_right(threshold, truth, explained):
    if threshold == NO_THRESHOLD:
        return explained
    if truth.threshold is None:
        return threshold.low is None and threshold.high is None
    return covers(threshold, truth.threshold)


def width(curve):
    threshold, dial = curve.threshold, curve.dial
    low, high = dial.position([threshold.low or dial.low, threshold.high or dial.high])
    return high - low

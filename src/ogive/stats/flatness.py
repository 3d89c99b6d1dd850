"""Whether the dial matters at all: a falling curve against one pass rate at every level."""

import numpy as np

from ogive.core.findings import Estimate
from ogive.stats.level_counts import LevelCounts
from ogive.stats.standard_errors import Z95

# A steady rate nearer than this to guessing or to 1 is only a threshold off the dial.
_SKILLS = np.linspace(0.1, 0.9, 4001)


def overall_rate(counts: LevelCounts, widening: float) -> Estimate:
    """With Wilson's interval, which takes counts that are fractions."""
    passes, trials = (float(each.sum()) / widening**2 for each in (counts.passes, counts.trials))
    centre = (passes + Z95**2 / 2) / (trials + Z95**2)
    half = Z95 * (passes * (trials - passes) / trials + Z95**2 / 4) ** 0.5 / (trials + Z95**2)
    return Estimate(passes / trials, centre - half, centre + half)


def log_evidence_of_rate(counts: LevelCounts, rate: float) -> float:
    """The log probability of the trials, if that is the pass rate at every level."""
    return float(counts.passes.sum() * np.log(rate) + counts.failures.sum() * np.log1p(-rate))


def log_evidence_of_flat(counts: LevelCounts, guess: float) -> float:
    """The same, for a rate that is not known."""
    rates = guess + (1 - guess) * _SKILLS
    each = counts.passes.sum() * np.log(rates) + counts.failures.sum() * np.log1p(-rates)
    top = each.max()
    return float(top + np.log(np.exp(each - top).mean()))

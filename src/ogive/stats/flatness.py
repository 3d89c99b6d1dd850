"""Whether the dial matters at all: a falling curve against one pass rate at every level."""

import math

import numpy as np

from ogive.stats.level_counts import LevelCounts

# A steady rate nearer than this to guessing or to 1 is only a threshold off the dial.
_SKILLS = np.linspace(0.1, 0.9, 4001)
# These are set by the table of validity.
_FLAT_PRIOR = 0.25
_ODDS_AGAINST_LEVEL = 2.5
_TREND_AGAINST_LEVEL = 2.75  # More than the usual z, since levels that follow results make trends by chance.


def weight(counts: LevelCounts, guess: float, log_evidence_of_fall: float) -> float:
    """The posterior probability that the pass rate is the same at every level."""
    log_odds = _log_evidence_of_flat(counts, guess) - log_evidence_of_fall
    log_odds += math.log(_FLAT_PRIOR / (1 - _FLAT_PRIOR))
    return (1 + math.tanh(log_odds / 2)) / 2


def may_be_level(counts: LevelCounts, rate: float, log_evidence_of_fall: float) -> bool:
    """Whether a player that passes at `rate` on every level could well have given these trials."""
    log_evidence_of_rate = counts.passes.sum() * np.log(rate) + counts.failures.sum() * np.log1p(-rate)
    log_odds = log_evidence_of_fall - float(log_evidence_of_rate)
    return log_odds < math.log(_ODDS_AGAINST_LEVEL) and -counts.trend() < _TREND_AGAINST_LEVEL


def _log_evidence_of_flat(counts: LevelCounts, guess: float) -> float:
    """The log probability of the trials, if one unknown pass rate holds at every level."""
    rates = guess + (1 - guess) * _SKILLS
    each = counts.passes.sum() * np.log(rates) + counts.failures.sum() * np.log1p(-rates)
    top = each.max()
    return float(top + np.log(np.exp(each - top).mean()))

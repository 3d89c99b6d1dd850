"""What a run would have shown under a smaller token cap, if longer replies had been cut."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ogive.core.findings import Threshold
from ogive.stats.curve import Curve
from ogive.stats.missing_trials import Play
from ogive.stats.play_fitting import fit_scored

_MAX_CAPS = 4  # Each is a fit.
_ROUND_NUMBERS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_MIN_BELOW_VALUE, _MIN_BELOW_LOW = 4, 2  # Trials at or below a level, for it to be given.


def telling_caps(lengths: Sequence[int]) -> list[int]:
    """A few round caps that cut some replies of these lengths, and not nearly all."""
    shortest, longest = np.quantile(lengths, [0.05, 0.95])
    caps: list[int] = []
    for leads in _ROUND_NUMBERS:
        numbers = sorted({int(lead * 10**power) for lead in leads for power in range(13)})
        caps = [cap for cap in numbers if shortest <= cap < longest]
        if len(caps) <= _MAX_CAPS:
            break
    return caps[-_MAX_CAPS:]


def capped_threshold(whole: Curve, plays: Sequence[Play], cut: Sequence[bool]) -> Threshold:
    """The threshold with the plays that are `cut` as failures.

    A search seldom plays far below its own threshold. Down there the fit is mostly its prior, so the
    lower end is left open, or only the upper end is given.
    """
    capped = [replace(play, passed=False) if lost else play for play, lost in zip(plays, cut, strict=True)]
    threshold = fit_scored(whole, capped).threshold
    if threshold.value is None:
        return threshold
    levels = np.array([play.level for play in plays])
    if (levels <= threshold.value).sum() < _MIN_BELOW_VALUE:
        return Threshold(None, None, threshold.high)
    if threshold.low is not None and (levels <= threshold.low).sum() < _MIN_BELOW_LOW:
        return replace(threshold, low=None)
    return threshold

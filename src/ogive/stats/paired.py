"""The difference between two players on the same items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ogive.core.findings import Estimate
from ogive.stats.means import widest
from ogive.stats.standard_errors import (
    Clusters,
    Floats,
    MeanError,
    Scores,
    bootstrapped,
    clustered,
    is_graded,
    is_pass_fail,
    student,
    wald,
)

ALPHA = 0.05
PADDED_T = "padded t"
_PASS_FAIL = "Bonett-Price, exact McNemar"
_ROUNDING = 1e-12  # Averages of the same scores in another order differ by less than this share.


@dataclass(frozen=True)
class Paired:
    """The first player minus the second. The interval's ends and `p` are None where the data give none."""

    diff: Estimate
    p: float | None
    wins: int
    losses: int
    ties: int
    method: str

    @property
    def n(self) -> int:
        return self.wins + self.losses + self.ties


def compare_paired(
    a: Scores,
    b: Scores,
    clusters: Clusters | None = None,
    *,
    bounded: bool | None = None,
    plain: bool = False,
) -> Paired:
    """Compare scores that are listed in the same order of items. Options are as for `mean_interval`."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    gaps = differences(first, second)
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    counts = wins, losses, len(gaps) - wins - losses
    mean = float(gaps.mean()) if len(gaps) else None
    bounded = not plain and (is_graded(first) and is_graded(second) if bounded is None else bounded)
    if mean is None or (len(gaps) < 2 and not bounded):
        return Paired(Estimate(mean, None, None), None, *counts, "too few items")

    method, spread = _spread(first, second, bounded, plain)
    # With no spread to go on, only the signs are evidence.
    constant = spread.se <= _ROUNDING * abs(mean)
    spreads = [spread]
    p = mcnemar(wins, losses) if constant or method == _PASS_FAIL else spread.p
    if constant and mean and not significant(p):
        return Paired(Estimate(mean, None, None), p, *counts, "sign test")

    if clusters is not None:
        between = clustered(gaps, clusters)
        if between is None:
            return Paired(Estimate(mean, None, None), None, *counts, "too few clusters")
        if not (bounded or plain or constant):
            # Skew misleads CR2 as it does the plain t, so it gets the same widening.
            between = replace(between, se=between.se * spread.se / student(gaps).se)
        spreads, p, method = [spread, between], max(p, between.p), f"{method}, CR2"
    limit = 1.0 if bounded else math.inf
    return Paired(widest(mean, spreads, -limit, limit), p, *counts, method)


def _spread(first: Floats, second: Floats, bounded: bool, plain: bool) -> tuple[str, MeanError]:
    gaps = differences(first, second)
    if plain:
        return "Wald", wald(gaps)
    if not bounded:
        return "bootstrap t", bootstrapped(gaps)
    if is_pass_fail(first) and is_pass_fail(second):
        return _PASS_FAIL, bonett_price(int((gaps > 0).sum()), int((gaps < 0).sum()), len(gaps))
    return PADDED_T, student(np.append(gaps, (-1.0, 1.0)))


def differences(first: Floats, second: Floats) -> Floats:
    """The differences item by item, with rounding error counted as a tie."""
    gaps = first - second
    return np.where(np.abs(gaps) <= _ROUNDING * np.abs(first), 0.0, gaps)


def bonett_price(wins: int, losses: int, n: int) -> MeanError:
    """The difference of two pass rates, after adding one win and one loss."""
    won, lost = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    return MeanError(won - lost, math.sqrt((won + lost - (won - lost) ** 2) / (n + 2)))


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value for wins and losses being equally likely."""
    if wins == losses:
        return 1.0
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values for having made all these tests. None is a test that could not be made."""
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def significant(p: float | None) -> bool:
    return p is not None and p < ALPHA

"""The difference between two players on the same items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ogive.core.findings import ALPHA, Difference, Estimate
from ogive.stats.paired_passes import mcnemar, mcnemar_interval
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

PADDED_T = "padded t"
EXACT_MCNEMAR = "exact McNemar"
_ROUNDING = 1e-12  # Averages of the same scores in another order differ by less than this share.


@dataclass(frozen=True)
class Paired:
    """The first player minus the second. The interval excludes zero exactly when `p` is under `ALPHA`.

    Its ends and `p` are None where the data give none.
    """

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

    widening, ends = 1.0, [mean]
    if bounded and is_pass_fail(first) and is_pass_fail(second):
        method, p = EXACT_MCNEMAR, mcnemar(wins, losses)
        ends += mcnemar_interval(*counts)
    else:
        method, spread = _spread(gaps, bounded, plain)
        p = spread.p
        ends += spread.ends
        if spread.se <= _ROUNDING * abs(mean):
            # With no spread to go on, only the signs are evidence.
            p = mcnemar(wins, losses)
            if mean and not significant(p):
                return Paired(Estimate(mean, None, None), p, *counts, "sign test")
        elif not (bounded or plain):
            # Skew misleads CR2 as it does the plain t, so it gets the same widening.
            widening = spread.se / student(gaps).se

    if clusters is not None:
        between = clustered(gaps, clusters)
        if between is None:
            return Paired(Estimate(mean, None, None), None, *counts, "too few clusters")
        between = replace(between, se=between.se * widening)
        p, method = max(p, between.p), f"{method}, CR2"
        ends += between.ends
    limit = 1.0 if bounded else math.inf
    return Paired(Estimate(mean, max(min(ends), -limit), min(max(ends), limit)), p, *counts, method)


def _spread(gaps: Floats, bounded: bool, plain: bool) -> tuple[str, MeanError]:
    if plain:
        return "Wald", wald(gaps)
    if bounded:
        return PADDED_T, student(np.append(gaps, (-1.0, 1.0)))
    return "bootstrap t", bootstrapped(gaps)


def differences(first: Floats, second: Floats) -> Floats:
    """The differences item by item, with rounding error counted as a tie."""
    gaps = first - second
    return np.where(np.abs(gaps) <= _ROUNDING * np.abs(first), 0.0, gaps)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values for having made all these tests. None is a test that could not be made."""
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(ranked) - rank)))
    return adjusted


def holm_resolved(found: Sequence[Difference]) -> tuple[Difference, ...]:
    """The differences, each resolved or not after Holm's correction for all of them."""
    adjusted = zip(found, holm([each.p for each in found]), strict=True)
    return tuple(replace(each, p_holm=p, resolved=significant(p)) for each, p in adjusted)


def significant(p: float | None) -> bool:
    return p is not None and p < ALPHA

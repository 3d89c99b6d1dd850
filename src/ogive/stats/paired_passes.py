"""Two players' passes on the same items: McNemar's exact test, and the interval that goes with it."""

import math
from functools import lru_cache

import numpy as np

from ogive.core.findings import ALPHA
from ogive.stats.standard_errors import Floats, MeanError

_REACH = 6.3  # By Cantelli's inequality, no 2.5% point lies more standard deviations from the mean.


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value for wins and losses being equally likely."""
    if wins == losses:
        return 1.0
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def mcnemar_interval(wins: int, losses: int, ties: int) -> tuple[float, float]:
    """The 95% interval of the difference of pass rates. It excludes zero exactly when `mcnemar` does.

    It is Clopper and Pearson's construction with three outcomes: each end is a quantile of the share of wins
    minus the share of losses, under the Dirichlet distribution of the counts with one more against it. That
    distribution's tail at zero is the exact test's.
    """
    return _low_end(wins, losses + 1, ties), 0 - _low_end(losses, wins + 1, ties)


def bonett_price(wins: int, losses: int, n: int) -> MeanError:
    """The difference of two pass rates, after adding one win and one loss."""
    won, lost = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    return MeanError(won - lost, math.sqrt((won + lost - (won - lost) ** 2) / (n + 2)))


@lru_cache(maxsize=4096)
def _low_end(wins: int, losses: int, ties: int) -> float:
    """The 2.5% point of the share of wins minus the share of losses, under Dirichlet(wins, losses, ties)."""
    if not wins and not ties:
        return -1.0
    from scipy.optimize import brentq

    def excess(lead: float) -> float:
        if lead >= 0:
            return 1 - _chance_of_lead(wins, losses, ties, lead) - ALPHA / 2
        return _chance_of_lead(losses, wins, ties, -lead) - ALPHA / 2

    n = wins + losses + ties
    mean = (wins - losses) / n
    deviation = math.sqrt(((wins + losses) / n - mean**2) / (n + 1))
    return float(brentq(excess, max(mean - _REACH * deviation, -1), mean, xtol=1e-12))


def _chance_of_lead(wins: int, losses: int, ties: int, lead: float) -> float:
    """The chance that the share of wins exceeds that of losses by more than `lead`, which is 0 or more.

    With the shares written as gamma variables, that is the chance that two negative binomial counts sum to
    less than `wins`.
    """
    if not wins:
        return 0.0
    from_losses = _negative_binomial(wins, losses, (1 + lead) / 2)
    from_ties = _negative_binomial(wins, ties, lead)
    return float(from_ties @ from_losses.cumsum()[::-1])


def _negative_binomial(length: int, size: int, chance: float) -> Floats:
    """The chances of 0, 1, 2... events, each of this chance, before `size` non-events."""
    if size == 0 or chance == 0:
        return np.where(np.arange(length) == 0, 1.0, 0.0)
    if chance == 1:
        return np.zeros(length)
    counts = np.arange(1, length)
    steps = np.log(chance * (counts + size - 1) / counts)
    return np.asarray(np.exp(np.concatenate(([size * math.log1p(-chance)], steps)).cumsum()))

"""Differences between players whose scores were estimated from different items."""

import math
from collections.abc import Mapping
from itertools import combinations

from ogive.core.findings import Difference, Estimate, Quantity
from ogive.stats.standard_errors import Z95, MeanError

ESTIMATED_SCORE = "estimated score"
BY_BANK = "independent estimates"


def estimate_differences(estimates: Mapping[str, Estimate], size: int) -> list[Difference]:
    """`size` items are themselves a sample, as they are for the paired test, so that error is added."""
    errors = {}
    for player, each in estimates.items():
        if each.value is not None and each.low is not None and each.high is not None:
            reach = max(each.high - each.value, each.value - each.low)
            share = (size * each.value + 1) / (size + 2)
            errors[player] = MeanError(each.value, math.sqrt((reach / Z95) ** 2 + share * (1 - share) / size))
    found = []
    for a, b in combinations(errors, 2):
        gap = MeanError(errors[a].centre - errors[b].centre, math.hypot(errors[a].se, errors[b].se))
        low, high = gap.ends
        quantity = Quantity(ESTIMATED_SCORE, Estimate(gap.centre, max(low, -1), min(high, 1)), share=True)
        found.append(Difference(a, b, quantity, p=gap.p, method=BY_BANK))
    return found

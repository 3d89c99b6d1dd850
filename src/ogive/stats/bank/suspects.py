"""Items that stronger players fail more often, which suggests a wrong key or an unclear question."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogive.stats.standard_errors import Z95, Floats


@dataclass(frozen=True)
class Suspect:
    item: str
    correlation: float  # With the players' scores on the other items.
    stronger_half: float  # The mean result of those above the median.
    weaker_half: float


def suspect_items(values: Floats, scores: Floats, items: Sequence[str]) -> list[Suspect]:
    """The worst first. An item that has nothing to do with skill is listed one time in forty."""
    present = ~np.isnan(values)
    rest = scores[:, None] - values / len(items)
    own, others = values - np.nanmean(values, axis=0), rest - np.nanmean(rest, axis=0)
    scales = np.sqrt(np.nansum(own**2, axis=0) * np.nansum(others**2, axis=0))
    correlations = np.nansum(own * others, axis=0) / np.maximum(scales, 1e-9)
    found = []
    for place in np.flatnonzero(correlations * np.sqrt(present.sum(axis=0) - 1) < -Z95).tolist():
        players = present[:, place]
        weaker, stronger = np.array_split(values[players, place][np.argsort(scores[players])], 2)
        found.append(
            Suspect(items[place], float(correlations[place]), float(stronger.mean()), float(weaker.mean()))
        )
    return sorted(found, key=lambda each: each.correlation)

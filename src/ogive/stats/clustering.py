"""How much less trials say when they are repeats of one item, or items of one cluster."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import renumbered, sums
from ogive.stats.standard_errors import Z95, MeanError


class DesignEffects(NamedTuple):
    """How many times each variance exceeds that of independent trials, and at least 1."""

    threshold: float
    slope: float


def numbered(names: Iterable[Hashable]) -> list[int]:
    """A number for each name, counted from 0 in the order that they first appear."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(name, len(numbers)) for name in names]


def item_weights(items: ArrayLike, trials: Floats) -> Floats:
    """Each row's weight, so that all the trials of an item together count as one."""
    item = renumbered(items)
    return 1 / np.maximum(sums(item, trials), 1)[item]


def design_effects(offsets: Floats, surplus: Floats, variances: Floats, clusters: ArrayLike) -> DesignEffects:
    """By the jackknife: the line of log-odds is fitted again without each cluster, in one Newton step.

    Each row has its distance from the threshold, its passes beyond those fitted, and their variance.
    """
    cluster = renumbered(clusters)
    moments = np.array([sums(cluster, variances * offsets**power) for power in range(3)]).T
    information = moments[:, [[0, 1], [1, 2]]]
    scores = np.array([sums(cluster, surplus), sums(cluster, surplus * offsets)]).T
    whole = information.sum(axis=0) + 1e-9 * np.eye(2)
    shifts = np.linalg.solve(whole - information, scores[:, :, None])[:, :, 0]
    independent = np.linalg.inv(whole)
    threshold, slope = np.square(shifts).sum(axis=0) * (1 - 1 / len(shifts)) / np.diag(independent)
    # Few clusters give a rough answer, and those that bear little on the threshold hardly count.
    influence = independent[0] @ information @ independent[0]
    df = max(influence.sum() ** 2 / (influence @ influence) - 1, 1)
    threshold *= (MeanError(0, 1, df).critical / Z95) ** 2
    return DesignEffects(max(float(threshold), 1), max(float(slope), 1))

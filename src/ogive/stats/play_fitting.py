"""Fits a curve to trials as they really come: repeated, clustered, and some without a result."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ogive.stats.clustering import DesignEffects, design_effects, item_weights, numbered
from ogive.stats.curve import Curve
from ogive.stats.dial_range import Floats
from ogive.stats.level_counts import renumbered
from ogive.stats.missing_trials import CurveWithLosses, Play, faults_depend_on_result
from ogive.stats.standard_errors import MIN_CLUSTERS

_RATE_POINTS = 65


def fit_plays(empty: Curve, plays: Sequence[Play]) -> Curve:
    """`empty` has no trials, and gives the dial, the guess rate and the rate wanted."""
    curve = fit_scored(empty, [play for play in plays if play.passed is not None])
    dependent = faults_depend_on_result(plays, empty.dial)
    unfinished = sum(play.unfinished for play in plays)
    if not (dependent or unfinished):
        return curve
    worst = [
        replace(play, passed=False) if play.unfinished or (dependent and play.lost_turns) else play
        for play in plays
    ]
    return CurveWithLosses(
        curve.dial,
        curve.guess,
        curve.counts,
        curve.at,
        curve.clusters,
        curve.widening,
        as_failures=fit_scored(empty, [play for play in worst if play.passed is not None]),
        unfinished=unfinished,
        faulted=sum(bool(play.lost_turns) for play in plays) if dependent else 0,
    )


def fit_groups(
    empty: Curve,
    levels: Floats,
    passes: Floats,
    trials: Floats,
    items: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
) -> Curve:
    """Each row may name its item, whose trials together count as one, and its cluster."""
    if items is not None:
        weights = item_weights(items, trials)
        passes, trials = passes * weights, trials * weights
    curve = empty.with_counts(levels, passes, trials)
    if clusters is None or curve.tried is None:
        return curve
    count = int(renumbered(clusters).max()) + 1
    if count < MIN_CLUSTERS:
        return replace(curve, clusters=count)
    effects = _design_effects(curve, levels, passes, trials, clusters)
    # What holds for both discounts the trials. Clusters that span the levels shift only the threshold.
    discount = min(*effects, max(trials.sum() / count, 1))
    curve = empty.with_counts(levels, passes / discount, trials / discount)
    return replace(curve, clusters=count, widening=math.sqrt(effects.threshold / discount))


def _design_effects(
    curve: Curve, levels: Floats, passes: Floats, trials: Floats, clusters: ArrayLike
) -> DesignEffects:
    positions = curve.dial.position(levels)
    points = np.linspace(positions.min(), positions.max(), _RATE_POINTS)
    fitted = curve.posterior.rates(points).mean(axis=1)
    rates = np.interp(positions, points, fitted)
    centre = points[np.abs(fitted - curve.rate).argmin()]
    if curve.flat:  # It has no threshold, and what is reported is its mean.
        centre = np.average(positions, weights=trials)
    return design_effects(positions - centre, passes - trials * rates, trials * rates * (1 - rates), clusters)


def fit_scored(empty: Curve, scored: Sequence[Play]) -> Curve:
    levels = np.array([play.level for play in scored], dtype=np.float64)
    passes = np.array([play.passed for play in scored], dtype=np.float64)
    items, clusters = _numbered([play.item for play in scored]), _numbered([play.cluster for play in scored])
    return fit_groups(empty, levels, passes, np.ones_like(passes), items, clusters)


def _numbered(names: Sequence[Hashable]) -> list[int] | None:
    return numbered(names) if names and None not in names else None

"""Tests a bank on its own players, each held out in turn, to learn its real error at each number of items."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import stdtrit

from ogive.core.bank_file import Checkpoint
from ogive.stats.bank.estimator import Estimator
from ogive.stats.bank.fitting import fit_items
from ogive.stats.bank.model import ItemModel, Places
from ogive.stats.bank.selection import fixed_order
from ogive.stats.standard_errors import Z95, Floats

_FOLDS = 10
_MAX_HELD_OUT = 200
# Items are asked in batches up to each of these, much as with several in flight.
_COUNTS = (1, 2, 4, 7, 10, 14, 19, 25, 32, 40, 50, 70, 100, 140, 200, 300, 500)
_POOLED_WITHIN = 2  # A widening is set by the errors at up to this many times more or fewer items.
_MIN_WIDENING = 1.5
_NONE = np.array([], dtype=np.intp)


@dataclass(frozen=True)
class _Errors:
    """Each has a row for each player and a column for each count, with NaN where there is none."""

    errors: Floats
    deviations: Floats  # The model's own, and NaN once it has been given up.
    margins: Floats  # Half the interval's width, once the model has been given up.

    def widenings(self, counts: list[int]) -> Floats:
        ratios = np.abs(self.errors) / self.deviations
        distances = np.abs(np.log(np.divide.outer(counts, counts)))
        return np.array([_widening(ratios[:, row <= np.log(_POOLED_WITHIN) + 1e-9]) for row in distances])


def cross_validate(values: Floats, weights: Floats, groups: Places) -> list[Checkpoint]:
    """Players of one group are held out together. Each is tested on the items that it has results for."""
    sizes = (~np.isnan(values)).sum(axis=1)
    tested = _tested(sizes)
    counts = _counts(int(np.median(sizes[tested])))
    folds = _folds(groups, np.nanmean(values, axis=1))
    adaptive, fixed, random = [], [], []
    for fold in np.unique(folds[tested]).tolist():
        model = fit_items(values[folds != fold], weights[folds != fold]).model()
        order = fixed_order(model, model.size)
        for player in tested[folds[tested] == fold].tolist():
            present = ~np.isnan(values[player])
            own, results = model.only(present), values[player, present]
            own_order = (np.cumsum(present) - 1)[order[present[order]]]
            adaptive.append(_adaptive_errors(own, results, counts, player))
            fixed.append(_subset_errors(own, results, counts, own_order))
            random.append([random_variance(results, count) for count in counts])
    return _checkpoints(counts, _stacked(adaptive), _stacked(fixed), np.array(random))


def random_variance(results: Floats, count: int) -> float:
    """Of the mean of `count` of these, drawn without replacement. NaN unless some would be left."""
    size = len(results)
    return float(results.var()) / count * (size - count) / (size - 1) if count < size else np.nan


def _tested(sizes: Places) -> Places:
    """The players with enough results to stand for a whole one."""
    enough = np.flatnonzero(2 * sizes >= np.quantile(sizes, 0.75))
    return np.sort(np.random.default_rng(0).permutation(enough)[:_MAX_HELD_OUT])


def _counts(size: int) -> list[int]:
    last = int(0.9 * size)
    doublings = (1000 * 2**power for power in range(20))
    return [count for count in (*_COUNTS, *doublings) if count < last] + [max(last, 1)]


def _folds(groups: Places, scores: Floats) -> Places:
    """Groups are dealt in order of score, so that each fold leaves a bank of much the same range."""
    means = np.bincount(groups, scores) / np.bincount(groups)
    ranks = np.argsort(np.argsort(means))
    folds: Places = ranks[groups] % _FOLDS
    return folds


def _adaptive_errors(model: ItemModel, results: Floats, counts: list[int], seed: int) -> Floats:
    estimator = Estimator(model, np.random.default_rng(seed).random((2, model.size)))
    found = np.full((3, len(counts)), np.nan)
    for place, (asked, count) in enumerate(pairwise([0, *counts])):
        if count >= model.size:
            break
        items = np.array(estimator.choose(~estimator.posterior.seen, _NONE, count - asked))
        estimator.tell(items, results[items])
        if estimator.outside:
            estimate = estimator.estimate(Z95)
            found[:, place] = estimate.value - results.mean(), np.nan, (estimate.high - estimate.low) / 2
        else:
            value, deviation = estimator.by_model()
            found[:, place] = value - results.mean(), deviation, np.nan
    return found


def _subset_errors(model: ItemModel, results: Floats, counts: list[int], order: Places) -> Floats:
    estimator = Estimator(model, np.zeros((2, model.size)))
    found = np.full((3, len(counts)), np.nan)
    for place, (asked, count) in enumerate(pairwise([0, *counts])):
        if count >= model.size:
            break
        estimator.posterior.tell(order[asked:count], results[order[asked:count]])
        value, deviation = estimator.by_model()
        found[:2, place] = value - results.mean(), np.nan if estimator.why_outside() else deviation
    return found


def _stacked(plays: list[Floats]) -> _Errors:
    return _Errors(*np.stack(plays, axis=1))


def _widening(ratios: Floats) -> float:
    """The larger of two bounds on a new player's error: one for long tails, and one for few players."""
    players = int((~np.isnan(ratios)).any(axis=1).sum())
    if not players:
        return 2 * Z95
    known = ratios[~np.isnan(ratios)]
    normal = stdtrit(players, 0.975) * np.sqrt(np.mean(known**2))
    return float(np.clip(max(normal, np.quantile(known, 0.95)), _MIN_WIDENING, 100))


def _checkpoints(counts: list[int], adaptive: _Errors, fixed: _Errors, random: Floats) -> list[Checkpoint]:
    widenings, subset_widenings = adaptive.widenings(counts), fixed.widenings(counts)
    margins = np.where(np.isnan(adaptive.margins), widenings * adaptive.deviations, adaptive.margins)
    return [
        Checkpoint(
            items=count,
            error=round(np.nanmean(adaptive.errors[:, place] ** 2) ** 0.5, 6),
            subset_error=round(np.nanmean(fixed.errors[:, place] ** 2) ** 0.5, 6),
            random_error=round(np.nanmean(random[:, place]) ** 0.5, 6),
            margin=round(min(float(np.nanmean(margins[:, place])), 0.5), 6),
            widening=round(widenings[place], 3),
            subset_widening=round(subset_widenings[place], 3),
        )
        for place, count in enumerate(counts)
        if not np.isnan(random[:, place]).all()
    ]

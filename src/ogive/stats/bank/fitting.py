"""Fits each item's curve, and the skills that the curves leave unexplained, to earlier results.

A few dozen results say little about one item. So its curve is not the best logistic one but the average
of all, weighted by their posterior, under a prior that is learned from the other items.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from ogive.stats.bank.model import ABILITIES, KNOTS, VARIANCE_FLOOR, ItemModel
from ogive.stats.standard_errors import Floats

_SLOPES = np.array([-1, 0, 0.5, 1, 1.5, 2.1, 3, 4.2, 6])
_SLOPE_PRIOR = np.array([0.02, 0.05, 0.1, 0.17, 0.2, 0.2, 0.14, 0.08, 0.04])
_INTERCEPTS = 25  # For each slope.
_PRIOR_ITEMS = 20  # The starting prior counts as this many items.
_PRIOR_ROUNDS = 15
# What one result counts for. Models share makers and training data, and the items that are asked are those
# whose curves look best, partly by luck.
_EVIDENCE = 0.6
_NEVER_SURE = 0.002
_MAX_SKILLS = 12
_MIN_DISPERSION = 0.1


@dataclass(frozen=True, eq=False)
class Fit:
    log_odds: Floats  # A row for each item, and a column for each of KNOTS.
    loadings: Floats
    slopes: Floats
    scores: Floats
    weights: Floats
    dispersion: float
    residuals: Floats  # Like the results, with 0 where one is missing.

    def model(self) -> ItemModel:
        return ItemModel.build(
            KNOTS, self.log_odds, self.loadings, self.scores, self.weights, self.dispersion
        )


def fit_items(values: Floats, weights: Floats | None = None) -> Fit:
    """`values` has a row for each player and a column for each item: from 0 to 1, or NaN."""
    present = ~np.isnan(values)
    passes, failures = np.nan_to_num(values), np.nan_to_num(1 - values)
    weights = np.ones(len(values)) if weights is None else weights
    expected = np.broadcast_to((passes.sum(axis=0) + 0.5) / (present.sum(axis=0) + 1), values.shape)
    shift = (present * (passes - expected)).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    scores = _scores(values, (expected + shift[:, None]).clip(0, 1))
    dispersion = 1.0
    # Missing results and the dispersion are found from the curves, and the curves from them.
    for rounds_left in reversed(range(_rounds(values))):
        curves = _Curves(logit(scores), passes, failures, _EVIDENCE * weights / dispersion)
        expected = curves.at(logit(scores))
        residuals = present * (passes - expected)
        if rounds_left:
            dispersion = _dispersion(residuals, passes * failures)
            scores = _scores(values, _predictions(curves.at(ABILITIES), passes, failures))
    standardised = residuals / np.sqrt(expected * (1 - expected) + VARIANCE_FLOOR)
    log_odds = logit(curves.at(KNOTS)).T
    return Fit(
        log_odds, _loadings(standardised, weights), curves.slopes, scores, weights, dispersion, residuals
    )


def _rounds(values: Floats) -> int:
    missing = np.isnan(values)
    if missing.mean(axis=1).max() > 0.25:
        return 4
    return 1 if np.isin(values, (0, 1)).all() else 2


def _scores(values: Floats, predictions: Floats) -> Floats:
    totals: Floats = np.where(np.isnan(values), predictions, values).sum(axis=1)
    return (totals + 0.5) / float(values.shape[1] + 1)


def _predictions(chances: Floats, passes: Floats, failures: Floats) -> Floats:
    """Each player's chance on each item, given the results that it has."""
    likelihood = passes @ np.log(chances).T + failures @ np.log1p(-chances).T
    predictions: Floats = softmax(likelihood - ABILITIES**2 / 8, axis=1) @ chances
    return predictions


def _dispersion(residuals: Floats, partial: Floats) -> float:
    """The variance of the results, as a share of what passes and failures with the same means would have."""
    squares = float((residuals**2).sum())
    return max(squares / (squares + float(partial.sum())), _MIN_DISPERSION)


class _Curves:
    """Each item's posterior over a grid of logistic curves."""

    def __init__(self, abilities: Floats, passes: Floats, failures: Floats, weights: Floats) -> None:
        self._centre = (abilities.max() + abilities.min()) / 2
        # Wide enough for an item that every player passes, or none.
        reach = np.abs(_SLOPES) * (np.ptp(abilities) / 2 + 1) + 4
        self._intercepts = np.outer(reach, np.linspace(-1, 1, _INTERCEPTS)).ravel()
        self._slopes = np.repeat(_SLOPES, _INTERCEPTS)
        grid = self._grid_at(abilities)
        weighted = weights[:, None]
        likelihood = softmax(
            passes.T @ (weighted * np.log(grid)) + failures.T @ (weighted * np.log1p(-grid)), 1
        )
        prior = start = np.repeat(_SLOPE_PRIOR, _INTERCEPTS) / _INTERCEPTS
        for _ in range(_PRIOR_ROUNDS):
            counts = prior * ((1 / (likelihood @ prior)) @ likelihood)
            prior = (counts + _PRIOR_ITEMS * start) / (len(likelihood) + _PRIOR_ITEMS)
        self._posterior = likelihood * prior / (likelihood @ prior)[:, None]
        self.slopes: Floats = self._posterior @ self._slopes

    def at(self, abilities: Floats) -> Floats:
        """A row for each ability, and a column for each item."""
        chances: Floats = self._grid_at(abilities) @ self._posterior.T
        return chances

    def _grid_at(self, abilities: Floats) -> Floats:
        curves: Floats = expit(np.outer(abilities - self._centre, self._slopes) + self._intercepts)
        return _NEVER_SURE + (1 - 2 * _NEVER_SURE) * curves


def _loadings(residuals: Floats, weights: Floats) -> Floats:
    """The principal components of the residuals that stand out from noise, each shrunk by its own noise.

    The shrinkage is that of a spiked covariance matrix, so it needs no tuning.
    """
    # A noisy player is not a skill, so every player's residuals are brought to one size.
    lengths = np.maximum(np.linalg.norm(residuals, axis=1), 1e-12)
    weighted = residuals * (np.sqrt(weights) * lengths.mean() / lengths)[:, None]
    players, items = weighted.shape
    if players <= items:
        squares, vectors = np.linalg.eigh(weighted @ weighted.T)
        directions = weighted.T @ vectors[:, -_MAX_SKILLS:]
    else:
        squares, vectors = np.linalg.eigh(weighted.T @ weighted)
        directions = vectors[:, -_MAX_SKILLS:]
    noise, shape = max(float((weighted**2).sum()) / players, 1e-12), players / items
    sizes = squares[-_MAX_SKILLS:] / noise
    real = sizes > (1 + np.sqrt(shape)) ** 2
    excess = sizes[real] - 1 - shape
    signal = (excess + np.sqrt(excess**2 - 4 * shape)) / 2
    overlap = (1 - shape / signal**2) / (1 + 1 / signal)
    directions = directions[:, real] / np.linalg.norm(directions[:, real], axis=0)
    loadings: Floats = directions * np.sqrt(signal * overlap * noise / weights.sum())
    return loadings[:, ::-1]

"""Variants of the bank's method, each with one part changed, to show what that part is worth."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from ogive.stats.bank.estimator import Estimator
from ogive.stats.bank.model import ABILITIES, VARIANCE_FLOOR

COUNT = 50
_NONE = np.array([], dtype=np.intp)
_SHARED_RESIDUAL = (
    0.3  # The share of a new player's residuals that the earlier players' are taken to explain.
)


class ForAbility(Estimator):
    def choose(self, offered, pending, count=1):
        if self.random_order:
            return super().choose(offered, pending, count)
        prediction = self.posterior.prediction
        return [int(np.where(offered, prediction.effects[:, 0] ** 2 / prediction.noise, -1).argmax())]


def play(model, results, seed, kind=Estimator, random_from=None):
    estimator = kind(model, np.random.default_rng(seed).random((2, model.size)))
    for asked in range(COUNT):
        if asked == random_from and not estimator.random_order:
            estimator.fall_back()
        items = np.array(estimator.choose(~estimator.posterior.seen, _NONE))
        estimator.tell(items, results[items])
    return estimator


def without_skills(model):
    return replace(model, loadings=model.loadings[:, :0])


def idea_errors(model, earlier, results, seed):
    """Each variant's error on one player. `earlier` holds the results that the model was fitted to."""
    played = partial(play, results=results, seed=seed)
    abilities = logit(np.nanmean(earlier, axis=1))
    estimators = {
        "As built": played(model),
        "One ability, and no further skills": played(without_skills(model)),
        "A regression on every earlier player's residuals, in place of skills": played(
            replace(model, loadings=_residual_loadings(model, earlier, abilities))
        ),
        "Items chosen for the ability, not the score, and no checks": played(model, kind=ForAbility),
        "Each item's best curve, without the bank's own uncertainty": played(
            replace(model, chances=_best_curves(earlier, abilities))
        ),
        "Half the items at random, blended with the model": played(model, random_from=COUNT // 2),
    }
    values = {name: estimator.estimate(2.0).value for name, estimator in estimators.items()}
    values["Every item at random, and the unbiased estimate"] = played(model, random_from=0).by_sample().value
    return {name: value - results.mean() for name, value in values.items()}


def _residual_loadings(model, earlier, abilities):
    chances = model.chances[np.searchsorted(ABILITIES, abilities)]
    residuals = np.nan_to_num(earlier - chances) / np.sqrt(chances * (1 - chances) + VARIANCE_FLOOR)
    return residuals.T * np.sqrt(_SHARED_RESIDUAL / len(earlier))


def _best_curves(earlier, abilities):
    """The posterior mode of each slope and intercept, under fixed normal priors, by Newton's method."""
    design = np.column_stack([(abilities - abilities.mean()) / abilities.std(), np.ones(len(abilities))])
    prior_mean, precision = np.array([1.5, 0]), np.diag([0.7**-2, 3.0**-2])
    fitted = np.zeros((earlier.shape[1], 2))
    for _ in range(8):
        chances = expit(fitted @ design.T)
        gradient = np.nan_to_num(earlier.T - chances) @ design - (fitted - prior_mean) @ precision
        weights = ~np.isnan(earlier.T) * chances * (1 - chances)
        curvature = (design.T * weights[:, None]) @ design + precision
        fitted += np.linalg.solve(curvature, gradient[..., None])[..., 0]
    grid = (ABILITIES - abilities.mean()) / abilities.std()
    return expit(np.outer(grid, fitted[:, 0]) + fitted[:, 1]).clip(0.002, 0.998)

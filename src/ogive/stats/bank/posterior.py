"""What a player's results so far say about its ability, and about the items that it has not met.

The posterior is exact on a grid of abilities and ways of answering. Further skills are a Gaussian update
on top of it. Neither depends on the order of the results.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ogive.stats.bank.model import ABILITIES, VARIANCE_FLOOR, ItemModel, Places
from ogive.stats.standard_errors import Floats, Mask

# Ways of answering: the share of items passed whatever they are, the share failed so, and the prior.
# The first is the bank's own. The others stand for guessing, leaked answers, broken replies and chance.
_FLOORS, _LAPSES, _WAY_PRIOR = np.array(
    [
        (0, 0, 0.98),
        (0.15, 0, 0.004),
        (0.4, 0, 0.003),
        (0, 0.15, 0.004),
        (0, 0.4, 0.003),
        (0.2, 0.2, 0.001),
        (0.25, 0.75, 0.001),
        (0.5, 0.5, 0.002),
        (0.75, 0.25, 0.001),
        (0.9, 0.9, 0.001),
    ]
).T
_SCALES = 1 - _FLOORS - _LAPSES
# The ability, floor and lapse of each point on the grid.
_POINTS = np.stack(np.broadcast_arrays(ABILITIES, _FLOORS[:, None], _LAPSES[:, None])).reshape(3, -1)
_SUREST = 1e-6
_GRID_VARIANCE = np.diag([(ABILITIES[1] - ABILITIES[0]) ** 2 / 12, 1e-9, 1e-9])


@dataclass(frozen=True, eq=False)
class Prediction:
    chances: Floats
    noise: Floats  # The variance of each result about its chance.
    # How each chance moves with each of some independent, standard normal unknowns.
    effects: Floats

    def total_variance(self, items: Mask) -> float:
        """Of the sum of these items' results."""
        shared = items @ self.effects
        return float(shared @ shared + items @ self.noise)


class Posterior:
    def __init__(self, model: ItemModel) -> None:
        self.model = model
        self.results = np.zeros(model.size)
        self.seen = np.zeros(model.size, dtype=bool)
        self._log_likelihood = np.zeros((len(_WAY_PRIOR), len(ABILITIES)))
        self._log_prior = np.log(np.outer(_WAY_PRIOR, model.prior))
        self._dispersion = 1.0
        self._weights: Floats = np.exp(self._log_prior)
        self._prediction: Prediction | None = None

    def tell(self, items: Places, results: Floats) -> None:
        self.results[items], self.seen[items] = results, True
        if ((results > 0) & (results < 1)).any():
            self._dispersion = self.model.dispersion
        chances = self.model.by_item[items]
        passed, failed = results > 0, results < 1
        self._log_likelihood += _log_sum(chances[passed], _FLOORS, results[passed])
        self._log_likelihood += _log_sum(1 - chances[failed], _LAPSES, 1 - results[failed])
        log_weights = self._log_prior + self._log_likelihood / self._dispersion
        weights = np.exp(np.maximum(log_weights - log_weights.max(), -40))
        self._weights = weights / weights.sum()
        self._prediction = None

    @property
    def misfit(self) -> float:
        """The chance that the player does not answer in the bank's way."""
        return 1 - float(self._weights[0].sum())

    @property
    def above(self) -> float:
        """The chance that it answers in the bank's way, and is stronger than every player in it."""
        return float(self._weights[0, self.model.strongest < ABILITIES].sum())

    @property
    def below(self) -> float:
        return float(self._weights[0, self.model.weakest > ABILITIES].sum())

    @property
    def extrapolation(self) -> float:
        """The root mean square of how far its score lies beyond those of the bank's players."""
        nearest = ABILITIES.clip(self.model.weakest, self.model.strongest)
        return float(np.sqrt(self._weights.sum(axis=0) @ (expit(ABILITIES) - expit(nearest)) ** 2))

    @property
    def prediction(self) -> Prediction:
        if self._prediction is None:
            self._prediction = self._with_skills(*self._on_grid())
        return self._prediction

    def _on_grid(self) -> tuple[Floats, Floats]:
        """Each item's chance, and the effects on it of the ability, the floor and the lapse."""
        weights = self._weights.ravel()
        centred = _POINTS - (_POINTS @ weights)[:, None]
        root = np.linalg.cholesky((centred * weights) @ centred.T + _GRID_VARIANCE)
        terms = np.vstack([weights, np.linalg.inv(root) @ (centred * weights)]).reshape(
            4, *self._weights.shape
        )
        moments = self.model.by_item @ (_SCALES @ terms).T.astype(np.float32) + (_FLOORS @ terms).sum(axis=1)
        return moments[:, 0].clip(_SUREST, 1 - _SUREST), moments[:, 1:]

    def _with_skills(self, chances: Floats, effects: Floats) -> Prediction:
        variances = chances * (1 - chances)
        slopes = self.model.loadings / np.sqrt(variances + VARIANCE_FLOOR)[:, None]  # On the log-odds.
        seen, precise = self.seen, slopes[self.seen] / self._dispersion
        # Some of what a skill does to the items seen has been taken for ability already.
        absorbed = effects[seen].T @ precise
        information = (slopes[seen].T * variances[seen]) @ precise - absorbed.T @ absorbed
        sizes, axes = np.linalg.eigh(information)
        axes = axes / np.sqrt(1 + np.maximum(sizes, 0))
        skill_effects = (variances[:, None] * slopes - effects @ absorbed) @ axes
        skills = axes.T @ (precise.T @ (self.results - chances)[seen])
        shifted = (chances + skill_effects @ skills).clip(chances / 4, 1 - (1 - chances) / 4)
        return Prediction(shifted, variances * self._dispersion, np.hstack([effects, skill_effects]))


def _log_sum(chances: NDArray[np.float32], least: Floats, weights: Floats) -> NDArray[np.float32]:
    """The weighted sum over items of the log of an outcome's chance, at each point of the grid."""
    grid = _SCALES.astype(np.float32)[:, None, None] * chances
    grid += np.maximum(least, _SUREST).astype(np.float32)[:, None, None]
    total: NDArray[np.float32] = weights.astype(np.float32) @ np.log(grid, out=grid)
    return total

"""What a bank knows of its items, as arrays. A player's ability is the log-odds of its score."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from ogive.core.bank_file import BankRecord
from ogive.stats.standard_errors import Floats, Mask

Places = NDArray[np.intp]

ABILITIES = np.linspace(-4.8, 4.8, 161)
KNOTS = np.linspace(-4.8, 4.8, 25).round(1)  # The abilities at which an item's curve is stored.
# Added to a result's variance before dividing by it, so that one surprise on a sure item counts for little.
VARIANCE_FLOOR = 0.02
_MIN_SPREAD = 0.3
_NEWCOMERS = 0.1  # The prior's share for players unlike any in the bank.


@dataclass(frozen=True, eq=False)
class ItemModel:
    chances: Floats  # Of a pass: a row for each of ABILITIES, and a column for each item.
    loadings: Floats  # A row for each item, and a column for each further skill.
    prior: Floats  # On ABILITIES.
    weakest: float
    strongest: float
    dispersion: float

    @classmethod
    def build(
        cls,
        knots: Floats,
        log_odds: Floats,
        loadings: Floats,
        scores: Floats,
        weights: Floats,
        dispersion: float,
    ) -> Self:
        """`log_odds` has a row for each item. `scores` and `weights` are those of the bank's players."""
        interpolation = np.array([np.interp(ABILITIES, knots, unit) for unit in np.eye(len(knots))])
        chances = expit(interpolation.T @ log_odds.T)
        abilities = logit(scores)
        return cls(
            chances, loadings, _prior(abilities, weights), abilities.min(), abilities.max(), dispersion
        )

    @classmethod
    def of(cls, record: BankRecord) -> Self:
        return cls.build(
            np.array(record.abilities),
            np.array([item.log_odds for item in record.items]),
            np.array([item.loadings for item in record.items]),
            np.array([player.score for player in record.players]),
            np.array([player.weight for player in record.players]),
            record.dispersion,
        )

    @cached_property
    def by_item(self) -> NDArray[np.float32]:
        """`chances` with a row for each item, in the form that is fastest to compute with."""
        return np.ascontiguousarray(self.chances.T, dtype=np.float32)

    @property
    def size(self) -> int:
        return len(self.loadings)

    def only(self, kept: Mask) -> Self:
        if kept.all():
            return self
        return replace(self, chances=self.chances[:, kept], loadings=self.loadings[kept])


def _prior(abilities: Floats, weights: Floats) -> Floats:
    """The bank's players, smoothed, with long tails."""
    spread = max(float(abilities.std()), _MIN_SPREAD)
    bandwidth = spread * weights.sum() ** -0.2
    offsets = ABILITIES[:, None] - abilities.clip(ABILITIES[0], ABILITIES[-1])
    alike = np.exp(-0.5 * (offsets / bandwidth) ** 2) @ weights
    unlike = (1 + ((ABILITIES - abilities.mean()) / (3 * spread)) ** 2) ** -2
    prior: Floats = (1 - _NEWCOMERS) * alike / alike.sum() + _NEWCOMERS * unlike / unlike.sum()
    return prior

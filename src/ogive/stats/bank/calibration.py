"""From earlier results to a bank: weighs near-duplicate players, fits the items, and validates."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ogive.core.bank_file import BankItem, BankPlayer, BankRecord, Checkpoint
from ogive.stats.bank.fitting import Fit, fit_items
from ogive.stats.bank.model import KNOTS, Places
from ogive.stats.bank.validation import cross_validate
from ogive.stats.standard_errors import Floats

MIN_PLAYERS = 8  # Distinct ones. Fewer cannot show how far off the model may be.
MIN_SAVING = 1.5  # Below this, random sampling does about as well, and assumes nothing.
_NEAR_DUPLICATE = 0.6  # The correlation of two players' residuals.


def calibrate(
    values: Floats, players: Sequence[str], items: Sequence[str], *, validate: bool = True
) -> BankRecord:
    """`values` has a row for each player and a column for each item: from 0 to 1, or NaN."""
    likeness = _likeness(fit_items(values).residuals)
    weights = 1 / (likeness**2).sum(axis=1)
    groups = _groups(likeness)
    fit = fit_items(values, weights)
    validation = []
    if validate and groups.max() + 1 >= MIN_PLAYERS:
        validation = cross_validate(values, weights, groups)
    return BankRecord(
        format="ogive-bank",
        version=1,
        helps=_saves_enough(validation, len(items)),
        dispersion=round(fit.dispersion, 4),
        abilities=tuple(KNOTS.tolist()),
        validation=tuple(validation),
        players=tuple(
            BankPlayer(name=name, score=round(score, 8), weight=round(weight, 5))
            for name, score, weight in zip(players, fit.scores.tolist(), weights.tolist(), strict=True)
        ),
        items=tuple(_items(fit, items)),
    )


def _likeness(residuals: Floats) -> Floats:
    """The correlation of each two players' residuals, less what chance would give."""
    units = residuals / np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), 1e-12)
    chance = min(2 / np.sqrt(residuals.shape[1]), 0.9)
    likeness: Floats = np.maximum(units @ units.T - chance, 0) / (1 - chance)
    np.fill_diagonal(likeness, 1)
    return likeness


def _groups(likeness: Floats) -> Places:
    """Each player joins the first earlier one that leads a group and is nearly its duplicate."""
    leaders = np.arange(len(likeness))
    for player in range(len(likeness)):
        is_leader = leaders[: player + 1] == np.arange(player + 1)
        leaders[player] = (is_leader & (likeness[player, : player + 1] > _NEAR_DUPLICATE)).argmax()
    return np.unique(leaders, return_inverse=True)[1]


def _saves_enough(validation: Sequence[Checkpoint], size: int) -> bool:
    usual = [each for each in validation if min(20, size / 10) <= each.items <= 100 and each.random_error]
    ratios = [(each.error / each.random_error) ** 2 for each in usual]
    return bool(ratios) and MIN_SAVING * sum(ratios) < len(ratios)


def _items(fit: Fit, ids: Sequence[str]) -> list[BankItem]:
    columns = fit.log_odds.round(3).tolist(), fit.loadings.round(4).tolist(), fit.slopes.round(2).tolist()
    return [
        BankItem(
            id=item, difficulty=_difficulty(curve), discrimination=slope, log_odds=curve, loadings=loadings
        )
        for item, curve, loadings, slope in zip(ids, *columns, strict=True)
    ]


def _difficulty(log_odds: list[float]) -> float | None:
    """The score at which the curve last rises through one half: 0 or 1 off the scale, None if it falls."""
    below = [place for place, value in enumerate(log_odds) if value < 0]
    if not below:
        return 0.0
    if below[-1] == len(log_odds) - 1:
        return 1.0 if len(below) == len(log_odds) else None
    pair = slice(below[-1], below[-1] + 2)
    return round(float(expit(np.interp(0, log_odds[pair], KNOTS[pair]))), 4)

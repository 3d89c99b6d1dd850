"""Chooses the items that most lower the variance of the score: for one player, or for all at once."""

import math

import numpy as np

from ogive.stats.bank.model import VARIANCE_FLOOR, ItemModel, Places
from ogive.stats.bank.posterior import Prediction
from ogive.stats.standard_errors import Floats, Mask

# Items near an even chance cannot show that a player guesses or lapses, so one in this many is a sure one.
CHECK_EVERY = 10
_FIRST_CHECK = 4
_MAX_UPDATES = 16  # Of the items in flight, this many are allowed for. That bounds the time of a choice.
_STAND_INS = 7  # A fixed subset is chosen for this many abilities, spread over the prior.
_LOCAL_WIDTH = 5  # In steps of the grid.
_CHOSEN_SINGLY = 120  # Later items of a fixed order are ranked all at once.


class Gains:
    """What asking each item would take off the variance of the total. Results are not needed for that."""

    def __init__(self, effects: Floats, noise: Floats, unseen: Mask) -> None:
        self._effects, self._noise = effects, noise
        self._covariance = np.eye(effects.shape[1])  # Of the unknowns.
        self._on_total = unseen @ effects
        self._variances = noise + np.einsum("ij,ij->i", effects, effects)

    def of_each(self) -> Floats:
        with_total = self._effects @ (self._covariance @ self._on_total) + self._noise
        gains: Floats = with_total**2 / self._variances
        return gains

    def ask(self, item: int) -> None:
        own = self._effects[item]
        learnt = self._covariance @ own / math.sqrt(self._variances[item])
        self._covariance -= learnt[:, None] * learnt
        self._variances -= (self._effects @ learnt) ** 2
        self._on_total -= own


def next_items(
    prediction: Prediction, seen: Mask, pending: Places, offered: Mask, ties: Floats, count: int
) -> list[int]:
    """`count` of the items `offered`. `ties` holds a number near 1 for each item, which breaks ties."""
    gains, offered = Gains(prediction.effects, prediction.noise, ~seen), offered.copy()
    for item in pending[:_MAX_UPDATES].tolist():
        gains.ask(item)
    asked = int(seen.sum()) + len(pending)
    chosen: list[int] = []
    for done in range(min(count, _MAX_UPDATES)):
        if chosen:
            gains.ask(chosen[-1])
        chosen.append(_best(asked + done, gains.of_each() * ties, prediction.chances, offered, ties))
        offered[chosen[-1]] = False
    if count > _MAX_UPDATES:
        chosen += _ranked(gains.of_each() * ties, offered)[: count - _MAX_UPDATES]
    return chosen


def fixed_order(model: ItemModel, count: int) -> Places:
    """The items to ask of any player like the bank's, best first."""
    shares = (np.arange(_STAND_INS) + 0.5) / _STAND_INS
    centres = np.searchsorted(model.prior.cumsum(), shares).clip(
        _LOCAL_WIDTH, -_LOCAL_WIDTH - 1 + len(model.prior)
    )
    offered = np.ones(model.size, dtype=bool)
    stand_ins = []
    for centre in centres.tolist():
        noise = model.chances[centre] * (1 - model.chances[centre])
        rise = model.chances[centre + _LOCAL_WIDTH] - model.chances[centre - _LOCAL_WIDTH]
        skills = model.loadings * (noise / np.sqrt(noise + VARIANCE_FLOOR))[:, None]
        stand_ins.append(Gains(np.column_stack([rise, skills]), noise, offered))
    chances, ties = model.prior @ model.chances, 1 + 1e-6 * np.random.default_rng(0).random(model.size)
    order: list[int] = []
    for asked in range(min(count, _CHOSEN_SINGLY)):
        merits = sum(gains.of_each() for gains in stand_ins) * ties
        order.append(_best(asked, merits, chances, offered, ties))
        offered[order[-1]] = False
        for gains in stand_ins:
            gains.ask(order[-1])
    return np.array([*order, *_ranked(merits, offered)][:count], dtype=np.intp)


def _ranked(merits: Floats, offered: Mask) -> list[int]:
    order = np.argsort(-merits)
    items: list[int] = order[offered[order]].tolist()
    return items


def _best(asked: int, merits: Floats, chances: Floats, offered: Mask, ties: Floats) -> int:
    checks, place = divmod(asked, CHECK_EVERY)
    if place == _FIRST_CHECK:
        merits = ties * (1 - chances if checks % 2 else chances)
    return int(np.where(offered, merits, -1).argmax())

"""Chooses the items that most lower the variance of the score: for one player, or for all at once."""

import numpy as np

from ogive.stats.bank.model import VARIANCE_FLOOR, ItemModel, Places
from ogive.stats.bank.posterior import Prediction
from ogive.stats.standard_errors import Floats, Mask

# Items near an even chance cannot show that a player guesses or lapses, so one in this many is a sure one.
CHECK_EVERY = 10
_FIRST_CHECK = 4
_MAX_UPDATES = 16  # Of the items in flight, this many are allowed for. That bounds the time of a choice.
_STAND_INS = 9  # A fixed subset is chosen for this many abilities, spread over the prior.
_LOCAL_WIDTH = 5  # In steps of the grid.
_CHOSEN_SINGLY = 300  # Later items of a fixed order are ranked all at once.


class Gains:
    """What asking each item would take off the variance of the total. Results are not needed for that."""

    def __init__(self, effects: Floats, noise: Floats, unseen: Mask) -> None:
        self._effects, self._noise, self.unseen = effects.copy(), noise, unseen.copy()

    def of_each(self) -> Floats:
        covariance = self._effects @ (self.unseen @ self._effects) + self._noise
        gains: Floats = covariance**2 / (self._noise + np.einsum("ij,ij->i", self._effects, self._effects))
        return gains

    def ask(self, item: int) -> None:
        own = self._effects[item].copy()
        total = self._noise[item] + own @ own
        shrink = 1 / (total + np.sqrt(total * self._noise[item]))
        self._effects -= np.outer(self._effects @ own, shrink * own)
        self.unseen[item] = False


def next_items(
    prediction: Prediction, seen: Mask, pending: Places, offered: Mask, ties: Floats, count: int
) -> list[int]:
    """`count` of the items `offered`. `ties` holds a number near 1 for each item, which breaks ties."""
    gains, offered = Gains(prediction.effects, prediction.noise, ~seen), offered.copy()
    for item in pending[:_MAX_UPDATES].tolist():
        gains.ask(item)
    asked = int(seen.sum()) + len(pending)
    chosen: list[int] = []
    for done in range(count):
        if done <= _MAX_UPDATES:
            if chosen:
                gains.ask(chosen[-1])
            merits = gains.of_each() * ties
        item = _best(asked + done, merits, prediction.chances, offered, ties)
        chosen.append(item)
        offered[item] = False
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
    chances, ties = model.prior @ model.chances, _ties(model.size)
    order: list[int] = []
    for asked in range(count):
        if asked < _CHOSEN_SINGLY and asked % (1 + asked // 25) == 0:
            merits = sum(gains.of_each() for gains in stand_ins) * ties
        order.append(_best(asked, merits, chances, offered, ties))
        offered[order[-1]] = False
        if asked < _CHOSEN_SINGLY:
            for gains in stand_ins:
                gains.ask(order[-1])
    return np.array(order, dtype=np.intp)


def _ties(size: int) -> Floats:
    return 1 + 1e-6 * np.random.default_rng(0).random(size)


def _best(asked: int, merits: Floats, chances: Floats, offered: Mask, ties: Floats) -> int:
    checks, place = divmod(asked, CHECK_EVERY)
    if place == _FIRST_CHECK:
        merits = ties * (1 - chances if checks % 2 else chances)
    return int(np.where(offered, merits, -1).argmax())

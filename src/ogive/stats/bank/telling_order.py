"""Which of a bank's items are most likely to tell two players apart."""

from collections.abc import Sequence

import numpy as np

from ogive.stats.bank.model import VARIANCE_FLOOR, ItemModel, Places
from ogive.stats.bank.posterior import Posterior
from ogive.stats.standard_errors import Floats

NOT_IN_BANK = -1

_RANDOM_EVERY = 4
# With a margin, which only random items can decide, the shares are reversed after the best items are used.
_BEST_ITEMS = 100
_MAX_MISFIT = 0.05  # Low, since doubt only costs pairs, and misplaced trust gives a wrong verdict.


class TellingOrder:
    """Chooses among groups of a bank's items: mostly the most telling, and the rest in the order given.

    That order is random, and a group's place in it is its rank. An item that the bank lacks is NOT_IN_BANK.
    """

    def __init__(self, model: ItemModel, groups: Sequence[Places], has_margin: bool) -> None:
        self._groups = groups
        self._has_margin = has_margin
        self._chances = model.chances
        rise = np.gradient(model.chances, axis=0).clip(0)
        information = rise**2 / (model.chances * (1 - model.chances) + VARIANCE_FLOOR)
        sizes = np.array([len(group) for group in groups])
        in_order = np.pad(information, ((0, 0), (0, 1)))[:, np.concatenate(groups)]
        self._information = np.add.reduceat(in_order, sizes.cumsum() - sizes, axis=1) / sizes
        # One ability for both sides: two close players differ most on the items that place it best.
        self._log_posterior = np.log(model.prior)
        self._sides = Posterior(model), Posterior(model)
        self._left = np.ones(len(groups), dtype=bool)

    @property
    def unlike_bank(self) -> bool:
        """Whether a side guesses, lapses or knows answers in a way that the bank's players do not."""
        return any(side.misfit > _MAX_MISFIT for side in self._sides)

    def choose(self, confirming: bool) -> int | None:
        """The rank of the next group, or None if none is left. Random groups confirm what the rest showed."""
        if not self._left.any():
            return None
        taken = int((~self._left).sum())
        at_random = taken % _RANDOM_EVERY == _RANDOM_EVERY - 1
        if self._has_margin and taken >= _BEST_ITEMS:
            at_random = not at_random
        if at_random or confirming:
            return int(self._left.argmax())
        merits = np.exp(self._log_posterior - self._log_posterior.max()) @ self._information
        return int(np.where(self._left, merits, -1).argmax())

    def take(self, rank: int) -> None:
        self._left[rank] = False

    def tell(self, items: Places, new: Floats, old: Floats) -> None:
        """A missing score is NaN."""
        known = (items != NOT_IN_BANK) & ~np.isnan(new + old)
        items, new, old = items[known], new[known], old[known]
        chances, passes = self._chances[:, items], new + old
        self._log_posterior += np.log(chances) @ passes + np.log1p(-chances) @ (2 - passes)
        for side, results in zip(self._sides, (new, old), strict=True):
            side.tell(items, results)

"""A test of one player on a bank, by the items' ids."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np

from ogive.core.bank_file import BankRecord
from ogive.core.findings import Estimate
from ogive.stats.bank.estimator import Estimator, Outside
from ogive.stats.bank.model import ItemModel, Places
from ogive.stats.bank.sampling import Interval
from ogive.stats.bank.selection import fixed_order
from ogive.stats.standard_errors import Z95, Floats

_SUBSET_SEED = "subset"
_SURE_AT_ONE_LOOK = 0.95  # That a player is outside the bank. A false alarm here only widens the interval.
_LOST_FROM_SUBSET = 0.1  # The share of a random subset that may lack results.


class AdaptiveTest:
    """Its state is a function of the bank, the seed and the results in the order that they were told."""

    def __init__(self, record: BankRecord, seed: int | str = 0, model: ItemModel | None = None) -> None:
        """`model` saves building the record's own again."""
        self.record = record
        self.places = {item: place for place, item in enumerate(record.ids)}
        self.estimator = Estimator(model or ItemModel.of(record), _uniforms(record.ids, seed))
        self._all_chosen_here = True
        if not record.helps:
            self.estimator.fall_back()

    @classmethod
    def from_subset(cls, record: BankRecord, results: Mapping[str, float], model: ItemModel) -> Self:
        """After results on items that were fixed beforehand, in no order."""
        test = cls(record, _SUBSET_SEED, model)
        items, order = test._places_of(results), test.estimator.random_order
        reach = int(len(items) * (1 + _LOST_FROM_SUBSET))
        is_sample = (
            order is not None and reach < model.size and bool(np.isin(items, order.items[:reach]).all())
        )
        test._all_chosen_here = False
        test.estimator.tell(items, np.array(list(results.values())), chosen_here=is_sample)
        test.estimator.check_fit(_SURE_AT_ONE_LOOK)
        return test

    @property
    def told(self) -> int:
        return int(self.estimator.posterior.seen.sum())

    @property
    def outside(self) -> Outside | None:
        return self.estimator.outside

    @property
    def by_sample(self) -> bool:
        """Whether the interval rests on items drawn at random."""
        return self.estimator.by_sample() is not None

    def has_result(self, item: str) -> bool:
        return bool(self.estimator.posterior.seen[self.places[item]])

    def choose(self, pending: Iterable[str] = (), withheld: Iterable[str] = ()) -> str | None:
        """The next item, other than those in flight and those that cannot be had. None if there is none."""
        offered, in_flight = ~self.estimator.posterior.seen, self._places_of(pending)
        offered[in_flight] = offered[self._places_of(withheld)] = False
        if not offered.any():
            return None
        return self.record.ids[self.estimator.choose(offered, in_flight)[0]]

    def tell(self, item: str, result: float, *, chosen_here: bool = True) -> None:
        self._all_chosen_here = self._all_chosen_here and chosen_here
        self.estimator.tell(self._places_of([item]), np.array([float(result)]), chosen_here=chosen_here)

    def chances(self) -> Floats:
        """The player's chance of a pass on each of the bank's items."""
        return self.estimator.posterior.prediction.chances

    def interval(self) -> Interval:
        return self.estimator.estimate(self._widening())

    def estimate(self) -> Estimate:
        """The mean score over all the bank's items."""
        found = self.interval()
        return Estimate(float(found.value), float(found.low), float(found.high))

    def _places_of(self, items: Iterable[str]) -> Places:
        return np.array([self.places[item] for item in items], dtype=np.intp)

    def _widening(self) -> float:
        checkpoints = self.record.validation
        if not checkpoints:
            return Z95
        factors = [each.widening if self._all_chosen_here else each.subset_widening for each in checkpoints]
        return float(np.interp(self.told, [each.items for each in checkpoints], factors))


def subset(record: BankRecord, count: int) -> list[str]:
    """The items to ask of every player, best first. A bank that does not help gives a random sample."""
    test = AdaptiveTest(record, _SUBSET_SEED)
    random_order = test.estimator.random_order
    order = random_order.items[:count] if random_order else fixed_order(test.estimator.posterior.model, count)
    return [record.ids[place] for place in order.tolist()]


def _uniforms(ids: Sequence[str], seed: int | str) -> Floats:
    """Two for each item, which stay the same when other items are added or removed."""
    texts = (f"{seed}/{item}".encode(errors="backslashreplace") for item in ids)
    digests = b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in texts)
    uniforms: Floats = (np.frombuffer(digests, dtype="<u4").reshape(-1, 2).T + 0.5) / 2**32
    return uniforms

"""Item banks from Python."""

import inspect
import logging
import os
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np

from ogive._statistics.for_python import reworded_errors, warn, with_argument_names
from ogive._statistics.reading import Names, Where, import_options, name_of
from ogive.analysis.bank.flags import OUTSIDE_BANK
from ogive.analysis.bank_tables.calibration import calibrate_sources
from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.importers.column_layout import Columns
from ogive.analysis.importers.in_memory import sources_of
from ogive.core.arguments import full_marks
from ogive.core.bank_file import BankRecord, read_bank
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate
from ogive.core.text import counted
from ogive.report.files import write_whole
from ogive.stats.bank.adaptive import AdaptiveTest
from ogive.stats.bank.model import ItemModel

_log = logging.getLogger("ogive")


class Bank:
    """Items calibrated on earlier players, so that a few of them give a new player's score on all.

    >>> import ogive
    >>> results = [{"player": p, "item": i, "score": (7 * p + 3 * i) % 11 + 3 * p > i}
    ...            for p in range(12) for i in range(45)]
    >>> test = ogive.Bank.fit(results).test(seed=0)
    >>> for _ in range(15):
    ...     item = test.ask()
    ...     test.tell(item, passed=int(item) < 20)
    >>> test.estimate().low < 20 / 45 < test.estimate().high
    True
    """

    def __init__(self, record: BankRecord) -> None:
        self._record = record
        self._model = ItemModel.of(record)

    @classmethod
    def fit(
        cls,
        *results: Any,
        player: str | None = None,
        item: str | None = None,
        score: str | None = None,
        where: Where = None,
        pool: bool = False,
        out_of: float | None = None,
        pass_: Names = None,
        decimal: str | None = None,
    ) -> Self:
        """As `ogive calibrate`, with its flags as keywords, from whatever `ogive.compare` takes."""
        reworded = partial(with_argument_names, arguments=inspect.signature(cls.fit).parameters)
        with reworded_errors(reworded):
            reading = import_options(_log.info, where, decimal, pass_)
            columns = Columns(name_of(player), name_of(item), name_of(score))
            request = CompareRequest(reading, columns, full_marks(out_of), pool)
            calibration = calibrate_sources(sources_of(results), request)
        warn(calibration.caveats, reworded)
        return cls(calibration.record)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(read_bank(Path(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(Path(path), self._record.to_text())

    def test(self, seed: int = 0) -> "BankTest":
        """A test of one new player. The same seed and results give the same items."""
        return BankTest(AdaptiveTest(self._record, seed, self._model))

    def __repr__(self) -> str:
        items, players = len(self._record.items), len(self._record.players)
        return f"<ogive.Bank of {counted(items, 'item')}, from {counted(players, 'player')}>"


class BankTest:
    def __init__(self, test: AdaptiveTest) -> None:
        self._test = test
        self._pending: dict[str, None] = {}

    def ask(self) -> str | None:
        """The id of the next item, or None once all have been asked. It may be called again before `tell`."""
        item = self._test.choose(self._pending)
        if item is not None:
            self._pending[item] = None
        return item

    def tell(self, item: str | int, passed: float) -> None:
        """Record a result on any item of the bank: True, False, or a partial score between 0 and 1."""
        name = str(item)
        if name not in self._test.places:
            raise UsageError(
                f"The bank has no item {item!r}. Its ids look like {self._test.record.ids[0]!r}."
            )
        if self._test.has_result(name):
            raise UsageError(
                f"The item {item!r} has a result already. Tell each once, averaging any repeats."
            )
        if not isinstance(passed, Real | np.bool_) or not 0 <= float(passed) <= 1:
            raise UsageError(
                f"The result for {item!r} is {passed!r}. Give True, False or a score from 0 to 1."
            )
        self._test.tell(name, passed, chosen_here=name in self._pending)
        self._pending.pop(name, None)

    def estimate(self) -> Estimate:
        """The mean score over all the bank's items, with its 95% interval."""
        return self._test.estimate()

    @property
    def flags(self) -> list[str]:
        """Holds `outside-bank` once the player seems beyond the bank's players, or answers unlike them."""
        return [OUTSIDE_BANK] if self._test.outside else []

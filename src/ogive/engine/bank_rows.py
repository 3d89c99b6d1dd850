"""Rows whose questions an item bank chooses."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ogive.core.bank_file import TRIALS_BEFORE_STOPPING, BankRecord, read_bank
from ogive.core.cases import Item
from ogive.core.errors import UsageError
from ogive.core.text import clip, counted
from ogive.engine.plan import RowPlan
from ogive.families.registry import is_question_file
from ogive.stats.search import useful_in_flight

_USUAL_TRIALS = 50

_log = logging.getLogger(__name__)


def with_banks(rows: Sequence[RowPlan]) -> list[RowPlan]:
    read, warn = cache(read_bank), cache(_log.warning)
    planned = []
    for row in rows:
        if row.settings.bank:
            _check_settings(row)
            bank = read(Path(row.settings.bank))
            row, warnings = _with_bank(row, bank)
            for warning in warnings:
                warn("%s", warning)
        planned.append(row)
    return planned


def _check_settings(row: RowPlan) -> None:
    settings = row.settings
    if not is_question_file(row.condition.family_name):
        raise UsageError(
            f"A bank chooses among the questions of a file, and {row.condition.family} is not one. "
            "Name the file with -f, or leave out --bank."
        )
    if settings.schedule or settings.levels or settings.repeats > 1:
        raise UsageError(
            "A bank chooses among all the questions, and asks each at most once. "
            "Leave out --schedule, --levels and --repeats."
        )
    if settings.precision and settings.precision >= 1:
        raise UsageError(
            "With a bank, --precision is a width of a score from 0 to 1. For 8 points, write 0.08."
        )


def _with_bank(row: RowPlan, bank: BankRecord) -> tuple[RowPlan, list[str]]:
    """The row, and what its user should know before it is played."""
    from ogive.stats.bank.listed import known_questions

    questions, settings = row.items or (), row.settings
    known = known_questions(bank, questions)
    unknown = [each.name for each in questions if each.name not in known]
    if 2 * len(known) < max(len(bank.items), len(questions)):
        raise UsageError(
            f"{settings.bank} is not a bank of {row.condition.family}: of its {len(bank.items):,} items "
            f"and the file's {len(questions):,}, only {len(known):,} are the same. Its ids look like "
            f"{clip(bank.ids[0], 40)!r}, and the file's like {clip(questions[0].name, 40)!r}. "
            "Give the file an id column that matches, or calibrate a bank on it."
        )
    trials = settings.trials
    if trials is None and not settings.precision:
        trials = _USUAL_TRIALS + len(unknown)
    if trials is not None and len(unknown) >= trials:
        raise UsageError(
            f"{row.condition.family} has {counted(len(unknown), 'question')} new or edited since the bank "
            "was made, and each must be asked. Raise --trials above that, or calibrate again."
        )
    condition = replace(
        row.condition,
        schedule="bank",
        facts={**row.condition.facts, "bank": bank.digest},
        design=replace(row.condition.design, curve=False),
    )
    chooser = partial(_BankChooser, bank, questions, settings.precision)
    planned = replace(row, condition=condition, bank=bank, chooser=chooser, usual_trials=trials)
    return planned, _warnings(row, bank, unknown)


def _warnings(row: RowPlan, bank: BankRecord, unknown: Sequence[str]) -> list[str]:
    family, warnings = row.condition.family, []
    if unknown:
        warnings.append(
            f"{family} has {counted(len(unknown), 'question')} new or edited since the bank was made "
            f"({clip(', '.join(unknown), 80)}). Those are asked first."
        )
    if gone := set(bank.ids) - {each.name for each in row.items or ()}:
        warnings.append(f"{family} lacks {len(gone):,} of the bank's items. The score leaves them out.")
    if not bank.helps:
        warnings.append(f"{row.settings.bank} does not help, so questions are drawn at random.")
    return warnings


class _BankChooser:
    def __init__(
        self, bank: BankRecord, questions: Sequence[Item], precision: float | None, seed: str
    ) -> None:
        from ogive.stats.bank.listed import ListedTest

        self._test = ListedTest(bank, questions, seed)
        self._precision = precision

    @property
    def done(self) -> bool:
        enough = TRIALS_BEFORE_STOPPING + len(self._test.unknown)
        if self._precision is None or self._test.told < enough:
            return False
        estimate = self._test.estimate()
        return (estimate.high or 0) - (estimate.low or 0) <= self._precision

    def choose(self, unasked: Sequence[Item], in_flight: Sequence[Item]) -> Item | None:
        by_name = {item.name: item for item in unasked}
        name = self._test.choose(list(by_name), [item.name for item in in_flight])
        return None if name is None else by_name[name]

    def tell(self, item: Item, score: float) -> None:
        self._test.tell(item.name, score)

    def max_in_flight(self, scored: int) -> float:
        return useful_in_flight(scored)

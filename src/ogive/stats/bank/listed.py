"""A test on a file of questions, which may have changed since its bank was calibrated."""

from collections.abc import Collection, Iterable, Sequence

from ogive.core.bank_file import BankRecord
from ogive.core.cases import Item
from ogive.core.findings import Estimate
from ogive.stats.bank.adaptive import AdaptiveTest


def known_questions(record: BankRecord, questions: Iterable[Item]) -> set[str]:
    """The ids that the bank has, but for those that it knows to have been edited."""
    cases = {item.id: item.case for item in record.items}
    return {
        each.name
        for each in questions
        if each.name in cases and cases[each.name] in (None, f"{each.index:016x}")
    }


class ListedTest:
    """The bank says nothing about a new or edited question, so each of those is asked, first."""

    def __init__(self, record: BankRecord, questions: Collection[Item], seed: str) -> None:
        known = known_questions(record, questions)
        self.known = AdaptiveTest(
            record.with_items([item for item in record.items if item.id in known]), seed
        )
        self.unknown: dict[str, float | None] = {
            each.name: None for each in questions if each.name not in known
        }

    @property
    def told(self) -> int:
        return self.known.told + sum(score is not None for score in self.unknown.values())

    def choose(self, unasked: Sequence[str], in_flight: Sequence[str]) -> str | None:
        for name in unasked:
            if name in self.unknown:
                return name
        pending = [name for name in in_flight if name not in self.unknown]
        return self.known.choose(pending, withheld=self.known.places.keys() - unasked)

    def tell(self, name: str, score: float, *, chosen_here: bool = True) -> None:
        """Only a question's first result counts."""
        if name in self.unknown:
            if self.unknown[name] is None:
                self.unknown[name] = score
        elif not self.known.has_result(name):
            self.known.tell(name, score, chosen_here=chosen_here)

    def estimate(self) -> Estimate:
        """The mean score over the whole file. An unknown question with no result might have any."""
        if not self.unknown:
            return self.known.estimate()
        known, size = self.known.interval(), len(self.known.places)
        scores = [score for score in self.unknown.values() if score is not None]
        missing, total = len(self.unknown) - len(scores), size + len(self.unknown)
        return Estimate(
            (sum(scores) + (size + missing) * known.value) / total,
            (sum(scores) + size * known.low) / total,
            (sum(scores) + size * known.high + missing) / total,
        )

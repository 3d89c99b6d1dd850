"""The score of a study's row whose questions a bank chose, from the store alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ogive.analysis.bank.flags import outside_bank
from ogive.analysis.bank.summary import BankSummary
from ogive.core.bank_file import BankRecord
from ogive.core.cases import Item
from ogive.core.caveats import Caveat, WithCaveats
from ogive.core.findings import Estimate
from ogive.core.text import counted
from ogive.core.transcripts import Outcome, Trial
from ogive.stats.bank.listed import ListedTest


@dataclass(frozen=True)
class BankScore(WithCaveats):
    score: Estimate  # The mean over the whole file.
    untruncated: Estimate | None  # With truncations as successes, where there are any.
    bank: BankSummary


def row_score(
    record: BankRecord,
    questions: Collection[Item],
    trials: Sequence[Trial],
    seed: str,
    chosen_here: bool = True,
) -> BankScore:
    """`trials` are in the order that they ended, in which the run learnt of them too."""
    scored = [trial for trial in trials if trial.outcome.scored]
    if not scored:
        return BankScore(Estimate(None, None, None), None, BankSummary.of(record))

    def replayed(forgiven: Outcome | None) -> ListedTest:
        test = ListedTest(record, questions, seed)
        for trial in scored:
            score = 1.0 if trial.outcome is forgiven else trial.score or 0.0
            test.tell(str(trial.tags["item"]), score, chosen_here=chosen_here)
        return test

    test, untruncated = replayed(None), None
    if any(trial.outcome is Outcome.TRUNCATED for trial in scored):
        untruncated = replayed(Outcome.TRUNCATED).estimate()
    caveats = list(_caveats(test, len(questions)))
    return BankScore(test.estimate(), untruncated, BankSummary.of(record), caveats=caveats)


def _caveats(test: ListedTest, size: int) -> Iterator[Caveat]:
    if test.told == size:
        yield Caveat("bank", f"All {size:,} questions were asked, so the score on them is exact.")
        return
    sentence = (
        f"The score on all {size:,} questions is estimated from {test.told:,} that a bank chose. "
        "The share of those passed is not the score."
    )
    yield Caveat("bank", sentence)
    known = test.known
    if known.outside:
        consequence = "So later questions were drawn at random, and the interval rests on those."
        if not known.by_sample:
            consequence = (
                "Too few questions have been drawn at random since that showed, so the interval is wide."
            )
        yield outside_bank(known.outside, consequence, "Raise --trials")
    if not known.record.helps:
        yield Caveat("bank-no-help", "The bank does not help, so the questions were drawn at random.")
    if test.unknown:
        sentence = f"The bank does not know {counted(len(test.unknown), 'new or edited question')}."
        yield Caveat("bank-outdated", sentence, "Each is asked, and counts as itself.")

"""Everything that a study holds about one trial."""

from collections.abc import Sequence
from dataclasses import dataclass

from ogive.core.cases import Case
from ogive.core.study_records import Condition
from ogive.core.transcripts import Transcript, Trial, Verdict
from ogive.store.reader import StoreReader
from ogive.store.records import Attempt


@dataclass(frozen=True)
class TrialRecord:
    condition: Condition
    trial: Trial
    case: Case
    transcript: Transcript
    verdict: Verdict  # The grader's, whatever label the trial has since been given.
    attempts: Sequence[Attempt]


def read_record(store: StoreReader, number: int) -> TrialRecord:
    condition, trial = store.trial(number)
    verdict, _ = store.verdict(number)
    parts = store.case_of(number), store.transcript(number), verdict, store.attempts(number)
    return TrialRecord(store.conditions()[condition], trial, *parts)

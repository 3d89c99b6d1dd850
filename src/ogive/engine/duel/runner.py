"""Plays one side of a duel: a row whose cases come from the match."""

from dataclasses import replace

from ogive.core.duel_records import SlotResult
from ogive.core.study_records import Slot
from ogive.core.transcripts import TOO_LONG, Transcript, Verdict
from ogive.engine.case_cache import CaseCache
from ogive.engine.duel.match import Match, Side
from ogive.engine.plan import RowPlan, StudyPlan
from ogive.engine.row_runner import RowProgress, RowRunner
from ogive.engine.trial_queue import TrialQueue
from ogive.store.writer import StoreWriter

_OTHER_SIDE_STOPPED = "The other side of its duel could not go on."


def duel_runners(plan: StudyPlan, store: StoreWriter, cases: CaseCache) -> list[RowRunner]:
    by_id = {row.condition.id: row for row in plan.rows}
    runners: list[RowRunner] = []
    for duel in plan.duels:
        rows = [by_id[condition] for condition in duel.terms.played]
        match = Match(duel, rows, store)
        runners += [
            _DuelRunner(row, store, cases, match, side) for row, side in zip(rows, match.sides, strict=True)
        ]
    return runners


class _DuelQueue(TrialQueue):
    """It plays a faulted slot again as any queue does, and never puts another case in its place."""

    def __init__(self, plan: RowPlan, match: Match, side: Side, seed: str) -> None:
        super().__init__(plan, [], seed=seed)
        self._match = match
        self._side = side
        self._fixed, self._searching = True, False
        self._waiting = side.waiting

    @property
    def remaining(self) -> int:
        return 0 if self._match.over else max(self._plan.target - self._side.scored, 1)

    def take(self) -> Slot | None:
        if self._match.over or not self._waiting:
            return None
        slot = self._waiting.popleft()
        self._note_case(slot.level, slot.number)
        self._in_flight.add(slot)
        return slot


class _DuelRunner(RowRunner):
    def __init__(self, plan: RowPlan, store: StoreWriter, cases: CaseCache, match: Match, side: Side) -> None:
        super().__init__(plan, store, cases)
        self.queue = _DuelQueue(plan, match, side, store.origin()[0])
        self._match = match
        self._side = side
        self._changed = match.changed
        match.on_stop.append(self._stop_too)

    def progress(self) -> RowProgress:
        return replace(super().progress(), scored=self._side.scored, threshold=None)

    def stop(self, reason: str) -> None:
        if self.stopped in (None, _OTHER_SIDE_STOPPED):
            self.stopped = reason
            for stop_side in self._match.on_stop:
                stop_side()
            self._changed.set()

    def _stop_too(self) -> None:
        self.stopped = self.stopped or _OTHER_SIDE_STOPPED

    def _awaits_others(self) -> bool:
        return not (self.stopped or self._match.over or self.queue.postponed)

    def _settle(self, slot: Slot, verdict: Verdict, transcript: Transcript) -> None:
        super()._settle(slot, verdict, transcript)
        if slot not in self._side.waiting:  # Or it is to be played again.
            score = verdict.score if verdict.outcome.scored else None
            too_long = TOO_LONG in verdict.measures
            self._match.report(self._side, slot, SlotResult(score, too_long))

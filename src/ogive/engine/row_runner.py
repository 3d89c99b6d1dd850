"""Plays one row: keeps trials in flight until its schedule is done, or it has to stop."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ogive.core.cases import Case, keyed_seed
from ogive.core.errors import Fault, Stopped, UsageError
from ogive.core.findings import Threshold
from ogive.core.study_records import Slot
from ogive.core.text import counted
from ogive.core.transcripts import WILL_RECUR, Ending, Outcome, Transcript, Verdict
from ogive.engine.calls.budget import InFlightLimit
from ogive.engine.case_cache import CaseCache
from ogive.engine.edited_cases import current_entries
from ogive.engine.episode import Limits
from ogive.engine.plan import RowPlan
from ogive.engine.trial import MAX_LOSSES, Postponed, TrialJob, WorkerLost
from ogive.engine.trial_queue import MAX_PLAYS, TrialQueue
from ogive.store.database import StoreFailure
from ogive.store.reader import StoreReader
from ogive.store.records import Unmeasured
from ogive.store.writer import StoreWriter

# So many slots in a row given up, with nothing scored since they began, are an outage.
_OUTAGE_SLOTS = 2
_MIN_LOSSES_TO_STOP = 5
_SHARE_OF_LOSSES_TO_STOP = 0.25
# A fit holds up the event loop, so progress shows the last until the trials have grown by this factor.
_GROWTH_BETWEEN_FITS = 1.1
# Trials that start together take each step together, and hundreds would hold up the event loop.
_STARTS_PER_TURN = 4

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RowProgress:
    player: str
    family: str
    scored: int
    target: int
    unscored: int  # In this run.
    threshold: Threshold | None
    stopped: str | None


def resumed_queue(plan: RowPlan, store: StoreReader) -> tuple[TrialQueue, Mapping[Slot, int]]:
    """The schedule as the stored trials leave it, and the trials that are still open."""
    entries = current_entries(store.entries(plan.condition.id), plan.items)
    history = [(entry.slot, entry.outcome) for entry in entries]
    too_long = {entry.slot for entry in entries if entry.too_long}
    faults = [entry for entry in entries if entry.outcome is Outcome.FAULT]
    given_up = {entry.slot for entry in faults if store.transcript(entry.id).fault_will_recur}
    scores = {entry.slot: entry.score for entry in entries if entry.score is not None}
    queue = TrialQueue(plan, history, too_long, given_up, seed=store.origin()[0], scores=scores)
    return queue, {entry.slot: entry.id for entry in entries if entry.outcome is None}


class RowRunner:
    def __init__(self, plan: RowPlan, store: StoreWriter, cases: CaseCache) -> None:
        self.plan = plan
        self.stopped: str | None = None
        self.queue, still_open = resumed_queue(plan, store)
        self._open = dict(still_open)
        self._id = plan.condition.id
        self._store = store
        self._cases = cases
        self._names = {item.index: item.name for item in plan.items or ()}
        self._first_played: dict[Slot, float] = {}
        self._last_scored = 0.0
        self._silent_slots = 0
        self._lost_slots = 0
        self._unscored = 0
        self._last_fault = ""
        self._last_refusal = ""
        self._last_hard_fault = ""
        self._changed = asyncio.Event()  # Set when there may be another slot to take.
        self._fitted_at = 0
        self._threshold: Threshold | None = None

    @property
    def unmeasured(self) -> Unmeasured | None:
        """Which levels an adaptive or staircase row had to do without, and why."""
        level = self.queue.unmeasured_from
        if level is None:
            return None
        text = (
            f"Levels from {level:g} up could not be measured: every case there ended in a fault, so easier "
            "ones took their place. Once the cause is fixed, raise --trials to measure them. "
            f"The last said: {self._last_hard_fault}"
        )
        return Unmeasured(self._id, level, text)

    def progress(self) -> RowProgress:
        condition, queue = self.plan.condition, self.queue
        # A family that is made to be swept has a headline of its own.
        swept = condition.schedule == condition.design.schedule == "sweep"
        due = queue.scored > _GROWTH_BETWEEN_FITS * self._fitted_at or not queue.remaining
        if due and (self.plan.settings.precision or not swept):
            self._fitted_at, self._threshold = queue.scored, queue.threshold()
        counts = queue.scored, self.plan.target, self._unscored
        return RowProgress(
            self.plan.player.row_name, condition.family, *counts, self._threshold, self.stopped
        )

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason

    def fail(self, error: Exception) -> None:
        if not isinstance(error, Fault | Stopped | UsageError):
            family, player = self.plan.condition.family, self.plan.player.row_name
            _log.error("%s failed while %s played it.", family, player, exc_info=error)
        self.stop(self._explain(error))

    async def play(
        self, in_flight_limit: InFlightLimit, execute: Callable[[TrialJob], Awaitable[Transcript]]
    ) -> None:
        """`in_flight_limit` bounds the player's trials in flight across all of its rows."""
        in_flight: set[asyncio.Task[None]] = set()
        started = 0

        def release(task: asyncio.Task[None]) -> None:
            in_flight.discard(task)
            in_flight_limit.release()
            self._changed.set()

        async with asyncio.TaskGroup() as group:
            while not self.stopped:
                await in_flight_limit.acquire()
                slot = None if self.stopped else self.queue.take()
                if slot:
                    task = group.create_task(self._play_slot(slot, execute))
                    in_flight.add(task)
                    task.add_done_callback(release)
                    started += 1
                    if started % _STARTS_PER_TURN == 0:
                        await asyncio.sleep(0)
                    continue
                in_flight_limit.release()
                if not (in_flight or self._awaits_others()):
                    break
                self._changed.clear()
                await self._changed.wait()
        if self.queue.remaining:
            self.stop(self._losses())

    def _awaits_others(self) -> bool:
        """Whether another row's results may yet give this one more to play."""
        return False

    async def _play_slot(self, slot: Slot, execute: Callable[[TrialJob], Awaitable[Transcript]]) -> None:
        self._first_played.setdefault(slot, time.monotonic())
        try:
            job = await self._job(slot)
            transcript = await self._transcript(job, execute)
            verdict = await self._verdict(slot, job.case, transcript)
            self._store.close_trial(job.trial, transcript, verdict, self.plan.family.grader_version)
            await self._store.committed()
        except Postponed as reason:
            self._open[slot] = job.trial
            self.queue.postpone(slot)
            self._note_loss(slot, str(reason))
        except StoreFailure:
            raise
        except Exception as error:
            self.fail(error)
        else:
            self._settle(slot, verdict, transcript)

    async def _job(self, slot: Slot) -> TrialJob:
        plan = self.plan
        draw = self._cases.draw(plan.family, slot)
        key, case = await self._cases.case(plan, draw)
        limits = Limits.of(plan.family, plan.condition.minutes, plan.condition.episode_tokens)
        seed = keyed_seed(str(draw.seed), plan.player.name, slot.repeat)
        if slot not in self._open:
            trial = self._store.open_trial(self._id, key, slot, self._names.get(slot.number))
            if plan.player.kind == "outside":
                # Its mailbox goes by this number, which a kill before the commit would give to another case.
                await self._store.committed()
            return TrialJob(trial, case, limits, plan.settings.sandbox, seed, stored=True)
        trial = self._open.pop(slot)
        return self._resumed(TrialJob(trial, case, limits, plan.settings.sandbox, seed, stored=True))

    def _resumed(self, job: TrialJob) -> TrialJob:
        """With all that the store holds of its trial."""
        trial = job.trial
        turns = self._store.turns(trial)
        paid = [(a.call, a.receipt.move) for a in self._store.attempts(trial) if a.receipt and a.receipt.move]
        reply = next((move for call, move in paid if (call.purpose, call.turn) == ("move", len(turns))), None)
        consulted = [move for call, move in paid if call.purpose == "consult"]
        return replace(job, turns=turns, reply=reply, consulted=consulted)

    async def _transcript(
        self, job: TrialJob, execute: Callable[[TrialJob], Awaitable[Transcript]]
    ) -> Transcript:
        try:
            for _ in range(MAX_LOSSES):
                with suppress(WorkerLost):
                    return await execute(job)
                job = self._resumed(job)
            return await execute(job)
        except Postponed as reason:
            if reason.throttled:
                raise
            turns = self._store.turns(job.trial)
            self._store.add_postponement(self.plan.player.name, job.trial, len(turns))
            # Between two of these, another trial was scored or a new run began.
            if self._store.postponements(job.trial, len(turns)) < MAX_PLAYS:
                raise
            return Transcript(turns, Ending.FAULT, str(reason), evidence={WILL_RECUR: True})
        except Stopped:
            raise
        except Exception as error:
            if not isinstance(error, Fault):
                self.fail(error)
            return Transcript(self._store.turns(job.trial), Ending.FAULT, self._explain(error))

    async def _verdict(self, slot: Slot, case: Case, transcript: Transcript) -> Verdict:
        try:
            return await self.plan.workers.grade(self.plan.family, slot.level, case, transcript)
        except Exception as error:  # The transcript is kept, so `ogive regrade` can score it later.
            self.fail(error)
            return Verdict(Outcome.FAULT, None, self._explain(error))

    def _explain(self, error: Exception) -> str:
        if isinstance(error, Fault | Stopped | UsageError):
            return str(error)
        return f"{self.plan.condition.family} failed with {type(error).__name__}: {error}"

    def _settle(self, slot: Slot, verdict: Verdict, transcript: Transcript) -> None:
        if transcript.ending is Ending.PROMPT_TOO_LONG:
            self.queue.settle_too_long(slot)
            self._unscored += 1
            self._last_refusal = verdict.reason
            return
        given_up = self.queue.settle(slot, verdict.outcome, transcript.fault_will_recur, verdict.score)
        if verdict.outcome.scored:
            self._last_scored, self._silent_slots = time.monotonic(), 0
            del self._first_played[slot]
            return
        self._unscored += 1
        self._last_fault = verdict.reason
        if given_up:
            self._lost_slots += 1
            self._note_loss(slot, verdict.reason)

    def _note_loss(self, slot: Slot, reason: str) -> None:
        """Stop the row if this slot, given up or postponed, is one too many."""
        self._last_fault = reason
        silent = self._first_played.pop(slot) > self._last_scored
        if silent and self.queue.suggests_outage(slot):
            self._silent_slots += 1
        if self.queue.has_easier_to_try(slot):
            self._last_hard_fault = reason
            return
        bearable = max(_MIN_LOSSES_TO_STOP, _SHARE_OF_LOSSES_TO_STOP * self.plan.target)
        if self._silent_slots >= _OUTAGE_SLOTS or self.queue.abandoned > bearable:
            self.stop(self._losses())

    def _losses(self) -> str:
        if self._last_refusal and not self._last_fault:
            return (
                "The prompts that are left are too long for the server. Give it a larger context, or choose "
                f"lower --levels. It said: {self._last_refusal}"
            )
        if self.queue.postponed:
            return f"Part-played episodes could not go on, and are kept for a resume. {self._last_fault}"
        return f"{counted(self._lost_slots, 'case')} had no score. The last said: {self._last_fault}"

"""Plays one Inspect sample as an ogive trial."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from inspect_ai.solver import TaskState
from inspect_ai.util import LimitExceededError

from ogive.adapters.inspect.messages import last_output, shown_messages
from ogive.adapters.inspect.scoring import STORED, stored_trial
from ogive.analysis.export import flat_record
from ogive.core.cases import Case
from ogive.core.errors import Fault, Stopped
from ogive.core.moves import Move
from ogive.core.player import Player, Request
from ogive.core.study_records import Call, Purpose, Receipt, Slot
from ogive.core.transcripts import Ending, Outcome, Transcript, Trial, Turn, Verdict
from ogive.engine.calls.caller import Caller
from ogive.engine.calls.rate_limiter import RateLimiter
from ogive.engine.episode import Limits
from ogive.engine.grading import judge
from ogive.engine.plan import RowPlan
from ogive.engine.trial import TrialJob
from ogive.store.records import Digest

# A time limit arrives as a cancellation. Any other cancellation is never scored by Inspect.
_LIMITS = (LimitExceededError, asyncio.CancelledError)
_LIMITED = Verdict(Outcome.EXHAUSTED, 0.0, "One of Inspect's limits ended the episode.")


@dataclass(frozen=True)
class SampleCase:
    number: int
    slot: Slot
    case_id: str
    case: Case


class _Recorder:
    """Keeps a trial's turns and not its calls, which Inspect logs itself."""

    def __init__(self, callers: Mapping[Player, Caller]) -> None:
        self.turns: list[Turn] = []
        self._callers = callers

    async def call(
        self, player: Player, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        return await self._callers[player].call(self, request, purpose, trial, turn)

    async def open_call(self, call: Call) -> int:
        return 0

    async def close_call(self, call: int, receipt: Receipt) -> None:
        pass

    async def add_turn(self, trial: int, number: int, turn: Turn) -> None:
        self.turns.append(turn)


class SamplePlayer:
    def __init__(self, plan: RowPlan) -> None:
        self._plan = plan
        self._callers = {
            player: Caller(player, RateLimiter(plan.settings.concurrency), plan.settings.retries)
            for player in (plan.player, *plan.judges.values())
        }
        self.stopped = False  # Whether playing on would be wasted, as with a bad key.

    async def play(self, sample: SampleCase, state: TaskState) -> None:
        """Leaves the trial in `state`. A fault is raised, so that Inspect records an error and no score."""
        plan, recorder = self._plan, _Recorder(self._callers)
        limits = Limits.of(plan.family, plan.condition.minutes, plan.condition.episode_tokens)
        job = TrialJob(sample.number, sample.case, limits, plan.settings.sandbox, seed=sample.number)
        try:
            transcript = await plan.play(recorder, job)
            verdict = await asyncio.to_thread(judge, plan.family, sample.case, transcript)
        except BaseException as error:
            if isinstance(error, Stopped):
                self.stopped = True
            # Leaving out the episodes that ran into a limit would flatter the model.
            verdict = _LIMITED if isinstance(error, _LIMITS) else Verdict(Outcome.FAULT, None, str(error))
            self._record(sample, Transcript(tuple(recorder.turns), Ending.FAULT), verdict, state)
            raise
        self._record(sample, transcript, verdict, state)
        if verdict.outcome is Outcome.FAULT:
            raise Fault(verdict.reason)

    def _record(self, sample: SampleCase, transcript: Transcript, verdict: Verdict, state: TaskState) -> None:
        condition, digest = self._plan.condition, Digest.of(transcript)
        trial = Trial(
            id=sample.number,
            case=sample.case_id,
            level=sample.slot.level,
            repeat=state.epoch - 1,
            **vars(verdict),
            tags=sample.case.tags,
            usage=digest.usage,
            seconds=transcript.seconds,
            turns=digest.turns,
            tool_calls=digest.tool_calls,
            reply_chars=digest.reply_chars,
            content=sample.case.content(),
        )
        state.messages = shown_messages(sample.case.brief, transcript, condition)
        state.output = last_output(str(state.model), transcript)
        state.metadata.update(flat_record(condition, condition.id, condition.player, trial))
        state.store.set(STORED, stored_trial(condition, trial))

"""A row's schedule as Inspect's source of samples, and its episodes as Inspect's solver."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import fields

from inspect_ai import SampleSource
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample
from inspect_ai.model import Model, get_model
from inspect_ai.model._generate_config import active_generate_config
from inspect_ai.solver import Generate, Solver, TaskState, solver

from ogive.adapters.inspect.sample_player import SampleCase, SamplePlayer
from ogive.core.errors import Stopped
from ogive.core.family import draw_for
from ogive.core.moves import Json
from ogive.core.sampling import Sampling
from ogive.core.study_records import Slot
from ogive.core.transcripts import TOO_LONG, Outcome
from ogive.engine.plan import RowPlan
from ogive.engine.planner import Planner
from ogive.engine.study_spec import make_spec
from ogive.engine.trial_queue import MAX_PLAYS, TrialQueue
from ogive.families.registry import load_family
from ogive.players.inspect import InspectPlayer

_Id = str | int  # Of an Inspect sample.
_MAX_UNSCORED = 4 * MAX_PLAYS  # Trials in a row without a score.


class _Run:
    """One model's progress through the schedule."""

    def __init__(self, plan: RowPlan, seed: str, closing: AsyncExitStack) -> None:
        self.task = asyncio.current_task()
        self.player = SamplePlayer(plan)
        self.samples: dict[_Id, SampleCase] = {}
        self._plan, self._seed, self._closing = plan, seed, closing
        self._schedule = TrialQueue(plan, (), seed=seed)
        self._plays: Counter[str] = Counter()
        self._in_flight = 0
        self._unscored_in_a_row = 0
        self._last_fault = ""

    async def refill_when_idle(self) -> list[Sample] | None:
        self._in_flight = 0  # Inspect drops without a word the samples that --sample-id leaves out.
        samples = await self._refill()
        if samples:
            return samples
        await self._closing.aclose()
        if self._stopped() or (self._last_fault and not self._schedule.scored):
            raise Stopped(f"{self._plan.player.name} stopped. The last trial said: {self._last_fault}")
        return None

    async def settle(self, name: _Id, outcome: Outcome, why: str, too_long: bool = False) -> list[Sample]:
        self._in_flight -= 1
        if too_long:
            self._schedule.settle_too_long(self.samples[name].slot)
            self._last_fault = why
            return await self._refill()
        self._schedule.settle(self.samples[name].slot, outcome)
        if outcome.scored:
            self._unscored_in_a_row = 0
        else:
            self._unscored_in_a_row += 1
            self._last_fault = why
        return await self._refill()

    def _stopped(self) -> bool:
        return self.player.stopped or self._unscored_in_a_row >= _MAX_UNSCORED

    async def _refill(self) -> list[Sample]:
        slots = []
        while not self._stopped() and self._in_flight < self._plan.settings.concurrency:
            slot = self._schedule.take()
            if slot is None:
                break
            self._in_flight += 1
            slots.append(slot)
        return [await self._sample(slot) for slot in slots]

    async def _sample(self, slot: Slot) -> Sample:
        """A sample that holds the prompt alone. The world and the key stay out of any solver's reach."""
        family = self._plan.family
        draw = draw_for(family, self._seed, slot.level, slot.number)
        case = await self._plan.generate(draw)
        case_id = case.identify(draw)
        self._plays[case_id] += 1
        name = case_id if self._plays[case_id] == 1 else f"{case_id}-{self._plays[case_id]}"
        self.samples[name] = SampleCase(len(self.samples) + 1, slot, case_id, case)
        return Sample(case.brief.prompt, id=name, metadata={"level": slot.level})


class Cases(SampleSource):
    """A task's samples. Each run of it, for another model or after a failure, has its own schedule."""

    def __init__(self, family: str, settings: Json) -> None:
        self._family, self._settings = family, settings
        self._runs: dict[Model, _Run] = {}
        spec = make_spec(["inspect"], [family], settings)
        spec.settings(spec.players[0])  # Refuses a bad value before Inspect opens a log.

    @property
    def run(self) -> _Run:
        return self._runs[get_model()]

    async def next_samples(self) -> list[Sample] | None:
        model = get_model()
        if model not in self._runs or self.run.task is not asyncio.current_task():
            self._runs[model] = await self._start(model)
        return await self.run.refill_when_idle()

    async def sample_complete(self, sample: EvalSample) -> list[Sample] | None:
        if sample.epoch > 1:  # A repeat says little that its case has not.
            return None
        if sample.error:
            too_long = TOO_LONG in sample.metadata
            return await self.run.settle(sample.id, Outcome.FAULT, sample.error.message, too_long)
        outcome = Outcome(sample.metadata.get("outcome", Outcome.FAULT))
        return await self.run.settle(sample.id, outcome, sample.metadata.get("reason", ""))

    async def sample_abandoned(self, sample: Sample, epoch: int) -> list[Sample] | None:
        if epoch > 1 or sample.id is None:
            return None
        return await self.run.settle(sample.id, Outcome.FAULT, "The sample was cancelled.")

    async def _start(self, model: Model) -> _Run:
        config = model.config.merge(active_generate_config())
        sampling = config.model_dump(include={each.name for each in fields(Sampling)})
        spec = make_spec([f"inspect/{model}"], [self._family], {**self._settings, **sampling})
        named, closing = spec.players[0], AsyncExitStack()
        player = InspectPlayer(named.name, spec.settings(named), model)
        plan = await Planner(spec, closing).row(named, player, spec.families[0], load_family(self._family))
        return _Run(plan, self._settings["seed"], closing)


@solver
def episode(cases: Cases) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await cases.run.player.play(cases.run.samples[state.sample_id], state)
        return state

    return solve

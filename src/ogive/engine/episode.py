"""One attempt at a case. The episode is passive: a driver calls `step` until it has ended."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Protocol, TypeGuard

from ogive.core.cases import Brief, Case
from ogive.core.errors import Fault, FaultKind
from ogive.core.family import Family, Host, World
from ogive.core.moves import Finish, Json, Move, Observation
from ogive.core.player import Mover, View
from ogive.core.transcripts import CHECKPOINT, STATED_LIMITS, TOO_LONG, Ending, Step, Transcript, Turn

_CUT_SHORT = {Finish.TRUNCATED: Ending.TRUNCATED, Finish.REFUSED: Ending.REFUSED}
_WAITS_FOR_EVIDENCE = (0.25, 1.0)  # Seconds before each further try.


@dataclass(frozen=True)
class Limits:
    """An episode's budgets, beside those in the family's own rules."""

    seconds: float | None = None
    tokens: int | None = None  # Input and output, summed over every call.

    @classmethod
    def of(cls, family: Family, minutes: float | None = None, tokens: int | None = None) -> "Limits":
        minutes = minutes or family.design.minutes
        return cls(None if minutes is None else minutes * 60, tokens)

    def stated_in(self, brief: Brief, family: Family) -> Brief:
        """A case's brief, as a player under these limits sees it."""
        return brief.followed_by(family.describe_limits(self.seconds, self.tokens))


class CheckpointedWorld(Protocol):
    """A world whose answers may differ in a replay, and that can tell whether its state is the same."""

    async def checkpoint(self) -> Json:
        """A short description of its state."""

    async def is_rebuilt(self, stored: Sequence[Turn], replayed: Sequence[Step]) -> bool:
        """Whether the replayed steps have left it as the last stored turn's checkpoint describes."""


def _has_checkpoints(world: World) -> TypeGuard[CheckpointedWorld]:
    """`isinstance` on a protocol is too slow for every step."""
    return hasattr(world, "checkpoint") and hasattr(world, "is_rebuilt")


class Episode:
    def __init__(self, case: Case, world: World, limits: Limits, stated_limits: str = "") -> None:
        self.case = case
        self.brief = case.brief.followed_by(stated_limits)
        self.world = world
        self.turns: list[Turn] = []
        self.ending: Ending | None = None
        self.keeps_checkpoints = False  # They take time, and only an episode that may be resumed needs them.
        self._limits = limits
        self._why = ""
        self._visible: list[Turn] = []
        self._evidence: Json = {STATED_LIMITS: stated_limits} if stated_limits else {}
        self._tokens = 0
        self._context_chars = len(self.brief.prompt)
        self._zero = time.monotonic()
        self._ended_at = 0.0

    def view(self) -> View:
        return View(tuple(self._visible), self._seconds_left())

    async def step(self, move: Move) -> Turn:
        if self.ending:
            raise RuntimeError("The episode has ended.")
        self._zero += move.waited
        step = await self._respond(move)
        facts, at = step.facts, self._clock()
        if self.keeps_checkpoints and _has_checkpoints(self.world):
            facts = {**facts, CHECKPOINT: await self.world.checkpoint()}
            self._set_clock(at)
        turn = Turn(move, step.observation, facts, at)
        self._record(turn, step.ending)
        return turn

    async def restore(self, stored: Sequence[Turn]) -> bool:
        """Take up stored turns as they are. Their moves are made again only to rebuild the world.

        Returns whether it was rebuilt. The clock then stands where it stood after the last turn.
        """
        replayed = []
        for turn in stored:
            if self.ending:
                return False
            replayed.append(await self._replay(turn))
            self._set_clock(turn.at)
            self._record(turn, replayed[-1].ending)
        if not stored:
            return True
        if CHECKPOINT in stored[-1].facts and _has_checkpoints(self.world):
            rebuilt = await self.world.is_rebuilt(stored, replayed)
        else:
            rebuilt = [turn.observation for turn in stored] == [step.observation for step in replayed]
        self._set_clock(stored[-1].at)
        return rebuilt

    def stop(self, ending: Ending, why: str = "") -> None:
        self.ending, self._why, self._ended_at = ending, why, self._clock()

    def fail(self, fault: Fault) -> None:
        """End on a fault. A context that the player's own turns filled is its failure, not ours."""
        if not self.turns and fault.kind in (FaultKind.OVERFLOW, FaultKind.TOO_LARGE):
            self.stop(Ending.PROMPT_TOO_LONG, str(fault))
        elif fault.kind is FaultKind.OVERFLOW:
            self.stop(Ending.OUT_OF_CONTEXT, str(fault))
        else:
            self.stop(Ending.FAULT, str(fault))
            if fault.kind is FaultKind.TOO_LARGE:
                self.add_evidence({TOO_LONG: True})

    def add_evidence(self, evidence: Json) -> None:
        self._evidence = {**self._evidence, **evidence}

    def transcript(self) -> Transcript:
        if not self.ending:
            raise RuntimeError("The episode has not ended.")
        return Transcript(
            tuple(self.turns), self.ending, self._why, self._ended_at, self._limits.seconds, self._evidence
        )

    async def _respond(self, move: Move) -> Step:
        # A call that was cut off is never run, and neither is one that came too late.
        if move.finish in _CUT_SHORT:
            return Step(ending=_CUT_SHORT[move.finish])
        if self._seconds_left() == 0:
            return Step(ending=Ending.OUT_OF_TIME)
        return await self.world.act(move, self._seconds_left())

    async def _replay(self, stored: Turn) -> Step:
        limit = self._limits.seconds
        ran_out = limit is not None and stored.at >= limit
        had_effect = stored.observation != Observation() or stored.facts.keys() - {CHECKPOINT}
        if ran_out and not had_effect:
            self._set_clock(stored.at)  # The move came too late, and must not be made now either.
        elif not ran_out and CHECKPOINT in stored.facts:
            self._set_clock(0.0)  # It ended in time, so a slower replay must not be cut short.
        else:
            self._set_clock(self.turns[-1].at if self.turns else 0.0)
        return await self._respond(stored.move)

    def _record(self, turn: Turn, ending: Ending | None) -> None:
        self.turns.append(turn)
        self._visible.append(replace(turn, facts={}))
        self._count_tokens(turn)
        ending = ending or self._limit_reached()
        if ending:
            self.stop(ending)

    def _clock(self) -> float:
        return max(time.monotonic() - self._zero, 0.0)

    def _set_clock(self, seconds: float) -> None:
        self._zero = time.monotonic() - seconds

    def _seconds_left(self) -> float | None:
        return None if self._limits.seconds is None else max(self._limits.seconds - self._clock(), 0.0)

    def _count_tokens(self, turn: Turn) -> None:
        # Where a server reports no usage, a rough count keeps the episode finite.
        move, seen = turn.move, turn.observation
        written = len(move.text) + len(move.reasoning) + sum(len(call.arguments) for call in move.calls)
        self._tokens += move.usage.input_tokens or self._context_chars // 4
        self._tokens += move.usage.output_tokens or written // 4
        self._context_chars += written + len(seen.text) + sum(map(len, seen.results))

    def _limit_reached(self) -> Ending | None:
        if self._seconds_left() == 0:
            return Ending.OUT_OF_TIME
        if self._limits.tokens is not None and self._tokens >= self._limits.tokens:
            return Ending.OUT_OF_TOKENS
        return None


@asynccontextmanager
async def open_episode(family: Family, case: Case, host: Host, limits: Limits) -> AsyncIterator[Episode]:
    """An episode in an open world. Leaving the block after it has ended gathers its evidence."""
    async with family.open(case, host) as world:
        episode = Episode(case, world, limits, family.describe_limits(limits.seconds, limits.tokens))
        yield episode
        gradable = episode.ending is not None and episode.ending.scored
        if gradable:
            episode.add_evidence(await _gathered(world.collect))
    if gradable:
        episode.add_evidence(await _gathered(lambda: family.examine(case, episode.transcript(), host)))


async def _gathered(gather: Callable[[], Awaitable[Json]]) -> Json:
    """A passing fault here would cost the whole episode, so it is tried again."""
    for wait in _WAITS_FOR_EVIDENCE:
        with suppress(Fault):
            return await gather()
        await asyncio.sleep(wait)
    return await gather()


async def play_out(
    episode: Episode, mover: Mover, step: Callable[[Move], Awaitable[object]] | None = None
) -> None:
    """The one loop: ask the player, step the episode. A driver that stores turns gives its own `step`."""
    step = step or episode.step
    try:
        while not episode.ending:
            await step(await mover(episode.view()))
    except Fault as fault:
        episode.fail(fault)

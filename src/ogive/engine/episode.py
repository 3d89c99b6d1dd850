"""One attempt at a case. The episode is passive: a driver calls `step` until it has ended."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from ogive.core.cases import Case
from ogive.core.errors import Fault, FaultKind
from ogive.core.family import Family, Host, World
from ogive.core.moves import Finish, Json, Move
from ogive.core.player import Mover, View
from ogive.core.transcripts import Ending, Step, Transcript, Turn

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


class Episode:
    def __init__(self, case: Case, world: World, limits: Limits) -> None:
        self.case = case
        self.world = world
        self.turns: list[Turn] = []
        self.ending: Ending | None = None
        self._limits = limits
        self._why = ""
        self._visible: list[Turn] = []
        self._evidence: Json = {}
        self._tokens = 0
        self._context_chars = len(case.brief.prompt)
        self._zero = time.monotonic()
        self._ended_at = 0.0

    def view(self) -> View:
        return View(tuple(self._visible), self._seconds_left())

    async def step(self, move: Move) -> Turn:
        if self.ending:
            raise RuntimeError("The episode has ended.")
        self._zero += move.waited
        step = await self._respond(move)
        turn = Turn(move, step.observation, step.facts, self._clock())
        self._record(turn, step.ending)
        return turn

    async def replay(self, stored: Turn) -> Turn:
        """Make a stored turn's move again, on the clock as it stood then."""
        self._zero = time.monotonic() - (self.turns[-1].at if self.turns else 0.0)
        step = await self._respond(stored.move)
        self._zero = time.monotonic() - stored.at
        self._record(stored, step.ending)
        return replace(stored, observation=step.observation)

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

    def _record(self, turn: Turn, ending: Ending | None) -> None:
        self.turns.append(turn)
        self._visible.append(replace(turn, facts={}))
        self._count_tokens(turn)
        ending = ending or self._limit_reached()
        if ending:
            self.stop(ending)

    def _clock(self) -> float:
        return max(time.monotonic() - self._zero, 0.0)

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
        episode = Episode(case, world, limits)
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
    episode: Episode, mover: Mover, record: Callable[[Turn], Awaitable[None]] | None = None
) -> None:
    """The one loop: ask the player, step the episode."""
    try:
        while not episode.ending:
            turn = await episode.step(await mover(episode.view()))
            if record:
                await record(turn)
    except Fault as fault:
        episode.fail(fault)

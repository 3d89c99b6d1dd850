"""Plays one trial to its transcript, taking up whatever an earlier run already paid for."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Protocol

from ogive.core.cases import Brief, Case
from ogive.core.errors import Fault, Stopped
from ogive.core.family import Family, Host, World
from ogive.core.moves import Move
from ogive.core.player import Line, Player, Request, Seat, View
from ogive.core.studies import Purpose
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.engine.episode import Episode, Limits, open_episode, play_out
from ogive.engine.typed import typed_move

MOST_LOSSES = 3


class Lost(Fault):
    """The machine that was at work is gone. Another takes the work up, at most `MOST_LOSSES` times."""


class Clerk(Protocol):
    """All that a trial in play needs of its study."""

    async def call(
        self, player: Player, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        """Make a paid call down that player's line."""

    async def add_turn(self, trial: int, number: int, turn: Turn) -> None: ...


@dataclass(frozen=True)
class Job:
    """One trial's work, as plain data."""

    trial: int
    case: Case
    limits: Limits
    sandbox: str | None
    seed: int  # For the player's own randomness.
    turns: Sequence[Turn] = ()  # Played by an earlier run.
    reply: Move | None = None  # Paid for by an earlier run, which died before it took effect.
    consulted: Sequence[Move] = ()  # Likewise, from judges.


@dataclass(frozen=True)
class Table:
    """Who plays what, and where it is written down."""

    family: Family
    player: Player
    judges: Mapping[str, Player]
    clerk: Clerk


async def play_trial(table: Table, job: Job) -> Transcript:
    """Raises Fault if the world cannot be opened, and Stopped to leave the trial open."""
    host = Host(job.sandbox, partial(_consult, table, job, deque(job.consulted)))
    episode = None
    try:
        async with open_episode(table.family, job.case, host, job.limits) as episode:
            try:
                await _restore(table, job, episode)
                await _play(table, job, episode)
            except Fault as fault:
                episode.fail(fault)
    except Fault as fault:
        if episode is None:
            raise
        _unexamined(table, job, episode, fault)
    return episode.transcript()


def _unexamined(table: Table, job: Job, episode: Episode, fault: Fault) -> None:
    """Playing again would buy more episodes for the same broken grader. A resume gets one free try."""
    if table.player.paid and episode.ending is not Ending.FAULT and len(episode.turns) > len(job.turns):
        raise Stopped(f"A finished episode could not be examined, and is kept for a resume. {fault}")
    episode.stop(Ending.FAULT, str(fault))


async def _restore(table: Table, job: Job, episode: Episode) -> None:
    """Rebuild the world by making the stored moves again. It must answer as it did then."""
    if (job.turns or job.reply) and not table.player.resumable:
        raise Fault("The run was interrupted, and this player cannot take up an episode part-way.")
    for stored in job.turns:
        if episode.ending or (await episode.replay(stored)).observation != stored.observation:
            raise Fault("The run was interrupted, and this episode's world could not be rebuilt.")


async def _play(table: Table, job: Job, episode: Episode) -> None:
    async def line(request: Request) -> Move:
        return await table.clerk.call(table.player, request, "move", job.trial, len(episode.turns))

    async def record(turn: Turn) -> None:
        await table.clerk.add_turn(job.trial, len(episode.turns) - 1, turn)

    if job.reply and not episode.ending:
        # The wait for it passed on an earlier run's clock, so there is none to give back.
        await record(await episode.step(replace(job.reply, waited=0.0)))
    if not episode.ending:
        seat = _seat(table.family, job, job.case.brief, line, episode.world)
        async with table.player.join(seat) as mover:
            await play_out(episode, mover, record)


async def _consult(table: Table, job: Job, stored: deque[Move], name: str, prompt: str) -> Move:
    if stored:
        return stored.popleft()
    judge = table.judges[name]
    line = partial(table.clerk.call, judge, purpose="consult", trial=job.trial)
    async with judge.join(_seat(table.family, job, Brief(prompt), line, None)) as mover:
        return await mover(View(()))


def _seat(family: Family, job: Job, brief: Brief, line: Line, world: World | None) -> Seat:
    """A judge has a seat too, with no world."""
    multi_turn, typing_help = family.design.multi_turn and world is not None, family.typing_help(brief)
    read_typed = partial(typed_move, family)
    random = Random(job.seed)
    return Seat(job.trial, brief, line, random, multi_turn, family.baseline, read_typed, world, typing_help)

"""Plays one trial to its transcript, taking up whatever an earlier run already paid for."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Protocol

from ogive.core.cases import Brief, Case
from ogive.core.errors import Fault, FaultKind, Stopped
from ogive.core.exits import exits_as_errors
from ogive.core.family import Family, Host, World
from ogive.core.moves import Move
from ogive.core.player import PaidCall, Player, PlayerContext, Request, View
from ogive.core.study_records import Purpose
from ogive.core.transcripts import TYPING_HELP, WILL_RECUR, Ending, Transcript, Turn
from ogive.engine.calls.caller import RETRYABLE
from ogive.engine.episode import Episode, Limits, open_episode, play_out
from ogive.engine.text_moves import text_move

MAX_LOSSES = 3
ROUNDS = 3  # Of retries, for a call in a part-played episode.


class WorkerLost(Fault):
    """The machine that was at work is gone. Another takes the work up, at most `MAX_LOSSES` times."""


class Postponed(Stopped):
    """An outage has outlasted a part-played trial's retries. It stays open, and other trials may go on."""

    throttled = False


class TrialRecorder(Protocol):
    """Makes a trial's paid calls and stores its turns."""

    async def call(
        self, player: Player, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        """Make a paid call for that player, under the study's rate limits and spend cap."""

    async def add_turn(self, trial: int, number: int, turn: Turn) -> None: ...


@dataclass(frozen=True)
class TrialJob:
    """One trial's work, as plain data."""

    trial: int
    case: Case
    limits: Limits
    sandbox: str | None
    seed: int  # For the player's own randomness.
    turns: Sequence[Turn] = ()  # Played by an earlier run.
    reply: Move | None = None  # Paid for by an earlier run, which died before it took effect.
    consulted: Sequence[Move] = ()  # Likewise, from judges.
    stored: bool = False  # Whether its turns are stored, so that it can be resumed.


@dataclass(frozen=True)
class TrialContext:
    """The family, the player and the judges of a trial, and what records it."""

    family: Family
    player: Player
    judges: Mapping[str, Player]
    recorder: TrialRecorder


async def play_trial(trial: TrialContext, job: TrialJob) -> Transcript:
    """Raises Fault if the world cannot be opened, and Stopped to leave the trial open."""
    host = Host(job.sandbox, partial(_consult, trial, job, deque(job.consulted)))
    episode = None
    try:
        with exits_as_errors():
            async with open_episode(trial.family, job.case, host, job.limits) as episode:
                episode.keeps_checkpoints = _worth_resuming(trial, job)
                try:
                    await _restore(trial, job, episode)
                    await _play(trial, job, episode)
                except Fault as fault:
                    episode.fail(fault)
    except Fault as fault:
        if episode is None:
            if (job.turns or job.reply) and _worth_resuming(trial, job):
                raise _postponed(fault) from fault
            raise
        _unexamined(trial, job, episode, fault)
    return episode.transcript()


def _worth_resuming(trial: TrialContext, job: TrialJob) -> bool:
    """A baseline can start again for nothing."""
    return job.stored and trial.player.resumable and trial.player.kind != "baseline"


def _postponed(fault: Fault) -> Postponed:
    postponed = Postponed(str(fault))
    postponed.throttled = fault.kind is FaultKind.THROTTLED
    return postponed


def _unexamined(trial: TrialContext, job: TrialJob, episode: Episode, fault: Fault) -> None:
    """Playing again would buy more episodes for the same broken grader. A resume gets one free try."""
    if episode.ending is not Ending.FAULT:
        _postpone_if_outage(trial, job, fault)
        if trial.player.paid and len(episode.turns) > len(job.turns):
            raise Stopped(f"A finished episode could not be examined, and is kept for a resume. {fault}")
    episode.stop(Ending.FAULT, str(fault))


def _postpone_if_outage(trial: TrialContext, job: TrialJob, fault: Fault) -> None:
    """For a fault of the world or the grader, such as a live NetBox or a judge, once a reply is stored."""
    if fault.kind in RETRYABLE and _worth_resuming(trial, job):
        raise _postponed(fault) from fault


async def _restore(trial: TrialContext, job: TrialJob, episode: Episode) -> None:
    if (job.turns or job.reply) and not trial.player.resumable:
        raise Fault("The run was interrupted, and this player cannot take up an episode part-way.")
    try:
        rebuilt = await episode.restore(job.turns)
    except Fault as fault:
        _postpone_if_outage(trial, job, fault)
        raise
    if not rebuilt:
        raise Fault("The run was interrupted, and this episode's world could not be rebuilt.")


async def _play(trial: TrialContext, job: TrialJob, episode: Episode) -> None:
    async def step(move: Move) -> None:
        try:
            turn = await episode.step(move)
        except Fault as fault:
            _postpone_if_outage(trial, job, fault)
            raise
        await trial.recorder.add_turn(job.trial, len(episode.turns) - 1, turn)

    if job.reply and not episode.ending:
        # The wait for it passed on an earlier run's clock, so there is none to give back.
        await step(replace(job.reply, waited=0.0))
    if not episode.ending:
        call = partial(_call_for_move, trial, job, episode)
        context = _player_context(trial.family, job, episode.brief, call, episode.world)
        if trial.player.kind == "function" and context.typing_help:
            episode.add_evidence({TYPING_HELP: context.typing_help})
        async with trial.player.join(context) as mover:
            await play_out(episode, mover, step)


async def _call_for_move(trial: TrialContext, job: TrialJob, episode: Episode, request: Request) -> Move:
    """A part-played episode waits where it is, with its world open, through more rounds of retries."""
    turn, began, rounds = len(episode.turns), time.monotonic(), 0
    while True:
        waited = time.monotonic() - began
        try:
            move = await trial.recorder.call(trial.player, request, "move", job.trial, turn)
        except Fault as fault:
            rounds += 1
            # A function that raises does not say whether it will again.
            may_pass = fault.kind in RETRYABLE or trial.player.kind == "function"
            if not may_pass and fault.kind is not FaultKind.OVERFLOW and (turn or fault.usage.input_tokens):
                episode.add_evidence({WILL_RECUR: True})
            if not (may_pass and turn):
                raise
            if rounds < ROUNDS:
                continue
            if _worth_resuming(trial, job):
                raise _postponed(fault) from fault
            raise
        # A move that is unchanged is stored once, for its receipt and its turn.
        return replace(move, waited=move.waited + waited) if rounds else move


async def _consult(trial: TrialContext, job: TrialJob, stored: deque[Move], name: str, prompt: str) -> Move:
    if stored:
        return stored.popleft()
    judge = trial.judges[name]
    call = partial(trial.recorder.call, judge, purpose="consult", trial=job.trial)
    async with judge.join(_player_context(trial.family, job, Brief(prompt), call, None)) as mover:
        return await mover(View(()))


def _player_context(
    family: Family, job: TrialJob, brief: Brief, call: PaidCall, world: World | None
) -> PlayerContext:
    """For the player, or with no world for a judge."""
    multi_turn, typing_help = family.design.multi_turn and world is not None, family.typing_help(brief)
    read_typed = partial(text_move, family)
    random = Random(job.seed)
    return PlayerContext(
        job.trial, brief, call, random, multi_turn, family.baseline, read_typed, world, typing_help
    )

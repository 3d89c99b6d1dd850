"""An episode in play, for a caller that blocks."""

import asyncio
import os
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias, TypeVar

from ogive.core.cases import Case
from ogive.core.errors import Fault
from ogive.core.family import Family, Host
from ogive.core.moves import Move
from ogive.core.player import View
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.engine.episode import Limits, open_episode, play_out
from ogive.engine.sync_bridge import LoopThread

_Result = TypeVar("_Result")


def ends_at_first_reply(family: Family) -> bool:
    """Whether it has no world to open and nothing to run, so that a reply is the whole episode."""
    return type(family).open is Family.open and type(family).examine is Family.examine


class OneReply:
    """An episode with no world and no clock, which its first move ends."""

    def __init__(self, case: Case) -> None:
        self.case = case

    def advance(self, move: Move) -> Transcript:
        return Transcript((Turn(move),), Ending.FINISHED)

    def abandon(self) -> None:
        pass

    def abandon_soon(self) -> None:
        pass


class EpisodeSession:
    """An episode in a task of its own, which waits for each move from a blocking caller."""

    def __init__(self, family: Family, case: Case, host: Host, limits: Limits) -> None:
        self.case = case
        self._episode_context = open_episode(family, case, host, limits)
        self._moves = asyncio.Queue[Move]()
        self._views = asyncio.Queue[View]()
        wait(self._start())

    def advance(self, move: Move) -> View | Transcript:
        return wait(self._advance(move))

    def abandon(self) -> None:
        wait(self._abandon())

    def abandon_soon(self) -> None:
        """Abandon it from any thread, without waiting."""
        self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def _start(self) -> None:
        self._task = asyncio.create_task(self._play())
        await self._next()

    async def _advance(self, move: Move) -> View | Transcript:
        self._moves.put_nowait(move)
        return await self._next()

    async def _abandon(self) -> None:
        self._task.cancel()
        with suppress(asyncio.CancelledError):
            await self._task

    async def _play(self) -> Transcript:
        async with self._episode_context as episode:
            await play_out(episode, self._move)
        return episode.transcript()

    async def _move(self, view: View) -> Move:
        self._views.put_nowait(view)
        return await self._moves.get()

    async def _next(self) -> View | Transcript:
        view = asyncio.create_task(self._views.get())
        await asyncio.wait([view, self._task], return_when=asyncio.FIRST_COMPLETED)
        if view.done():
            return view.result()
        view.cancel()
        return self._task.result()


Session: TypeAlias = OneReply | EpisodeSession


def wait(work: Coroutine[Any, Any, _Result]) -> _Result:
    try:
        return _loop_of(os.getpid()).wait(work)
    except Fault as fault:
        raise RuntimeError(f"The episode has no score: {fault}") from fault


@cache
def _loop_of(process: int) -> LoopThread:
    """The event loop: one for all environments, and a new one in each process that a trainer forks."""
    return LoopThread()

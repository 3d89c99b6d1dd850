"""Players that follow a script: the baselines, and a grader's controls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ogive.core.family import Script, Strength
from ogive.core.moves import Move
from ogive.core.player import Mover, Player, PlayerContext, View


class ScriptMover:
    """Makes a script's moves. It catches up with a history that it has not seen, as after a resume."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._moves_made = 0

    async def __call__(self, view: View) -> Move:
        return await asyncio.to_thread(self._advance, view)

    def _advance(self, view: View) -> Move:
        move = Move()
        try:
            while self._moves_made <= len(view.turns):
                if self._moves_made == 0:
                    move = next(self._script)
                else:
                    move = self._script.send(view.turns[self._moves_made - 1].observation)
                self._moves_made += 1
        except StopIteration:
            return Move()
        return move


class Baseline(Player):
    """An algorithm of bounded effort. Each family supplies the strategy."""

    kind = "baseline"

    def __init__(self, strength: Strength) -> None:
        self.name = f"baseline/{strength}"
        self._strength = strength

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        yield ScriptMover(context.baseline(self._strength, context.brief, context.random))

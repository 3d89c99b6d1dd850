"""What a worker does for a coordinator: all that needs a key, a sandbox or a prepared family."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import count

from ogive.core.cases import Case, Draw, Item
from ogive.core.errors import Stopped
from ogive.core.moves import Json, Move
from ogive.core.player import Check, Player, PlayerKind, Reply, Request, Tariff
from ogive.core.settings import Settings
from ogive.core.study_records import Condition, Purpose
from ogive.core.transcripts import Transcript, Turn
from ogive.engine.cluster.rpc import RpcConnection, Services
from ogive.engine.plan import RowPlan, local_rows, players_of
from ogive.engine.study_spec import StudySpec
from ogive.engine.trial import TrialJob

_IDLE_SECONDS = 60


@dataclass(frozen=True)
class Order:
    """A run, as its coordinator names it with every request."""

    run: str
    spec: StudySpec
    conditions: Sequence[str] | None = None  # The ids that the workers agreed on, once they have.


@dataclass(frozen=True)
class PlayerOutline:
    name: str
    kind: PlayerKind
    max_tokens: int | None
    tariff: Tariff | None
    paid: bool


@dataclass(frozen=True)
class RowOutline:
    """A planned row, without what must stay on the worker. Players go by their place in `players_of`."""

    player: int
    judges: Mapping[str, int]
    settings: Settings
    condition: Condition
    items: Sequence[Item] | None
    specimen: Case | None  # Only where calls are paid for.


class WorkerServices:
    """One task's services. It is also the clerk of its trial, and passes everything to the real one."""

    def __init__(self, link: RpcConnection) -> None:
        self._link = link
        self._players: Sequence[Player] = ()
        self._tickets = count()
        self._unsent: dict[int, Request] = {}
        self._seconds_sending: dict[int, float] = {}

    def by_name(self) -> Services:
        services = self.conditions, self.outline, self.generate, self.preflight, self.play, self.send
        return {service.__name__: service for service in services}

    async def conditions(self, order: Order) -> list[Condition]:
        async with _rows(order) as rows:
            return [row.condition for row in rows]

    async def outline(self, order: Order) -> tuple[list[PlayerOutline], list[RowOutline]]:
        async with _rows(order) as rows:
            players = players_of(rows)
            outlines = [await asyncio.to_thread(_row_outline, row, players) for row in rows]
            return [PlayerOutline(p.name, p.kind, p.max_tokens, p.tariff, p.paid) for p in players], outlines

    async def generate(self, order: Order, row: int, draw: Draw) -> Case:
        async with _rows(order) as rows:
            return await rows[row].generate(draw)

    async def preflight(self, order: Order, player: int, tools: bool) -> tuple[Sequence[Check], Json]:
        async with _rows(order) as rows:
            probed = players_of(rows)[player]
            return await probed.preflight(self._relay, tools=tools), probed.learnt()

    async def play(self, order: Order, row: int, job: TrialJob, learnt: Mapping[int, Json]) -> Transcript:
        async with _rows(order) as rows:
            self._players = players_of(rows)
            for player, lessons in learnt.items():
                self._players[player].learn(lessons)
            return await rows[row].play(self, job)

    async def send(self, ticket: int) -> Reply:
        """One attempt at a call, which the coordinator has just reserved."""
        began = time.monotonic()
        reply = await self._unsent[ticket].send()
        self._seconds_sending[ticket] = time.monotonic() - began
        return reply

    async def call(
        self, player: Player, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        return await self._relay(request, self._players.index(player), purpose, trial, turn)

    async def add_turn(self, trial: int, number: int, turn: Turn) -> None:
        await self._link.ask("add_turn", trial, number, turn)

    async def _relay(self, request: Request, *context: object) -> Move:
        ticket, began = next(self._tickets), time.monotonic()
        self._unsent[ticket] = request
        try:
            bounds = request.max_input_tokens, request.max_output_tokens
            move: Move = await self._link.ask("call", ticket, *bounds, *context)
        finally:
            del self._unsent[ticket]
        # The way to the coordinator and back is not the player's time either.
        return replace(move, waited=time.monotonic() - began - self._seconds_sending.pop(ticket))


def _row_outline(row: RowPlan, players: Sequence[Player]) -> RowOutline:
    judges = {name: players.index(judge) for name, judge in row.judges.items()}
    specimen = row.largest_case if row.player.paid or row.judges else None
    return RowOutline(players.index(row.player), judges, row.settings, row.condition, row.items, specimen)


class _Held:
    """A run's players and prepared families, kept between its tasks. Nobody says when a run is over."""

    def __init__(self, order: Order) -> None:
        self.rows: asyncio.Future[Sequence[RowPlan]] = asyncio.get_running_loop().create_future()
        self.users = 0
        self.used = False
        self._keeper = asyncio.create_task(self._keep(order))

    async def _keep(self, order: Order) -> None:
        try:
            async with local_rows(order.spec) as rows:
                self.rows.set_result(rows)
                while self.users or self.used:
                    self.used = False
                    await asyncio.sleep(_IDLE_SECONDS)
                del _held[order.run]
        except Exception as error:
            if not self.rows.done():
                del _held[order.run]
                self.rows.set_exception(error)


_held: dict[str, _Held] = {}


@asynccontextmanager
async def _rows(order: Order) -> AsyncIterator[Sequence[RowPlan]]:
    if order.run not in _held:
        _held[order.run] = _Held(order)
    held = _held[order.run]
    held.users += 1
    try:
        rows = await asyncio.shield(held.rows)
        if order.conditions not in (None, [row.condition.id for row in rows]):
            raise Stopped("A worker's conditions changed during the run. Make the workers alike again.")
        yield rows
    finally:
        held.users -= 1
        held.used = True

"""What a worker does for a coordinator: all that needs a key, a sandbox or a prepared family."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import count

from ogive.core.cases import Case, Draw, Item
from ogive.core.errors import Stopped
from ogive.core.exits import exits_as_errors
from ogive.core.moves import Json, Move
from ogive.core.player import Check, Player, PlayerKind, PlayerState, Reply, Request, Tariff
from ogive.core.settings import Settings
from ogive.core.study_records import Condition, Purpose
from ogive.core.transcripts import Transcript, Turn
from ogive.engine.cluster.rpc import RpcConnection, Services
from ogive.engine.plan import RowPlan, players_of
from ogive.engine.planner import local_rows
from ogive.engine.study_spec import StudySpec
from ogive.engine.trial import TrialJob

_IDLE_SECONDS = 60


@dataclass(frozen=True)
class RunInfo:
    """Which run a request belongs to. The coordinator sends this with every request."""

    id: str
    spec: StudySpec
    conditions: Sequence[str] | None = None  # The ids that the workers agreed on, once they have.


@dataclass(frozen=True)
class PlayerOutline:
    name: str
    kind: PlayerKind
    max_tokens: int | None
    tariff: Tariff | None
    paid: bool
    state: PlayerState | None


@dataclass(frozen=True)
class RowOutline:
    """A planned row, without what must stay on the worker. Players go by their place in `players_of`."""

    player: int
    judges: Mapping[str, int]
    settings: Settings
    condition: Condition
    items: Sequence[Item] | None
    largest_case: Case | None  # Only where calls are paid for.
    catalogue: Sequence[Item]


class WorkerServices:
    """One task's services. It is also its trial's recorder, and forwards everything to the coordinator's."""

    def __init__(self, rpc: RpcConnection) -> None:
        self._rpc = rpc
        self._players: Sequence[Player] = ()
        self._request_ids = count()
        self._unsent: dict[int, Request] = {}
        self._seconds_sending: dict[int, float] = {}

    def by_name(self) -> Services:
        services = self.conditions, self.outline, self.generate, self.preflight, self.play, self.send
        return {service.__name__: service for service in services}

    async def conditions(self, run: RunInfo) -> list[Condition]:
        async with _rows(run) as rows:
            return [row.condition for row in rows]

    async def outline(self, run: RunInfo) -> tuple[list[PlayerOutline], list[RowOutline]]:
        async with _rows(run) as rows:
            players = players_of(rows)
            outlines = [await asyncio.to_thread(_row_outline, row, players) for row in rows]
            return [
                PlayerOutline(p.name, p.kind, p.max_tokens, p.tariff, p.paid, p.state) for p in players
            ], outlines

    async def generate(self, run: RunInfo, row: int, draw: Draw) -> Case:
        async with _rows(run) as rows:
            return await rows[row].generate(draw)

    async def preflight(self, run: RunInfo, player: int, tools: bool) -> tuple[Sequence[Check], Json]:
        async with _rows(run) as rows:
            probed = players_of(rows)[player]
            return await probed.preflight(self._paid_call, tools=tools), probed.learnt()

    async def play(self, run: RunInfo, row: int, job: TrialJob, learnt: Mapping[int, Json]) -> Transcript:
        async with _rows(run) as rows:
            self._players = players_of(rows)
            for player, lessons in learnt.items():
                self._players[player].learn(lessons)
            return await rows[row].play(self, job)

    async def send(self, request_id: int) -> Reply:
        """One attempt at a call, which the coordinator has just reserved."""
        began = time.monotonic()
        reply = await self._unsent[request_id].send()
        self._seconds_sending[request_id] = time.monotonic() - began
        return reply

    async def call(
        self, player: Player, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        return await self._paid_call(request, self._players.index(player), purpose, trial, turn)

    async def add_turn(self, trial: int, number: int, turn: Turn) -> None:
        await self._rpc.ask("add_turn", trial, number, turn)

    async def _paid_call(self, request: Request, *context: object) -> Move:
        request_id, began = next(self._request_ids), time.monotonic()
        self._unsent[request_id] = request
        try:
            bounds = request.max_input_tokens, request.max_output_tokens
            move: Move = await self._rpc.ask("call", request_id, *bounds, *context)
        finally:
            del self._unsent[request_id]
        # The way to the coordinator and back is not the player's time either.
        return replace(move, waited=time.monotonic() - began - self._seconds_sending.pop(request_id))


def _row_outline(row: RowPlan, players: Sequence[Player]) -> RowOutline:
    judges = {name: players.index(judge) for name, judge in row.judges.items()}
    largest_case = row.largest_case if row.player.paid or row.judges else None
    return RowOutline(
        players.index(row.player), judges, row.settings, row.condition, row.items, largest_case, row.catalogue
    )


class _CachedRows:
    """A run's players and prepared families, kept between its tasks. Nobody says when a run is over."""

    def __init__(self, run: RunInfo) -> None:
        self.rows: asyncio.Future[Sequence[RowPlan]] = asyncio.get_running_loop().create_future()
        self.users = 0
        self.used = False
        self._task = asyncio.create_task(self._keep_until_idle(run))

    async def _keep_until_idle(self, run: RunInfo) -> None:
        try:
            with exits_as_errors():
                async with local_rows(run.spec) as rows:
                    self.rows.set_result(rows)
                    while self.users or self.used:
                        self.used = False
                        await asyncio.sleep(_IDLE_SECONDS)
                    del _cache[run.id]
        except Exception as error:
            if not self.rows.done():
                del _cache[run.id]
                self.rows.set_exception(error)


_cache: dict[str, _CachedRows] = {}


@asynccontextmanager
async def _rows(run: RunInfo) -> AsyncIterator[Sequence[RowPlan]]:
    if run.id not in _cache:
        _cache[run.id] = _CachedRows(run)
    cached = _cache[run.id]
    cached.users += 1
    try:
        rows = await asyncio.shield(cached.rows)
        if run.conditions not in (None, [row.condition.id for row in rows]):
            raise Stopped("A worker's conditions changed during the run. Make the workers alike again.")
        yield rows
    finally:
        cached.users -= 1
        cached.used = True

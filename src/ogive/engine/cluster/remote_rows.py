"""A study's rows as the coordinator holds them: planned, generated and played on workers.

Every paid call still goes through the coordinator's `Caller`. The worker only makes each attempt, when told
to, so the spend cap, throttling, retries and Ctrl-C are those of a local run.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

from ogive.core.cases import Case, Draw
from ogive.core.errors import Stopped, UsageError
from ogive.core.family import Family
from ogive.core.moves import Json, Move
from ogive.core.player import Check, PaidCall, Player, PlayerContext, Request
from ogive.core.study_records import Condition
from ogive.core.transcripts import Transcript
from ogive.engine.cluster.rpc import RpcConnection, Services
from ogive.engine.cluster.worker_pool import WorkerPool, opened_pool
from ogive.engine.cluster.worker_services import PlayerOutline, RowOutline
from ogive.engine.plan import RowPlan
from ogive.engine.study_spec import Named, StudySpec
from ogive.engine.trial import TrialJob, TrialRecorder, WorkerLost
from ogive.families.registry import installed_family, load_family, split_spec, with_paths_beside


@asynccontextmanager
async def cluster_rows(address: str, spec: StudySpec) -> AsyncIterator[Sequence[RowPlan]]:
    for player in spec.players:
        if player.function:
            raise UsageError(
                f"{player.name} exists only in this process, so no worker can play it. "
                "Put it in a file that the workers have, and name it as python/FILE.py:FUNCTION."
            )
    spec = replace(spec, families=[_with_full_path(family) for family in spec.families])
    async with opened_pool(address, spec) as pool:
        try:
            outlines, rows = await pool.ask_retrying("outline")
        except (Stopped, WorkerLost) as error:
            raise UsageError(f"{error} Nothing was played.") from error
        players = [_RemotePlayer(pool, *numbered) for numbered in enumerate(outlines)]
        yield [_remote_row(pool, number, row, players) for number, row in enumerate(rows)]


class _RemotePlayer(Player):
    """All that the coordinator needs of a player, which takes no key."""

    def __init__(self, pool: WorkerPool, number: int, outline: PlayerOutline) -> None:
        self.name, self.kind, self.paid = outline.name, outline.kind, outline.paid
        self.max_tokens, self.tariff = outline.max_tokens, outline.tariff
        self.state = outline.state
        self.number = number
        self._pool = pool
        self._learnt: Json = {}

    async def preflight(self, paid_call: PaidCall, *, tools: bool) -> Sequence[Check]:
        offer = partial(_call_service, paid_call=paid_call)
        checks, self._learnt = await self._pool.ask_retrying("preflight", self.number, tools, offer=offer)
        return list(checks)

    def learnt(self) -> Json:
        return self._learnt

    def join(self, context: PlayerContext) -> NoReturn:
        raise RuntimeError(f"{self.name} plays on the workers.")


@dataclass(frozen=True)
class _RemoteRow(RowPlan):
    pool: WorkerPool
    number: int
    players: Sequence[_RemotePlayer]
    sent_case: Case | None

    @cached_property
    def largest_case(self) -> Case:
        return self.sent_case or super().largest_case

    @cached_property
    def offers_tools(self) -> bool:
        return self.family.design.multi_turn and bool(self.largest_case.brief.tools)

    async def generate(self, draw: Draw) -> Case:
        case: Case = await self.pool.ask_retrying("generate", self.number, draw)
        return case

    async def play(self, recorder: TrialRecorder, job: TrialJob) -> Transcript:
        async def call(request: Request, player: int, *context: Any) -> Move:
            return await recorder.call(self.players[player], request, *context)

        def offer(rpc: RpcConnection) -> Services:
            return {**_call_service(rpc, call), "add_turn": recorder.add_turn}

        learnt = {player.number: player.learnt() for player in self.players if player.learnt()}
        transcript: Transcript = await self.pool.ask("play", self.number, job, learnt, offer=offer)
        return transcript


def _call_service(rpc: RpcConnection, paid_call: Callable[..., Awaitable[Move]]) -> Services:
    """The service by which a worker asks for a paid call, whose attempts it is then told to make."""

    async def call(request_id: int, max_input: int, max_output: int, *context: object) -> Move:
        return await paid_call(Request(partial(rpc.ask, "send", request_id), max_input, max_output), *context)

    return {"call": call}


def _remote_row(pool: WorkerPool, number: int, row: RowOutline, players: Sequence[_RemotePlayer]) -> RowPlan:
    judges = {name: players[judge] for name, judge in row.judges.items()}
    planned = players[row.player], _grader(row.condition), row.settings, row.condition, row.items, judges
    return _RemoteRow(
        *planned,
        pool=pool,
        number=number,
        players=players,
        sent_case=row.largest_case,
        catalogue=row.catalogue,
    )


def _grader(condition: Condition) -> Family:
    """The family unprepared, which is enough to schedule and to grade."""
    family = installed_family(condition)
    if family is None:
        raise UsageError(f"The workers have another version of {condition.family}. Give them this one.")
    family.dial, family.design = condition.dial, condition.design
    return family


def _with_full_path(family: Named) -> Named:
    """The family, checked here, and with any file's full path, since a worker starts in another folder."""
    load_family(family.name)
    name, options = split_spec(with_paths_beside(family.name, Path.cwd()))
    return replace(family, name=f"{name}:{options}" if options else name)

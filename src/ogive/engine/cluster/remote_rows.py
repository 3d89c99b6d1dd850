"""A study's rows as the coordinator holds them: planned, generated and played on workers.

Every paid call still goes down the coordinator's own line. The worker only makes each attempt, when told
to, so the spend cap, throttling, retries and Ctrl-C are those of a local run.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NoReturn

from ogive.core.cases import Case, Draw
from ogive.core.errors import Stopped, UsageError
from ogive.core.family import Family
from ogive.core.moves import Json, Move
from ogive.core.player import Check, PaidCall, Player, PlayerContext, Request
from ogive.core.study_records import Condition
from ogive.core.transcripts import Transcript
from ogive.engine.cluster.rpc import RpcConnection, Services
from ogive.engine.cluster.worker_pool import Pool, opened_pool
from ogive.engine.cluster.worker_services import PlayerOutline, RowOutline
from ogive.engine.plan import RowPlan
from ogive.engine.study_spec import Named, StudySpec
from ogive.engine.trial import TrialJob, TrialRecorder, WorkerLost
from ogive.families.registry import installed_family, load_family, split_spec


@asynccontextmanager
async def cluster_rows(address: str, spec: StudySpec) -> AsyncIterator[Sequence[RowPlan]]:
    for player in spec.players:
        if player.function:
            raise UsageError(
                f"{player.name} exists only in this process, so no worker can play it. "
                "Put it in a file that the workers have, and name it as python/FILE.py:FUNCTION."
            )
    async with opened_pool(address, replace(spec, families=list(map(_located, spec.families)))) as pool:
        try:
            players, rows = await pool.insist("outline")
        except (Stopped, WorkerLost) as error:
            raise UsageError(f"{error} Nothing was played.") from error
        stand_ins = [_StandIn(pool, *numbered) for numbered in enumerate(players)]
        yield [_remote_row(pool, number, row, stand_ins) for number, row in enumerate(rows)]


class _StandIn(Player):
    """All that the coordinator needs of a player, which takes no key."""

    def __init__(self, pool: Pool, number: int, outline: PlayerOutline) -> None:
        self.name, self.kind, self.paid = outline.name, outline.kind, outline.paid
        self.max_tokens, self.tariff = outline.max_tokens, outline.tariff
        self.number = number
        self._pool = pool
        self._learnt: Json = {}

    async def preflight(self, paid_call: PaidCall, *, tools: bool) -> Sequence[Check]:
        checks, self._learnt = await self._pool.insist(
            "preflight", self.number, tools, offer=lambda link: {"call": partial(_call, link, paid_call)}
        )
        return list(checks)

    def learnt(self) -> Json:
        return self._learnt

    def join(self, context: PlayerContext) -> NoReturn:
        raise RuntimeError(f"{self.name} plays on the workers.")


@dataclass(frozen=True)
class _RemoteRow(RowPlan):
    pool: Pool
    number: int
    stand_ins: Sequence[_StandIn]
    sent_specimen: Case | None

    @cached_property
    def largest_case(self) -> Case:
        return self.sent_specimen or super().largest_case

    async def generate(self, draw: Draw) -> Case:
        case: Case = await self.pool.insist("generate", self.number, draw)
        return case

    async def play(self, recorder: TrialRecorder, job: TrialJob) -> Transcript:
        async def call(request: Request, player: int, *context: Any) -> Move:
            return await recorder.call(self.stand_ins[player], request, *context)

        def offer(link: RpcConnection) -> Services:
            return {"call": partial(_call, link, call), "add_turn": recorder.add_turn}

        learnt = {player.number: lessons for player in self.stand_ins if (lessons := player.learnt())}
        transcript: Transcript = await self.pool.ask("play", self.number, job, learnt, offer=offer)
        return transcript


async def _call(
    link: RpcConnection,
    paid_call: Callable[..., Awaitable[Move]],
    ticket: int,
    inputs: int,
    outputs: int,
    *context: object,
) -> Move:
    return await paid_call(Request(partial(link.ask, "send", ticket), inputs, outputs), *context)


def _remote_row(pool: Pool, number: int, row: RowOutline, players: Sequence[_StandIn]) -> RowPlan:
    judges = {name: players[judge] for name, judge in row.judges.items()}
    planned = players[row.player], _grader(row.condition), row.settings, row.condition, row.items, judges
    return _RemoteRow(*planned, pool=pool, number=number, stand_ins=players, sent_specimen=row.largest_case)


def _grader(condition: Condition) -> Family:
    """The family unprepared, which is enough to schedule and to grade."""
    if (family := installed_family(condition)) is None:
        raise UsageError(f"The workers have another version of {condition.family}. Give them this one.")
    family.dial, family.design = condition.dial, condition.design
    return family


def _located(family: Named) -> Named:
    """Checked here first, and with a file's full path, since a worker starts in another folder."""
    load_family(family.name)
    name, options = split_spec(family.name)
    return replace(family, name=f"{name}:{options}" if options else name)

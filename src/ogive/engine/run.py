"""Plays a planned study: every player's rows at once, under one spend cap, into one store."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from ogive.core.anomalies import CUT_BY_THE_SERVER
from ogive.core.caveats import Caveat
from ogive.core.errors import Fault, FaultKind, Stopped
from ogive.core.moves import Finish, Move
from ogive.core.player import Player, Request
from ogive.core.settings import Settings
from ogive.core.study_records import Notice, Purpose
from ogive.core.transcripts import Transcript, Turn
from ogive.engine.budget_sharing import BudgetSharing
from ogive.engine.calls.budget import Budget, spent_so_far
from ogive.engine.calls.caller import Caller
from ogive.engine.calls.rate_limiter import RateLimiter
from ogive.engine.case_cache import CaseCache
from ogive.engine.duel.runner import duel_runners
from ogive.engine.edited_cases import update_listings
from ogive.engine.plan import RowPlan, StudyPlan
from ogive.engine.row_runner import RowProgress, RowRunner
from ogive.engine.trial import TrialJob
from ogive.engine.trial_queue import MAX_PLAYS
from ogive.players.outside.player import outside_messages
from ogive.store.database import StoreFailure
from ogive.store.folder import running
from ogive.store.records import RowState, StoredPlan
from ogive.store.writer import StoreWriter

_INTERRUPTED = "Interrupted."
_NOTHING_LEFT = (
    "Nothing is left to play: every row has its trials. To extend the study, raise --trials or add a player."
)
_DUEL_IS_OVER = (
    "Nothing was played: the stored trials already end this duel. "
    "If a player has changed since, give --out a new folder."
)

_log = logging.getLogger(__name__)


@contextmanager
def opened_run(plan: StudyPlan, tell: Callable[[str], None]) -> Iterator["Run"]:
    """A run that holds its folder. `tell` gets the news that a user should not miss."""
    with running(plan.folder, plan.seed or secrets.token_hex(16)) as store:
        yield Run(plan, store, tell)


def record_plan(plan: StudyPlan, store: StoreWriter, tell: Callable[[str], None]) -> None:
    """Store what a run, or an import, asks for."""
    store.begin_run(plan.budget, [(row.condition, _stored_plan(row)) for row in plan.rows])
    for row in plan.rows:
        if row.bank:
            store.add_bank(row.bank)
        if row.player.state or row.family_stamp:
            store.add_row_state(row.player.name, _row_state(row))
    for change in update_listings(store, plan.rows):
        tell(change)


class Run:
    """Plays a study's rows, and records every trial's calls and turns, wherever it is played."""

    def __init__(self, plan: StudyPlan, store: StoreWriter, tell: Callable[[str], None]) -> None:
        spent = spent_so_far(store, {p.name: p.tariff for p in plan.players}, capped=plan.budget is not None)
        record_plan(plan, store, tell)
        self.plan = plan
        functions = {player.name for player in plan.players if player.kind == "function"}
        self.budget = Budget(store, plan.budget, spent, functions)
        self._store = store
        self._tell = tell
        self._interrupted = False
        self._warned_of_cuts: set[Player] = set()
        self._callers: dict[Player, Caller] = {}
        self._preflights: dict[tuple[Player, bool], asyncio.Task[None]] = {}
        cases = CaseCache(store)
        if plan.duels:
            self._rows = duel_runners(plan, store, cases)
        else:
            self._rows = [RowRunner(row, store, cases) for row in plan.rows]
        # A duel keeps its own sides level.
        self._sharing = BudgetSharing([] if plan.duels else self._rows, self.budget, plan.budget)

    def progress(self) -> Iterator[RowProgress]:
        return (row.progress() for row in self._rows)

    def stops(self) -> list[str]:
        """Why the study is unfinished: one line for each player and reason."""
        unfinished = (row for row in self._rows if row.stopped and row.queue.remaining)
        return list(dict.fromkeys(f"{row.plan.player.row_name}: {row.stopped}" for row in unfinished))

    def wind_down(self) -> None:
        """Start nothing more, and let the calls in flight finish."""
        self._interrupted = True
        self.budget.close(_INTERRUPTED)
        for row in self._rows:
            row.stop(_INTERRUPTED)
        self._sharing.wake()
        for caller in self._callers.values():
            caller.limiter.close(_INTERRUPTED)

    async def play(self) -> None:
        """Raises StoreFailure if the store cannot be written. Any other stop is in `stops`."""
        if not any(row.queue.remaining for row in self._rows):
            self._tell(_DUEL_IS_OVER if self.plan.duels else _NOTHING_LEFT)
        with outside_messages(self.plan.folder, self.plan.players, self._tell) as mailbox:
            with self._store.grouping_commits():
                await self._play_all()
            if mailbox and not self._interrupted:
                mailbox.end_run()

    async def _play_all(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for player in dict.fromkeys(row.plan.player for row in self._rows):
                    rows = [r for r in self._rows if r.plan.player is player and r.queue.remaining]
                    if rows:
                        group.create_task(self._play_player(rows))
        except ExceptionGroup as failures:  # Before Python 3.11.4, except* would wrap it up again.
            raise _first(failures) from None

    async def call(
        self, player: Player, request: Request, purpose: Purpose, trial: int | None = None, turn: int = 0
    ) -> Move:
        move = await self._callers[player].call(self.budget, request, purpose, trial, turn)
        _log.debug(
            "Trial %s, turn %s: %s replied (%s). %s", trial, turn, player.row_name, move.finish, move.usage
        )
        if move.finish is Finish.TRUNCATED and player not in self._warned_of_cuts:
            self._warned_of_cuts.add(player)
            self._tell(f"Warning about {player.row_name}: {_cut_warning(move, request, purpose)}")
        return move

    async def add_turn(self, trial: int, number: int, turn: Turn) -> None:
        self._store.add_turn(trial, number, turn)
        await self._store.committed()

    async def _play_player(self, rows: Sequence[RowRunner]) -> None:
        player, settings = rows[0].plan.player, rows[0].plan.settings
        try:
            tools = player.paid and await asyncio.to_thread(_need_tools, [row.plan for row in rows])
            await self._passed_preflight(self._caller(player, settings), tools)
            for judge in dict.fromkeys(judge for row in rows for judge in row.plan.judges.values()):
                await self._passed_preflight(self._caller(judge, settings), tools=False)
        except StoreFailure:
            raise
        except Exception as error:
            for row in rows:
                row.fail(error)
        in_flight_limit = asyncio.Semaphore(settings.concurrency)
        async with asyncio.TaskGroup() as group:
            for row in rows:
                group.create_task(self._play_row(row, in_flight_limit))
        for reason_given in dict.fromkeys(row.stopped for row in rows if row.queue.remaining):
            self._store.add_notice(Notice(player.row_name, Caveat("stopped", reason_given or "")))

    async def _play_row(self, row: RowRunner, players_limit: asyncio.Semaphore) -> None:
        try:
            await row.play(self._sharing.limit_for(row, players_limit), partial(self._play_trial, row))
        finally:
            self._sharing.leave(row)
        if unmeasured := row.unmeasured:
            name, family = row.plan.player.row_name, row.plan.condition.family
            self._store.add_unmeasured(name, replace(unmeasured, text=f"On {family}: {unmeasured.text}"))
            self._tell(f"Warning about {name} on {family}: {unmeasured.text}")

    async def _play_trial(self, row: RowRunner, job: TrialJob) -> Transcript:
        _log.debug(
            "Trial %s begins: %s on %s.", job.trial, row.plan.player.row_name, row.plan.condition.family
        )
        try:
            return await row.plan.play(self, job)
        finally:
            self._sharing.add_trial(row, self.budget.pop_cost(job.trial))

    def _caller(self, player: Player, settings: Settings) -> Caller:
        if player not in self._callers:
            self._callers[player] = Caller(player, RateLimiter(settings.concurrency), settings.retries)
        return self._callers[player]

    async def _passed_preflight(self, caller: Caller, tools: bool) -> None:
        """Wait for a player's preflight, which rows that share a judge also share."""
        key = caller.player, tools
        if key not in self._preflights:
            self._preflights[key] = asyncio.create_task(self._preflight(caller, tools))
        await self._preflights[key]

    async def _preflight(self, caller: Caller, tools: bool) -> None:
        player = caller.player
        checks = await player.preflight(partial(self._probe, caller), tools=tools)
        for check in checks:
            if check.status == "failed":
                raise Stopped(f"The preflight failed at {check.name}: {check.detail}")
            if isinstance(check.finding, Caveat):
                self._store.add_notice(Notice(player.row_name, check.finding))
                self._tell(f"Warning about {player.row_name}: {check.detail}")

    async def _probe(self, caller: Caller, request: Request) -> Move:
        """A server that answers with errors gets as many chances as it would for a trial."""
        for _ in range(MAX_PLAYS - 1):
            try:
                return await caller.call(self.budget, request, "preflight")
            except Fault as fault:
                unreachable = fault.free and not fault.raw  # Most likely a wrong address.
                if unreachable or fault.kind not in (FaultKind.TRANSIENT, FaultKind.THROTTLED):
                    raise
                self._tell(f"Trying the preflight of {caller.player.row_name} again: {fault}")
        return await caller.call(self.budget, request, "preflight")


def _cut_warning(move: Move, request: Request, purpose: Purpose) -> str:
    """Said at the first reply that is cut, while little has been spent."""
    for anomaly in move.anomalies:
        if anomaly in CUT_BY_THE_SERVER:
            return anomaly
    if not request.max_output_tokens:
        return "A reply was cut at the player's own token cap, and such replies fail. Raise that cap."
    cut = f"A reply was cut at the cap of {request.max_output_tokens:,} tokens"
    if purpose == "consult":
        return f"{cut}. Raise max-tokens in this judge's table in the study file."
    return (
        f"{cut}, and such replies fail. Unless that is the cap you mean to measure, stop now and "
        "raise --max-tokens, which starts a new row."
    )


def _stored_plan(row: RowPlan) -> StoredPlan:
    # The address is left to the condition, which holds it without any password.
    settings = row.settings.changed()
    settings.pop("base_url", None)
    player = row.player
    return StoredPlan(
        settings,
        player.tariff.describe() if player.tariff else None,
        version("ogive"),
        row_name=player.row_name if player.qualifiers else None,
        grid=row.settings.grid,
        meta=row.settings.meta or None,
    )


def _row_state(row: RowPlan) -> RowState:
    hashes = row.player.state.hashes if row.player.state else None
    return RowState(row.condition.id, hashes, row.family_stamp, row.condition.design.guess)


def _need_tools(rows: Sequence[RowPlan]) -> bool:
    return any(row.offers_tools for row in rows)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

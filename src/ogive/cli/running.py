"""A run at the terminal: asking first, showing progress, stopping on Ctrl-C, and printing the card."""

import asyncio
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import typer
from rich.console import Console

from ogive.analysis.card import CardData, build_card
from ogive.analysis.decisions import overall_verdict
from ogive.analysis.study import load_study
from ogive.cli.interpreter import existing_objects_frozen
from ogive.cli.output import Status, print_json, tell
from ogive.core.headers import shell_command
from ogive.core.number_format import dollars_text
from ogive.core.text import counted
from ogive.engine.cost_forecast import forecast
from ogive.engine.launch import planned
from ogive.engine.plan import StudyPlan
from ogive.engine.row_runner import RowProgress
from ogive.engine.run import Run, opened_run
from ogive.engine.run_log import RunLog, run_log
from ogive.engine.study_spec import StudySpec
from ogive.providers.endpoint import without_secrets
from ogive.report.card_files import refresh_cards
from ogive.report.cost_forecast import forecast_text
from ogive.report.json import card_json
from ogive.report.progress import progress_display
from ogive.report.terminal import print_card
from ogive.store.database import StoreFailure

# With nobody at a terminal to press Ctrl-C again, calls in flight get this long to finish.
_GRACE_SECONDS = 3.0
_ADDRESS = re.compile(r"([\w-]+=)*\s*\w+://\S*\s*")


def measure(spec: StudySpec, *, json: bool, ask: bool = False, dry_run: bool = False) -> None:
    try:
        with run_log(spec) as log:
            status = asyncio.run(_dry_run(spec, json) if dry_run else _run(spec, ask, log))
    except StoreFailure as failure:
        tell(f"Stopped: {failure}\nTo resume, run the same command: {_command()}")
        raise typer.Exit(Status.STOPPED) from None
    if not dry_run and status is not Status.INTERRUPTED:
        card = _print_card(spec.folder, json)
        verdict = overall_verdict(card.decisions)
        if spec.opponent and verdict:
            status = Status.CHECK_FAILED if verdict == "worse" else Status.DONE
        elif spec.opponent and status is Status.DONE:
            tell("The duel ended with no verdict.")
            raise typer.Exit(Status.STOPPED)
    if status in (Status.STOPPED, Status.INTERRUPTED):
        tell(f"Every reply so far is stored in {spec.folder}. To resume, run the same command: {_command()}")
    raise typer.Exit(status)


async def _dry_run(spec: StudySpec, json: bool) -> Status:
    async with planned(replace(spec, dry_run=True)) as plan:
        expected = forecast(plan)
    if json:
        print_json(expected)
    else:
        print(forecast_text(expected))
    return Status.DONE


async def _run(spec: StudySpec, ask: bool, log: RunLog) -> Status:
    def tell_and_log(message: str) -> None:
        log.note(message)
        tell(log.redact(message))

    async with planned(spec) as plan:
        if ask and plan.budget is None and sys.stdin.isatty() and sys.stderr.isatty():
            _confirm(plan)
        with opened_run(plan, tell_and_log) as run, existing_objects_frozen():
            log.open()
            watcher = asyncio.create_task(_watch(run))
            try:
                interrupted = await _play_until_interrupted(run)
            finally:
                watcher.cancel()
                await asyncio.wait([watcher])
    if interrupted:
        log.note("Interrupted.")
    else:
        for reason in run.stops():
            tell_and_log(f"Stopped {reason}")
    if log.has_tracebacks:
        tell(log.pointer())
    if interrupted:
        return Status.INTERRUPTED
    return Status.STOPPED if run.stops() else Status.DONE


def _confirm(plan: StudyPlan) -> None:
    if not any(player.tariff for player in plan.players):
        return
    expected = forecast(plan)
    if expected.worst_case_usd == 0:
        return
    tell(forecast_text(expected))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        agreed = typer.confirm("There is no --budget. Go on?", err=True)
    except typer.Abort:
        tell("\nNothing was spent.")
        raise typer.Exit(Status.INTERRUPTED) from None
    if not agreed:
        tell("Nothing was spent.")
        raise typer.Exit(Status.DONE)


async def _watch(run: Run) -> None:
    display = progress_display()
    priced = all(player.tariff or player.kind == "baseline" for player in run.plan.players)

    def show(rows: Sequence[RowProgress]) -> None:
        stated = run.budget.costs_known and run.budget.spent > 0  # As by a function player.
        display.show(rows, run.budget.spent if priced or stated else None, run.plan.budget)

    try:
        while True:
            # A row's progress may take a fit, so the loop gets a turn after each.
            show([await asyncio.sleep(0, row) for row in run.progress()])
            await asyncio.sleep(display.seconds_between)
    finally:
        show(list(run.progress()))
        display.close()


async def _play_until_interrupted(run: Run) -> bool:
    """The first signal lets the paid calls in flight finish, and a second drops them."""
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[int]()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda got, _: loop.call_soon_threadsafe(signals.put_nowait, got))
    playing, signalled = asyncio.create_task(run.play()), asyncio.create_task(signals.get())
    await asyncio.wait([playing, signalled], return_when=asyncio.FIRST_COMPLETED)
    interrupted = signalled.done()
    signalled.cancel()  # A task that is left waiting is reported when it is collected.
    if interrupted:
        run.wind_down()
        attended = signalled.result() == signal.SIGINT and sys.stdin.isatty() and sys.stderr.isatty()
        in_flight = run.budget.calls_in_flight
        if in_flight:
            reserved = f", worth up to {dollars_text(run.budget.reserved)}" if run.budget.reserved else ""
            tell(f"Waiting for {counted(in_flight, 'call')} in flight{reserved}. Ctrl-C again drops them.")
        endings = [asyncio.create_task(run.budget.drained()), asyncio.create_task(signals.get())]
        await asyncio.wait(
            endings, timeout=None if attended else _GRACE_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        for ending in endings:
            ending.cancel()
        # A moment for the replies that have just come to be graded.
        await asyncio.wait([playing], timeout=0.2)
        playing.cancel()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(asyncio.CancelledError):
        await playing
    return interrupted


def _print_card(folder: Path, json: bool) -> CardData:
    card = build_card([load_study(folder)])
    if json:
        print_json(card_json(card))
    else:
        print_card(card, Console())
    for note in refresh_cards(folder, card):
        tell(note.text)
    return card


def _command() -> str:
    """As it was typed, less the values of headers, and whatever in an address could be a secret."""
    words = [without_secrets(word) if _ADDRESS.fullmatch(word) else word for word in sys.argv[1:]]
    return shell_command(["ogive", *words])

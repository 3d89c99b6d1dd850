"""Keeps the live page up to date: only when a reader asks, and on a bounded share of one core."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ogive.analysis.activity import activity_of
from ogive.analysis.card import build_card
from ogive.analysis.study import read_study, with_distinct_labels
from ogive.core.errors import Stopped, UsageError
from ogive.report.live.page import live_html, waiting_html
from ogive.store.watching import Mirror, is_running

_CPU_SHARE = 0.1
_BURST_SECONDS = 3.0  # Of CPU, saved up while idle, so that a short run is followed closely.
_MIN_INTERVAL_SECONDS = 0.5

_log = logging.getLogger(__name__)


class CpuAllowance:
    """CPU time that accrues at a share of the clock's, up to a limit."""

    def __init__(self, now: float) -> None:
        self._seconds, self._counted_at = _BURST_SECONDS, now

    def left(self, now: float) -> float:
        return min(self._seconds + (now - self._counted_at) * _CPU_SHARE, _BURST_SECONDS)

    def spend(self, seconds: float, now: float) -> None:
        self._seconds, self._counted_at = self.left(now) - seconds, now


class Page(NamedTuple):
    version: int
    html: bytes


class LiveCard:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.page = Page(0, waiting_html(folder, 0).encode())
        self.problem = ""  # Why the last reading failed, if it did.
        self.read_at = 0.0  # When the page was last known to be up to date.
        self._mirror = Mirror(folder)
        self._running = False
        self._allowance = CpuAllowance(time.monotonic())
        self._began = -_MIN_INTERVAL_SECONDS
        self._thread = ThreadPoolExecutor(1)
        self._updating: asyncio.Future[None] | None = None

    async def update(self, wait_seconds: float | None) -> None:
        """Begin an update if one is due, and wait that long for the one that is under way."""
        now = time.monotonic()
        idle = self._updating is None or self._updating.done()
        if idle and now - self._began >= _MIN_INTERVAL_SECONDS and self._allowance.left(now) > 0:
            self._began = now
            self._updating = asyncio.get_running_loop().run_in_executor(self._thread, self._update)
        if self._updating:
            await asyncio.wait([self._updating], timeout=wait_seconds)

    def _update(self) -> None:
        began, read_at = time.process_time(), time.time()
        try:
            self._build_if_changed()
        except (UsageError, Stopped, OSError) as error:
            self.problem = str(error)
        except Exception as error:  # As from a plugin, which a later reading may get past.
            problem = f"The card could not be built ({error!r}). Try `ogive report {self.folder}`."
            if problem != self.problem:
                _log.warning("%s", problem)
            self.problem = problem
        else:
            self.problem, self.read_at = "", read_at
        self._allowance.spend(time.process_time() - began, time.monotonic())

    def _build_if_changed(self) -> None:
        # Asked first, so that a page which says that the run is over holds all that it wrote.
        running = is_running(self.folder)
        if not (self._mirror.catch_up() or running != self._running or self.problem):
            return
        store, version = self._mirror.store, self.page.version + 1
        if store is None:
            html = waiting_html(self.folder, version)
        else:
            card = build_card(with_distinct_labels([read_study(store, self.folder)]))
            html = live_html(card, activity_of(card, store), running=running, version=version)
        self.page, self._running = Page(version, html.encode()), running

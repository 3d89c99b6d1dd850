"""Calls a user's function away from the run's event loop, so that a call which hangs can be left behind.

Python cannot kill a thread. Every thread here is a daemon, and none counts against a limit.
"""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, ClassVar

_BLOCKED_SECONDS = 0.5  # An event loop that does not turn in this time is taken to be blocked.

CALLERS_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("callers_loop", default=None)
"""Where async functions run, if a caller awaits the study: its clients and locks belong to that loop."""


@dataclass(frozen=True)
class Result:
    """How a call ended. An error is a value here, since a future mishandles some, such as StopIteration."""

    value: object = None
    error: BaseException | None = None
    timed_out: bool = False


class FunctionRunner:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._shares_loop = True

    async def call(self, argument: object, seconds: float | None) -> tuple[Result, float]:
        """The result, and the seconds that were lost because another call had blocked this one."""
        began = time.monotonic()
        result = await self._attempt(argument, seconds)
        if result:
            return result, 0.0
        self._shares_loop = False
        lost = time.monotonic() - began
        return await self._attempt(argument, seconds) or Result(timed_out=True), lost

    async def _attempt(self, argument: object, seconds: float | None) -> Result | None:
        """None if the time ran out while another call blocked the event loop."""
        deadline = None if seconds is None else time.monotonic() + seconds
        result = await _until(deadline, _THREADS.submit(_called, self._function, argument))
        if not inspect.isawaitable(result.value):
            return result
        if not self._shares_loop:
            return await _until(deadline, _THREADS.submit(_on_own_loop, result.value, deadline))
        shared, awaitable = _SharedLoop.current(), result.value
        result = await _until(deadline, shared.submit(awaitable))
        if result.timed_out and await shared.blocked_by_other_than(awaitable):
            return None
        return result


class _DaemonThreads(ThreadPoolExecutor):
    """As many threads as there are calls. Its base class would wait for them when the process exits."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="ogive-function", daemon=True).start()
        self._jobs.put((future, partial(fn, *args, **kwargs)))
        return future

    def _work(self) -> None:
        while True:
            future, job = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)
            self._idle.release()


_THREADS = _DaemonThreads()


class _SharedLoop:
    """The one event loop of all async functions, since their clients and locks belong to one loop."""

    _current: "_SharedLoop | None" = None
    _lock = threading.Lock()
    _awaited_by: ClassVar[dict[object, Awaitable[object]]] = {}  # By task.

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop

    @classmethod
    def current(cls) -> "_SharedLoop":
        callers = CALLERS_LOOP.get()
        if callers:
            return cls(callers)
        with cls._lock:
            if cls._current is None:
                loop = _new_loop()
                threading.Thread(target=loop.run_forever, name="ogive-functions", daemon=True).start()
                cls._current = cls(loop)
            return cls._current

    def submit(self, awaitable: Awaitable[object]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(self._run(awaitable), self._loop)

    async def blocked_by_other_than(self, awaitable: Awaitable[object]) -> bool:
        """Whether another call holds the loop. A blocked loop is given no more calls."""
        turned = threading.Event()
        self._loop.call_soon_threadsafe(turned.set)
        running = self._awaited_by.get(asyncio.current_task(self._loop))
        if await asyncio.wrap_future(_THREADS.submit(turned.wait, _BLOCKED_SECONDS)):
            return False
        with self._lock:
            if _SharedLoop._current is self:
                _SharedLoop._current = None
        return running is not None and running is not awaitable

    async def _run(self, awaitable: Awaitable[object]) -> Result:
        task = asyncio.current_task()
        self._awaited_by[task] = awaitable
        try:
            return await _awaited(awaitable)
        finally:
            del self._awaited_by[task]


def _forget_threads() -> None:
    """A forked process, such as a trainer's worker, has none of its parent's threads."""
    global _THREADS
    _THREADS, _SharedLoop._current = _DaemonThreads(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_THREADS)  # For a function that hangs inside `asyncio.to_thread`.
    return loop


def _on_own_loop(awaitable: Awaitable[object], deadline: float | None) -> Result:
    loop = _new_loop()
    try:
        task = loop.create_task(_awaited(awaitable))
        if deadline is not None:
            loop.call_later(deadline - time.monotonic() + _BLOCKED_SECONDS, task.cancel)
        return loop.run_until_complete(task)
    finally:
        loop.close()


async def _until(deadline: float | None, future: Future[Result]) -> Result:
    waiting = asyncio.wrap_future(future)
    try:
        while not waiting.done():
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                return Result(timed_out=True)
            await asyncio.wait([waiting], timeout=left)
        return waiting.result()
    finally:
        waiting.cancel()


def _called(function: Callable[..., Any], argument: object) -> Result:
    try:
        return Result(function(argument))
    except BaseException as error:
        return Result(error=error)


async def _awaited(awaitable: Awaitable[object]) -> Result:
    try:
        return Result(await awaitable)
    except BaseException as error:
        return Result(error=error)

"""The one bridge from blocking callers to the async engine."""

import asyncio
import signal
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, Self, TypeVar

_Result = TypeVar("_Result")
_SECONDS_BETWEEN_CHECKS = 0.1


class LoopThread:
    """An event loop in a thread of its own, so that it works where one is running already."""

    def __init__(self) -> None:
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

        async def serve() -> None:
            closing = asyncio.Event()
            started.set_result((asyncio.get_running_loop(), closing))
            await closing.wait()

        self._thread = threading.Thread(target=lambda: asyncio.run(serve()), name="ogive", daemon=True)
        self._thread.start()
        self._loop, self._closing = started.result()

    def wait(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        with _interruptible():
            future = self.submit(work)
            # A wait with no end misses a Ctrl-C that comes as it begins, or that another thread receives.
            while not future.done():
                wait([future], timeout=_SECONDS_BETWEEN_CHECKS)
            return future.result()

    def submit(self, work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        """Cancel whatever still runs, as after Ctrl-C, and wait until it has cleaned up."""
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@contextmanager
def _interruptible() -> Iterator[None]:
    """`asyncio.run` and notebooks leave Ctrl-C to their event loop, which cannot act while we block it."""
    blocks_main_loop = in_event_loop() and threading.current_thread() is threading.main_thread()
    handler = signal.getsignal(signal.SIGINT) if blocks_main_loop else None
    if not callable(handler):
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)

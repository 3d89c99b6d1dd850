"""Calls in both directions between the coordinator and one task, over anything that carries bytes."""

import asyncio
import pickle
import traceback
from collections.abc import Awaitable, Callable, Mapping
from itertools import count
from typing import Any, NoReturn, TypeAlias

import cloudpickle

from ogive.core.errors import Fault, Stopped, UsageError
from ogive.core.exits import exits_as_errors

Services: TypeAlias = Mapping[str, Callable[..., Awaitable[Any]]]


class RpcConnection:
    """One end of a connection. The caller gets what a service returns or raises, and can cancel it."""

    def __init__(self) -> None:
        self.services: Services = {}
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._numbers = count()
        self._asked: dict[int, asyncio.Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}

    async def ask(self, service: str, *arguments: object) -> Any:
        number = next(self._numbers)
        self._post("ask", number, (service, arguments))
        answer = self._asked[number] = asyncio.get_running_loop().create_future()
        try:
            return await answer
        except asyncio.CancelledError:
            self._post("cancel", number)
            raise
        finally:
            del self._asked[number]

    async def send_forever(self, put: Callable[[bytes], Awaitable[object]]) -> NoReturn:
        """Send this end's messages, in order."""
        while True:
            await put(await self._outbox.get())

    def receive(self, message: bytes) -> None:
        kind, number, content = pickle.loads(message)
        if kind == "ask":
            self._serving[number] = asyncio.create_task(self._serve(number, *content))
            self._serving[number].add_done_callback(lambda _: self._serving.pop(number))
        elif kind == "cancel":
            if number in self._serving:
                self._serving[number].cancel()
        elif number in self._asked and not self._asked[number].done():
            if kind == "return":
                self._asked[number].set_result(content)
            else:
                self._asked[number].set_exception(content)

    async def close(self) -> None:
        """End the services that still run, and wait until they have cleaned up."""
        await cancel_all(*self._serving.values())

    async def _serve(self, number: int, service: str, arguments: tuple[object, ...]) -> None:
        try:
            with exits_as_errors():
                self._post("return", number, await self.services[service](*arguments))
        except Exception as error:
            self._post("raise", number, _sendable(error))

    def _post(self, kind: str, number: int, content: object = None) -> None:
        self._outbox.put_nowait(cloudpickle.dumps((kind, number, content)))


async def cancel_all(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def first_of(*works: Awaitable[Any]) -> Any:
    """The outcome of whichever ends first, or in a tie of the one named first. The rest are cancelled."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task.done()).result()
    finally:
        await cancel_all(*tasks)


def _sendable(error: Exception) -> Exception:
    """An error that is safe to send. Others than ours may hold a key, so only their text is kept."""
    if isinstance(error, Fault | Stopped | UsageError):
        return error
    sendable = RuntimeError(f"{type(error).__name__}: {error}")
    # For the coordinator's log. Frames show source lines, and no values.
    frames = traceback.format_tb(error.__traceback__)
    if error.__cause__:
        frames += traceback.format_tb(error.__cause__.__traceback__)
    sendable.add_note(f"At the other end of the connection:\n{''.join(frames)}")
    return sendable

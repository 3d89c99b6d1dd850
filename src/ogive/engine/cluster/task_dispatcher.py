"""The coordinator's side of Dask tasks: each is claimed once, and is ignored once it is over."""

import asyncio
import secrets
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from typing import Any, NoReturn

from distributed import KilledWorker

from ogive.core.errors import Stopped
from ogive.engine.cluster.queues import Envelope, opened_queue, task_key
from ogive.engine.cluster.rpc import RpcConnection, cancel_all, first_of
from ogive.engine.cluster.worker_task import serve
from ogive.engine.trial import WorkerLost


class Unclaimed(WorkerLost):
    """No worker had begun, so nothing was done."""


class _Task:
    def __init__(self, workers: Collection[str], rpc: RpcConnection) -> None:
        self.workers = set(workers)  # Those that may claim it, and then the one that did.
        self.rpc = rpc
        self.mailbox: str | None = None
        self.claimed = asyncio.Event()
        self.abandoned = asyncio.Event()

    def loss(self) -> WorkerLost:
        if self.mailbox is None:
            return Unclaimed("A worker left before it began.")
        return WorkerLost(f"The worker {min(self.workers)} was lost.")


class TaskDispatcher:
    def __init__(self, client: Any) -> None:
        self.inbox = f"ogive-{secrets.token_hex(8)}"
        self._client = client
        self._numbers = count()
        self._live: dict[str, _Task] = {}
        self._disconnecting: set[asyncio.Task[None]] = set()

    async def ask(
        self, workers: Collection[str], rpc: RpcConnection, service: str, *arguments: object
    ) -> Any:
        """Call a service on one of `workers`. Once this ends, the task's messages have no effect."""
        number = next(self._numbers)
        key = task_key(self.inbox, number)
        future = self._client.submit(serve, self.inbox, number, key=key, workers=sorted(workers))
        task = self._live[key] = _Task(workers, rpc)
        try:
            return await first_of(
                rpc.ask(service, *arguments),
                self._send_messages(task),
                _abandoned(task),
                _ended(task, future),
            )
        finally:
            del self._live[key]
            future.release()
            if task.mailbox:
                self._disconnect(task.mailbox)
            await rpc.close()

    async def listen(self) -> NoReturn:
        try:
            async with opened_queue(self._client, self.inbox) as inbox:
                while True:
                    for envelope in await inbox.get(batch=True) or [await inbox.get()]:
                        self._deliver(Envelope(*envelope))
        finally:
            await cancel_all(*self._disconnecting)

    def abandon_lost(self, present: Collection[str]) -> None:
        """Abandon the tasks whose workers have all left."""
        for task in self._live.values():
            if task.workers.isdisjoint(present):
                task.abandoned.set()

    def _deliver(self, envelope: Envelope) -> None:
        task = self._live.get(envelope.task)
        if envelope.message is not None:
            if task and task.mailbox == envelope.mailbox:
                task.rpc.receive(envelope.message)
        elif task and task.mailbox is None and envelope.worker in task.workers:
            task.mailbox, task.workers = envelope.mailbox, {envelope.worker}
            task.claimed.set()
        else:
            self._disconnect(envelope.mailbox)

    async def _send_messages(self, task: _Task) -> None:
        await task.claimed.wait()
        async with opened_queue(self._client, str(task.mailbox)) as mailbox:
            await task.rpc.send_forever(mailbox.put)

    def _disconnect(self, name: str) -> None:
        async def send_none() -> None:
            with suppress(OSError):
                async with opened_queue(self._client, name) as mailbox:
                    await mailbox.put(None)

        sending = asyncio.create_task(send_none())
        self._disconnecting.add(sending)
        sending.add_done_callback(self._disconnecting.discard)


async def _abandoned(task: _Task) -> NoReturn:
    await task.abandoned.wait()
    raise task.loss()


async def _ended(task: _Task, future: Any) -> NoReturn:
    """Raise when a task ends by itself. One that holds its claim waits to be disconnected."""
    try:
        await future
    except (KilledWorker, OSError):
        pass
    except Exception as error:
        raise Stopped(f"Dask could not run a task: {type(error).__name__}: {error}") from error
    raise task.loss()

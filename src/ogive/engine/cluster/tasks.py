"""The coordinator's side of Dask tasks: each is claimed once, and is heard only until it is over."""

import asyncio
import secrets
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from typing import Any, NoReturn

from distributed import KilledWorker

from ogive.core.errors import Stopped
from ogive.engine.cluster.queues import Letter, opened_queue, task_key
from ogive.engine.cluster.rpc import RpcConnection, cancel_all, first_of
from ogive.engine.cluster.worker import serve
from ogive.engine.trial import WorkerLost


class Unclaimed(WorkerLost):
    """No worker had begun, so nothing was done."""


class _Task:
    def __init__(self, workers: Collection[str], link: RpcConnection) -> None:
        self.workers = set(workers)  # Those that may claim it, and then the one that did.
        self.link = link
        self.mailbox: str | None = None
        self.claimed = asyncio.Event()
        self.abandoned = asyncio.Event()

    def loss(self) -> WorkerLost:
        if self.mailbox is None:
            return Unclaimed("A worker left before it began.")
        return WorkerLost(f"The worker {min(self.workers)} was lost.")


class Tasks:
    def __init__(self, client: Any) -> None:
        self.inbox = f"ogive-{secrets.token_hex(8)}"
        self._client = client
        self._numbers = count()
        self._live: dict[str, _Task] = {}
        self._farewells: set[asyncio.Task[None]] = set()

    async def ask(
        self, workers: Collection[str], link: RpcConnection, service: str, *arguments: object
    ) -> Any:
        """Have one of `workers` answer. Once this ends, nothing that the task says has any effect."""
        number = next(self._numbers)
        key = task_key(self.inbox, number)
        future = self._client.submit(serve, self.inbox, number, key=key, workers=sorted(workers))
        task = self._live[key] = _Task(workers, link)
        try:
            return await first_of(
                link.ask(service, *arguments), self._carry(task), _abandoned(task), _ended(task, future)
            )
        finally:
            del self._live[key]
            future.release()
            if task.mailbox:
                self._hang_up(task.mailbox)
            await link.close()

    async def listen(self) -> NoReturn:
        try:
            async with opened_queue(self._client, self.inbox) as inbox:
                while True:
                    for letter in await inbox.get(batch=True) or [await inbox.get()]:
                        self._deliver(Letter(*letter))
        finally:
            await cancel_all(*self._farewells)

    def keep_to(self, present: Collection[str]) -> None:
        """Abandon the tasks whose workers have all left."""
        for task in self._live.values():
            if task.workers.isdisjoint(present):
                task.abandoned.set()

    def _deliver(self, letter: Letter) -> None:
        task = self._live.get(letter.task)
        if letter.message is not None:
            if task and task.mailbox == letter.mailbox:
                task.link.receive(letter.message)
        elif task and task.mailbox is None and letter.worker in task.workers:
            task.mailbox, task.workers = letter.mailbox, {letter.worker}
            task.claimed.set()
        else:
            self._hang_up(letter.mailbox)

    async def _carry(self, task: _Task) -> None:
        await task.claimed.wait()
        async with opened_queue(self._client, str(task.mailbox)) as mailbox:
            await task.link.carry(mailbox.put)

    def _hang_up(self, name: str) -> None:
        async def say() -> None:
            with suppress(OSError):
                async with opened_queue(self._client, name) as mailbox:
                    await mailbox.put(None)

        farewell = asyncio.create_task(say())
        self._farewells.add(farewell)
        farewell.add_done_callback(self._farewells.discard)


async def _abandoned(task: _Task) -> NoReturn:
    await task.abandoned.wait()
    raise task.loss()


async def _ended(task: _Task, future: Any) -> NoReturn:
    """A task with a claim waits to be hung up on, so one that ends by itself has lost it, or failed."""
    try:
        await future
    except (KilledWorker, OSError):
        pass
    except Exception as error:
        raise Stopped(f"Dask could not run a task: {type(error).__name__}: {error}") from error
    raise task.loss()

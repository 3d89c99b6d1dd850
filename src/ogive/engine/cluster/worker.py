"""The one task that Dask runs. It does nothing until the coordinator has granted its claim."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

from distributed import get_client, get_worker

from ogive.engine.cluster.queues import Letter, opened_queue, task_key
from ogive.engine.cluster.rpc import RpcConnection, first_of
from ogive.engine.cluster.worker_services import WorkerServices

_SECONDS_BETWEEN_LOOKS = 0.25


async def serve(inbox_name: str, number: int) -> None:
    worker, client = get_worker(), await get_client()
    key, name = task_key(inbox_name, number), f"ogive-{secrets.token_hex(8)}"
    link = RpcConnection()
    link.services = WorkerServices(link).by_name()
    async with opened_queue(client, inbox_name) as inbox, opened_queue(client, name) as mailbox:

        async def post(message: bytes | None) -> None:
            await inbox.put(tuple(Letter(key, name, worker.address, message)))

        try:
            await post(None)
            await first_of(_listen(mailbox, link), link.carry(post), _unwanted(worker, key))
        finally:
            await link.close()
        with suppress(OSError):
            await mailbox.put(None)  # The scheduler goes on waiting for a read that was cancelled.


async def _listen(mailbox: Any, link: RpcConnection) -> None:
    while (message := await mailbox.get()) is not None:
        link.receive(message)


async def _unwanted(worker: Any, key: str) -> None:
    """When a coordinator dies, Dask marks its tasks as cancelled, but lets them run on."""
    while (task := worker.state.tasks.get(key)) and task.state == "executing":
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

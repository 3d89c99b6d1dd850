"""The one task that Dask runs. It does nothing until the coordinator has granted its claim."""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

from distributed import get_client, get_worker

from ogive.engine.cluster.queues import Envelope, opened_queue, task_key
from ogive.engine.cluster.rpc import RpcConnection, first_of
from ogive.engine.cluster.worker_services import WorkerServices

_POLL_SECONDS = 0.25


async def serve(inbox_name: str, number: int) -> None:
    worker, client = get_worker(), await get_client()
    key, name = task_key(inbox_name, number), f"ogive-{secrets.token_hex(8)}"
    rpc = RpcConnection()
    rpc.services = WorkerServices(rpc).by_name()
    async with opened_queue(client, inbox_name) as inbox, opened_queue(client, name) as mailbox:

        async def post(message: bytes | None) -> None:
            await inbox.put(tuple(Envelope(key, name, worker.address, message)))

        try:
            await post(None)
            await first_of(_listen(mailbox, rpc), rpc.send_forever(post), _until_cancelled(worker, key))
        finally:
            await rpc.close()
        with suppress(OSError):
            await mailbox.put(None)  # The scheduler goes on waiting for a read that was cancelled.


async def _listen(mailbox: Any, rpc: RpcConnection) -> None:
    while (message := await mailbox.get()) is not None:
        rpc.receive(message)


async def _until_cancelled(worker: Any, key: str) -> None:
    """Return once the task is cancelled. When a coordinator dies, Dask marks its tasks but lets them run."""
    while key in worker.state.tasks and worker.state.tasks[key].state == "executing":
        await asyncio.sleep(_POLL_SECONDS)

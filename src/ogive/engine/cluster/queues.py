"""How a task and its coordinator find each other: by Dask's queues, so neither has to listen on a port."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from distributed import Queue


class Envelope(NamedTuple):
    """A message from a task to the coordinator. The answers are RPC messages, and None to disconnect."""

    task: str  # Dask's key.
    mailbox: str  # Each execution has its own, so that two of one task are told apart.
    worker: str
    message: bytes | None  # None claims the task.


def task_key(inbox: str, number: int) -> str:
    return f"{inbox}-{number}"


@asynccontextmanager
async def opened_queue(client: Any, name: str) -> AsyncIterator[Any]:
    """A named Dask queue, which the scheduler keeps for as long as anyone has it open."""
    queue = Queue(name, client)
    await queue._started  # Awaiting the queue itself opens it again, and `close` undoes only one opening.
    try:
        yield queue
    finally:
        queue.close()

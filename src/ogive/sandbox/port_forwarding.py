"""Forwards connections made inside a sandbox to their handlers outside."""

import asyncio
import contextlib
import logging
import socket

from ogive.core.errors import Fault
from ogive.sandbox.channel import Channel, SandboxLost
from ogive.sandbox.spec import Service

_log = logging.getLogger(__name__)


async def serve(channel: Channel, name: str, service: Service) -> None:
    """Serve connections until cancelled, or until the sandbox is gone."""

    async def one_at_a_time() -> None:
        with contextlib.suppress(SandboxLost, Fault):
            while True:
                accepted, _ = await channel.ask("accept", within=None, service=name)
                await _connect(channel, accepted["stream"], service)

    async with asyncio.TaskGroup() as group:
        for _ in range(service.max_connections):
            group.create_task(one_at_a_time())


async def _connect(channel: Channel, stream: int, service: Service) -> None:
    near, far = socket.socketpair()
    near.setblocking(False)
    with near:
        handler_ends = await asyncio.open_connection(sock=far, limit=service.max_bytes)
        handling = asyncio.create_task(_handle(channel, service, *handler_ends))
        requests = asyncio.create_task(_forward_requests(channel, stream, near))
        try:
            await _forward_replies(channel, stream, near)
            await channel.ask("close", stream=stream)
            await requests
            near.close()
            await handling
        finally:
            for task in (handling, requests):
                task.cancel()
            await asyncio.wait([handling, requests])
            handler_ends[1].close()


async def _handle(
    channel: Channel, service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    try:
        await service.handler(reader, writer)
    except Fault as fault:
        channel.fail(fault)
    except (ConnectionError, EOFError, asyncio.LimitOverrunError):
        pass
    except Exception:
        _log.exception("A sandbox's service could not handle a connection.")
    finally:
        writer.close()


async def _forward_requests(channel: Channel, stream: int, near: socket.socket) -> None:
    with contextlib.suppress(OSError, SandboxLost, Fault):
        while data := (await channel.ask("read", within=None, stream=stream))[1]:
            await asyncio.get_running_loop().sock_sendall(near, data)
        near.shutdown(socket.SHUT_WR)


async def _forward_replies(channel: Channel, stream: int, near: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := await asyncio.get_running_loop().sock_recv(near, 1 << 16):
            answer, _ = await channel.ask("write", data, within=None, stream=stream)
            if not answer["delivered"]:
                near.shutdown(socket.SHUT_RDWR)
                return

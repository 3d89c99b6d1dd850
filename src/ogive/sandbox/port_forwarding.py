"""Carries connections made inside a sandbox to their handlers outside."""

import asyncio
import contextlib
import logging
import socket

from ogive.core.errors import Fault
from ogive.sandbox.channel import Channel, SandboxLost
from ogive.sandbox.spec import Service

_log = logging.getLogger(__name__)


async def serve(line: Channel, name: str, service: Service) -> None:
    """Until it is cancelled, or the sandbox is gone."""

    async def one_at_a_time() -> None:
        with contextlib.suppress(SandboxLost, Fault):
            while True:
                accepted, _ = await line.ask("accept", within=None, service=name)
                await _connect(line, accepted["stream"], service)

    async with asyncio.TaskGroup() as group:
        for _ in range(service.most_connections):
            group.create_task(one_at_a_time())


async def _connect(line: Channel, stream: int, service: Service) -> None:
    near, far = socket.socketpair()
    near.setblocking(False)
    with near:
        handler_ends = await asyncio.open_connection(sock=far, limit=service.most_bytes)
        handling = asyncio.create_task(_handle(line, service, *handler_ends))
        requests = asyncio.create_task(_carry_out(line, stream, near))
        try:
            await _carry_in(line, stream, near)
            await line.ask("close", stream=stream)
            await requests
            near.close()
            await handling
        finally:
            for task in (handling, requests):
                task.cancel()
            await asyncio.wait([handling, requests])
            handler_ends[1].close()


async def _handle(
    line: Channel, service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    try:
        await service.handler(reader, writer)
    except Fault as fault:
        line.fail(fault)
    except (ConnectionError, EOFError, asyncio.LimitOverrunError):
        pass
    except Exception:
        _log.exception("A sandbox's service could not handle a connection.")
    finally:
        writer.close()


async def _carry_out(line: Channel, stream: int, near: socket.socket) -> None:
    with contextlib.suppress(OSError, SandboxLost, Fault):
        while data := (await line.ask("read", within=None, stream=stream))[1]:
            await asyncio.get_running_loop().sock_sendall(near, data)
        near.shutdown(socket.SHUT_WR)


async def _carry_in(line: Channel, stream: int, near: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := await asyncio.get_running_loop().sock_recv(near, 1 << 16):
            if not (await line.ask("write", data, within=None, stream=stream))[0]["heard"]:
                near.shutdown(socket.SHUT_RDWR)
                return

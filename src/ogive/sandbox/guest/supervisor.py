"""Answers requests, many at a time. It never speaks unasked, so nothing inside can flood ogive."""

import asyncio
import contextlib
import itertools
import os
import socket
import sys
import traceback
from typing import Any

from . import files
from .jobs import Job
from .lockdown import lock_down
from .processes import Children
from .shell import Shell
from .streams import Stream
from .tracing import Tracer, can_trace
from .watchdog import watch
from .wire import Message, pack, receive

_DONE: Message = ({}, b"")


class Supervisor:
    """Each public coroutine is a request, and gets the message's body first."""

    def __init__(self, environment: dict[str, str], quota: dict[str, int], trace: bool) -> None:
        self._environment = environment
        self._trace = trace and can_trace()
        self._children = Children()
        self._shell = Shell(self._children, environment, quota, self._trace)
        self._jobs: dict[int, Job] = {}
        self._streams: dict[int, Stream] = {}
        self._listeners: dict[str, tuple[socket.socket, asyncio.Lock]] = {}
        self._ids = itertools.count(1)
        self.watchdog = asyncio.create_task(watch(quota, self._children, self._on_breach))

    async def run(self, command: bytes, seconds: float) -> Message:
        return await self._shell.run(command, seconds)

    async def put(self, body: bytes, entries: list[dict[str, Any]], mtime: int | None) -> Message:
        try:
            files.write(entries, body, mtime)
        except OSError as error:
            return {"error": str(error)}, b""
        return _DONE

    async def collect(self, _: bytes, paths: list[str], **bounds: Any) -> Message:
        return files.Collector(**bounds).collect(paths)

    async def start(
        self,
        _: bytes,
        argv: list[str],
        cwd: str,
        environment: dict[str, str],
        piped: bool,
        max_bytes: int | None,
    ) -> Message:
        tracer = Tracer() if self._trace and max_bytes is None else None
        job = Job(self._children, max_bytes, tracer)
        job.start(argv, cwd, {**self._environment, **environment}, piped)
        number = next(self._ids)
        self._jobs[number] = job
        return {"job": number, "stdin": self._register(job.stdin), "stdout": self._register(job.stdout)}, b""

    async def wait(self, _: bytes, job: int, seconds: float | None, forget: bool = False) -> Message:
        result = await self._jobs[job].wait(seconds)
        if forget:
            del self._jobs[job]
        return result

    async def kill(self, _: bytes, job: int) -> Message:
        self._jobs[job].stop(None)
        return _DONE

    async def trace(self, _: bytes, job: int) -> Message:
        return {"trace": self._jobs[job].trace()}, b""

    async def listen(self, _: bytes, service: str, port: int | None) -> Message:
        if port is None:
            listener = socket.create_server(f"/run/{service}.sock", family=socket.AF_UNIX)
        else:
            listener = socket.create_server(("127.0.0.1", port))
        listener.setblocking(False)
        self._listeners[service] = listener, asyncio.Lock()
        return _DONE

    async def accept(self, _: bytes, service: str) -> Message:
        listener, lock = self._listeners[service]
        async with lock:
            while True:
                with contextlib.suppress(ConnectionError):
                    connection = (await asyncio.get_running_loop().sock_accept(listener))[0]
                    return {"stream": self._register(Stream(connection.detach()))}, b""

    async def read(self, _: bytes, stream: int) -> Message:
        if stream not in self._streams:
            return _DONE
        return {}, await self._streams[stream].read()

    async def write(self, data: bytes, stream: int) -> Message:
        return {"delivered": stream in self._streams and await self._streams[stream].write(data)}, b""

    async def close(self, _: bytes, stream: int) -> Message:
        if stream in self._streams:
            self._streams.pop(stream).close()
        return _DONE

    def _register(self, stream: Stream | None) -> int:
        number = next(self._ids)
        if stream:
            self._streams[number] = stream
        return number

    def _on_breach(self, limit: str, offenders: list[int]) -> None:
        self._shell.stop(limit)
        for job in self._jobs.values():
            if job.pid in offenders:
                job.stop(limit)


def _send(head: dict[str, Any], body: bytes = b"") -> None:
    sys.stdout.buffer.write(pack(head, body))
    sys.stdout.buffer.flush()


def _exit_on_error(task: "asyncio.Task[None]") -> None:
    """Exit if the task failed, since the quota might no longer be enforced."""
    if not task.cancelled() and task.exception():
        traceback.print_exception(task.exception())
        os._exit(1)


async def _serve(settings: dict[str, Any]) -> None:
    supervisor = Supervisor(**settings)
    supervisor.watchdog.add_done_callback(_exit_on_error)
    reader = asyncio.StreamReader(1 << 20)
    protocol = asyncio.StreamReaderProtocol(reader)
    await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, sys.stdin)

    async def answer(request: dict[str, Any], body: bytes) -> None:
        head, body = await getattr(supervisor, request["verb"])(body, **request["arguments"])
        _send({**head, "id": request["id"]}, body)

    _send({})
    tasks: set[asyncio.Task[None]] = set()
    with contextlib.suppress(EOFError):
        while True:
            task = asyncio.create_task(answer(*await receive(reader)))
            tasks.add(task)
            task.add_done_callback(tasks.discard)
            task.add_done_callback(_exit_on_error)
    # The kernel kills whatever is left once process 1 has gone.
    os._exit(0)


def main(max_processes: int | None, **settings: Any) -> None:
    if os.getpid() != 1:
        sys.exit("The supervisor signals every process that it can see, so it runs only as process 1.")
    lock_down(max_processes)
    asyncio.run(_serve(settings))

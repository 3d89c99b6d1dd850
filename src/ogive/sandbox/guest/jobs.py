"""Processes started outside the shell."""

import asyncio
import os
from typing import Any

from .processes import Children, scan, wait_for_exit
from .streams import Drain, Excerpt, Stream
from .tracing import Tracer, is_traced, with_tracer
from .wire import Message

_EXCERPT_BYTES = 1 << 16


class Job:
    """A process. With `max_bytes` all output is kept, and more ends it. Otherwise only the end is kept."""

    def __init__(self, children: Children, max_bytes: int | None, tracer: Tracer | None) -> None:
        self.pid = 0
        self.stdout: Stream | None = None
        self._children = children
        self._max_bytes = max_bytes
        self._tracer = tracer
        self._older = scan().keys()
        self._stopped: str | None = None
        self._out = Excerpt(0, _EXCERPT_BYTES) if max_bytes is None else Excerpt(max_bytes, 0)
        self._err = Excerpt(_EXCERPT_BYTES // 2, _EXCERPT_BYTES // 2)
        self._drains = [Drain(self._read_output), Drain(self._err.add)]

    def start(self, argv: list[str], cwd: str, environment: dict[str, str], piped: bool) -> None:
        stdin, ours = os.pipe()
        self.stdin = Stream(ours)
        stdout = os.dup(self._drains[0].write_fd)
        if piped:
            os.close(stdout)
            ours, stdout = os.pipe()
            self.stdout = Stream(ours)
        command, inherited = with_tracer(argv, self._tracer)
        try:
            self.pid, exited = self._children.spawn(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=self._drains[1].write_fd,
                pass_fds=inherited,
                env=environment,
                cwd=cwd,
            )
        except OSError as error:
            self._err.add(f"{error.filename or argv[0]}: {error.strerror}\n".encode(errors="replace"))
            exited = asyncio.get_running_loop().create_future()
            exited.set_result(127 if isinstance(error, FileNotFoundError) else 126)
        finally:
            os.close(stdin)
            os.close(stdout)
        self._finished = asyncio.create_task(self._finish(exited))

    async def wait(self, seconds: float | None) -> Message:
        if not (await asyncio.wait([self._finished], timeout=seconds))[0]:
            self.stop("time")
        status, out = await self._finished, self._out.to_bytes()
        head = {"status": None if self._stopped else status, "stopped": self._stopped, "split": len(out)}
        return head, out + self._err.to_bytes()

    def stop(self, why: str | None) -> None:
        if not self._finished.done() and not self._stopped:
            self._stopped = why
            self._children.end(self.pid, self._older)

    def trace(self) -> dict[str, Any] | None:
        return self._tracer.take() if self._tracer and is_traced(self.pid) else None

    async def _finish(self, exited: "asyncio.Future[int]") -> int:
        status = await exited
        await wait_for_exit(self._children.end(self.pid, self._older))
        self.stdin.close()
        if self.stdout:
            self.stdout.finish()
        for drain in self._drains:
            drain.close()
        return status

    def _read_output(self, data: bytes) -> None:
        self._out.add(data)
        if self._max_bytes is not None and self._out.total > self._max_bytes:
            self.stop("output")

"""The persistent shell: one bash, fed a command at a time."""

import asyncio
import os
import re
from collections.abc import Collection
from typing import Any

from .processes import Children, scan, wait_for_exit
from .streams import Drain, Excerpt, Stream
from .tracing import Tracer, is_traced, with_tracer
from .wire import Message

# On one line, so that errors count lines from the command's first. The outer loop catches a stray `break`.
# Before each command it reports the last status, then a script that would bring a new shell to this state.
_LOOP = (
    "exec 250>&{reports} {closing}; BASH_ARGV0=bash; cd /task; unset OLDPWD; {restore}; while :; do while {{ "
    r"""{{ builtin printf '%d\0' "$?"; builtin unset BASH_INPUT; builtin declare -p; builtin declare -f; """
    r"""builtin printf 'cd %q\0' "${{PWD-}}"; }} >&250; IFS= builtin read -rd '' BASH_INPUT || exit; """
    '}} 2>/dev/null; do builtin eval "$BASH_INPUT" </dev/null 250>&-; done; done\n'
)
_RESTORE = """{ IFS= read -rd '' BASH_INPUT; eval "$BASH_INPUT"; } 2>/dev/null"""
_BASH_VARIABLES = re.compile(
    rb"^declare -\S+ (BASH\w*|EPOCH\w+|E?UID|PPID|S?RANDOM|SECONDS|LINENO|SHELLOPTS|FUNCNAME|GROUPS"
    rb"|DIRSTACK|PIPESTATUS|HISTCMD|_)(=.*)?$",
    re.MULTILINE,
)
_MAX_STATE = 1 << 20
_START_SECONDS = 30


class _Bash:
    """One shell process."""

    def __init__(self, children: Children, environment: dict[str, str], output: int, tracer: Tracer | None):
        self.state = b""
        self._report = [bytearray()]
        self._status: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._reports = Drain(self._read_report)
        theirs, ours = os.pipe()
        self._script = Stream(ours)
        argv, tracer_fds = with_tracer(["/usr/bin/bash"], tracer)
        inherited = [self._reports.write_fd, *tracer_fds]
        try:
            self.pid, self.exited = children.spawn(
                argv, stdin=theirs, stdout=output, stderr=output, pass_fds=inherited, env=environment, cwd="/"
            )
        except OSError:
            self.close()
            raise
        finally:
            os.close(theirs)
        closing = " ".join(f"{fd}>&-" for fd in inherited)
        self._loop = _LOOP.format(reports=inherited[0], closing=closing, restore=_RESTORE).encode()

    async def run(self, command: bytes) -> int:
        """Run a command and return its status. The first command is the state to restore."""
        self._report = [bytearray()]
        self._status = asyncio.get_running_loop().create_future()
        loop, self._loop = self._loop, b""
        await self._script.write(loop + command.replace(b"\0", b"") + b"\0")
        return await self._status

    def close(self) -> None:
        self._script.close()
        self._reports.close()

    def _read_report(self, data: bytes) -> None:
        if self._status.done():
            return
        first, *rest = data.split(b"\0", 2)
        if len(self._report[-1]) <= _MAX_STATE:
            self._report[-1] += first
        self._report += map(bytearray, rest)
        if len(self._report) > 2:
            status, state = self._report[:2]
            self.state = bytes(state) if len(state) <= _MAX_STATE else b""
            self._status.set_result(int(status[:3]) if status.isdigit() else 1)


class Shell:
    def __init__(self, children: Children, environment: dict[str, str], quota: dict[str, int], trace: bool):
        self._children = children
        self._environment = environment
        self._quota = quota
        self._tracer = Tracer() if trace else None
        self._bash: _Bash | None = None
        self._state = b""
        self._stopped: asyncio.Future[str] | None = None
        self._output = self._new_excerpt()
        self._drain = Drain(self._read_output)

    async def run(self, command: bytes, seconds: float) -> Message:
        try:
            bash = await self._ready()
        except OSError as error:
            return {"status": 126}, f"bash: cannot start: {error.strerror}\n".encode()
        older = scan().keys()
        self._stopped = stopped = asyncio.get_running_loop().create_future()
        running = asyncio.create_task(bash.run(command))
        endings: list[asyncio.Future[Any]] = [running, bash.exited, stopped]
        await asyncio.wait(endings, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        self._drain.flush()
        self._stopped = None
        traced = is_traced(bash.pid)
        result: dict[str, Any] = {}
        if stopped.done():
            result["stopped"] = stopped.result()
            await self._end(bash, ())
        elif not (running.done() or bash.exited.done()):
            result["stopped"] = "time"
            await self._end(bash, older)
        elif running.done():
            result["status"], self._state = running.result(), bash.state
            if self._tracer and not traced:
                await self._end(bash, ())
        else:
            result.update(status=bash.exited.result(), shell_exited=True)
            self._state = b""
        running.cancel()
        trace = self._tracer.take() if self._tracer else None
        output, self._output = self._output, self._new_excerpt()
        shown = bytes(output.head) if result.get("stopped") == "output" else output.to_bytes()
        return {**result, "trace": trace if traced else None}, shown

    def stop(self, why: str) -> None:
        """End the running command, if there is one. A flood may be a background job's, so those go too."""
        if self._bash and self._stopped and not self._stopped.done():
            self._children.end(self._bash.pid, ())
            self._stopped.set_result(why)

    async def _ready(self) -> _Bash:
        """The live shell, or a new one in the state that the last one reported."""
        if self._bash and self._bash.exited.done():
            self._bash.close()
            self._bash = None
        if not self._bash:
            self._bash = bash = _Bash(self._children, self._environment, self._drain.write_fd, self._tracer)
            starting = asyncio.create_task(bash.run(_BASH_VARIABLES.sub(b"", self._state)))
            await asyncio.wait(
                [starting, bash.exited], timeout=_START_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            starting.cancel()
            if self._tracer:
                self._tracer.take()
        return self._bash

    async def _end(self, bash: _Bash, older: Collection[int]) -> None:
        await wait_for_exit(self._children.end(bash.pid, older))
        await bash.exited
        self._drain.flush()

    def _new_excerpt(self) -> Excerpt:
        return Excerpt(self._quota["shown"] // 2, self._quota["shown"] // 2)

    def _read_output(self, data: bytes) -> None:
        before = self._output.total
        self._output.add(data)
        if before <= self._quota["output"] < self._output.total and self._bash:
            if self._stopped:
                self.stop("output")
            else:
                self._children.end(self._bash.pid, (), spare_leader=True)
                self._output = self._new_excerpt()

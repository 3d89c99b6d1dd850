"""Starting, finding and ending the sandbox's processes."""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

_PAGE = os.sysconf("SC_PAGE_SIZE")


class ProcessInfo(NamedTuple):
    pid: int
    name: bytes
    parent: int
    session: int
    threads: int
    resident: int


ProcessTable = dict[int, ProcessInfo]


def scan() -> ProcessTable:
    """Every process but the supervisor."""
    table = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        if pid != "1":
            with contextlib.suppress(OSError, IndexError):
                table[int(pid)] = _process_info(pid)
    return table


def _process_info(pid: str) -> ProcessInfo:
    name, fields = _stat(f"/proc/{pid}/stat")
    threads, pages = int(fields[17]), int(fields[21])
    if fields[0] == b"Z" and threads > 1:
        # A process whose first thread has exited shows its memory only under the others.
        pages = int(_stat(f"/proc/{pid}/task/{os.listdir(f'/proc/{pid}/task')[-1]}/stat")[1][21])
    return ProcessInfo(int(pid), name, int(fields[1]), int(fields[3]), threads, pages * _PAGE)


def _stat(path: str) -> tuple[bytes, list[bytes]]:
    with open(path, "rb", buffering=0) as file:
        before, _, after = file.read().rpartition(b")")
    return before.partition(b"(")[2], after.split()


def kill(choose: Callable[[ProcessTable], Iterable[int]]) -> list[int]:
    """Kill the chosen, with everything held still so that no fork escapes the choice."""
    if not list(choose(scan())):
        return []
    _signal(-1, signal.SIGSTOP)
    try:
        chosen = list(choose(scan()))
        for pid in chosen:
            _signal(pid, signal.SIGKILL)
    finally:
        _signal(-1, signal.SIGCONT)
    return chosen


async def wait_for_exit(killed: Collection[int]) -> None:
    """Wait for them to die, or the next command could be blamed for what they still hold."""
    for _ in range(200):
        if not any(os.path.exists(f"/proc/{pid}") for pid in killed):
            return
        await asyncio.sleep(0.01)


def _signal(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def _ancestry(table: ProcessTable, pid: int) -> Iterator[ProcessInfo]:
    for _ in table:
        if pid not in table:
            return
        yield table[pid]
        pid = table[pid].parent


class Children:
    """The supervisor's own children, each the leader of a session. It also reaps every orphan."""

    def __init__(self) -> None:
        self.running: dict[int, asyncio.Future[int]] = {}
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, self._reap)

    def spawn(self, argv: list[str], **options: Any) -> tuple[int, "asyncio.Future[int]"]:
        """The child's id, and its exit status to come."""
        child = subprocess.Popen(argv, start_new_session=True, **options)
        child.returncode = 0  # Or Popen would try to reap it too.
        self.running[child.pid] = asyncio.get_running_loop().create_future()
        return child.pid, self.running[child.pid]

    def end(self, leader: int, older: Collection[int], *, spare_leader: bool = False) -> list[int]:
        """Kill all that `leader` may have started, except the `older` processes and their descendants."""
        others = self.running.keys() - {leader}
        spared = set(older) - {leader}

        def started(table: ProcessTable) -> Iterator[int]:
            for pid in table:
                if spare_leader and pid == leader:
                    continue
                if not any(each.pid in spared or each.session in others for each in _ancestry(table, pid)):
                    yield pid

        return kill(started)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return
                if pid in self.running:
                    code = os.waitstatus_to_exitcode(status)
                    self.running.pop(pid).set_result(code if code >= 0 else 128 - code)

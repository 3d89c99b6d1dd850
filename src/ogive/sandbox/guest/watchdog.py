"""Enforces the quota on the sandbox as a whole, which limits on single processes cannot do."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Collection

from .processes import Children, ProcessInfo, ProcessTable, kill, scan, wait_for_exit

_PERIOD = 0.05
_WRITABLE = ("/task", "/tmp", "/run", "/dev/shm")
_SOCKET_BUFFER = 1 << 18


async def watch(quota: dict[str, int], children: Children, notify: Callable[[str, list[int]], None]) -> None:
    """On each breach, `notify` of the limit's name and the offending processes, and kill them."""

    async def enforce(limit: str, choose: Callable[[ProcessTable], list[int]]) -> None:
        notify(limit, choose(scan()))
        await wait_for_exit(kill(choose))

    def non_leaders(table: ProcessTable) -> list[int]:
        return list(table.keys() - children.running.keys() or table)

    max_files = quota["files"]
    while True:
        await asyncio.sleep(_PERIOD)
        table, files = scan(), _count_files()
        max_files = max(quota["files"], min(max_files, files))
        if sum(entry.threads for entry in table.values()) > quota["processes"]:
            await enforce("processes", lambda now: _busiest_program(now, children.running))
        elif largest := _largest_if_over(table, quota["memory"]):
            await enforce("memory", lambda _: [largest])
        elif _count_sockets() * _SOCKET_BUFFER > quota["memory"]:
            await enforce("memory", non_leaders)
        elif files > max_files:
            await enforce("files", non_leaders)
            # Only further files are a further breach, so that the player can tidy up.
            max_files = _count_files()


def _busiest_program(table: ProcessTable, leaders: Collection[int]) -> list[int]:
    """The processes of the program with the most threads; a leader only if it is the only one."""
    threads: Counter[bytes] = Counter()
    for entry in table.values():
        threads[entry.name] += entry.threads
    pids = [pid for name, _ in threads.most_common(1) for pid in table if table[pid].name == name]
    return [pid for pid in pids if pid not in leaders] or pids


def _largest_if_over(table: ProcessTable, max_bytes: int) -> int | None:
    """The largest process, if together they hold too much."""
    if sum(entry.resident for entry in table.values()) <= max_bytes:
        return None
    shares = {pid: _proportional_memory(entry) for pid, entry in table.items()}
    return max(shares, key=shares.__getitem__) if sum(shares.values()) > max_bytes else None


def _proportional_memory(entry: ProcessInfo) -> int:
    """Memory with shared pages divided among their holders, which is slower to read."""
    try:
        with open(f"/proc/{entry.pid}/smaps_rollup", "rb") as file:
            return next(int(line.split()[1]) << 10 for line in file if line.startswith(b"Pss:"))
    except PermissionError:
        return entry.resident
    except (OSError, StopIteration):
        return entry.resident if entry.threads > 1 else 0


def _count_files() -> int:
    return sum(found.f_files - found.f_ffree for found in map(os.statvfs, _WRITABLE))


def _count_sockets() -> int:
    """The number of sockets, whose buffers are the kernel's and show under no process."""
    with open("/proc/net/sockstat", "rb") as file:
        return int(file.readline().split()[-1])

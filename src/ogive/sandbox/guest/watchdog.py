"""Holds the sandbox as a whole to its quota, which limits on single processes cannot do."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Collection

from .processes import Children, Entry, Table, gone, kill, scan

_PERIOD = 0.05
_WRITABLE = ("/task", "/tmp", "/run", "/dev/shm")
_SOCKET_BUFFER = 1 << 18


async def watch(quota: dict[str, int], children: Children, tell: Callable[[str, list[int]], None]) -> None:
    """On each breach, `tell` the limit's name and the culprits, and kill them."""

    async def punish(limit: str, choose: Callable[[Table], list[int]]) -> None:
        tell(limit, choose(scan()))
        await gone(kill(choose))

    def followers(table: Table) -> list[int]:
        return list(table.keys() - children.running.keys() or table)

    most_files = quota["files"]
    while True:
        await asyncio.sleep(_PERIOD)
        table, files = scan(), _count_files()
        most_files = max(quota["files"], min(most_files, files))
        if sum(entry.threads for entry in table.values()) > quota["processes"]:
            await punish("processes", lambda now: _swarm(now, children.running))
        elif hog := _hog(table, quota["memory"]):
            await punish("memory", lambda _: [hog])
        elif _count_sockets() * _SOCKET_BUFFER > quota["memory"]:
            await punish("memory", followers)
        elif files > most_files:
            await punish("files", followers)
            # Only further files are a further breach, so that the player can tidy up.
            most_files = _count_files()


def _swarm(table: Table, leaders: Collection[int]) -> list[int]:
    """The processes of the program with the most threads; a leader only if it is the only one."""
    threads: Counter[bytes] = Counter()
    for entry in table.values():
        threads[entry.name] += entry.threads
    swarm = [pid for name, _ in threads.most_common(1) for pid in table if table[pid].name == name]
    return [pid for pid in swarm if pid not in leaders] or swarm


def _hog(table: Table, most: int) -> int | None:
    """The largest process, if together they hold too much."""
    if sum(entry.resident for entry in table.values()) <= most:
        return None
    shares = {pid: _share(entry) for pid, entry in table.items()}
    return max(shares, key=shares.__getitem__) if sum(shares.values()) > most else None


def _share(entry: Entry) -> int:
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
    """Their buffers are the kernel's, and show under no process."""
    with open("/proc/net/sockstat", "rb") as file:
        return int(file.readline().split()[-1])

"""Runs solution.py on the trees that come on standard input. It is never given an expected answer.

It prints "ready" before any of the solution runs, then a line of JSON for each tree: the paths skipped,
or a string that says what went wrong.
"""

import importlib
import json
import os
import select
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NoReturn

from ogive.families.clone.programs.disk import Tree, write_tree

TREE_SECONDS = 1
IMPORT_SECONDS = 10
_TICK = 0.05
_IMPORTED = b'"imported"'


class Stopped(Exception):
    """The worker died or hung."""


def main() -> None:
    trees: list[Tree] = json.load(sys.stdin)
    for number, tree in enumerate(trees):
        write_tree(_root(number), tree)
    os.write(1, b"ready\n")
    for line in _answers(trees):
        os.write(1, line + b"\n")


def _root(number: int) -> str:
    return f"/tmp/trees/{number}"


def _answers(trees: list[Tree]) -> Iterator[bytes]:
    """A worker answers tree after tree. When it stops, that tree fails and a new worker takes the next."""
    done = 0
    while done < len(trees):
        with closing(Worker(trees, done)) as worker:
            try:
                greeting = worker.read(IMPORT_SECONDS)
            except Stopped as stop:
                greeting = json.dumps(f"on import, {stop}").encode()
            if greeting != _IMPORTED:
                yield from [greeting] * (len(trees) - done)
                return
            try:
                while done < len(trees):
                    done += 1
                    yield worker.read(TREE_SECONDS)
            except Stopped as stop:
                yield json.dumps(str(stop)).encode()


class Worker:
    def __init__(self, trees: list[Tree], first: int) -> None:
        self._pipe, other_end = os.pipe()
        self._pending = b""
        self._pid = os.fork()
        if not self._pid:
            _work(trees, first, other_end)
        os.close(other_end)

    def read(self, seconds: float) -> bytes:
        """Its next line. Time on a processor counts and so does sleep, but not waiting for a busy machine."""
        asleep, began = 0.0, None
        while b"\n" not in self._pending:
            if select.select([self._pipe], [], [], _TICK)[0]:
                if not (more := os.read(self._pipe, 65536)):
                    raise Stopped("the process died")
                self._pending += more
                continue
            sleeping, used = self._state()
            began = used if began is None else began
            asleep += _TICK * sleeping
            if asleep + used - began > seconds:
                raise Stopped(f"no answer within {seconds} s")
        line, _, self._pending = self._pending.partition(b"\n")
        return line

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._pipe)

    def _state(self) -> tuple[bool, float]:
        with open(f"/proc/{self._pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
        return fields[0] != b"R", (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _work(trees: list[Tree], first: int, pipe: int) -> NoReturn:
    def send(value: object) -> None:
        os.write(pipe, json.dumps(value).encode() + b"\n")

    try:
        os.setsid()
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        sys.path.insert(0, os.getcwd())
        skipped = importlib.import_module("solution").skipped
        os.write(pipe, _IMPORTED + b"\n")
        for number in range(first, len(trees)):
            send(_answer(skipped, _root(number), trees[number]))
    except BaseException as error:
        send(f"on import, {_described(error)}")
    finally:
        os._exit(0)


def _answer(skipped: Callable[[str], Any], root: str, tree: Tree) -> list[str] | str:
    try:
        paths = {os.fspath(path) for path in skipped(root)}
        if strays := paths - tree.keys():
            return f"it returned {min(map(repr, strays))[:100]}, which is no file of the tree"
        return sorted(paths)
    except BaseException as error:
        return _described(error)


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:200]


if __name__ == "__main__":
    main()

"""Generates cases in other processes, so that slow generators use every core and never hold the GIL.

`multiprocessing` would run the user's main script again in each of them.
"""

import os
import pickle
import signal
import sys
import time
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen

from ogive.core.cases import Case, Draw
from ogive.core.family import Family


class CaseProcesses:
    """As many processes as there are threads that ask at once. Each ends with its parent."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[Popen[bytes]] = SimpleQueue()
        self._started: list[Popen[bytes]] = []

    def generate(self, family: Family, draw: Draw) -> tuple[Case, float] | None:
        """The case and its CPU seconds, or None if the process failed."""
        with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            process = self._take()
            assert process.stdin and process.stdout
            pickle.dump((type(family), family.options, draw), process.stdin)
            process.stdin.flush()
            made: tuple[Case, float] = pickle.load(process.stdout)
            self._idle.put(process)
            return made
        return None

    def close(self) -> None:
        with suppress(OSError), ExitStack() as stack:
            for process in self._started:
                stack.enter_context(process).kill()

    def _take(self) -> "Popen[bytes]":
        with suppress(Empty):
            return self._idle.get_nowait()
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-P", "-m", __name__]
        process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        self._started.append(process)
        return process


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which may want its last cases.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        kind, options, draw = pickle.load(sys.stdin.buffer)
        began = time.process_time()
        case = kind(options).generate(draw)
        pickle.dump((case, time.process_time() - began), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()

"""Generates cases in other processes, so that slow generators use every core and never hold the GIL.

`multiprocessing` would run the user's main script again in each of them.
"""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen

from ogive.core.cases import Case, Draw
from ogive.core.family import Family

_NICENESS = 10  # They may fill every core, and the event loop must not wait for one.


class CaseProcesses:
    """As many processes as there are threads that ask at once. Each ends with its parent."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[Popen[bytes]] = SimpleQueue()
        self._started: list[Popen[bytes]] = []
        self._starting = threading.Lock()
        self._may_start = not getattr(sys, "frozen", False)  # A frozen program is its own executable.

    def generate(self, family: Family, draw: Draw) -> tuple[Case, float] | None:
        """The case and its CPU seconds, or None if no process could give it."""
        with suppress(Exception):  # Unpickling what is not a case can raise anything.
            process = self._take()
            assert process.stdin and process.stdout
            pickle.dump((type(family), family.options, draw), process.stdin)
            process.stdin.flush()
            made: tuple[Case, float] = pickle.load(process.stdout)
            self._idle.put(process)
            return made
        self._may_start = False  # Or each case would start one more that fails.
        return None

    def close(self) -> None:
        with self._starting:
            self._may_start = False
        with suppress(OSError), ExitStack() as stack:
            for process in self._started:
                stack.enter_context(process).kill()

    def _take(self) -> "Popen[bytes]":
        with suppress(Empty):
            return self._idle.get_nowait()
        folders = [folder for folder in sys.path if folder and isinstance(folder, str)]
        # Unbuffered, whatever is printed while Python starts would be read as a case.
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(folders), "PYTHONUNBUFFERED": ""}
        command = [sys.executable, "-P", "-m", __name__]
        with self._starting:
            if not self._may_start:
                raise ChildProcessError
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
            self._started.append(process)
        return process


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which may want its last cases.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A solver in C may print too.
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        kind, options, draw = pickle.load(sys.stdin.buffer)
        began = time.process_time()
        case = kind(options).generate(draw)
        pickle.dump((case, time.process_time() - began), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()

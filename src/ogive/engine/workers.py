"""Where cases are generated and graded: on the event loop, in a thread, or in another process.

A user's code may block, so it always gets a thread. Work of ogive's own goes by the CPU that it last took.
"""

import asyncio
import math
import os
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from ogive.core.cases import Case, Draw
from ogive.core.errors import Stopped
from ogive.core.family import Family
from ogive.core.transcripts import Transcript, Verdict
from ogive.engine.case_processes import CaseProcesses
from ogive.engine.grading import judge
from ogive.families.registry import is_self_contained

_QUICK_SECONDS = 0.003  # Handing less than this to a thread costs much, and spares the loop little.
_SECONDS_BEFORE_PROCESSES = 0.5  # About what starting one costs.
_THREADS = 2  # They take turns with the event loop, so more would only delay it.
_MAX_PROCESSES = 16

Result = TypeVar("Result")


class Workers:
    def __init__(self) -> None:
        # These are for generating alone, so that grading and a world's answers never queue behind it.
        self._threads = ThreadPoolExecutor(_THREADS)
        self._thread_per_process = ThreadPoolExecutor(min(_usable_cores(), _MAX_PROCESSES))
        self._processes = CaseProcesses()
        self._generating_here = threading.Lock()
        self._seconds: dict[Hashable, float] = {}  # Of each kind of work, lately.
        self._slow_seconds = 0.0  # Of all the cases that were not quick.
        self._closed = False

    async def generate(self, family: Family, draw: Draw) -> Case:
        loop = asyncio.get_running_loop()
        if not is_self_contained(family):
            return await loop.run_in_executor(self._threads, family.generate, draw)
        kind = family, draw.level
        if self._is_quick(kind):
            return self._timed(kind, partial(family.generate, draw))
        return await loop.run_in_executor(self._thread_per_process, self._slow_case, family, draw)

    async def grade(self, family: Family, level: float, case: Case, transcript: Transcript) -> Verdict:
        work = partial(judge, family, case, transcript)
        if family.design.multi_turn or not is_self_contained(family):
            return await asyncio.to_thread(work)
        kind = family, level, len(transcript.reply).bit_length()
        if self._is_quick(kind):
            return self._timed(kind, work)
        return await asyncio.to_thread(self._timed, kind, work)

    def close(self) -> None:
        """End the processes. Any case that is asked for later is generated in this one."""
        self._closed = True
        self._processes.close()

    def _slow_case(self, family: Family, draw: Draw) -> Case:
        kind = family, draw.level
        here = self._closed or self._slow_seconds < _SECONDS_BEFORE_PROCESSES
        if here and self._generating_here.acquire(timeout=-1 if self._closed else _SECONDS_BEFORE_PROCESSES):
            try:
                return self._timed(kind, partial(family.generate, draw))
            finally:
                if not self._is_quick(kind):
                    self._slow_seconds += self._seconds[kind]
                self._generating_here.release()
        made = self._processes.generate(family, draw)
        if made:
            self._note(kind, made[1])
            return made[0]
        with self._generating_here:
            if self._closed:
                raise Stopped("The run has ended.")
            # If the generator is at fault, this gives the traceback.
            return self._timed(kind, partial(family.generate, draw))

    def _is_quick(self, kind: Hashable) -> bool:
        return self._seconds.get(kind, math.inf) < _QUICK_SECONDS

    def _timed(self, kind: Hashable, work: Callable[[], Result]) -> Result:
        began = time.thread_time()
        try:
            return work()
        finally:
            self._note(kind, time.thread_time() - began)

    def _note(self, kind: Hashable, seconds: float) -> None:
        self._seconds[kind] = max(seconds, self._seconds.get(kind, 0.0) / 2)


def _usable_cores() -> int:
    """A batch job or a container may be given a few of a large machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

"""Runs a submission on trees, in a fresh sandbox that holds no reference, no git and no expected answer."""

import json
import time
from collections.abc import Sequence
from typing import TypeAlias

from ogive.core.errors import Fault
from ogive.core.text import clip
from ogive.families.clone.programs import source
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.workspace import SOLUTION, TOTAL_MINUTES
from ogive.sandbox import SandboxSpec, Stop, open_sandbox

Answer: TypeAlias = list[str] | str
"""The paths that a submission skips in one tree, or why it gave none."""

_MAX_OUTPUT = 8 << 20
_MAX_RUNS = 6
_MIN_SECONDS = 60  # With less, a run might not get started, which would pass for a fault.


async def run_submission(backend: str | None, code: str, trees: Sequence[Tree]) -> list[Answer]:
    """The submission's answer for each tree. A run that dies is resumed in a fresh sandbox.

    The machine or an earlier tree may be the cause, so a tree fails only if it was the first of its run.
    """
    deadline = time.monotonic() + TOTAL_MINUTES * 60
    answers: list[Answer] = []
    for run in range(_MAX_RUNS):
        left = deadline - time.monotonic()
        if len(answers) == len(trees) or left < _MIN_SECONDS:
            break
        given = await _run(backend, code, trees[len(answers) :], left)
        answers += given
        if not given and run > 0:
            answers.append("the run ended on this tree")
    return answers + ["the run ended before this tree"] * (len(trees) - len(answers))


async def _run(backend: str | None, code: str, trees: Sequence[Tree], seconds: float) -> list[Answer]:
    """The answers for as many of the trees as it got through."""
    spec = SandboxSpec(files={SOLUTION: code, "/tmp/runner.py": source("runner")})
    async with open_sandbox(backend, spec) as box:
        stdin = json.dumps(trees).encode()
        done = await box.execute(["python3", "/tmp/runner.py"], stdin, timeout=seconds, max_bytes=_MAX_OUTPUT)
    # Before this word none of the submission has run, so a failure is ours. After it, none is, even if
    # the submission destroys the sandbox and the word with it.
    ready, *lines = done.stdout.split(b"\n")
    if ready != b"ready" and done.stopped is not Stop.LOST:
        raise Fault(f"The program that runs a submission did not start: {done.failure_message()}")
    return list(map(_read, lines[:-1], trees))


def _read(line: bytes, tree: Tree) -> Answer:
    """The answer on a line, which may hold anything: the submission shares a sandbox with the runner."""
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        return "its answer was garbled"
    if isinstance(answer, list) and all(isinstance(path, str) and path in tree for path in answer):
        return sorted(set(answer))
    if isinstance(answer, str) and answer.isprintable():
        return clip(answer, 200)
    return clip(ascii(answer), 200)

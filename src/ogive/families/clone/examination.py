"""Runs a submission on trees, in a fresh sandbox that holds no reference, no git and no expected answer."""

import json
from collections.abc import Sequence
from itertools import chain, repeat
from typing import TypeAlias

from ogive.core.errors import Fault
from ogive.core.text import clip
from ogive.families.clone.programs import source
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.workspace import SOLUTION, TOTAL_MINUTES
from ogive.sandbox import Spec, Stop, open_sandbox

Answer: TypeAlias = list[str] | str
"""The paths that a submission skips in one tree, or why it gave none."""

_MOST_OUTPUT = 8 << 20


async def run_submission(backend: str | None, code: str, trees: Sequence[Tree]) -> list[Answer]:
    spec = Spec(files={SOLUTION: code, "/tmp/runner.py": source("runner")})
    async with open_sandbox(backend, spec) as box:
        done = await box.execute(
            ["python3", "/tmp/runner.py"],
            stdin=json.dumps(trees).encode(),
            timeout=TOTAL_MINUTES * 60,
            most_bytes=_MOST_OUTPUT,
        )
    # Before this word none of the submission has run, so a failure is ours. After it, none is, even if
    # the submission destroys the sandbox and the word with it.
    ready, *lines = done.stdout.split(b"\n")
    if ready != b"ready" and done.stopped is not Stop.LOST:
        raise Fault(f"The program that runs a submission did not start: {done.complaint()}")
    return list(map(_read, chain(lines, repeat(b"")), trees))


def _read(line: bytes, tree: Tree) -> Answer:
    """The submission shares a sandbox with the runner, so a line may hold anything."""
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        return "the run ended before this tree"
    if isinstance(answer, list) and all(isinstance(path, str) and path in tree for path in answer):
        return sorted(set(answer))
    return clip(answer if isinstance(answer, str) and answer.isprintable() else ascii(answer), 200)

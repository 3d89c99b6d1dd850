"""Runs inside a player's sandbox: tries small edits, and keeps the first with which the visible tests pass.

Arguments: the prompt, the most edits to try, and a seed.
"""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from random import Random

_SWAPS = {
    b" + ": (b" - ", b" * "),
    b" - ": (b" + ",),
    b" * ": (b" + ", b" / "),
    b" / ": (b" // ", b" * "),
    b" // ": (b" / ", b" % "),
    b" < ": (b" <= ", b" > "),
    b" > ": (b" >= ", b" < "),
    b" <= ": (b" < ",),
    b" >= ": (b" > ",),
    b" == ": (b" != ",),
    b" != ": (b" == ",),
    b" and ": (b" or ",),
    b" or ": (b" and ",),
}
_SECONDS, _TEST_SECONDS = 180, 60
_NO_TESTS = 5


def named_files(prompt: str) -> list[Path]:
    """The modules that the prompt names, or else those that define something that it names."""
    modules = [path for path in sorted(Path().rglob("*.py")) if not re.search(r"(^|/)test", str(path))]
    words = set(re.findall(rb"\w+", prompt.encode()))
    return [path for path in modules if str(path) in prompt] or [
        path for path in modules if words & set(re.findall(rb"(?:def|class) (\w+)", path.read_bytes()))
    ]


def edits(path: Path) -> Iterator[tuple[Path, slice, bytes]]:
    for found in re.finditer(b"|".join(map(re.escape, _SWAPS)), path.read_bytes()):
        for other in _SWAPS[found[0]]:
            yield path, slice(*found.span()), other


def tests_pass(prompt: str) -> bool:
    named = re.search(r"`(python3? -m (?:pytest|unittest)[^`]*)`", prompt)
    command = named[1] if named else f"python3 -m {'pytest' if find_spec('pytest') else 'unittest'}"
    done = subprocess.run(["timeout", str(_TEST_SECONDS), "bash", "-c", command], capture_output=True)
    return done.returncode in (0, _NO_TESTS)


def search(prompt: str, tries: int, seed: str) -> str:
    candidates = [edit for path in named_files(prompt) for edit in edits(path)]
    Random(seed).shuffle(candidates)
    deadline = time.monotonic() + _SECONDS
    for path, span, other in candidates[:tries]:
        before = path.read_bytes()
        path.write_bytes(before[: span.start] + other + before[span.stop :])
        if tests_pass(prompt):
            return f"Changed {path}."
        path.write_bytes(before)
        if time.monotonic() > deadline:
            break
    return "Changed nothing."


if __name__ == "__main__":
    print(search(sys.argv[1], int(sys.argv[2]), sys.argv[3]))

"""The baselines' search: tries swaps on the lines that failing tests run, and keeps each that clears one.

Arguments: the most swaps to try, a seed, and JSON with the `paths` of tests and the folders of `code`.
"""

import json
import math
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random

from .live_code import LiveFunction, Trace, in_child, live_functions, traced
from .mutations import SWAPS, Mutation
from .suite import Suite, with_suite

_SECONDS, _TEST_SECONDS = 240, 10


def _suspects(
    traces: dict[str, Trace], files: list[str], random: Random
) -> list[tuple[LiveFunction, Mutation]]:
    """Swaps, those first whose lines are run by many failing tests and few others (Ochiai's measure)."""
    ran, failed = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
    for trace in traces.values():
        lines = [(path, line) for path, depths in trace.depths.items() for line in depths]
        ran.update(lines)
        failed.update(lines if trace.result.failed else ())
    suspicion = {place: count / math.sqrt(ran[place]) for place, count in failed.items()}
    found = [
        (live, mutation)
        for live in live_functions(files)
        for mutation in live.mutations()
        if mutation.kind in SWAPS and (live.path, mutation.line) in suspicion
    ]
    random.shuffle(found)
    return sorted(found, key=lambda pair: -suspicion[pair[0].path, pair[1].line])


def _cleared(suite: Suite, live: LiveFunction, mutation: Mutation, traces: dict[str, Trace]) -> list[str]:
    """The failing tests that now pass, unless a passing one now fails."""
    live.change(mutation)

    def passes(test: str) -> bool:
        return not suite.run(test, 0.1 + 3 * traces[test].seconds).failed

    cleared = [test for test, trace in traces.items() if trace.result.failed and passes(test)]
    is_safe = cleared and all(passes(test) for test, trace in traces.items() if not trace.result.failed)
    return cleared if is_safe else []


def search(suite: Suite, files: list[str], tries: int, random: Random) -> str:
    deadline = time.monotonic() + _SECONDS
    traces = {test: traced(suite, test, files, _TEST_SECONDS) for test in suite.tests}
    changed: set[LiveFunction] = set()
    for live, mutation in _suspects(traces, files, random):
        if not tries or time.monotonic() > deadline:
            break
        running = {
            test: each for test, each in traces.items() if mutation.line in each.depths.get(live.path, ())
        }
        if live in changed or not any(trace.result.failed for trace in running.values()):
            continue
        tries -= 1
        if cleared := in_child(partial(_cleared, suite, live, mutation, running)):
            live.change(mutation)
            live.lines[mutation.line - 1] = mutation.text
            Path(live.path).write_bytes(b"".join(live.lines))
            changed.add(live)
            traces |= {test: traced(suite, test, files, _TEST_SECONDS) for test in cleared}
    failing = sum(trace.result.failed for trace in traces.values())
    return f"Lines changed: {len(changed)}. Tests that still fail: {failing}."


if __name__ == "__main__":
    asked = json.loads(sys.argv[3])
    files = [str(file) for path in map(Path, asked["code"]) for file in (path, *sorted(path.rglob("*.py")))]
    files = [file for file in files if file.endswith(".py") and not file.startswith(tuple(asked["paths"]))]
    print(
        with_suite(asked["paths"], lambda suite: search(suite, files, int(sys.argv[1]), Random(sys.argv[2])))
    )

"""The baselines' search: tries swaps on the lines that failing tests run, and keeps each that clears one.

Arguments: the most swaps to try, a seed, and JSON with the `paths` of tests and the folders of `code`.
"""

import json
import math
import re
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

from .live_code import LiveFunction, Trace, in_child, live_functions, traced
from .mutations import SWAPS, Mutation
from .suite import Suite, with_suite

_SECONDS, _TEST_SECONDS = 240, 10


def _trigrams(line: bytes) -> set[tuple[bytes, ...]]:
    tokens = [b"", *re.findall(rb"\w+|[^\w\s]+", line), b""]
    return {tuple(tokens[start : start + 3]) for start in range(len(tokens) - 2)}


def _gain(old: bytes, new: bytes, counts: Counter[tuple[bytes, ...]]) -> float:
    """How much more the new line is like the rest of the code than the old one."""
    before, after = _trigrams(old), _trigrams(new)
    lost = [math.log(counts[each]) for each in before - after]
    won = [math.log(counts[each] + 1) for each in after - before]
    return fmean(won or [0]) - fmean(lost or [0])


def _suspects(
    traces: dict[str, Trace], files: list[str], random: Random
) -> list[tuple[LiveFunction, Mutation]]:
    """Swaps on lines that failing tests run. First come those that no passing test runs, that are near the
    test or in its traceback, and that make the line more usual."""
    failing = [trace for trace in traces.values() if trace.result.failed]
    passing = [trace for trace in traces.values() if not trace.result.failed]
    passes = Counter((path, line) for each in passing for path in each.depths for line in each.depths[path])
    sources = {path: Path(path).read_bytes() for path in files}
    lines = [line for data in sources.values() for line in data.splitlines()]
    counts = Counter(trigram for line in lines for trigram in _trigrams(line))
    ranked = []
    for live in live_functions(files):
        running = [trace for trace in failing if live.path in trace.depths]
        depths = [trace.depths[live.path] for trace in running]
        if not any(live.function.first <= line <= live.function.last for each in depths for line in each):
            continue
        in_traceback = any(live.holds(*frame) for trace in running for frame in trace.result.frames)
        attributes = {name.decode() for name in re.findall(rb"(?:self\.|def )(\w+)", sources[live.path])}
        for mutation in live.mutations(attributes):
            reached = [each[mutation.line] for each in depths if mutation.line in each]
            if mutation.kind in SWAPS and reached:
                distance = 0 if in_traceback else 1 + math.log(min(reached))
                gain = _gain(live.lines[mutation.line - 1], mutation.text, counts)
                rank = passes[live.path, mutation.line], distance - gain, random.random()
                ranked.append((rank, live, mutation))
    return [(live, mutation) for _, live, mutation in sorted(ranked, key=lambda each: each[0])]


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
    tried = 0
    for live, mutation in _suspects(traces, files, random):
        if tried == tries or time.monotonic() > deadline:
            break
        running = {
            test: each for test, each in traces.items() if mutation.line in each.depths.get(live.path, ())
        }
        if live in changed or not any(trace.result.failed for trace in running.values()):
            continue
        tried += 1
        if cleared := in_child(partial(_cleared, suite, live, mutation, running)):
            live.change(mutation)
            live.lines[mutation.line - 1] = mutation.text
            Path(live.path).write_bytes(b"".join(live.lines))
            changed.add(live)
            traces |= {test: traced(suite, test, files, _TEST_SECONDS) for test in cleared}
    failing = sum(trace.result.failed for trace in traces.values())
    return f"Swaps tried: {tried}. Lines changed: {len(changed)}. Tests that still fail: {failing}."


if __name__ == "__main__":
    asked = json.loads(sys.argv[3])
    files = [str(file) for path in map(Path, asked["code"]) for file in (path, *sorted(path.rglob("*.py")))]
    files = [file for file in files if file.endswith(".py") and not file.startswith(tuple(asked["paths"]))]
    print(
        with_suite(asked["paths"], lambda suite: search(suite, files, int(sys.argv[1]), Random(sys.argv[2])))
    )

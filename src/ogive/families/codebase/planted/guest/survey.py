"""Finds the mutations that a pack's tests catch, and prints them as JSON.

Standard input gives `paths` of tests, the `files` of code, the `tests` that may serve, the number of `tries`,
the `seconds` that a test may take, and the `suite_seconds` that all may.
"""

import gc
import hashlib
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, zip_longest
from types import FrameType
from typing import Any

from .live_code import LiveFunction, in_child, live_functions, traced
from .mutations import Mutation
from .suite import Suite, with_suite

_TESTS_TRIED = 4
_TESTS_TO_FIRST_FAILURE = 3
_CATCHES = 2  # One to show, and one to withhold.
_TRIES_PER_PROCESS = 40
# Only quick tests serve. Calls measure that alike on every machine, as seconds would not.
_MAX_CALLS = 40_000
_TRACING_ALLOWANCE = 20  # Times the usual limit on a test.
# A bug that breaks every test of a line that this share of the tests run would never have been shipped.
_COMMON = 0.2

Candidate = tuple[LiveFunction, Mutation]


@dataclass(slots=True)
class _Line:
    run_by: int = 0  # A mask over `Survey.tests`.
    depths: dict[str, int] = field(default_factory=dict)  # From each of the first tests that run it.


class _SpoiltStateError(Exception):
    """A test fails even without the mutation, since an earlier one left something behind."""


class Survey:
    def __init__(self, suite: Suite, asked: dict[str, Any], imported: set[tuple[str, int]]) -> None:
        self._suite, self._seconds = suite, asked["seconds"]
        self.tests: list[str] = []
        self._limits: dict[str, float] = {}  # The seconds after which a test is taken to hang.
        self._lines: dict[tuple[str, int], _Line] = defaultdict(_Line)
        tests = sorted(asked["tests"], key=_shuffled)
        # A test that needs another before it fails in this order or in the opposite one.
        steady = in_child(partial(self._passing, tests[::-1]), math.ceil(asked["suite_seconds"]))
        for test in (steady or [])[::-1]:
            self._trace(test, asked["files"])
        # What ran on import has had its effect, which a change made now would not show.
        self._functions = [
            each
            for each in live_functions(asked["files"])
            if (each.objects[0].__code__.co_filename, each.function.first) not in imported
        ]

    def bugs(self, tries: int) -> Iterator[dict[str, Any]]:
        """Functions take turns, so that the bugs are spread over as many as possible."""
        functions = sorted(self._functions, key=lambda each: _shuffled(each.path, each.function.name))
        waiting = list(islice(_in_turn([self._candidates(each) for each in functions]), tries))
        while waiting:
            batch = waiting[:_TRIES_PER_PROCESS]
            results = in_child(partial(self._results, batch))
            if results is None:  # One of them ended the process.
                results = [{}] * len(batch)
            for (live, mutation), caught in zip(batch, results, strict=False):
                if caught:
                    yield self._described(live, mutation, caught)
            del waiting[: max(len(results), 1)]

    def _passing(self, tests: list[str]) -> list[str]:
        return [test for test in tests if self._suite.run(test, self._seconds).score]

    def _trace(self, test: str, files: list[str]) -> None:
        trace = traced(self._suite, test, files, self._seconds * _TRACING_ALLOWANCE, _MAX_CALLS)
        if not trace.result.score:
            return
        bit = 1 << len(self.tests)
        for path, depths in trace.depths.items():
            for number, depth in depths.items():
                line = self._lines[path, number]
                line.run_by |= bit
                if len(line.depths) < _TESTS_TRIED:
                    line.depths[test] = depth
        if trace.depths:
            self.tests.append(test)
            self._limits[test] = 0.05 + 2 * trace.seconds

    def _candidates(self, live: LiveFunction) -> Iterator[Candidate]:
        numbers = range(live.function.first, live.function.last + 1)
        run = [number for number in numbers if (live.path, number) in self._lines]
        tested = {number for number in run if len(self._lines[live.path, number].depths) >= _CATCHES}
        if not tested:
            return
        by_kind = defaultdict(list)
        for mutation in sorted(live.mutations(), key=lambda each: _shuffled(live.path, *each)):
            if mutation.line in tested:
                by_kind[mutation.kind].append((live, mutation))
        kinds = sorted(by_kind, key=lambda kind: _shuffled(live.path, live.function.name, kind))
        yield from _in_turn([iter(by_kind[kind]) for kind in kinds])

    def _results(self, candidates: list[Candidate]) -> list[dict[str, int]]:
        """What catches each, for as long as this process stays sound."""
        results = []
        for live, mutation in candidates:
            try:
                results.append(self._catching(live, mutation))
            except _SpoiltStateError:
                break
        return results

    def _catching(self, live: LiveFunction, mutation: Mutation) -> dict[str, int]:
        """The tests that fail, each with its distance from the bug: 0 if its traceback shows the function."""
        original = live.objects[0].__code__
        try:
            live.change(mutation)
        except (SyntaxError, ValueError):
            return {}
        caught = self._failures(live, self._lines[live.path, mutation.line])
        live.install(original)
        if not all(self._suite.run(test, self._seconds).score for test in caught):
            raise _SpoiltStateError
        return caught

    def _failures(self, live: LiveFunction, line: _Line) -> dict[str, int]:
        caught = {}
        for number, (test, depth) in enumerate(line.depths.items(), 1):
            result = self._suite.run(test, self._limits[test])
            if result.timed_out:
                break
            if result.failed:
                is_shown = any(live.holds(*frame) for frame in result.frames)
                caught[test] = 0 if is_shown else depth
            if len(caught) == _CATCHES:
                return {} if self._is_blatant(line) else caught
            if not caught and number == _TESTS_TO_FIRST_FAILURE:
                break
        return {}

    def _is_blatant(self, line: _Line) -> bool:
        is_common = line.run_by.bit_count() > _COMMON * len(self.tests) > _TESTS_TRIED
        return is_common and all(self._suite.run(test, self._limits[test]).failed for test in line.depths)

    def _described(self, live: LiveFunction, mutation: Mutation, caught: dict[str, int]) -> dict[str, Any]:
        return {
            "path": live.path,
            "function": live.function.name,
            "line": mutation.line,
            "text": mutation.text.decode("latin-1"),
            "kind": mutation.kind,
            "caught_by": list(caught),
            "distance": min(caught.values()),
            "run_by": hex(self._lines[live.path, mutation.line].run_by),
        }


def _in_turn(sequences: list[Iterator[Candidate]]) -> Iterator[Candidate]:
    return filter(None, chain.from_iterable(zip_longest(*sequences)))


def _shuffled(*parts: object) -> bytes:
    """A sort key that gives one arbitrary order on every machine."""
    return hashlib.sha256(repr(parts).encode()).digest()


def main() -> None:
    asked = json.load(sys.stdin)
    imported = set()

    def on_call(frame: FrameType, *_: object) -> None:
        imported.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))

    def job(suite: Suite) -> dict[str, Any]:
        sys.settrace(None)
        survey = Survey(suite, asked, imported)
        gc.freeze()
        return {"tests": survey.tests, "bugs": list(survey.bugs(asked["tries"]))}

    sys.settrace(on_call)
    print(json.dumps(with_suite(asked["paths"], job)))


if __name__ == "__main__":
    main()

"""Finds the mutations that a pack's tests catch, and prints them as JSON.

Standard input gives `paths` of tests, the `files` of code, the `tests` that may serve, the number of `tries`,
and the `seconds` that a test may take.
"""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from types import FrameType
from typing import Any

from .live_code import LiveFunction, Trace, in_child, live_functions, traced
from .mutations import Mutation
from .suite import Suite, with_suite

_TESTS_TRIED = 8
_TESTS_TO_FIRST_FAILURE = 5
_TRACING_ALLOWANCE = 20  # Times the usual limit on a test.
# A bug that breaks every test of a line that this share of the tests run would never have been shipped.
_COMMON = 0.2


class Survey:
    def __init__(self, suite: Suite, asked: dict[str, Any], imported: set[tuple[str, int]]) -> None:
        self._suite, self._seconds = suite, asked["seconds"]
        seconds = asked["seconds"] * _TRACING_ALLOWANCE
        tests = sorted(asked["tests"], key=_shuffled)
        self._traces: dict[str, Trace] = {
            test: traced(suite, test, asked["files"], seconds) for test in tests
        }
        # A test that fails when it is run again, or out of order, would seem to catch every mutation.
        steady = in_child(lambda: [test for test in tests[::-1] if suite.run(test, asked["seconds"]).score])
        self.tests = [test for test in tests if test in (steady or ()) and self._traces[test].result.score]
        self._running: dict[tuple[str, int], list[str]] = defaultdict(list)
        for test in self.tests:
            for path, lines in self._traces[test].depths.items():
                for line in lines:
                    self._running[path, line].append(test)
        # What ran on import has had its effect, which a change made now would not show.
        self._functions = [
            each
            for each in live_functions(asked["files"])
            if (each.objects[0].__code__.co_filename, each.function.first) not in imported
        ]

    def bugs(self, tries: int) -> Iterator[dict[str, Any]]:
        """Functions take turns, so that the bugs are spread over as many as possible."""
        functions = sorted(self._functions, key=lambda each: _shuffled(each.path, each.function.name))
        for live, mutation in islice(_in_turn([self._candidates(each) for each in functions]), tries):
            running = self._running[live.path, mutation.line]
            caught = in_child(partial(self._catching, live, mutation, running[:_TESTS_TRIED])) or {}
            is_blatant = len(caught) == _TESTS_TRIED and len(running) > _COMMON * len(self.tests)
            if caught and not is_blatant:
                yield {
                    "path": live.path,
                    "function": live.function.name,
                    "line": mutation.line,
                    "text": mutation.text.decode("latin-1"),
                    "kind": mutation.kind,
                    "caught_by": list(caught),
                    "distance": min(caught.values()),
                    "run_by": hex(sum(1 << self.tests.index(test) for test in running)),
                }

    def _candidates(self, live: LiveFunction) -> list[tuple[LiveFunction, Mutation]]:
        by_kind = defaultdict(list)
        for mutation in sorted(live.mutations(), key=lambda each: _shuffled(live.path, *each)):
            if len(self._running.get((live.path, mutation.line), ())) > 1:
                by_kind[mutation.kind].append((live, mutation))
        kinds = sorted(by_kind, key=lambda kind: _shuffled(live.path, live.function.name, kind))
        return list(_in_turn([by_kind[kind] for kind in kinds]))

    def _catching(self, live: LiveFunction, mutation: Mutation, tests: list[str]) -> dict[str, int]:
        """The tests that fail, each with its distance from the bug: 0 if its traceback shows the function."""
        original = live.objects[0].__code__
        live.change(mutation)
        caught = {}
        for number, test in enumerate(tests, 1):
            trace = self._traces[test]
            result = self._suite.run(test, 0.1 + 3 * trace.seconds)
            if result.timed_out:
                return {}
            if result.failed:
                is_shown = any(live.holds(file, line) for file, line in result.frames)
                caught[test] = 0 if is_shown else trace.depths[live.path][mutation.line]
            if not caught and number == _TESTS_TO_FIRST_FAILURE:
                break
        # The test must pass again without the bug, or something else broke it, such as a damaged file.
        live.install(original)
        return caught if len(caught) > 1 and self._suite.run(next(iter(caught)), self._seconds).score else {}


def _in_turn(lists: list[list[Any]]) -> Iterator[Any]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))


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
        return {"tests": survey.tests, "bugs": list(survey.bugs(asked["tries"]))}

    sys.settrace(on_call)
    print(json.dumps(with_suite(asked["paths"], job)))


if __name__ == "__main__":
    main()

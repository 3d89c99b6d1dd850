"""Finds the mutations that a pack's tests catch, and prints them as JSON.

Standard input gives `paths` of tests, the `files` of code, the `tests` that may serve, the number of `tries`,
and the `seconds` that a test may take. For a second survey, it also describes the `first`.
"""

import hashlib
import json
import sys
from collections import Counter, defaultdict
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
_PER_FUNCTION = 8
_MISSES_PER_LINE = 2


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
        for live, mutation in islice(self._all_candidates(), tries):
            if bug := self._tried(live, mutation):
                yield bug

    def dense_bugs(self, tries: int, first: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Bugs that can share a function: one on a line, and no two that cancel out.

        `first` gives the `bugs` that an earlier survey found in its `tries`, and the `kinds` that are wanted.
        """
        known = {(bug["path"], bug["line"], bug["text"].encode("latin-1")): bug for bug in first["bugs"]}
        kept: dict[LiveFunction, list[Mutation]] = defaultdict(list)
        misses = Counter[tuple[str, int]]()
        for number, (live, mutation) in enumerate(self._all_candidates()):
            others, place = kept[live], (live.path, mutation.line)
            has_room = len(others) < _PER_FUNCTION and all(_can_join(mutation, other) for other in others)
            if mutation.kind not in first["kinds"] or not has_room or misses[place] == _MISSES_PER_LINE:
                continue
            if number < first["tries"]:
                bug = known.get((*place, mutation.text))
            elif tries:
                tries -= 1
                bug = self._tried(live, mutation)
            else:
                return
            if bug and (not others or in_child(partial(self._fails_beside, live, mutation, others, bug))):
                others.append(mutation)
                yield {**bug, "run_by": self._mask(self._running[place])}
            else:
                misses[place] += 1

    def _all_candidates(self) -> Iterator[tuple[LiveFunction, Mutation]]:
        """Functions take turns, so that the bugs are spread over as many as possible."""
        functions = sorted(self._functions, key=lambda each: _shuffled(each.path, each.function.name))
        return _in_turn([self._candidates(each) for each in functions])

    def _tried(self, live: LiveFunction, mutation: Mutation) -> dict[str, Any] | None:
        running = self._running[live.path, mutation.line]
        caught = in_child(partial(self._catching, live, mutation, running[:_TESTS_TRIED])) or {}
        is_blatant = len(caught) == _TESTS_TRIED and len(running) > _COMMON * len(self.tests)
        if is_blatant or not caught:
            return None
        return {
            "path": live.path,
            "function": live.function.name,
            "line": mutation.line,
            "text": mutation.text.decode("latin-1"),
            "kind": mutation.kind,
            "caught_by": list(caught),
            "distance": min(caught.values()),
            "run_by": self._mask(running),
        }

    def _mask(self, tests: list[str]) -> str:
        chosen = set(tests)
        return hex(sum(1 << index for index, test in enumerate(self.tests) if test in chosen))

    def _fails_beside(
        self, live: LiveFunction, mutation: Mutation, others: list[Mutation], bug: dict[str, Any]
    ) -> bool:
        """Whether a test that catches the bug still fails, and does not hang, with each of the others."""
        test = bug["caught_by"][0]
        for other in others:
            live.change(mutation, other)
            result = self._suite.run(test, 0.1 + 3 * self._traces[test].seconds)
            if result.timed_out or not result.failed:
                return False
        return True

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


def _can_join(one: Mutation, other: Mutation) -> bool:
    """Deleting neighbouring lines could leave a block empty."""
    if not one.text and not other.text:
        return abs(one.line - other.line) > 1
    return one.line != other.line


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
        if "first" in asked:
            return {"tests": survey.tests, "bugs": list(survey.dense_bugs(asked["tries"], asked["first"]))}
        return {"tests": survey.tests, "bugs": list(survey.bugs(asked["tries"]))}

    sys.settrace(on_call)
    print(json.dumps(with_suite(asked["paths"], job)))


if __name__ == "__main__":
    main()

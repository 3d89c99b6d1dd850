"""A pack's tests, collected once by pytest and then run one by one."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pytest

from . import time_limit

# Native tracebacks are the quickest to make.
_OPTIONS = (
    "-qq",
    "--no-summary",
    "--tb=native",
    "--assert=plain",
    "--capture=sys",
    "-p",
    "no:cacheprovider",
    "--rootdir=.",
)


@dataclass
class Result:
    """Of one test function, with all its parameters."""

    passes: int = 0
    failed: bool = False
    timed_out: bool = False
    frames: set[tuple[str, int]] = field(default_factory=set)  # The files and lines of its tracebacks.

    @property
    def score(self) -> int:
        """A count, so that to skip some of its parameters is not to pass it."""
        return 0 if self.failed else self.passes


class Suite:
    def __init__(self, job: Callable[["Suite"], Any]) -> None:
        self.tests: dict[str, list[pytest.Item]] = {}  # By `path::function`.
        self.errors: list[str] = []  # Of modules that could not be collected.
        self.answer: Any = None
        self._job = job
        self._result = Result()

    def run(self, test: str, seconds: float) -> Result:
        os.environ["TEST_SECONDS"] = str(seconds)
        self._result = Result()
        for item in self.tests[test]:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            if self._result.failed:
                break
        return self._result

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors.append(f"{report.nodeid}: {report.longreprtext.strip().splitlines()[-1]}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            self.tests.setdefault(_name(item), []).append(item)
        self.answer = self._job(self)
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, None, None]:
        yield
        error: BaseException | None = call.excinfo.value if call.excinfo else None
        if error:
            self._result.timed_out |= (
                isinstance(error, pytest.fail.Exception) and error.msg == time_limit.MESSAGE
            )
            frames = traceback.walk_tb(error.__traceback__)
            self._result.frames |= {(frame.f_code.co_filename, line) for frame, line in frames}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._result.failed |= report.failed
        self._result.passes += report.passed and report.when == "call"


def with_suite(paths: Sequence[str], job: Callable[[Suite], Any]) -> Any:
    """Collect the tests, and return what the job makes of them. Only our caller keeps standard output."""
    output = os.dup(1)
    os.dup2(2, 1)
    suite = Suite(job)
    status = pytest.main([*_OPTIONS, *paths], plugins=[suite, time_limit])
    sys.stdout.flush()
    os.dup2(output, 1)
    if suite.answer is None:
        sys.exit(f"pytest stopped with status {int(status)}.")
    return suite.answer


def _name(item: pytest.Item) -> str:
    """Where the test is written. Classes that inherit a test share its name."""
    function = inspect.unwrap(getattr(item, "function", _name))
    if function is _name or not hasattr(function, "__code__") or "<" in function.__qualname__:
        return item.nodeid
    return f"{os.path.relpath(function.__code__.co_filename)}::{function.__qualname__}"

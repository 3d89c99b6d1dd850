"""A pytest plugin that fails a test once it has used too much processor time, and seeds `random`."""

import os
import random
import signal
from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pytest

MESSAGE = "The test ran out of time."
# A test that waits uses no processor time. The clock ends it, so late that a busy machine does not.
_WAITING_ALLOWANCE = 50


def _fail(*_: object) -> None:
    pytest.fail(MESSAGE)


@contextmanager
def _limited() -> Iterator[None]:
    seconds = float(os.environ["TEST_SECONDS"])
    signal.signal(signal.SIGPROF, _fail)
    signal.signal(signal.SIGALRM, _fail)
    # They fire again, in case the code under test swallows the failure.
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.5)
    signal.setitimer(signal.ITIMER_REAL, seconds * _WAITING_ALLOWANCE, 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def pytest_sessionstart() -> None:
    random.seed(0)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup() -> Generator[None, None, None]:
    random.seed(0)
    with _limited():
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    with _limited():
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_teardown() -> Generator[None, None, None]:
    with _limited():
        yield

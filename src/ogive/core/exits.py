"""Keeps a family's own code from ending the process."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExitAttempt(Exception):
    """Code that ogive called raised SystemExit, as `sys.exit` does, or StopIteration."""


@contextmanager
def exits_as_errors() -> Iterator[None]:
    """Inside an event loop, SystemExit would end the run with its status, and StopIteration would hang it."""
    try:
        yield
    except SystemExit as error:
        raise ExitAttempt(f"it called sys.exit({error.code!r})") from error
    except StopIteration as error:
        raise ExitAttempt("it raised StopIteration") from error

"""Shows ogive's warnings on standard error, where the program has set up no logging of its own."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ogive.core.text import printable

LOGGER = logging.getLogger("ogive")


class OwnHandler(logging.Handler):
    """A handler of ogive's, as opposed to one of the calling program's."""

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk or a closed pipe must not end a run, nor print a traceback for each record."""


class _TerminalHandler(OwnHandler):
    """Stands in for `logging.lastResort`, which would print every traceback."""

    def emit(self, record: logging.LogRecord) -> None:
        # A record with a traceback repeats what the user is told in a plain message.
        if record.exc_info or _program_has_handler(record):
            return
        # Only the newest prints, when runs overlap or a command has opened one already.
        if self is not [each for each in LOGGER.handlers if isinstance(each, _TerminalHandler)][-1]:
            return
        try:
            print(printable(self.format(record)), file=sys.stderr, flush=True)
        except OSError:
            self.handleError(record)


@contextmanager
def terminal_log(formatter: logging.Formatter | None = None) -> Iterator[None]:
    handler = _TerminalHandler(logging.WARNING)
    handler.setFormatter(formatter)
    with attached(handler):
        yield


@contextmanager
def attached(handler: logging.Handler) -> Iterator[None]:
    LOGGER.addHandler(handler)
    try:
        yield
    finally:
        LOGGER.removeHandler(handler)
        handler.close()


def _program_has_handler(record: logging.LogRecord) -> bool:
    logger: logging.Logger | None = logging.getLogger(record.name)
    while logger:
        if any(not isinstance(handler, OwnHandler) for handler in logger.handlers):
            return True
        logger = logger.parent if logger.propagate else None
    return False

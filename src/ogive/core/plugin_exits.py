"""Reports a family's `sys.exit` outside any trial, where it would end the command as if all were well."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ogive.core.errors import UsageError
from ogive.core.exits import ExitAttempt, exits_as_errors

_log = logging.getLogger(__name__)


@contextmanager
def exits_refused(family: str) -> Iterator[None]:
    try:
        with exits_as_errors():
            yield
    except ExitAttempt as error:
        _log.error("The family %s failed.", family, exc_info=error)
        raise UsageError(f"The family {family} failed: {error}. Fix its code.") from error

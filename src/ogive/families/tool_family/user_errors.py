"""An exception in a family's own code, which is never the player's failure."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ogive.core.errors import UsageError
from ogive.core.exits import exits_as_errors

_log = logging.getLogger(__name__)


class FamilyError(UsageError, RuntimeError):
    """The trial is a fault, and its row stops: playing on would drop just the episodes that meet the bug."""


def family_error(place: str, error: BaseException, cure: str = "Fix its code.") -> FamilyError:
    _log.error("%s failed.", place, exc_info=error)
    return FamilyError(f"{place} failed with {type(error).__name__}: {str(error).rstrip('.')}. {cure}")


@contextmanager
def user_code(place: str) -> Iterator[None]:
    try:
        with exits_as_errors():
            yield
    except FamilyError:
        raise
    except Exception as error:
        raise family_error(place, error) from error

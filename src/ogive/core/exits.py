"""Keeps a family's own code from ending the process."""


class ExitAttempt(Exception):
    """Code that ogive called raised SystemExit, as `sys.exit` does, or StopIteration."""


class _ExitsAsErrors:
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, SystemExit):
            raise ExitAttempt(f"it called sys.exit({error.code!r})") from error
        if isinstance(error, StopIteration):
            raise ExitAttempt("it raised StopIteration") from error


def exits_as_errors() -> _ExitsAsErrors:
    """Inside an event loop, SystemExit would end the run with its status, and StopIteration would hang it."""
    return _ExitsAsErrors()

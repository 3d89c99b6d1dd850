"""A run's log: `run.log` in its folder, with the tracebacks that its messages leave out, and no secret."""

import logging
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ogive.core.errors import Stopped, UsageError
from ogive.core.terminal_log import LOGGER, OwnHandler, attached, terminal_log
from ogive.core.text import printable
from ogive.engine.study_spec import StudySpec
from ogive.providers.endpoint import header_secrets, without_secrets
from ogive.providers.redaction import Redactor
from ogive.store.folder import LOG_FILE

_LINE = "%(asctime)s %(levelname)s %(name)s: %(message)s"
_MAX_BYTES = 10_000_000  # Then the file becomes run.log.1, in place of the last.
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)

# Runs in several threads share one logger. A record from a thread of no run's goes to all their logs.
_current: ContextVar["RunLog | None"] = ContextVar("run_log", default=None)
_active: list["RunLog"] = []


class RunLog(OwnHandler):
    """Holds its records back until `open`, since a run that cannot start must leave its folder alone."""

    def __init__(self, spec: StudySpec) -> None:
        # This may refuse a setting, and `logging` closes at exit every handler that was ever begun.
        settings = [spec.settings(player) for player in spec.players]
        super().__init__()
        self.debug = any(each.debug for each in settings)
        self.path = spec.folder / LOG_FILE
        self.has_tracebacks = False
        self.callers_level = LOGGER.level
        tables = [dict(each) for each in settings] + list(spec.study.judges.values())
        self._given = Redactor(secret for table in tables for secret in _secrets_in(table))
        self._guessed = Redactor(text for name, text in os.environ.items() if _SECRET_VARIABLE.search(name))
        self._held: list[logging.LogRecord] = []
        self._file: _File | None = None
        self.setFormatter(_Redacting(_LINE))

    def open(self) -> None:
        self._file = _File(self.path)
        for record in self._held:
            self._file.handle(record)
        self._held.clear()

    def note(self, message: str) -> None:
        """For the file alone, whatever the logger's level."""
        self._write(LOGGER.makeRecord(LOGGER.name, logging.INFO, "", 0, message, (), None))

    def note_error(self, error: BaseException) -> None:
        details = type(error), error, error.__traceback__
        self._write(LOGGER.makeRecord(LOGGER.name, logging.ERROR, "", 0, "The run failed.", (), details))

    def pointer(self) -> str:
        """A sentence that names the log, if it has more to tell."""
        return f"The tracebacks are in {self.path}." if self.has_tracebacks else ""

    def redact(self, text: str) -> str:
        return self._guessed.reply(self._given.error(text))

    def emit(self, record: logging.LogRecord) -> None:
        if _current.get() not in (None, self):
            return
        self._write(record)
        # The terminal has plain warnings already.
        if self.debug and (record.exc_info or record.levelno < logging.WARNING):
            with suppress(OSError):
                print(self.format(record), file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        super().close()

    def _write(self, record: logging.LogRecord) -> None:
        self.has_tracebacks = self.has_tracebacks or bool(record.exc_info)
        if self._file:
            self._file.handle(record)
        else:
            self._held.append(record)


@contextmanager
def run_log(spec: StudySpec) -> Iterator[RunLog]:
    """Adds handlers to ogive's logger for the length of a run. Only `debug` changes its level."""
    log = RunLog(spec)
    with ExitStack() as stack:
        stack.callback(_current.reset, _current.set(log))
        stack.enter_context(_registered(log))
        stack.enter_context(attached(log))
        stack.enter_context(terminal_log(_Redacting()))
        log.note(f"ogive {version('ogive')}, on Python {platform.python_version()} and {sys.platform}.")
        try:
            yield log
        except (UsageError, Stopped) as error:
            log.note(str(error))
            raise
        except Exception as error:
            log.note_error(error)
            raise


@contextmanager
def _registered(log: RunLog) -> Iterator[None]:
    debugging = [each for each in _active if each.debug]
    if debugging:
        log.callers_level = debugging[0].callers_level
    _active.append(log)
    if log.debug:
        LOGGER.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        _active.remove(log)
        if log.debug and not any(each.debug for each in _active):
            LOGGER.setLevel(log.callers_level)


class _File(RotatingFileHandler, OwnHandler):
    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=_MAX_BYTES, backupCount=1, encoding="utf-8", delay=True)
        self.setFormatter(_Redacting(_LINE))


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for log in list(_active):
            text = log.redact(text)
        return printable(text)


def _secrets_in(settings: dict[str, Any]) -> Iterator[str]:
    """From a player's settings, or from a judge's table, which has not been checked yet."""
    headers = settings.get("headers")
    if isinstance(headers, dict):
        yield from header_secrets({name: str(value) for name, value in headers.items()})
    yield os.environ.get(str(settings.get("api_key_env")), "").strip()
    with suppress(ValueError):
        address = str(settings.get("base_url") or "")
        url, public = urlsplit(address), urlsplit(without_secrets(address))
        password = url.password or url.username or ""
        yield from (password, unquote(password))
        yield from (value for name, value in set(parse_qsl(url.query)) - set(parse_qsl(public.query)))

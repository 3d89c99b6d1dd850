"""The SQLite file: opening it, transactions, blobs, and its failures in a user's terms."""

import json
import logging
import math
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from ogive.core.errors import Stopped, UsageError
from ogive.core.json_encoding import blob_digest, to_json
from ogive.store.group_commit import GroupCommit
from ogive.store.schema import APPLICATION_ID, FORMAT_VERSION, INCOMPLETE_ID, migrate

_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR")
_NOT_ALLOWED = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")
_BUSY_SECONDS = 30
_SECONDS_FOR_READERS = 3  # How long a checkpoint at the start or the end waits for a query to finish.
_INSERTS_BETWEEN_CHECKPOINTS = 500  # About 50 short trials, or SQLite's own 1,000 pages.
_INSERTS_BEFORE_RETRY = 20
_SMALL_BODY_BYTES = 600
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24

_log = logging.getLogger(__name__)


class StoreFailure(Stopped):
    """The store cannot be written for now. What it already holds is intact."""


class Database:
    """A store in write-ahead mode, whose main file says whether it is complete without its log.

    While it is being written, the main file's header holds INCOMPLETE_ID, and the log holds a later
    header with APPLICATION_ID. So a copy of the main file alone is known for what it is, and folding the
    log in marks the main file as complete. After a kill in the middle of a checkpoint, only ogive can.
    """

    def __init__(self, path: Path, uri: str | None = None) -> None:
        """`uri` opens it in some other way, or opens a copy of it."""
        self.path = path
        self._wal = Path(f"{path.resolve()}-wal")
        self._inserts = 0
        self._checkpoint_due = math.inf  # At so many inserts, once writing has begun.
        self._group: GroupCommit | None = None
        # SQLite cannot read a write-ahead store in a read-only folder, unless told that it never changes.
        frozen = not os.access(path.parent, os.W_OK) and not self._wal.exists()
        uri = uri or path.resolve().as_uri() + ("?immutable=1" if frozen else "")
        try:
            self._connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=_BUSY_SECONDS)
        except sqlite3.DatabaseError as error:
            self._explain(error)
        self._connection.row_factory = sqlite3.Row
        try:
            self.version = self._checked_version()
        except BaseException:
            self.close()
            raise

    def upgrade(self) -> None:
        """Inside a transaction: create the tables, or migrate those of an earlier release."""
        migrate(self._connection, self.one("PRAGMA user_version")[0])
        self.version = FORMAT_VERSION

    def prepare_to_write(self) -> None:
        # A commit then survives the death of the process without waiting for the disk.
        self.one("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute("PRAGMA temp_store = MEMORY")  # For savepoints.

    def begin_writing(self) -> None:
        # SQLite's own checkpoints would mark the main file as complete while writing goes on.
        self.one("PRAGMA wal_autocheckpoint = 0")
        self._checkpoint_as_incomplete(_SECONDS_FOR_READERS)

    def complete_main_file(self) -> None:
        """Fold the log in. Closing does that too, but only if no other program has the store open."""
        try:
            if self.marked_incomplete:
                self._mark(APPLICATION_ID)
        except StoreFailure:
            completed = False
        else:
            completed = self._checkpoint(_SECONDS_FOR_READERS)
        if not completed:
            _log.warning(
                "%s could not be brought up to date, since a program is reading it or the disk is full. "
                "Keep %s beside it for as long as that file exists.",
                self.path,
                self._wal.name,
            )

    @property
    def marked_incomplete(self) -> bool:
        return bool(self.one("PRAGMA application_id")[0] == INCOMPLETE_ID)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing; for a reader, one consistent view while a run goes on."""
        if write:
            self._before_write()
        if write and self._connection.in_transaction:  # It is part of a larger one.
            self.execute("SAVEPOINT part")
            try:
                yield
            except BaseException:
                if self._connection.in_transaction:
                    self.execute("ROLLBACK TO part")
                raise
            finally:
                if self._connection.in_transaction:
                    self.execute("RELEASE part")
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._connection.rollback()

    @contextmanager
    def grouping_commits(self) -> Iterator[None]:
        """Inside an event loop: writes are committed together, at the end of its turn."""
        self._group = group = GroupCommit(self._commit_group)
        try:
            yield
        finally:
            group.close()
            self._group = None
        group.raise_if_failed()

    async def committed(self) -> None:
        """Wait until all that was written would survive a kill."""
        if self._group:
            await self._group.committed()

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            try:
                return self._connection.execute(sql, values)
            except UnicodeEncodeError:
                return self._connection.execute(sql, [_storable(value) for value in values])
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def rows(self, sql: str, *values: object) -> Iterator[sqlite3.Row]:
        try:
            yield from self._connection.execute(sql, values)
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def one(self, sql: str, *values: object) -> Any:
        """The first row, or None."""
        try:
            return self._connection.execute(sql, values).fetchone()
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def insert(self, table: str, **columns: object) -> int:
        self._before_write()
        self._inserts += 1
        return self.execute(_insert_sql(table, *columns), *columns.values()).lastrowid or 0

    def put(self, value: object) -> int:
        body = to_json(value).encode()
        digest = blob_digest(body)
        known = self.one("SELECT id FROM blobs WHERE digest = ?", digest)
        return known["id"] if known else self.insert("blobs", digest=digest, body=_compressed(body))

    def get(self, blob: int) -> Any:
        row = self.one("SELECT body FROM blobs WHERE id = ?", blob)
        with self.decoding():
            return json.loads(zlib.decompress(row["body"]))

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report a stored value that no longer decodes as the damage that it is."""
        try:
            yield
        except UsageError:
            raise
        except (zlib.error, ValueError, TypeError, KeyError) as error:
            raise self._damaged("a stored value cannot be read") from error

    def _before_write(self) -> None:
        if self._group:
            self._group.raise_if_failed()
        if self._connection.in_transaction:
            return
        if self._inserts >= self._checkpoint_due:
            self._checkpoint_as_incomplete(wait_seconds=0)
        if self._group:
            self.execute("BEGIN IMMEDIATE")
            self._group.open()

    def _commit_group(self) -> None:
        try:
            self.execute("COMMIT")
        finally:
            self._connection.rollback()

    def _checkpoint_as_incomplete(self, wait_seconds: int) -> None:
        try:
            self._mark(INCOMPLETE_ID)
            completed = self._checkpoint(wait_seconds)
        finally:
            self._mark(APPLICATION_ID)
        wait = _INSERTS_BETWEEN_CHECKPOINTS if completed else _INSERTS_BEFORE_RETRY
        self._checkpoint_due = self._inserts + wait

    def _mark(self, application_id: int) -> None:
        self.execute(f"PRAGMA application_id = {application_id}")

    def _checkpoint(self, wait_seconds: int) -> bool:
        """Copy the log into the main file. Returns whether all of it could be."""
        self.one(f"PRAGMA busy_timeout = {wait_seconds * 1000}")
        mode = "FULL" if wait_seconds else "PASSIVE"
        try:
            busy, in_log, copied = self._connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        except sqlite3.OperationalError:  # The log still holds everything, and a later try may work.
            return False
        finally:
            self.one(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return not busy and copied == in_log

    def _checked_version(self) -> int:
        version: int = self.one("PRAGMA user_version")[0]
        if version == 0 and not self.one("SELECT 1 FROM sqlite_master"):
            return 0
        if self.one("PRAGMA application_id")[0] not in (APPLICATION_ID, INCOMPLETE_ID) or version < 1:
            raise UsageError(f"{self.path} is not an ogive store. Name another folder.")
        # With its log, the mark shows only during a checkpoint, or after a kill in the middle of one.
        if self.marked_incomplete and not self._log_has_frame():
            raise UsageError(
                f"{self.path} is an incomplete copy: it was taken during a run or after a kill, without all "
                f"of {self._wal.name}, which holds the latest trials and spending. Once the run has ended, "
                "copy the whole folder again. If the original is gone, see docs/troubleshooting.md."
            )
        if version > FORMAT_VERSION:
            raise UsageError(
                f"{self.path} has format {version}, from a newer ogive; this one reads up to format "
                f"{FORMAT_VERSION}. Upgrade ogive."
            )
        return version

    def _log_has_frame(self) -> bool:
        """SQLite takes a log that is cut before the end of its first frame for an empty one."""
        least: int = _LOG_HEADER_BYTES + _FRAME_HEADER_BYTES + self.one("PRAGMA page_size")[0]
        return self._wal.exists() and self._wal.stat().st_size >= least

    def _damaged(self, cause: object) -> UsageError:
        return UsageError(
            f"{self.path} is damaged ({cause}). Restore a copy, or salvage it with sqlite3's .recover."
        )

    def _explain(self, error: sqlite3.DatabaseError) -> NoReturn:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise error
        explained = self._explained(error)
        if self._group and self._group.is_open and not self._connection.in_transaction:
            self._group.fail(explained)  # SQLite has rolled the whole group back.
        raise explained from error

    def _explained(self, error: sqlite3.DatabaseError) -> Exception:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            return StoreFailure(
                f"Cannot write to {self.path}: another program keeps it locked. What it holds is intact; "
                "try again once that program has ended."
            )
        if code.startswith(_CANNOT_WRITE):
            return StoreFailure(
                f"Cannot write to {self.path}: {error}. What it holds is intact; free some disk space."
            )
        if code.startswith(_NOT_ALLOWED):
            return UsageError(f"Cannot use {self.path}: {error}. Check its permissions.")
        return self._damaged(error)


@cache
def _insert_sql(table: str, *columns: str) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def _compressed(body: bytes) -> bytes:
    """zlib's set-up takes longer than a small body does, so that gets small tables, or is only wrapped."""
    bits = min(max(len(body).bit_length(), 9), zlib.MAX_WBITS)
    compressor = zlib.compressobj(level=int(len(body) > _SMALL_BODY_BYTES), wbits=bits, memLevel=bits - 7)
    return compressor.compress(body) + compressor.flush()


def _storable(value: object) -> object:
    """Text from a model can hold lone surrogates, which SQLite refuses."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()
    return value

"""The SQLite file: opening it, transactions, blobs, and its failures in a user's terms."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from ogive.core.errors import Stopped, UsageError
from ogive.core.json_encoding import to_json
from ogive.store.schema import APPLICATION_ID, FORMAT_VERSION, migrate

_CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")
_NOT_ALLOWED = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")


class StoreFailure(Stopped):
    """The store cannot be written for now. What it already holds is intact."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        # SQLite cannot read a write-ahead store in a read-only folder, unless told that it never changes.
        frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        uri = path.resolve().as_uri() + ("?immutable=1" if frozen else "")
        try:
            self._connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=30)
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

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing; for a reader, one consistent view while a run goes on."""
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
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
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.execute(sql, *columns.values()).lastrowid or 0

    def put(self, value: object) -> int:
        body = to_json(value).encode()
        digest = hashlib.sha256(body).digest()[:16]
        known = self.one("SELECT id FROM blobs WHERE digest = ?", digest)
        return known["id"] if known else self.insert("blobs", digest=digest, body=zlib.compress(body, 1))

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

    def _checked_version(self) -> int:
        version: int = self.one("PRAGMA user_version")[0]
        if version == 0 and not self.one("SELECT 1 FROM sqlite_master"):
            return 0
        if self.one("PRAGMA application_id")[0] != APPLICATION_ID or version < 1:
            raise UsageError(f"{self.path} is not an ogive store. Name another folder.")
        if version > FORMAT_VERSION:
            raise UsageError(
                f"{self.path} has format {version}, from a newer ogive; this one reads up to format "
                f"{FORMAT_VERSION}. Upgrade ogive."
            )
        return version

    def _damaged(self, cause: object) -> UsageError:
        return UsageError(
            f"{self.path} is damaged ({cause}). Restore a copy, or salvage it with sqlite3's .recover."
        )

    def _explain(self, error: sqlite3.DatabaseError) -> NoReturn:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise error
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(_CANNOT_WRITE):
            raise StoreFailure(
                f"Cannot write to {self.path}: {error}. What it holds is intact; free some disk space."
            ) from error
        if code.startswith(_NOT_ALLOWED):
            raise UsageError(f"Cannot use {self.path}: {error}. Check its permissions.") from error
        raise self._damaged(error) from error


def _storable(value: object) -> object:
    """Text from a model can hold lone surrogates, which SQLite refuses."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()
    return value

"""Reading a study without writing to its folder, and without holding up the run that writes there."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.store.database import Database
from ogive.store.folder import LOCK_FILE, STORE_FILE
from ogive.store.reader import StoreReader

_BATCH_ROWS = 2_000  # A few milliseconds of reading.
# A receipt has its call's number, so a late one goes before others that are already copied.
_COPY_LATE_RECEIPTS = """INSERT INTO main.receipts SELECT * FROM source.receipts
    WHERE call IN (SELECT id FROM main.calls WHERE id NOT IN (SELECT call FROM main.receipts))"""


def is_running(folder: Path) -> bool:
    """Whether a run holds the study's lock. The system frees it if the run is killed."""
    if not _has_log(folder):
        return False
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        with (folder / LOCK_FILE).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def peeking(folder: Path) -> Iterator[StoreReader]:
    """Like `reading`, for a few quick questions."""
    with (
        _read_only(folder) as uri,
        closing(Database(folder / STORE_FILE, uri)) as database,
        database.transaction(write=False),
    ):
        yield StoreReader(database)


class Mirror:
    """A copy of a store in memory, without the text of its cases and replies, for one thread to use.

    A store is only ever added to, so new rows are copied in short transactions. The long reads that a
    card needs are made of the copy, where they cannot stop a run's checkpoints.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copy: Database | None = None
        self._origin: object = None

    @property
    def store(self) -> StoreReader | None:
        """None until there is a study."""
        return StoreReader(self._copy) if self._copy else None

    def catch_up(self) -> bool:
        """Returns whether anything has changed."""
        had_copy = self._copy is not None
        try:
            if (self._folder / STORE_FILE).is_file():
                with _read_only(self._folder) as uri:
                    if origin := self._origin_at(uri):
                        return self._copy_from(uri, origin)
        except BaseException:
            self.close()  # What was read may be wrong.
            raise
        self.close()
        return had_copy

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy = None

    def _origin_at(self, uri: str) -> object:
        """What tells this study from another that takes its place, or None before it is set up."""
        path = self._folder / STORE_FILE
        with closing(Database(path, uri)) as source:
            return (path.stat().st_ino, StoreReader(source).origin()) if source.version else None

    def _copy_from(self, uri: str, origin: object) -> bool:
        is_new = self._copy is None or origin != self._origin
        if self._copy is None or is_new:
            self.close()
            self._copy, self._origin = Database(self._folder / STORE_FILE, "file::memory:"), origin
            self._copy.upgrade()
        copy = self._copy
        tables = [row[0] for row in copy.rows("SELECT name FROM sqlite_master WHERE type = 'table'")]
        # Never left attached, or the run could not remove its log when it ends.
        copy.execute("ATTACH ? AS source", uri)
        if any(_last_row(copy, f"source.{table}") < _last_row(copy, f"main.{table}") for table in tables):
            self.close()  # An older copy of the study has been put in its place.
            return self._copy_from(uri, origin)
        copied = sum(_copy_in_batches(copy, table) for table in tables)
        with copy.transaction(write=False):  # The rest from one moment, so that the tables agree.
            copied += sum(_copy_rows(copy, table, limit=-1) for table in tables)
            copied += copy.execute(_COPY_LATE_RECEIPTS).rowcount
        copy.execute("DETACH source")
        return is_new or copied > 0


def _copy_in_batches(copy: Database, table: str) -> int:
    copied, count = 0, _BATCH_ROWS
    while count == _BATCH_ROWS:
        count = _copy_rows(copy, table, _BATCH_ROWS)
        copied += count
    return copied


def _copy_rows(copy: Database, table: str, limit: int) -> int:
    columns = [row["name"] for row in copy.rows(f"PRAGMA main.table_info({table})")]
    values = ["x''" if (table, name) == ("blobs", "body") else name for name in columns]
    sql = f"""INSERT INTO main.{table} ({", ".join(columns)})
        SELECT {", ".join(values)} FROM source.{table} WHERE rowid > ? ORDER BY rowid LIMIT ?"""
    return copy.execute(sql, _last_row(copy, f"main.{table}"), limit).rowcount


def _last_row(copy: Database, table: str) -> int:
    return int(copy.one(f"SELECT max(rowid) FROM {table}")[0] or 0)


@contextmanager
def _read_only(folder: Path) -> Iterator[str]:
    """A URI at which SQLite writes nothing. A plain read-only one would make a log and its index."""
    path = (folder / STORE_FILE).resolve()
    if _has_log(folder):
        if not Path(f"{path}-shm").exists():
            raise UsageError(
                f"{path}-shm is missing. Run `ogive report {folder}` once, which writes it again."
            )
        yield f"{path.as_uri()}?mode=ro&readonly_shm=1"
        return
    # SQLite takes no lock on a file that is said never to change, so check that it did not.
    before = path.stat().st_mtime_ns
    yield f"{path.as_uri()}?mode=ro&immutable=1"
    if path.stat().st_mtime_ns != before:
        raise UsageError(f"{path} changed while it was read. Try again.")


def _has_log(folder: Path) -> bool:
    try:
        return Path(f"{(folder / STORE_FILE).resolve()}-wal").stat().st_size > 0
    except OSError:
        return False

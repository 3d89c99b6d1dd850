"""A study's folder: finding the store in it, and keeping a second run out."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.store.database import Database
from ogive.store.reader import StoreReader
from ogive.store.schema import FORMAT_VERSION
from ogive.store.writer import StoreWriter

STORE_FILE = "study.sqlite"
LOCK_FILE = "run.lock"
LOG_FILE = "run.log"
_HARMLESS = {LOCK_FILE, LOG_FILE, f"{LOG_FILE}.1", ".DS_Store", ".gitkeep", ".gitignore", "lost+found"}
_LOCK_SECONDS = 0.5  # Other commands hold the lock for a moment, to complete the main file.


def holds_study(folder: Path) -> bool:
    """Whether a run would resume in `folder` or start there. It is an error if it could do neither."""
    if (folder / STORE_FILE).is_file():
        with _opened(folder) as database:
            return database.version > 0
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give --out a new or empty folder, or a study's.")
    if folder.exists() and any(entry.name not in _HARMLESS for entry in folder.iterdir()):
        raise UsageError(f"{folder} holds something that is not a study. Give --out a new or empty folder.")
    return False


@contextmanager
def reading(folder: Path) -> Iterator[StoreReader]:
    """One consistent view of a study, even while it runs."""
    with _existing(folder) as database, database.transaction(write=False):
        yield StoreReader(database)


@contextmanager
def amending(folder: Path) -> Iterator[StoreWriter]:
    """A study to add labels or verdicts to, even while it runs."""
    with _existing(folder) as database:
        database.begin_writing()
        try:
            yield StoreWriter(database)
        finally:
            _complete_unless_running(folder, database)


@contextmanager
def running(folder: Path, secret: str) -> Iterator[StoreWriter]:
    """A study for this run alone, created with `secret` if it is new."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK_FILE).acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise UsageError(
            f"Another run is using {folder}. Wait for it, or watch it with: ogive view {folder}"
        ) from None
    with held, closing(Database(folder / STORE_FILE)) as database:
        database.prepare_to_write()
        writer = StoreWriter(database)
        if database.version < FORMAT_VERSION:
            writer.set_up(secret)
        try:
            database.begin_writing()
            yield writer
        finally:
            database.complete_main_file()


@contextmanager
def _existing(folder: Path) -> Iterator[Database]:
    missing = UsageError(f"There is no study in {folder}. Name the folder that `ogive run` wrote.")
    if not (folder / STORE_FILE).is_file():
        raise missing
    with _opened(folder) as database:
        if database.version == 0:
            raise missing
        if database.version < FORMAT_VERSION:
            with database.transaction():
                database.upgrade()
        yield database


@contextmanager
def _opened(folder: Path) -> Iterator[Database]:
    with closing(Database(folder / STORE_FILE)) as database:
        # After a kill in the middle of a checkpoint, closing would leave the mark in a complete file.
        if database.marked_incomplete:
            _complete_unless_running(folder, database)
        yield database


def _complete_unless_running(folder: Path, database: Database) -> None:
    from filelock import FileLock

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / LOCK_FILE).acquire(blocking=False))
        except OSError:  # A run holds the lock, or the folder is read-only.
            return
        database.complete_main_file()

"""A study's folder: finding the store in it, and keeping a second run out."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.store.database import Database
from ogive.store.reader import StoreReader
from ogive.store.schema import FORMAT_VERSION
from ogive.store.writer import StoreWriter

STORE_FILE = "study.sqlite"
_LOCK_FILE = "run.lock"
_HARMLESS = {_LOCK_FILE, ".DS_Store", ".gitkeep", ".gitignore", "lost+found"}


def holds_study(folder: Path) -> bool:
    """Whether a run would resume in `folder` or start there. It is an error if it could do neither."""
    if (folder / STORE_FILE).is_file():
        with closing(Database(folder / STORE_FILE)) as database:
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
        yield StoreWriter(database)


@contextmanager
def running(folder: Path, secret: str) -> Iterator[StoreWriter]:
    """A study for this run alone, created with `secret` if it is new."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / _LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise UsageError(
            f"Another run is using {folder}. Wait for it, or watch it with: ogive report {folder}"
        ) from None
    with held, closing(Database(folder / STORE_FILE)) as database:
        database.prepare_to_write()
        writer = StoreWriter(database)
        if database.version < FORMAT_VERSION:
            writer.set_up(secret)
        yield writer


@contextmanager
def _existing(folder: Path) -> Iterator[Database]:
    missing = UsageError(f"There is no study in {folder}. Name the folder that `ogive run` wrote.")
    if not (folder / STORE_FILE).is_file():
        raise missing
    with closing(Database(folder / STORE_FILE)) as database:
        if database.version == 0:
            raise missing
        if database.version < FORMAT_VERSION:
            with database.transaction():
                database.upgrade()
        yield database

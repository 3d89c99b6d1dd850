"""The store's format, as ordered migrations. Never edit one that was released: append another."""

import sqlite3

APPLICATION_ID = 0x6F676976  # "ogiv"
INCOMPLETE_ID = 0x6F67692B  # "ogi+": in a main file whose write-ahead log may hold more.

_TABLES_1 = {
    "study": "secret TEXT NOT NULL, created TEXT NOT NULL",
    "runs": "id INTEGER PRIMARY KEY, started TEXT NOT NULL, version TEXT NOT NULL, budget_usd REAL",
    "conditions": "id TEXT PRIMARY KEY, body TEXT NOT NULL",
    "plans": """run INTEGER NOT NULL REFERENCES runs, condition TEXT NOT NULL REFERENCES conditions,
        settings TEXT NOT NULL, tariff TEXT NOT NULL""",
    "notices": "run INTEGER NOT NULL REFERENCES runs, player TEXT NOT NULL, kind TEXT NOT NULL, text TEXT",
    # Compressed JSON, stored once however often it is used.
    "blobs": "id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, body BLOB NOT NULL",
    "cases": """draw TEXT PRIMARY KEY, id TEXT NOT NULL, brief INTEGER NOT NULL REFERENCES blobs,
        world INTEGER NOT NULL REFERENCES blobs, key INTEGER NOT NULL REFERENCES blobs, tags TEXT NOT NULL""",
    "trials": """id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
        condition TEXT NOT NULL REFERENCES conditions, draw TEXT NOT NULL REFERENCES cases,
        level NUMERIC NOT NULL, number INTEGER NOT NULL, repeat INTEGER NOT NULL, item TEXT,
        started TEXT NOT NULL""",
    "calls": """id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, player TEXT NOT NULL,
        purpose TEXT NOT NULL, trial INTEGER REFERENCES trials, turn INTEGER NOT NULL,
        most_input_tokens INTEGER NOT NULL, most_output_tokens INTEGER NOT NULL, worst_usd REAL,
        sent TEXT NOT NULL""",
    "receipts": """call INTEGER PRIMARY KEY REFERENCES calls, move INTEGER REFERENCES blobs, fault TEXT,
        raw INTEGER NOT NULL REFERENCES blobs, usage TEXT NOT NULL, cost_usd REAL""",
    "turns": """trial INTEGER NOT NULL REFERENCES trials, number INTEGER NOT NULL,
        move INTEGER NOT NULL REFERENCES blobs, effect INTEGER NOT NULL REFERENCES blobs, at REAL NOT NULL,
        PRIMARY KEY (trial, number)""",
    "endings": """id INTEGER PRIMARY KEY, trial INTEGER NOT NULL UNIQUE REFERENCES trials,
        ending TEXT NOT NULL, why TEXT NOT NULL, seconds REAL NOT NULL, time_limit REAL,
        evidence INTEGER NOT NULL REFERENCES blobs, digest TEXT NOT NULL""",
    "verdicts": """id INTEGER PRIMARY KEY, trial INTEGER NOT NULL REFERENCES trials,
        grader_version INTEGER NOT NULL, outcome TEXT NOT NULL, score REAL, reason TEXT NOT NULL,
        measures TEXT NOT NULL""",
    "labels": "id INTEGER PRIMARY KEY, trial INTEGER NOT NULL REFERENCES trials, why TEXT NOT NULL, at TEXT",
}
# The fields of a `Call` whose columns have another name.
CALL_COLUMNS = {"max_input_tokens": "most_input_tokens", "max_output_tokens": "most_output_tokens"}
# The fields of a `StoredPlan` that share the column of its settings.
PLAN_EXTRAS = ("row_name", "grid", "meta")
# The kinds of notice whose text is JSON: a trial and its turn, an `Unmeasured`, a `RowState`, a `Listing`.
POSTPONED, UNMEASURED, ROW_STATE, LISTING = "postponed", "unmeasured", "row-state", "listing"
DUEL, DEAL = "duel", "deal"  # Likewise: a `DuelTerms`; a duel's id, a number and a `Deal`.
BANK = "bank"  # A notice that holds an item bank, with its digest in place of a player.
RECORD_KINDS = (POSTPONED, UNMEASURED, ROW_STATE, LISTING, DUEL, DEAL, BANK)  # The rest are for the user.
_INDEXES_1 = (("trials", "condition"), ("calls", "trial"), ("verdicts", "trial"), ("labels", "trial"))


def _append_only(table: str) -> list[str]:
    return [
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END"
        for verb in ("update", "delete")
    ]


_MIGRATIONS: tuple[list[str], ...] = (
    [
        f"PRAGMA application_id = {APPLICATION_ID}",
        *(f"CREATE TABLE {table} ({columns})" for table, columns in _TABLES_1.items()),
        *(f"CREATE INDEX {table}_by_{column} ON {table} ({column})" for table, column in _INDEXES_1),
        *(trigger for table in _TABLES_1 for trigger in _append_only(table)),
    ],
)

FORMAT_VERSION = len(_MIGRATIONS)


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Bring a store of `version` (0 when new) up to date, inside the caller's transaction."""
    for statements in _MIGRATIONS[version:]:
        for statement in statements:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

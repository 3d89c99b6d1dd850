"""Reads the records that are kept as JSON in the table of notices, so that the format need not change."""

import json

from ogive.core.bank_file import BankRecord
from ogive.core.duel_records import Deal, DuelTerms
from ogive.core.json_encoding import to_json
from ogive.store.database import Database
from ogive.store.decoding import decode
from ogive.store.records import (
    Listing,
    RowState,
    Unmeasured,
)
from ogive.store.schema import (
    BANK,
    DEAL,
    DUEL,
    LISTING,
    POSTPONED,
    ROW_STATE,
    UNMEASURED,
)


class NoticeRecords:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._listings: dict[int, Listing] = {}  # By rowid, since one can be long.

    def listings(self) -> dict[str, Listing]:
        """The latest of each family that lists its cases, by `Condition.cases_id`."""
        sql = "SELECT max(rowid), player FROM notices WHERE kind = ? GROUP BY player"
        latest = {cases_id: rowid for rowid, cases_id in self._db.rows(sql, LISTING)}
        with self._db.decoding():
            for rowid in set(latest.values()) - self._listings.keys():
                (text,) = self._db.one("SELECT text FROM notices WHERE rowid = ?", rowid)
                self._listings[rowid] = decode(Listing, json.loads(text))
        return {cases_id: self._listings[rowid] for cases_id, rowid in latest.items()}

    def bank(self, digest: str) -> BankRecord:
        with self._db.decoding():
            (text,) = self._db.one("SELECT text FROM notices WHERE kind = ? AND player = ?", BANK, digest)
            return BankRecord.model_validate_json(text)

    def row_states(self) -> list[RowState]:
        """The oldest first."""
        rows = self._db.rows("SELECT text FROM notices WHERE kind = ? ORDER BY rowid", ROW_STATE)
        with self._db.decoding():
            return [RowState(**json.loads(row["text"])) for row in rows]

    def duel_terms(self) -> list[tuple[int, DuelTerms]]:
        """For each duel, the latest run that asked for it, and what it asked."""
        rows = self._db.rows("SELECT run, text FROM notices WHERE kind = ? ORDER BY rowid", DUEL)
        with self._db.decoding():
            asked = [(run, decode(DuelTerms, json.loads(text))) for run, text in rows]
        return list({terms.id: (run, terms) for run, terms in asked}.values())

    def deals(self, duel: str) -> list[Deal]:
        """In the order dealt, each as it was last stored."""
        sql = "SELECT text FROM notices WHERE kind = ? AND json_extract(text, '$[0]') = ? ORDER BY rowid"
        latest = {}
        with self._db.decoding():
            for row in self._db.rows(sql, DEAL, duel):
                _, number, deal = json.loads(row["text"])
                latest[number] = decode(Deal, deal)
        return list(latest.values())

    def postponements(self, trial: int, turn: int) -> int:
        """How often, in all runs, a trial has been left open at that turn."""
        sql = "SELECT count(*) FROM notices WHERE kind = ? AND text = ?"
        return int(self._db.one(sql, POSTPONED, to_json([trial, turn]))[0])

    def _latest_unmeasured(self) -> list[tuple[str, Unmeasured]]:
        """For each condition, with the name of its row."""
        rows = self._db.rows("SELECT player, text FROM notices WHERE kind = ? ORDER BY rowid", UNMEASURED)
        with self._db.decoding():
            found = [(player, Unmeasured(**json.loads(text))) for player, text in rows]
        return list({each.condition: (player, each) for player, each in found}.values())

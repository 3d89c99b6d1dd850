"""Every question that is asked of a store."""

import json
import sqlite3
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from functools import cache, lru_cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from ogive.core.bank_file import BankRecord
from ogive.core.cases import Brief, Case, Item, content_id
from ogive.core.caveats import Caveat
from ogive.core.duel_records import Deal, DuelTerms
from ogive.core.errors import UsageError
from ogive.core.json_encoding import to_json
from ogive.core.moves import Move, Observation, Usage
from ogive.core.study_records import Call, Condition, Notice, Receipt, Slot, Spending
from ogive.core.transcripts import Ending, Outcome, Transcript, Trial, Turn, Verdict
from ogive.store.database import Database
from ogive.store.records import (
    Attempt,
    FailedCall,
    Listing,
    OpenTrial,
    RowState,
    StoredPlan,
    StoredSlot,
    Unmeasured,
)
from ogive.store.schema import (
    BANK,
    CALL_COLUMNS,
    DEAL,
    DUEL,
    LISTING,
    PLAN_EXTRAS,
    POSTPONED,
    ROW_STATE,
    UNMEASURED,
)

_Record = TypeVar("_Record")

# Each trial with its latest verdict and its latest label.
_TRIALS = """
    FROM trials t JOIN cases c ON c.draw = t.draw
    LEFT JOIN endings e ON e.trial = t.id
    LEFT JOIN verdicts v ON v.id = (SELECT max(id) FROM verdicts WHERE trial = t.id)
    LEFT JOIN labels l ON l.id = (SELECT max(id) FROM labels WHERE trial = t.id)
"""
_CALLS = "FROM calls k LEFT JOIN receipts r ON r.call = k.id"
# A reply of unknown cost makes the total unknown. A failed attempt of unknown cost only raises the bound.
_COST = "CASE WHEN total(r.move IS NOT NULL AND r.cost_usd IS NULL) = 0 THEN total(r.cost_usd) END"
_SPENDING = f"""
    SELECT {_COST}, CASE WHEN total(coalesce(r.cost_usd, k.worst_usd) IS NULL) = 0
        THEN total(coalesce(r.cost_usd, k.worst_usd)) END, count(*), count(r.fault) {_CALLS}
"""
_LOST_CALLS = f"{_CALLS} WHERE k.trial = t.id AND k.purpose = 'move' AND r.move IS NULL"
_OUTPUT_TOKENS = "json_extract(r.usage, '$.output_tokens')"
_TRIAL_COLUMNS = f"""
    SELECT t.id, c.id AS case_id, t.level, t.repeat, c.tags, e.seconds, e.digest, l.why AS label,
        t.item, t.number, v.outcome, v.score, v.reason, v.measures,
        (SELECT digest FROM blobs WHERE id = c.brief) AS brief_digest,
        (SELECT digest FROM blobs WHERE id = c.world) AS world_digest,
        (SELECT CASE WHEN count(*) THEN {_COST} END {_CALLS} WHERE k.trial = t.id AND k.purpose = 'move')
            AS cost_usd,
        (SELECT count(DISTINCT k.turn) {_LOST_CALLS}) AS lost_turns,
        (SELECT max(json_extract(r.usage, '$.seconds')) {_LOST_CALLS}) AS lost_seconds,
        CASE WHEN json_extract(e.digest, '$.turns') > 1 THEN (
            SELECT CASE WHEN count(*) = count({_OUTPUT_TOKENS}) THEN max({_OUTPUT_TOKENS}) END
            {_CALLS} WHERE k.trial = t.id AND k.purpose = 'move' AND r.move IS NOT NULL
        ) ELSE json_extract(e.digest, '$.usage.output_tokens') END AS longest_reply_tokens
"""


class StoreReader:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._listings: dict[int, Listing] = {}  # By rowid, since one can be long.

    def origin(self) -> tuple[str, str]:
        """The study's secret seed, and when it was created."""
        with self._db.decoding():
            secret, created = self._db.one("SELECT secret, created FROM study")
        return secret, created

    def first_release(self, condition: str) -> str | None:
        """The version of ogive that began a row."""
        sql = "SELECT version FROM plans JOIN runs ON runs.id = run WHERE condition = ? ORDER BY run"
        row = self._db.one(sql, condition)
        return row["version"] if row else None

    def budget(self) -> float | None:
        row = self._db.one("SELECT budget_usd FROM runs ORDER BY id DESC")
        return row["budget_usd"] if row else None

    def conditions(self) -> dict[str, Condition]:
        with self._db.decoding():
            rows = self._db.rows("SELECT id, body FROM conditions ORDER BY rowid")
            found = {row["id"]: _record(Condition, json.loads(row["body"])) for row in rows}
            # A guess rate changes no trial, so a plugin's latest holds for all the rows of those cases.
            guesses = {found[each.condition].cases_id: each.guess for each in self.row_states()}
        listings = self.listings()
        for row, each in found.items():
            if each.cases_id in listings:
                found[row] = listings[each.cases_id].updated(each)
        return {
            row: replace(
                each, design=replace(each.design, guess=guesses.get(each.cases_id, each.design.guess))
            )
            for row, each in found.items()
        }

    def listings(self) -> dict[str, Listing]:
        """The latest of each family that lists its cases, by `Condition.cases_id`."""
        sql = "SELECT max(rowid), player FROM notices WHERE kind = ? GROUP BY player"
        latest = {cases_id: rowid for rowid, cases_id in self._db.rows(sql, LISTING)}
        with self._db.decoding():
            for rowid in set(latest.values()) - self._listings.keys():
                (text,) = self._db.one("SELECT text FROM notices WHERE rowid = ?", rowid)
                self._listings[rowid] = _record(Listing, json.loads(text))
        return {cases_id: self._listings[rowid] for cases_id, rowid in latest.items()}

    def listed(self, condition: str) -> dict[str, Item] | None:
        """By name, the cases that a row can now be given, if its family lists them."""
        listings = self.listings()
        if not listings:
            return None
        with self._db.decoding():
            stored = self._db.one("SELECT body FROM conditions WHERE id = ?", condition)
            found = stored and _record(Condition, json.loads(stored["body"]))
        if not found or found.cases_id not in listings:
            return None
        items = listings[found.cases_id].items
        return {item.name: item for item in items if not found.levels or item.level in found.levels}

    def bank(self, digest: str) -> BankRecord:
        with self._db.decoding():
            (text,) = self._db.one("SELECT text FROM notices WHERE kind = ? AND player = ?", BANK, digest)
            return BankRecord.model_validate_json(text)

    def row_states(self) -> list[RowState]:
        """The oldest first."""
        rows = self._db.rows("SELECT text FROM notices WHERE kind = ? ORDER BY rowid", ROW_STATE)
        with self._db.decoding():
            return [RowState(**json.loads(row["text"])) for row in rows]

    def abandoned(self) -> set[str]:
        """Conditions that never began a trial, and that the latest run did not ask for."""
        sql = """SELECT id FROM conditions c WHERE NOT EXISTS (SELECT 1 FROM trials WHERE condition = c.id)
            AND id NOT IN (SELECT condition FROM plans WHERE run = (SELECT max(id) FROM runs))"""
        return {row["id"] for row in self._db.rows(sql)}

    def plan(self, condition: str) -> StoredPlan:
        row = self._db.one(
            "SELECT * FROM plans JOIN runs ON runs.id = run WHERE condition = ? ORDER BY run DESC", condition
        )
        with self._db.decoding():
            settings = json.loads(row["settings"])
            extras = {name: settings.pop(name, None) for name in PLAN_EXTRAS}
            return StoredPlan(settings, json.loads(row["tariff"]), row["version"], **extras)

    def notices(self) -> list[Notice]:
        """Those for the user, except the stops and unmeasured levels that a later run has put behind it."""
        rows = self._db.rows(
            """SELECT player, kind, text FROM notices n WHERE kind NOT IN (?, ?, ?, ?, ?, ?, ?) AND (
                kind != 'stopped' OR NOT EXISTS (
                    SELECT 1 FROM plans p JOIN conditions c ON c.id = p.condition
                    WHERE p.run > n.run AND (json_extract(c.body, '$.player') = n.player OR c.id IN (
                        SELECT condition FROM plans
                        WHERE run = n.run AND json_extract(settings, '$.row_name') = n.player))))
                ORDER BY rowid""",
            POSTPONED,
            UNMEASURED,
            ROW_STATE,
            LISTING,
            BANK,
            DUEL,
            DEAL,
        )
        notices = [Notice(player, Caveat(kind, text)) for player, kind, text in rows]
        return list(dict.fromkeys([*notices, *self._still_unmeasured()]))

    def duel_terms(self) -> list[tuple[int, DuelTerms]]:
        """For each duel, the latest run that asked for it, and what it asked."""
        rows = self._db.rows("SELECT run, text FROM notices WHERE kind = ? ORDER BY rowid", DUEL)
        with self._db.decoding():
            asked = [(run, _record(DuelTerms, json.loads(text))) for run, text in rows]
        return list({terms.id: (run, terms) for run, terms in asked}.values())

    def deals(self, duel: str) -> list[Deal]:
        """In the order dealt, each as it was last stored."""
        sql = "SELECT text FROM notices WHERE kind = ? AND json_extract(text, '$[0]') = ? ORDER BY rowid"
        latest = {}
        with self._db.decoding():
            for row in self._db.rows(sql, DEAL, duel):
                _, number, deal = json.loads(row["text"])
                latest[number] = _record(Deal, deal)
        return list(latest.values())

    def postponements(self, trial: int, turn: int) -> int:
        """How often, in all runs, a trial has been left open at that turn."""
        sql = "SELECT count(*) FROM notices WHERE kind = ? AND text = ?"
        return int(self._db.one(sql, POSTPONED, to_json([trial, turn]))[0])

    def entries(self, condition: str) -> Iterator[StoredSlot]:
        """Finished trials in the order that they ended, then the open ones."""
        sql = f"""SELECT t.*, e.ending, v.outcome, v.score, l.why {_TRIALS} WHERE t.condition = ?
            ORDER BY e.id IS NULL, e.id, t.id"""
        with self._db.decoding():
            for row in self._db.rows(sql, condition):
                labelled = row["why"] is not None
                outcome = Outcome.INVALID if labelled else row["outcome"] and Outcome(row["outcome"])
                slot = Slot(row["level"], row["number"], row["repeat"])
                too_long = row["ending"] == Ending.PROMPT_TOO_LONG
                score = None if labelled else row["score"]
                yield StoredSlot(
                    row["id"], row["draw"], slot, row["item"], outcome, labelled, too_long, score
                )

    def trials(self, condition: str) -> Iterator[Trial]:
        """The finished trials, in the order that they ended."""
        sql = f"{_TRIAL_COLUMNS} {_TRIALS} WHERE t.condition = ? AND e.id IS NOT NULL ORDER BY e.id"
        listed = self.listed(condition)
        with self._db.decoding():
            yield from (_trial(row, listed) for row in self._db.rows(sql, condition))

    def unfinished_levels(self, condition: str) -> list[float]:
        """Of the open trials whose player has been asked for a move."""
        sql = f"""SELECT t.* {_TRIALS} WHERE t.condition = ? AND e.id IS NULL AND l.id IS NULL
            AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id) ORDER BY t.id"""
        listed = self.listed(condition)
        return [row["level"] for row in self._db.rows(sql, condition) if not _outdated(row, listed)]

    def trial(self, trial: int) -> tuple[str, Trial]:
        """A finished trial and the id of its condition."""
        sql = f"{_TRIAL_COLUMNS}, t.condition {_TRIALS} WHERE t.id = ?"
        row = self._db.one(sql, trial) if 0 < trial < 2**63 else None
        if not row or row["outcome"] is None:
            state = "has not finished" if row else "is not in this study"
            raise UsageError(f"Trial {trial} {state}. `ogive export {self._db.path.parent}` lists them.")
        with self._db.decoding():
            return row["condition"], _trial(row, self.listed(row["condition"]))

    def open_trials(self) -> list[OpenTrial]:
        """Those that the latest run began or took up again, the oldest first."""
        sql = """WITH latest AS (SELECT max(id) FROM runs)
            SELECT id, condition, level, started, (SELECT max(turn) FROM calls WHERE trial = t.id)
            FROM trials t WHERE id NOT IN (SELECT trial FROM endings)
            AND (run IN latest OR EXISTS (SELECT 1 FROM calls WHERE trial = t.id AND run IN latest))
            ORDER BY id"""
        return [OpenTrial(*row) for row in self._db.rows(sql)]

    def latest_ended(self, count: int) -> list[int]:
        return [row[0] for row in self._db.rows("SELECT trial FROM endings ORDER BY id DESC LIMIT ?", count)]

    def latest_failed_calls(self, count: int) -> list[FailedCall]:
        sql = f"SELECT player, trial, sent, fault {_CALLS} WHERE fault IS NOT NULL ORDER BY k.id DESC LIMIT ?"
        return [FailedCall(*row) for row in self._db.rows(sql, count)]

    def has_ended(self, trial: int) -> bool:
        return bool(self._db.one("SELECT 1 FROM endings WHERE trial = ?", trial))

    def seen(self, condition: str, what: Literal["models", "upstreams", "anomalies"]) -> list[str]:
        """The distinct values that a condition's replies have carried."""
        sql = """SELECT DISTINCT j.value FROM trials t JOIN endings e ON e.trial = t.id,
            json_each(e.digest, ?) j WHERE t.condition = ?"""
        return [row[0] for row in self._db.rows(sql, f"$.{what}", condition)]

    def grader_versions(self, condition: str) -> list[int]:
        sql = f"SELECT DISTINCT v.grader_version {_TRIALS} WHERE t.condition = ? AND v.id IS NOT NULL"
        return sorted(row[0] for row in self._db.rows(sql, condition))

    def spending(self, condition: str | None = None) -> Spending:
        """By the player of one condition, or by the whole study with its preflights and judges."""
        if condition is None:
            return Spending(*self._db.one(_SPENDING))
        where = "JOIN trials t ON t.id = k.trial WHERE t.condition = ? AND k.purpose = 'move'"
        return Spending(*self._db.one(f"{_SPENDING} {where}", condition))

    def charges(self) -> Iterator[tuple[Call, Usage, float | None]]:
        """Every call with its usage and its cost, where those arrived."""
        with self._db.decoding():
            for row in self._db.rows(f"SELECT k.*, r.usage, r.cost_usd {_CALLS}"):
                yield _call(row), _usage_and_seconds(row)[0], row["cost_usd"]

    def case(self, draw: str) -> Case | None:
        row = self._db.one("SELECT * FROM cases WHERE draw = ?", draw)
        return self._case(row) if row else None

    def case_of(self, trial: int) -> Case:
        return self._case(
            self._db.one("SELECT c.* FROM trials t JOIN cases c USING (draw) WHERE t.id = ?", trial)
        )

    def turns(self, trial: int) -> tuple[Turn, ...]:
        turns = []
        with self._db.decoding():
            for row in list(self._db.rows("SELECT * FROM turns WHERE trial = ? ORDER BY number", trial)):
                observation, facts = self._db.get(row["effect"])
                move = _record(Move, self._db.get(row["move"]))
                turns.append(Turn(move, _record(Observation, observation), facts, row["at"]))
        return tuple(turns)

    def transcript(self, trial: int) -> Transcript:
        row = self._db.one("SELECT * FROM endings WHERE trial = ?", trial)
        with self._db.decoding():
            ending, evidence = Ending(row["ending"]), self._db.get(row["evidence"])
        return Transcript(self.turns(trial), ending, row["why"], row["seconds"], row["time_limit"], evidence)

    def verdict(self, trial: int) -> tuple[Verdict, int]:
        """The latest verdict, whatever label the trial has, and its grader's version."""
        row = self._db.one("SELECT * FROM verdicts WHERE trial = ? ORDER BY id DESC", trial)
        with self._db.decoding():
            verdict = Verdict(
                Outcome(row["outcome"]), row["score"], row["reason"], json.loads(row["measures"])
            )
        return verdict, row["grader_version"]

    def attempts(self, trial: int) -> list[Attempt]:
        rows = list(self._db.rows(f"SELECT * {_CALLS} WHERE k.trial = ? ORDER BY k.id", trial))
        with self._db.decoding():
            return [Attempt(_call(row), self._receipt(row) if row["call"] else None) for row in rows]

    def _still_unmeasured(self) -> Iterator[Notice]:
        latest: dict[str, tuple[str, Unmeasured]] = {}
        sql = "SELECT player, text FROM notices WHERE kind = ? ORDER BY rowid"
        with self._db.decoding():
            for player, text in self._db.rows(sql, UNMEASURED):
                unmeasured = Unmeasured(**json.loads(text))
                latest[unmeasured.condition] = player, unmeasured
        for condition, (player, unmeasured) in latest.items():
            scored = [
                each.slot.level for each in self.entries(condition) if each.outcome and each.outcome.scored
            ]
            if all(level < unmeasured.level for level in scored):
                yield Notice(player, Caveat("warning", unmeasured.text))

    def _case(self, row: sqlite3.Row) -> Case:
        with self._db.decoding():
            brief, world, key = (self._db.get(row[part]) for part in ("brief", "world", "key"))
            return Case(_record(Brief, brief), world, key, json.loads(row["tags"]))

    def _receipt(self, row: sqlite3.Row) -> Receipt:
        move = _record(Move, self._db.get(row["move"])) if row["move"] else None
        usage, seconds = _usage_and_seconds(row)
        return Receipt(move, row["fault"] or "", self._db.get(row["raw"]), usage, row["cost_usd"], seconds)


# A card holds every trial at once, so trials share the parts in which they are alike.
_shared_json = lru_cache(maxsize=1024)(json.loads)
_shared_usage = lru_cache(maxsize=1024)(Usage)


def _outdated(trial: sqlite3.Row, listed: Mapping[str, Item] | None) -> str | None:
    """Why a trial no longer counts, if its item was edited or removed. Undoing that brings it back."""
    name = trial["item"]
    if listed is None or listed.get(name) == Item(name, trial["level"], trial["number"]):
        return None
    return f"{name} has since been {'updated' if name in listed else 'retired'}."


def _trial(row: sqlite3.Row, listed: Mapping[str, Item] | None) -> Trial:
    digest, label = json.loads(row["digest"]), row["label"]
    if label is None:
        label = _outdated(row, listed)
    item = listed.get(row["item"]) if listed else None
    return Trial(
        id=row["id"],
        case=row["case_id"],
        level=row["level"],
        repeat=row["repeat"],
        outcome=Outcome(row["outcome"]) if label is None else Outcome.INVALID,
        score=row["score"] if label is None else None,
        reason=sys.intern(row["reason"] if label is None else label),
        measures=_shared_json(row["measures"]),
        tags=item.tags if item and item.tags else _shared_json(row["tags"]),
        usage=_shared_usage(**digest["usage"]),
        cost_usd=row["cost_usd"],
        seconds=row["seconds"],
        turns=digest["turns"],
        tool_calls=digest["tool_calls"],
        reply_chars=digest["reply_chars"],
        content=content_id(row["brief_digest"], row["world_digest"]),
        lost_turns=row["lost_turns"],
        lost_seconds=row["lost_seconds"],
        longest_reply_tokens=row["longest_reply_tokens"],
    )


def _usage_and_seconds(receipt: sqlite3.Row) -> tuple[Usage, float | None]:
    used = json.loads(receipt["usage"] or "{}")
    seconds = used.pop("seconds", None)
    return Usage(**used), seconds


def _call(row: sqlite3.Row) -> Call:
    stored = [field.name for field in fields(Call) if field.name != "row_name"]
    return Call(**{name: row[CALL_COLUMNS.get(name, name)] for name in stored})


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _record(kind: type[_Record], value: object) -> _Record:
    record: _Record = _adapter(kind).validate_python(value)
    return record

"""Reads a store: its conditions, trials, transcripts and spending."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ogive.core.cases import Brief, Case, Item
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.moves import Move, Observation, Usage
from ogive.core.study_records import Call, Condition, Notice, Receipt, Slot, Spending
from ogive.core.transcripts import Ending, Outcome, Transcript, Trial, Turn, Verdict
from ogive.store.decoding import decode, decode_call, decode_trial, outdated, usage_and_seconds
from ogive.store.notice_records import NoticeRecords
from ogive.store.queries import CALLS, SPENDING, TRIAL_COLUMNS, TRIALS
from ogive.store.records import (
    Attempt,
    FailedCall,
    OpenTrial,
    StoredPlan,
    StoredSlot,
)
from ogive.store.schema import (
    PLAN_EXTRAS,
    RECORD_KINDS,
)


class StoreReader(NoticeRecords):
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
            found = {row["id"]: decode(Condition, json.loads(row["body"])) for row in rows}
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

    def listed(self, condition: str) -> dict[str, Item] | None:
        """By name, the cases that a row can now be given, if its family lists them."""
        listings = self.listings()
        if not listings:
            return None
        with self._db.decoding():
            stored = self._db.one("SELECT body FROM conditions WHERE id = ?", condition)
            found = stored and decode(Condition, json.loads(stored["body"]))
        if not found or found.cases_id not in listings:
            return None
        items = listings[found.cases_id].items
        return {item.name: item for item in items if not found.levels or item.level in found.levels}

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
        marks = ", ".join("?" * len(RECORD_KINDS))
        rows = self._db.rows(
            f"""SELECT player, kind, text FROM notices n WHERE kind NOT IN ({marks}) AND (
                kind != 'stopped' OR NOT EXISTS (
                    SELECT 1 FROM plans p JOIN conditions c ON c.id = p.condition
                    WHERE p.run > n.run AND (json_extract(c.body, '$.player') = n.player OR c.id IN (
                        SELECT condition FROM plans
                        WHERE run = n.run AND json_extract(settings, '$.row_name') = n.player))))
                ORDER BY rowid""",
            *RECORD_KINDS,
        )
        notices = [Notice(player, Caveat(kind, text)) for player, kind, text in rows]
        return list(dict.fromkeys([*notices, *self._still_unmeasured()]))

    def entries(self, condition: str) -> Iterator[StoredSlot]:
        """Finished trials in the order that they ended, then the open ones."""
        sql = f"""SELECT t.*, e.ending, v.outcome, v.score, l.why {TRIALS} WHERE t.condition = ?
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
        sql = f"{TRIAL_COLUMNS} {TRIALS} WHERE t.condition = ? AND e.id IS NOT NULL ORDER BY e.id"
        listed = self.listed(condition)
        with self._db.decoding():
            yield from (decode_trial(row, listed) for row in self._db.rows(sql, condition))

    def unfinished_levels(self, condition: str) -> list[float]:
        """Of the open trials whose player has been asked for a move."""
        sql = f"""SELECT t.* {TRIALS} WHERE t.condition = ? AND e.id IS NULL AND l.id IS NULL
            AND EXISTS (SELECT 1 FROM calls WHERE trial = t.id) ORDER BY t.id"""
        listed = self.listed(condition)
        return [row["level"] for row in self._db.rows(sql, condition) if not outdated(row, listed)]

    def trial(self, trial: int) -> tuple[str, Trial]:
        """A finished trial and the id of its condition."""
        sql = f"{TRIAL_COLUMNS}, t.condition {TRIALS} WHERE t.id = ?"
        row = self._db.one(sql, trial) if 0 < trial < 2**63 else None
        if not row or row["outcome"] is None:
            state = "has not finished" if row else "is not in this study"
            raise UsageError(f"Trial {trial} {state}. `ogive export {self._db.path.parent}` lists them.")
        with self._db.decoding():
            return row["condition"], decode_trial(row, self.listed(row["condition"]))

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
        sql = f"SELECT player, trial, sent, fault {CALLS} WHERE fault IS NOT NULL ORDER BY k.id DESC LIMIT ?"
        return [FailedCall(*row) for row in self._db.rows(sql, count)]

    def has_ended(self, trial: int) -> bool:
        return bool(self._db.one("SELECT 1 FROM endings WHERE trial = ?", trial))

    def seen(self, condition: str, what: Literal["models", "upstreams", "anomalies"]) -> list[str]:
        """The distinct values that a condition's replies have carried."""
        sql = """SELECT DISTINCT j.value FROM trials t JOIN endings e ON e.trial = t.id,
            json_each(e.digest, ?) j WHERE t.condition = ?"""
        return [row[0] for row in self._db.rows(sql, f"$.{what}", condition)]

    def grader_versions(self, condition: str) -> list[int]:
        sql = f"SELECT DISTINCT v.grader_version {TRIALS} WHERE t.condition = ? AND v.id IS NOT NULL"
        return sorted(row[0] for row in self._db.rows(sql, condition))

    def spending(self, condition: str | None = None) -> Spending:
        """By the player of one condition, or by the whole study with its preflights and judges."""
        if condition is None:
            return Spending(*self._db.one(SPENDING))
        where = "JOIN trials t ON t.id = k.trial WHERE t.condition = ? AND k.purpose = 'move'"
        return Spending(*self._db.one(f"{SPENDING} {where}", condition))

    def charges(self) -> Iterator[tuple[Call, Usage, float | None]]:
        """Every call with its usage and its cost, where those arrived."""
        with self._db.decoding():
            for row in self._db.rows(f"SELECT k.*, r.usage, r.cost_usd {CALLS}"):
                yield decode_call(row), usage_and_seconds(row)[0], row["cost_usd"]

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
                move = decode(Move, self._db.get(row["move"]))
                turns.append(Turn(move, decode(Observation, observation), facts, row["at"]))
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
        rows = list(self._db.rows(f"SELECT * {CALLS} WHERE k.trial = ? ORDER BY k.id", trial))
        with self._db.decoding():
            return [Attempt(decode_call(row), self._receipt(row) if row["call"] else None) for row in rows]

    def _still_unmeasured(self) -> Iterator[Notice]:
        for player, unmeasured in self._latest_unmeasured():
            entries = self.entries(unmeasured.condition)
            scored = [each.slot.level for each in entries if each.outcome and each.outcome.scored]
            if all(level < unmeasured.level for level in scored):
                yield Notice(player, Caveat("warning", unmeasured.text))

    def _case(self, row: sqlite3.Row) -> Case:
        with self._db.decoding():
            brief, world, key = (self._db.get(row[part]) for part in ("brief", "world", "key"))
            return Case(decode(Brief, brief), world, key, json.loads(row["tags"]))

    def _receipt(self, row: sqlite3.Row) -> Receipt:
        move = decode(Move, self._db.get(row["move"])) if row["move"] else None
        usage, seconds = usage_and_seconds(row)
        return Receipt(move, row["fault"] or "", self._db.get(row["raw"]), usage, row["cost_usd"], seconds)

"""The file in a study's folder through which a run and its outside players pass messages and replies.

It holds each open trial's latest message, and no key. A reply stays in it until the trial has used it,
so one that is given while no run is going is not lost.
"""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ogive.core.errors import Stopped
from ogive.core.json_encoding import to_json
from ogive.core.moves import Json, Move

MAILBOX_FILE = "outside.sqlite"

_SCHEMA = """
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS messages (
        trial INTEGER PRIMARY KEY, turn INTEGER NOT NULL, player TEXT NOT NULL, posted_at REAL NOT NULL,
        in_play INTEGER NOT NULL, read_at REAL, replied_at REAL, reply TEXT, body TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS ended_run (at REAL NOT NULL);
"""


@dataclass(frozen=True)
class Message:
    """All that an API player would be sent for one turn."""

    trial: int
    turn: int
    player: str
    messages: Sequence[Json]
    tools: Sequence[Json]


@dataclass(frozen=True)
class OutsideReply:
    move: Move
    cost_usd: float | None = None


def is_called(row: str, player: str) -> bool:
    """Whether `player`, with or without its prefix, is that row's name or the name of its player."""
    return any(row == name or row.startswith(f"{name} [") for name in (player, f"outside/{player}"))


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self._path = folder / MAILBOX_FILE
        try:
            self._connection = sqlite3.connect(self._path, isolation_level=None, timeout=30)
            self._connection.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def close(self) -> None:
        self._connection.close()

    # The run's side.

    def begin_run(self) -> None:
        """Hide an earlier run's messages, until this run resumes their trials."""
        self._execute("UPDATE messages SET in_play = 0")
        self._execute("DELETE FROM ended_run")

    def end_run(self) -> None:
        self._execute("UPDATE messages SET in_play = 0")
        self._execute("INSERT INTO ended_run VALUES (?)", time.time())

    def post(self, message: Message) -> None:
        """Offer a message. One that an earlier run posted keeps its place in the queue, and any reply."""
        place = message.trial, message.turn
        if self._execute("UPDATE messages SET in_play = 1 WHERE trial = ? AND turn = ? RETURNING 1", *place):
            return
        self._execute(
            "REPLACE INTO messages (trial, turn, player, posted_at, in_play, body) VALUES (?, ?, ?, ?, 1, ?)",
            *place,
            message.player,
            time.time(),
            to_json(message),
        )

    def answer_to(self, trial: int) -> tuple[OutsideReply, float] | None:
        """The reply to a trial's message, and the seconds from its first reading to that reply."""
        rows = self._execute(
            "SELECT reply, replied_at - coalesce(read_at, replied_at) FROM messages "
            "WHERE trial = ? AND reply IS NOT NULL",
            trial,
        )
        if not rows:
            return None
        reply, seconds = rows[0]
        return TypeAdapter(OutsideReply).validate_python(json.loads(reply)), seconds

    # The player's side.

    def run_has_ended(self) -> bool:
        return bool(self._execute("SELECT 1 FROM ended_run"))

    def players(self) -> list[str]:
        return [player for (player,) in self._execute("SELECT DISTINCT player FROM messages")]

    def read_oldest(self, trial: int | None, player: str | None) -> Message | None:
        """The oldest message that awaits a reply, of that trial and player where they are given."""
        names = [name for name in self.players() if player is None or is_called(name, player)]
        rows = self._execute(
            "SELECT body FROM messages WHERE in_play AND reply IS NULL "
            "AND trial = coalesce(?, trial) AND player IN (SELECT value FROM json_each(?)) "
            "ORDER BY posted_at LIMIT 1",
            trial,
            json.dumps(names),
        )
        if not rows:
            return None
        message = Message(**json.loads(rows[0][0]))
        mark_read = "UPDATE messages SET read_at = coalesce(read_at, ?) WHERE trial = ? AND turn = ?"
        self._execute(mark_read, time.time(), message.trial, message.turn)
        return message

    def unanswered(self, player: str | None) -> list[Message]:
        """The messages that await a reply, by trial. They do not count as read."""
        rows = self._execute(
            "SELECT player, body FROM messages WHERE in_play AND reply IS NULL ORDER BY trial"
        )
        return [Message(**json.loads(body)) for name, body in rows if not player or is_called(name, player)]

    def awaiting(self, trial: int) -> Message | None:
        """The message that a reply to this trial would answer.

        After the first it must have been read, or a reply that was sent twice would answer two messages.
        """
        rows = self._execute(
            "SELECT body FROM messages WHERE trial = ? AND reply IS NULL "
            "AND (turn = 0 OR read_at IS NOT NULL)",
            trial,
        )
        return Message(**json.loads(rows[0][0])) if rows else None

    def send(self, message: Message, answer: OutsideReply) -> bool:
        """Store a reply to a message. Returns False if another reply came first."""
        sql = "UPDATE messages SET reply = ?, replied_at = ? WHERE trial = ? AND turn = ? AND reply IS NULL"
        values = to_json(answer), time.time(), message.trial, message.turn
        return bool(self._execute(f"{sql} RETURNING 1", *values))

    def _execute(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.Error) -> Stopped:
        return Stopped(
            f"Cannot use {self._path}: {error}. Check its permissions and the disk's space. "
            "If it is damaged, delete it and run the study again: it holds no finished turn."
        )

"""A run commits many records at once, and still acts on none before it is committed."""

import asyncio
import sqlite3
from contextlib import closing
from random import Random

import pytest

import ogive
from ogive.core.cases import Brief, Case
from ogive.core.moves import Move
from ogive.players.outside.mailbox import Mailbox, OutsideReply
from ogive.store.database import Database, StoreFailure
from ogive.store.writer import StoreWriter
from testkit.server import Answer, Server
from testkit.simulated import measure, solving

FAMILY = """
import sqlite3
import ogive

class Looking(ogive.TextFamily):
    name = "looking"
    dial = ogive.Dial("size", 1, 9)

    def pose(self, level, random):
        return f"Say something about {{random.random()}}.", "key"

    def solution(self, key):
        return "0"

    def check(self, reply, key):
        sql = "SELECT 1 FROM receipts JOIN turns USING (move) WHERE json_extract(usage, '$.input_tokens') = ?"
        return reply == "0" or bool(sqlite3.connect({path!r}).execute(sql, [int(reply)]).fetchone())
"""


def counts(path, *tables):
    with closing(sqlite3.connect(path)) as store:
        return [store.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def test_a_call_is_committed_before_it_is_sent(tmp_path):
    seen = []

    def script(asked):
        calls, receipts = counts(tmp_path / "study.sqlite", "calls WHERE purpose = 'move'", "receipts")
        seen.append((calls > asked.number, calls - receipts))
        return solving(asked)

    with Server(script) as server:
        measure(server, tmp_path, schedule="sweep", trials=60, concurrency=12)
    assert all(stored for stored, _ in seen)
    assert max(unanswered for _, unanswered in seen) <= 12


def test_a_reply_is_committed_before_it_is_graded(tmp_path):
    family = tmp_path / "looking.py"
    family.write_text(FAMILY.format(path=str(tmp_path / "study" / "study.sqlite")))
    with Server(lambda asked: Answer(str(asked.number + 100), input_tokens=asked.number + 100)) as server:
        card = measure(server, tmp_path / "study", str(family), schedule="sweep", trials=40)
    assert card.rows[0]["outcomes"]["pass"] == 40


def test_a_trial_is_committed_before_an_outside_player_hears_of_it(tmp_path, monkeypatch):
    post, stored = Mailbox.post, []

    def post_and_reply(mailbox, message):
        stored.extend(counts(tmp_path / "study.sqlite", f"trials WHERE id = {message.trial}"))
        post(mailbox, message)
        mailbox.send(message, OutsideReply(Move("ANSWER: 1")))

    monkeypatch.setattr(Mailbox, "post", post_and_reply)
    ogive.run("outside/ann", "digits", out=tmp_path, schedule="sweep", trials=4)
    assert stored == [1] * 4


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "study.sqlite")) as opened:
        opened.prepare_to_write()
        with opened.transaction():
            opened.upgrade()
        yield opened


def test_a_record_that_fails_takes_only_its_own_part_with_it(database):
    async def write():
        with database.grouping_commits():
            database.put("before")
            with pytest.raises(ValueError, match="JSON"), database.transaction():
                database.put("part of it")
                database.put(float("nan"))
            database.put("after")
            assert counts(database.path, "blobs") == [0]
            await database.committed()
            assert counts(database.path, "blobs") == [2]

    asyncio.run(write())


def test_a_store_that_another_program_keeps_locked_is_not_called_full(database):
    database.one("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreFailure, match="another program keeps it locked"):
            database.put("later")


def test_nothing_is_written_after_a_group_is_lost(database):
    async def write():
        with database.grouping_commits():
            database.put("kept")
            await database.committed()
            pages = database.one("PRAGMA page_count")[0]
            database.one(f"PRAGMA max_page_count = {pages}")
            database.put("lost with the next")
            with pytest.raises(StoreFailure):
                database.insert("study", secret="x" * 100_000, created="")
            database.one(f"PRAGMA max_page_count = {1000 * pages}")
            with pytest.raises(StoreFailure):
                database.put("would refer to what was lost")
            await database.committed()

    with pytest.raises(StoreFailure, match="free some disk space"):
        asyncio.run(write())
    assert counts(database.path, "blobs") == [1]


@pytest.mark.parametrize("free_pages", [0, 4, 6])
def test_a_case_that_fills_the_disk_part_way_can_be_stored_again(database, free_pages):
    prompt, world, key = (Random(seed).randbytes(12_000).hex() for seed in range(3))
    case, store = Case(Brief(prompt), {"world": world}, {"key": key}), StoreWriter(database)
    pages = database.one("PRAGMA page_count")[0]
    database.one(f"PRAGMA max_page_count = {pages + free_pages}")
    with pytest.raises(StoreFailure):
        store.add_case("draw", "id", case)
    assert store.case("draw") is None
    database.one(f"PRAGMA max_page_count = {1000 * pages}")
    store.add_case("draw", "id", case)
    assert store.case("draw") == case
    assert counts(database.path, "cases", "blobs") == [1, 3]

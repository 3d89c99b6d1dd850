"""A function resumes its own row, and never another's."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import ogive
from ogive.core.fingerprint import code_fingerprint
from ogive.core.json_encoding import to_json
from ogive.core.snapshot import take_snapshot
from ogive.store.folder import reading
from testkit import cli
from testkit.server import Server


def rows_after(player, out, trials=2, **settings):
    card = ogive.run(player, "digits", out=out, levels=[1], trials=trials, **settings)
    return [row["trials"] for row in card.rows]


class Pipeline:
    def __init__(self, model):
        self.model = model

    def __call__(self, prompt):
        request = Pipeline(None)
        request.model = self.model
        return request.model


class Chat:
    def __init__(self, system):
        self.history = [system]

    def __call__(self, prompt):
        self.history.append(prompt)
        return str(len(self.history))


def test_another_attribute_is_another_row(tmp_path):
    assert [rows_after(Pipeline(model), tmp_path) for model in "aab"] == [[2], [2], [2, 2]]


def test_state_that_its_own_calls_changed_resumes_and_other_state_stops(tmp_path):
    chat = Chat("Be brief.")
    assert [rows_after(chat, tmp_path, trials) for trials in (1, 2)] == [[1], [2]]
    other = Chat("Be careful.")
    with pytest.raises(ogive.UsageError, match=r"(?s)self\.history.*--label Chat-2.*--unchanged"):
        rows_after(other, tmp_path, 3)
    assert other.history == ["Be careful."]
    assert rows_after(other, tmp_path, 1, label="Chat-2") == [2, 1]
    assert rows_after(other, tmp_path, 3, unchanged=True) == [3, 1]


PIPELINE = """
import http.client, time

client = http.client.HTTPConnection("127.0.0.1", timeout={})  # It never connects.
client.api_key = str(time.time())
CACHE, WORDS = dict(), set("abcdefgh")

def solve(prompt):
    if prompt not in CACHE:
        CACHE[prompt] = str(client.close) and "".join(sorted(WORDS))
    return CACHE[prompt]
"""


def test_a_function_with_a_client_resumes_in_another_process_unless_the_client_differs(tmp_path):
    file, out = tmp_path / "mine.py", tmp_path / "out"
    file.write_text(PIPELINE.format(1))
    cli.ogive("run", f"python/{file}:solve", "-f", "digits", "--levels", 1, "--trials", 1, "--out", out)
    assert rows_after(f"python/{file}:solve", out) == [2]
    file.write_text(PIPELINE.format(2))
    with pytest.raises(ogive.UsageError, match="a change in client"):
        rows_after(f"python/{file}:solve", out)


def test_a_client_that_was_used_between_runs_is_the_same_client():
    from openai import OpenAI

    with Server(lambda asked: "12") as server, OpenAI(base_url=server.url, api_key="none") as client:

        def ask(prompt):
            reply = client.chat.completions.create(model="m", messages=[{"role": "user", "content": prompt}])
            return reply.choices[0].message.content

        unused = take_snapshot(ask).state
        assert ask("Hello.") == "12"
        assert take_snapshot(ask).state == unused != {}


def test_an_object_that_cannot_be_read_is_known_only_as_itself(tmp_path):
    def searching(index):
        return lambda prompt: str(index.total_changes)

    with closing(sqlite3.connect(":memory:")) as first, closing(sqlite3.connect(":memory:")) as second:
        assert [rows_after(searching(first), tmp_path, trials) for trials in (1, 2)] == [[1], [2]]
        with pytest.raises(ogive.UsageError, match="cannot see inside index"):
            rows_after(searching(second), tmp_path)


def begin_as_released(function, out):
    """A row as the first release left it: under its own fingerprint, with one trial and no state."""
    rows_after(function, out, 1)
    with reading(out) as store:
        (now,) = store.conditions().values()
    then = replace(now, player_settings={"code": code_fingerprint(function)})
    with closing(sqlite3.connect(out / "study.sqlite")) as store, store:
        for trigger in ("conditions_no_update", "plans_no_update", "trials_no_update", "notices_no_delete"):
            store.execute(f"DROP TRIGGER {trigger}")
        store.execute("UPDATE conditions SET id = ?, body = ?", (then.id, to_json(then)))
        store.execute("UPDATE plans SET condition = ?", (then.id,))
        store.execute("UPDATE trials SET condition = ?", (then.id,))
        store.execute("DELETE FROM notices")


def test_a_released_row_resumes_if_its_fingerprint_saw_everything(tmp_path):
    log, words = [], {"reply": ("It is", 30)}

    def solve(prompt, end="."):
        log.append(prompt)
        return str(words["reply"]) + end

    begin_as_released(solve, tmp_path)
    assert rows_after(solve, tmp_path) == [2]


def test_any_other_released_row_is_vouched_for_once(tmp_path):
    begin_as_released(Pipeline("a"), tmp_path)
    with pytest.raises(ogive.UsageError, match="did not record"):
        rows_after(Pipeline("b"), tmp_path)
    assert rows_after(Pipeline("a"), tmp_path, unchanged=True) == [2]
    assert rows_after(Pipeline("a"), tmp_path, 3) == [3]
    with pytest.raises(ogive.UsageError, match="a change in its code or settings"):
        rows_after(Pipeline("b"), tmp_path)

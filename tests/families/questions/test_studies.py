"""Studies of a file: sampling, edits, graders, dials and comparisons."""

import json
import re

import pytest

import ogive
from ogive.analysis.comparison.loading import CompareRequest, load_entries
from ogive.core.errors import UsageError
from ogive.engine.regrade import regrade_study
from testkit import ROOT
from testkit.cli import ogive_json
from testkit.server import Answer, Server


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(rows, path="quiz.jsonl"):
    with open(path, "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def numbered(count, **columns):
    rows = [{"id": f"n{n}", "prompt": f"Double {n}.", "answer": 2 * n} for n in range(count)]
    return [row | {name: value(n) for name, value in columns.items()} for n, row in enumerate(rows)]


def below_twenty(prompt):
    number = int(re.search(r"\d+|$", prompt)[0] or 0)
    return f"ANSWER: {2 * number if number < 20 else -1}"


def never(prompt):
    return "ANSWER: -1"


def scored(card, player="python/below_twenty"):
    return [trial for trial in card.trials if trial["score"] is not None and trial["player"] == player]


def test_a_short_run_is_a_random_sample_that_players_share_and_a_longer_one_extends():
    write(numbered(40))
    card = ogive.run([below_twenty, never], "quiz.jsonl", trials=20, repeats=2, seed=1)
    asked = {trial["item"] for trial in scored(card)}
    assert len(asked) == 10
    assert asked == {trial["item"] for trial in scored(card, "python/never")}
    assert 0.2 <= card.rows[0]["score"]["value"] <= 0.8  # The top of the file would give 1.
    row = ogive.run(below_twenty, "quiz.jsonl", repeats=2, trials=500).rows[0]
    once = ogive.run(below_twenty, "quiz.jsonl", out="once").rows[0]
    assert (row["trials"], row["score"]["value"]) == (80, 0.5)
    assert row["score"] == once["score"]  # Repeats are not more questions.


def test_edits_cost_only_the_edited_questions_and_can_be_undone():
    rows = numbered(6)
    write(rows)
    ogive.run([below_twenty, never], "quiz.jsonl")
    edited = [{**row, "topic": "ab"[n % 2]} for n, row in enumerate(numbered(7)) if n != 1]
    edited[0]["answer"] = -1
    write(reversed(edited))
    card = ogive.run(below_twenty, "quiz.jsonl")
    assert len(card.trials) == 12 + 2
    assert {trial["item"]: trial["topic"] for trial in scored(card)} == {
        row["id"]: row["topic"] for row in edited
    }
    assert [(row["trials"], row["outcomes"]["invalid"]) for row in card.rows] == [(6, 2), (4, 2)]
    write(rows)
    card = ogive.run(below_twenty, "quiz.jsonl")
    assert len(card.trials) == 14
    assert [(row["trials"], row["score"]["value"]) for row in card.rows] == [(6, 1), (6, 0)]


def test_clusters_added_later_widen_the_interval():
    write(numbered(40))
    alone = ogive.run(below_twenty, "quiz.jsonl").rows[0]["score"]
    write(numbered(40, cluster=lambda n: n // 5))
    card = ogive.run(below_twenty, "quiz.jsonl")
    assert len(card.trials) == 40
    assert card.rows[0]["score"]["low"] < alone["low"] - 0.1


def test_studies_pair_by_id_with_any_table_but_not_on_an_edited_question(tmp_path):
    write(numbered(4))
    ogive.run(below_twenty, "quiz.jsonl", out="old", seed=1)
    write([{**numbered(1)[0], "answer": 5}, *numbered(4)[1:]])
    ogive.run(never, "quiz.jsonl", out="new", seed=2)
    (tmp_path / "other.csv").write_text(
        "model,family,id,score\n" + "".join(f"m,task,n{n},1\n" for n in range(4))
    )
    entries = load_entries([tmp_path / "old", tmp_path / "other.csv"], CompareRequest())
    assert set(entries[0].items) == set(entries[1].items)
    assert [pair["n"] for pair in ogive_json("compare", "old", "new", "other.csv")["pairs"]] == [3, 3, 3]


def test_levels_make_a_dial_that_never_asks_a_question_twice():
    write(numbered(80, level=lambda n: n // 4))
    card = ogive.run(below_twenty, "quiz.jsonl", trials=40, seed=1)
    (row,) = card.rows
    assert len({trial["item"] for trial in card.trials}) == 40
    assert 4 <= row["threshold"]["value"] <= 5
    assert row["score"]["value"] is None
    assert ogive.run(below_twenty, "quiz.jsonl", trials=999).rows[0]["score"]["value"] == 0.25


def test_a_grader_that_raises_is_a_fault_and_an_edited_one_regrades(tmp_path):
    (tmp_path / "sub").mkdir()
    write(numbered(3), "sub/quiz.jsonl")
    (tmp_path / "sub/study.toml").write_text(
        'families = ["quiz.jsonl:grader=check.py"]\nplayers = ["python/sub/p.py:f"]'
    )
    (tmp_path / "sub/p.py").write_text("def f(prompt):\n    return '<think>0</think>2'")
    grader = tmp_path / "sub/check.py"
    grader.write_text("def grade(reply, answer):\n    return 1 / 0")
    with pytest.warns(match="ZeroDivisionError.*ogive regrade"):
        (row,) = ogive.run("sub/study.toml", concurrency=1).rows
    assert (row["family"], row["trials"]) == ("quiz.jsonl:grader=check.py:grade", 0)
    grader.write_text("def grade(reply, answer):\n    return reply == answer")
    assert len(regrade_study(tmp_path / "runs/study").changed) == 1
    assert ogive.run("sub/study.toml", concurrency=1).rows[0]["score"]["value"] == 1 / 3
    grader.write_text("open('ran', 'w')\ndef grade(reply, answer):\n    return 0.5")
    assert ogive.load("runs/study").rows[0]["flags"] == ["stale-grades"]
    assert not (tmp_path / "ran").exists()
    regrade_study(tmp_path / "runs/study")
    assert ogive.load("runs/study").rows[0]["score"]["value"] == 0.5


def test_another_file_of_the_same_name_is_refused_but_a_file_may_move(tmp_path):
    (tmp_path / "b").mkdir()
    write(numbered(2))
    write(numbered(4)[2:], "b/quiz.jsonl")
    ogive.run(never, "quiz.jsonl")
    for families in ("b/quiz.jsonl", ["quiz.jsonl", "b/quiz.jsonl"]):
        with pytest.raises(UsageError, match="same name"):
            ogive.run(never, families)
    (tmp_path / "quiz.jsonl").replace("b/quiz.jsonl")
    assert len(ogive.run(never, "b/quiz.jsonl").trials) == 2


def test_a_card_needs_no_file_and_a_public_one_tells_nothing_of_it(tmp_path):
    rows = [
        {"id": f"secret{n}", "secret_text": f"Secret {n}", "answer": n, "kind": f"secret{n % 2}"}
        for n in range(6)
    ]
    write(rows, "secret set.jsonl")
    ogive.run([never, below_twenty], "secret set.jsonl:prompt=secret_text")
    (tmp_path / "secret set.jsonl").unlink()
    card = ogive.load("runs/secret-set")
    assert "Score by kind" in repr(card)
    card.save("public.html", public=True)
    assert not re.findall(
        r"(?i).{20}secret(?:\d|[ _-](?:set|text|\d))", (tmp_path / "public.html").read_text()
    )


def test_an_audit_finds_what_is_wrong_with_a_file():
    rows = [{"prompt": f"Q{n}", "choices": ["x", "y", "z"], "answer": "AAAAB"[n % 5]} for n in range(30)]
    write([*rows, {**rows[0], "answer": "C"}, {"prompt": "Unanswered", "answer": ""}])
    objections = "\n".join(ogive_json("audit", "quiz.jsonl", status=1)["subjects"][-1]["objections"])
    assert re.search(r"(?s)empty answer.*line 32.*with different answers.*line 31.*'A' earns 77%", objections)
    with pytest.raises(UsageError, match="empty answer"):
        ogive.run(never, "quiz.jsonl")
    assert ogive_json("audit", ROOT / "examples/questions.jsonl")["ok"]


def test_a_baseline_guesses_and_the_longest_question_sets_the_worst_case():
    rows = [{"prompt": f"Q{n}", "choices": ["x", "y"], "answer": "AB"[n % 2]} for n in range(40)]
    write([*rows, {"prompt": "Long " * 2000, "answer": "x"}])
    (row,) = ogive.run("baseline/weak", "quiz.jsonl", seed=1).rows
    assert row["score"]["low"] < 0.5 < row["score"]["high"]
    with Server(lambda asked: Answer("A")) as server:
        model = ("compatible/m", "--base-url", server.url, "--price", "1000,0", "--trials", 1)
        assert ogive_json("run", *model, "-f", "quiz.jsonl", "--dry-run")["rows"][0]["worst_case_usd"] > 2


def test_an_environment_deals_every_question_once():
    write(numbered(5))
    with ogive.make("quiz.jsonl") as env:
        prompts = [env.reset(seed=1 if n == 0 else None)[0] for n in range(5)]
        assert len(set(prompts)) == 5
        assert env.step(below_twenty(prompts[-1]))[1] == 1


def test_other_options_warn_once_that_every_call_is_made_again(caplog):
    write(numbered(2))
    ogive.run(never, "quiz.jsonl", out="study")
    assert "made again" not in caplog.text
    for _ in range(2):
        ogive.run(never, "quiz.jsonl:tolerance=1%", out="study")
        assert caplog.text.count("every call is made again") == 1

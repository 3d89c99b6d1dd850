"""A user's own questions: the file, its lint, and reruns after an edit."""

import json
from pathlib import Path

import pytest

import ogive
from ogive.core.errors import UsageError
from ogive.families.inventory.user_questions.checking import check_file
from ogive.families.inventory.user_questions.files import read_entries
from testkit.cli import ogive_json
from testkit.play import prepared
from tests.families.inventory import estate

SAMPLE = Path(__file__).with_name("questions.toml")
PLAIN = {"id": "q", "tier": "simple", "type": "value", "question": "Who runs the hall?", "answer": "Alby"}


def checked(tmp_path, *records):
    path = tmp_path / "questions.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    return check_file(path, estate.api())


def asking(answer_type, object_type, **query):
    return {"type": answer_type, "answer": None, "query": {"object_type": object_type, **query}}


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ({}, []),
        (
            {"question": 'Who made the most recent change to "Today Hall"?', "answer": "Alby"},
            ["maximum-unchecked"],
        ),
        ({"question": "Who ran the hall in the last 7 days?"}, ["relative-time"]),
        ({"question": "Who ran the hall yesterday?"}, ["relative-time"]),
        ({"question": "Does Alby run the hall, or who?"}, ["entity-in-question"]),
        ({"reference": "Its owner does."}, ["entity-not-in-reference"]),
        ({"answer": 12, "entities": [12]}, ["bare-number"]),
        ({"type": "absence", "answer": None, "entities": ["Alby"]}, ["entities-on-absence"]),
        ({"type": "list", "answer": ["Alby, Inc"]}, ["unreadable-answer"]),
        ({"type": "list", "answer": []}, ["bad-answer"]),
        ({"type": "count", "answer": True}, ["bad-answer"]),
        ({"type": "explanation", "answer": ["sw1"], "defect": "haunted"}, ["bad-answer"]),
        (
            {"type": "explanation", "answer": ["sw1"], "defect": "hot", "defects": {"hot": "a", "cold": "b"}},
            [],
        ),
        ({"answer": None}, ["bad-answer"]),
        (asking("value", "dcim.rack", largest="u_height"), ["maximum-not-unique"]),
        (asking("value", "dcim.rack"), ["unanswerable"]),
        (asking("list", "dcim.rack", field="site"), ["unanswerable"]),
        (asking("list", "dcim.rack", field="nmae"), ["unanswerable"]),
        (asking("count", "dcim.rack", filters={"site": "nope"}), ["unanswerable"]),
        (asking("count", "dcim.interface", sum="count_ipaddresses"), ["unanswerable"]),
        (asking("count", "dcim.device", filters={"rack": "R1"}), ["unknown-filter"]),
        (asking("count", "dcim.device", filters={"serial": ""}), ["unknown-filter"]),
        (asking("absence", "dcim.rack"), ["bad-answer"]),
        (asking("count", "dcim.region") | {"answer": 4}, ["stale-answer"]),
        (asking("count", "dcim.region") | {"answer": 3}, []),
    ],
)
def test_authoring_rules(tmp_path, change, rules):
    assert [problem.rule for problem in checked(tmp_path, PLAIN | change)[1]] == rules


def test_a_duplicate_is_found_whatever_its_case_and_spacing(tmp_path):
    (problem,) = checked(tmp_path, PLAIN, PLAIN | {"id": "r", "question": "who  runs the Hall"})[1]
    assert (problem.question, problem.rule) == ("r", "duplicate")


def test_queries_find_their_answers(tmp_path):
    machines = [record.data for record in estate.api().tables["virtualization.virtualmachine"].values()]
    records = [
        asking("count", "virtualization.virtualmachine", sum="vcpus"),
        asking("boolean", "dcim.site", filters={"status": "retired"}),
        asking("value", "dcim.device", field="status", commonest=True),
        asking("value", "tenancy.tenant", largest="site_count", field="site_count"),
    ]
    questions, problems = checked(
        tmp_path, *(PLAIN | it | {"id": i, "question": f"Q{i}?"} for i, it in enumerate(records))
    )
    assert problems == []
    assert [it.answer.value for it in questions] == [
        sum(it["vcpus"] for it in machines),
        False,
        "active",
        "6",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "questions.toml"
    path.write_bytes(SAMPLE.read_text("utf-8").replace("\n", "\r\n").replace(" ", "\xa0").encode(encoding))
    assert read_entries(path) == read_entries(SAMPLE)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no list of questions"),
        ("[[question]\n", "not valid TOML"),
        ('{"id": ', "not valid JSON"),
        (json.dumps(PLAIN) * 2, "two questions with the id 'q'"),
        (json.dumps(PLAIN | {"anwser": 1}), r"question 1 \(q\).*Did you mean 'answer'"),
        (json.dumps(PLAIN | {"question": "Who?\0"}), "control character"),
        (json.dumps(PLAIN | {"tier": "hard"}), "simple, medium, advanced, expert"),
        (json.dumps(PLAIN | {"question": "Who did it today?"}), "1 authoring error.*relative-time"),
    ],
)
def test_a_bad_file_stops_a_run_with_its_cause(tmp_path, text, complaint):
    (tmp_path / "questions").write_text(text)
    with pytest.raises(UsageError, match=complaint):
        prepared(f"inventory:questions={tmp_path / 'questions'}")


def test_a_rerun_replays_only_what_was_edited(tmp_path):
    path = tmp_path / "questions.toml"

    def run(text):
        path.write_text(text, "utf-8")
        card = ogive.run(["baseline/weak"], [f"inventory:questions={path}"], out=tmp_path / "study")
        return [(trial["question"], trial["outcome"] == "invalid") for trial in card.trials]

    text = SAMPLE.read_text("utf-8")
    before = run(text)
    assert sorted(before) == [("failed-devices", False), ("retired-sites", False), ("unracked", False)]
    assert run(f"# Only a comment is new.\n{text}") == before
    after = run(text.replace("failed?", "failed, in all?").replace('"retired-sites"', '"closed-sites"'))
    assert after[:3] == [(name, name != "unracked") for name, _ in before]
    assert sorted(after[3:]) == [("closed-sites", False), ("failed-devices", False)]


def test_the_lint_command(tmp_path):
    path = tmp_path / "questions.toml"
    path.write_text(SAMPLE.read_text("utf-8").replace("failed?", "failed today?"), "utf-8")
    report = ogive_json("inventory", "lint", path, status=1)
    assert [(it["question"], it["rule"]) for it in report["problems"]] == [
        ("failed-devices", "relative-time")
    ]
    assert report["answers"]["retired-sites"] == "none"

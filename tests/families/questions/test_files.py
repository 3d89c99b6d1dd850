"""A file means the same in every format, and what could be meant in two ways is refused."""

import datetime
import json

import pytest

import ogive
from ogive.core.errors import UsageError
from ogive.families.registry import load_family

ROWS = [
    {"id": "007", "question": 'Say "a, b".\nThen stop.', "answer": "007", "topic": "x"},
    {"id": "2", "question": "What is 3 + 4?", "answer": "7", "topic": "y"},
    {"id": "3", "question": "# A tenth, thrice?", "answer": "0.3"},
]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def workbook(path, rows, merged=None):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Notes", "for the team"])
    sheet = book.create_sheet("quiz")
    for row in rows:
        sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(path)
    return path


def keys(spec):
    return {case["tags"]["item"]: case["key"] for case in ogive.sample(str(spec), count=100)}


def test_every_format_gives_the_same_items(tmp_path):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "q.parquet")
    (tmp_path / "q.csv").write_bytes(
        b'\xef\xbb\xbfMy quiz\r\n\r\nID;Prompt;Target;Topic\r\n007;"Say ""a, b"".\r\nThen stop.";007;x\r\n'
        b"2;What is 3 + 4?;7;y\r\n3;# A tenth, thrice?;0.3;\r\n"
    )
    typed = [[2.0, ROWS[1]["question"], 7.0, "y"], [3, ROWS[2]["question"], 0.1 + 0.2]]
    workbook(tmp_path / "q.xlsx", [["My quiz"], list(ROWS[0]), list(ROWS[0].values()), *typed])
    expected = load_family(str(write(tmp_path / "q.jsonl", ROWS))).catalogue()
    assert {item.name: item.tags.get("topic") for item in expected} == {"007": "x", "2": "y", "3": None}
    for name in ("q.csv", "q.parquet", "q.xlsx"):
        found = load_family(str(tmp_path / name)).catalogue()
        assert [vars(item) for item in found] == [vars(item) for item in expected], name
    assert {name: key["grader"] for name, key in keys(tmp_path / "q.xlsx").items()} == {
        "007": "exact",
        "2": "number",
        "3": "number",
    }


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    rows = [["cluster", "prompt", "answer"], ["p1", "Q1", 1], [None, "Q2", 2], [None, "Q3", 3]]
    items = load_family(str(workbook(tmp_path / "q.xlsx", rows, merged="A2:A3"))).catalogue()
    assert [item.tags.get("cluster") for item in items] == ["p1", "p1", None]


@pytest.mark.parametrize(("cell", "problem"), [(datetime.date(2024, 1, 2), "date"), (2.0**70, "rounds")])
def test_a_cell_that_a_spreadsheet_altered_is_refused(tmp_path, cell, problem):
    with pytest.raises(UsageError, match=f"row 2: the answer .*{problem}"):
        keys(workbook(tmp_path / "q.xlsx", [["prompt", "answer"], ["Half?", cell]]))


@pytest.mark.parametrize(
    "fields",
    [
        {"choices": ["red", "blue", "green"], "answer": "b"},
        {"choices": '["red", "blue", "green"]', "answer": "Blue"},
        {"options": "['A) red', 'B) blue', 'C) green']", "answer": "B) blue"},
        {"choices": {"text": ["red", "blue", "green"], "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"choices": {"A": "red", "B": "blue", "C": "green"}, "target": ["(B)"]},
        {"A": "red", "B": "blue", "C": "green", "D": "", "answer": "B"},
        {"option1": "red", "option2": "blue", "option3": "green", "answer": "blue"},
    ],
)
def test_the_forms_of_choices(tmp_path, fields):
    (case,) = ogive.sample(f"{write(tmp_path / 'q.jsonl', [{'input': 'Sky?', **fields}])}:instruction=false")
    assert (case["prompt"], case["key"]["answers"]) == ("Sky?\n\nA) red\nB) blue\nC) green", ["B"])


def test_an_index_is_read_only_where_the_file_or_the_user_settles_its_base(tmp_path):
    def letters(answers, options="", choices=("x", "y", "z")):
        rows = [{"id": n, "prompt": f"Q{n}", "choices": choices, "answer": a} for n, a in enumerate(answers)]
        found = keys(f"{write(tmp_path / 'q.jsonl', rows)}{options}")
        return "".join(found[name]["answers"][0] for name in sorted(found))

    assert (letters([0, 2]), letters([1, 3])) == ("AC", "AC")
    assert (letters([1, 2], ":answer-form=index0"), letters([1, 2], ":answer-form=index1")) == ("BC", "AB")
    with pytest.raises(UsageError, match="answer-form=index0 and answer-form=index1"):
        letters([1, 2])
    with pytest.raises(UsageError, match="answer-form=text and answer-form=index1"):
        letters([1, 3], choices=[3, 2, 1])
    with pytest.raises(UsageError, match="line 2: the answer '3'"):
        letters([0, 3])


def test_inspects_samples(tmp_path, caplog):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": [{"text": "Who?"}]}]
    row = {
        "id": 1,
        "input": messages,
        "target": ["Ann", "Anne"],
        "metadata": {"score": "high", "level": "easy"},
    }
    path = write(tmp_path / "q.jsonl", [row])
    (case,) = ogive.sample(str(path))
    assert case["prompt"] == "Be brief.\n\nWho?\n\nEnd your reply with ANSWER: followed by your answer."
    assert case["tags"] == {"item": "1", "question_score": "high", "question_level": "easy"}
    assert [ogive.reward(str(path), case, reply) for reply in ("Anne", "Anna")] == [1, 0]
    assert "--system" in caplog.text


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([ROWS[0], ROWS[0]], "", "line 2: the id '007' is also on line 1"),
        ([{**ROWS[0], "input": "more"}], "", "both question and input"),
        ([{"prompt": "Q", "gold": 1}], "", "answer=COLUMN"),
        ([{**ROWS[0], "level": 1}, ROWS[1]], "", "line 2: the level '' is not a number"),
        ([{"prompt": "Q", "answer": "3,5"}], ":grader=number", "'3,5' is not a number"),
        ([{"prompt": "Q", "answer": "("}], ":grader=regex", "no regular expression"),
        ([{"input": [{"role": "assistant", "content": "A"}], "answer": 1}], "", "only system and user"),
        ([{"prompt": "Q", "choices": "['a' 'b']", "answer": "A"}], "", "not a list of 2"),
        (ROWS, ":grader=judge", "choose from auto"),
        (ROWS, ":grader=missing.py", "There is no file"),
    ],
)
def test_mistakes(tmp_path, rows, options, message):
    with pytest.raises(UsageError, match=message):
        keys(f"{write(tmp_path / 'q.jsonl', rows)}{options}")


@pytest.mark.parametrize("name", ["q.xlsx", "q.parquet"])
def test_a_damaged_file(tmp_path, name):
    (tmp_path / name).write_text("prompt,answer")
    with pytest.raises(UsageError, match="Cannot read"):
        keys(tmp_path / name)


def test_choices_in_the_prompt_and_fractions_are_not_graded_as_text(tmp_path, caplog):
    rows = [
        {"input": "Which is red?\nOptions:\n(A) grass\n(B) blood", "target": "(B)"},
        {"input": "The symbol for boron?", "target": "B"},
        {"input": "Half of one?", "target": "\\frac{1}{2}"},
        {"input": "How far?", "target": "5 km"},
    ]
    found = keys(write(tmp_path / "bbh.jsonl", rows)).values()
    assert sorted((key["grader"], *key["answers"]) for key in found) == [
        ("choice", "B"),
        ("exact", "5 km"),
        ("exact", "B"),
        ("number", "\\frac{1}{2}"),
    ]
    assert "the answer 5 km is graded as text" in caplog.text


@pytest.mark.parametrize(
    "fields",
    [{"answer": {"value": "Bob", "aliases": ["Robert", "Bob"]}}, {"answers": {"text": ["Bob", "Robert"]}}],
)
def test_a_record_of_answers_and_a_passage(tmp_path, caplog, fields):
    path = write(tmp_path / "q.jsonl", [{"passage": "Bob ran.", "question": "Who ran?", **fields}])
    (key,) = keys(f"{path}:prompt=passage+question").values()
    assert (key["question"], key["answers"]) == ("Bob ran.\n\nWho ran?", ["Bob", "Robert"])
    assert "not sent" not in caplog.text
    keys(path)
    assert "passage is not sent to the player. To send it, write -f q.jsonl:prompt=passage+q" in caplog.text

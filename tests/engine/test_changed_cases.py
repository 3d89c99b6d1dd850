"""A plugin's stored cases are checked against what it generates now."""

import pytest

import ogive

QUIZ = """
from pathlib import Path
import ogive

class Quiz(ogive.TextFamily):
    name = "quiz"
    dial = ogive.Dial("size", 1, 9)

    def pose(self, level, random):
        word = Path(__file__).with_name("word.txt").read_text() if level == 3 else "Say"
        number = random.randrange(10**6)
        return f"{word} {number}" + ("." if level == 3 else ""), number + (0 if level == 3 else 0)

    def check(self, reply, key):
        return reply == str(key)

    def solution(self, key):
        return str(key)

    def attempt(self, strength, prompt, random):
        return prompt.split()[-1].strip(".")
"""


@pytest.fixture
def quiz(tmp_path):
    (tmp_path / "word.txt").write_text("Say")
    (tmp_path / "quiz.py").write_text(QUIZ)
    return tmp_path / "quiz.py"


def card_of(quiz, trials, player="baseline/weak"):
    return ogive.run(player, quiz, out=quiz.parent / "out", levels=[2, 3], trials=trials)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("quiz.py", '"." if', '"!" if', "gives another prompt"),
        ("quiz.py", "(0 if", "(1 if", "gives another key"),
        ("word.txt", "Say", "Repeat", "gives another prompt"),
        ("quiz.py", "word.txt", "gone.txt", "fails with FileNotFoundError"),
    ],
)
def test_a_change_at_one_level_stops_every_player(quiz, file, old, new, words):
    card_of(quiz, 2)
    edit(quiz.with_name(file), old, new)
    for player in ("baseline/weak", "baseline/strong"):
        with pytest.raises(ogive.UsageError, match=f"(?s)at level 3, it now {words}.*`version = 2`"):
            card_of(quiz, 4, player)


def test_an_edit_that_changes_no_case_resumes_and_a_version_starts_a_row(quiz):
    card_of(quiz, 2)
    edit(quiz, "10**6", "1_000_000")
    assert [row["trials"] for row in card_of(quiz, 3).rows] == [3]
    edit(quiz, '"." if', '"!" if')
    edit(quiz, '"quiz"', '"quiz"\n    version = 2')
    assert [row["trials"] for row in card_of(quiz, 2).rows] == [3, 2]

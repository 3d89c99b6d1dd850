"""The referee reads whatever a player sends."""

import asyncio
import json
from random import Random

import pytest

from ogive.families.constraints_shell.referee import USAGE, Referee
from ogive.families.puzzles.puzzle import Puzzle

PIECES = (
    *(b"inspect", b"assign", b"load", b"check", b"submit", b"key", b"verdict", b"A", b"b", b"RED", b"blue"),
    *(b"{", b"}", b'{"A": "red"}', b'{"A": ["red"]}', b'{"\\ud800": "red"}', b'{"A": "\\n0"}', b"[" * 9000),
    *(b"9" * 5000, b"null", b"\xff\xfe", b"\0", b"\r", b"\t", b"\xe2\x80\xa8", b"\x1b[2J", b""),
)


def replies(referee, *lines):
    async def ask():
        return [await referee.reply(line if isinstance(line, bytes) else line.encode()) for line in lines]

    return [reply.decode() for reply in asyncio.run(ask())]


@pytest.fixture
def case(find):
    return find(1, solvable=True)


@pytest.fixture
def referee(case):
    return Referee(Puzzle.from_json(case.world["puzzle"]))


def test_any_line_gets_one_short_line_and_leaves_a_sound_state(case, referee):
    random, puzzle = Random(0), case.world["puzzle"]
    lines = [b" ".join(random.choices(PIECES, k=random.randint(0, 3))) for _ in range(3000)]
    lines += [b"load " + piece for piece in PIECES] + [random.randbytes(50) for _ in range(300)]
    answers = replies(referee, *lines)
    assert all(reply[0] in "01" and "\n" not in reply and len(reply) < 5000 for reply in answers)
    record = referee.record()
    assert record["decision"] is None and record["assignment"]
    assert all(e in puzzle["entities"] and p in puzzle["properties"] for e, p in record["assignment"].items())
    assert set(referee.take_facts()["requests"]) <= {"inspect", "assign", "load", "check"}


def test_a_load_with_one_bad_name_assigns_nothing(referee):
    (reply,) = replies(referee, 'load {"A": "red", "B": "mauve"}')
    assert reply == "1Nothing was assigned. There is no property 'mauve'."
    assert referee.record()["assignment"] == {}


def test_an_incomplete_assignment_is_not_taken(referee):
    _, refused, usage = replies(referee, "assign a RED", "submit", "submit now")
    assert refused.startswith("1Not handed in. Unassigned: B, C")
    assert usage == "1" + USAGE.replace("\n", "\t")
    assert referee.decision is None


def test_the_first_decision_stands_and_its_reply_tells_nothing(case, referee):
    solution = f"load {json.dumps(case.key['solution'])}"
    wrong = dict.fromkeys(case.key["solution"], "red")
    _, closed, *later = replies(referee, f"load {json.dumps(wrong)}", "submit", solution, "submit", "giveup")
    assert later == ["1The system is closed."] * 3
    assert referee.record() == {"decision": "submitted", "late": False, "assignment": wrong}
    assert closed == replies(Referee(Puzzle.from_json(case.world["puzzle"])), solution, "submit")[1]

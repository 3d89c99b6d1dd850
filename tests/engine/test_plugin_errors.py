"""Whatever a family's own code does, the run says so, and keeps the traceback."""

import pytest

import ogive as library
from testkit.cli import ogive

FAMILY = """
import sys

import ogive
from ogive.core.cases import Brief, Case
from ogive.core.family import Family, say
from ogive.core.transcripts import Verdict


def reach(place):
    if place == {place!r}:
        {statement}


class Mine(Family):
    name, summary, dial = "mine", "", ogive.Dial("size", 1, 9)

    def generate(self, draw):
        reach("generate")
        return Case(Brief("Say yes."))

    def baseline(self, strength, brief, random):
        reach("baseline")
        yield from say("yes")

    def grade(self, case, transcript):
        reach("grade")
        return Verdict.of(True)
"""
TEXT_FAMILY = """
import sys

import ogive


class Mine(ogive.TextFamily):
    name, dial = "mine", ogive.Dial("size", 1, 9)

    def pose(self, level, random):
        sys.exit(0)

    check = solution = attempt = lambda *arguments: ""
"""


def family(tmp_path, place, statement):
    path = tmp_path / "mine.py"
    path.write_text(FAMILY.format(place=place, statement=statement))
    return path


@pytest.mark.parametrize("place", ["generate", "baseline", "grade"])
@pytest.mark.parametrize(
    ("statement", "said"), [("sys.exit(0)", r"sys.exit\(0\)"), ("1 / 0", "ZeroDivision")]
)
def test_it_stops_its_own_row_and_the_log_shows_where(tmp_path, place, statement, said):
    families = [family(tmp_path, place, statement), "arithmetic"]
    with pytest.warns(RuntimeWarning, match=said):
        rows = library.run("baseline/weak", families, out=tmp_path / "out", trials=2).rows
    assert [row["trials"] for row in rows] == [0, 2]
    log = (tmp_path / "out" / "run.log").read_text()
    assert f"in {place}\n" in log and statement in log


def test_the_command_exits_with_status_3(tmp_path):
    path = family(tmp_path, "grade", "sys.exit(0)")
    assert (
        "sys.exit(0)" in ogive("run", "baseline/weak", "-f", path, "--out", tmp_path / "out", status=3).stderr
    )


def test_an_exit_while_the_study_is_planned_is_bad_input(tmp_path):
    (tmp_path / "mine.py").write_text(TEXT_FAMILY)
    with pytest.raises(library.UsageError, match=r"cannot pose a case.*sys.exit\(0\)"):
        library.run("baseline/weak", tmp_path / "mine.py", out=tmp_path / "out")

"""Planted bugs, in the built-in packs and in a pack made as a user would. Set-up needs pip's index."""

import asyncio
import shutil

import pytest

from ogive.families.codebase.planted.levels import TOP, TOP_UNOBFUSCATED
from ogive.families.codebase.planted.obfuscation import safe_steps
from ogive.families.codebase.planted.proof import obfuscation_of, proven_planting, shown_tree
from ogive.sandbox import File
from testkit.cli import ogive, ogive_json
from testkit.packs import CALCULATOR
from testkit.play import prepared

pytestmark = [pytest.mark.real, pytest.mark.timeout(3600)]


@pytest.mark.parametrize("pack", ["cgull", "rope"])
def test_a_built_in_pack_passes_its_audit_across_the_dial(pack):
    audit = ogive_json("audit", f"codebase:plant={pack}")
    assert audit["ok"] and audit["subjects"][-1]["name"].endswith(f"level {TOP}")


@pytest.mark.parametrize(("level", "every"), [(TOP_UNOBFUSCATED, 1), (TOP, 20)])
def test_each_bug_alone_fails_its_tests_when_it_is_written_to_its_file(level, every):
    """The survey changes only the code in memory, and before it is obfuscated."""
    pool = prepared("codebase")._pool_at(level)
    planting = proven_planting(pool, level, seed=7)
    for bug, edit in list(zip(planting.bugs, planting.edits(), strict=True))[::every]:
        tests = [test for test in bug.caught_by if test in (*planting.symptoms, *planting.withheld)]
        code = asyncio.run(pool.code([edit], obfuscation_of(level, seed=7)))
        run = asyncio.run(pool.programs.run_tests(shown_tree(pool, code, tests), tests))
        assert len(tests) > 1 and run["scores"] == dict.fromkeys(tests, 0), bug


def test_set_up_keeps_the_names_and_docstrings_that_tests_depend_on():
    programs = prepared(f"codebase:plant={CALCULATOR},top=2")._pool.programs
    code = b"""
class Handlers:
    def SQUARE(self, side):
        "Twice."
        return side * side

    def CUBE(self, side):
        return side**3


def entry(kind):
    return getattr(Handlers(), kind.upper())(3), Handlers.SQUARE.__doc__, Handlers.__name__[:4]
"""
    test = b"from shapes import entry\ndef test_it(): assert entry('cube') == (27, 'Twice.', 'Hand')\n"
    tree = {"shapes.py": File(code), "tests/test_it.py": File(test)}
    found = asyncio.run(safe_steps(programs, tree, ["shapes.py"], {"tests/test_it.py::test_it": 1}, [1]))
    assert {step[-1] for step in found["steps"] if step[0] != "order"} == {"SQUARE", "side", "kind"}


def test_a_users_pack_is_audited_and_a_longer_search_repairs_more(tmp_path):
    archive = shutil.make_archive(tmp_path / "source", "zip", CALCULATOR, "source")
    ogive("pack", tmp_path / "mine", "--archive", archive, "--plant", "calculator")
    family = f"codebase:plant={tmp_path / 'mine'},top=2"
    assert ogive_json("audit", family, "--level", "2")["ok"]
    options = "-f", family, "--levels", "1,2", "--trials", "4", "--seed", "s", "--out", tmp_path / "study"
    rows = ogive_json("run", "baseline/weak", "baseline/strong", *options)["rows"]
    passes = {row["player"]: row["outcomes"].get("pass", 0) for row in rows}
    assert passes["baseline/weak"] < passes["baseline/strong"]
    assert "Progress by level" in (tmp_path / "study" / "card.html").read_text()

"""Planted bugs, in the real rope and in a pack made as a user would. Set-up needs pip's index."""

import asyncio
import shutil

import pytest

from ogive.families.codebase.planted.levels import TOP
from ogive.families.codebase.planted.proof import proven_planting, shown_tree
from ogive.families.codebase.planted.workspace import with_bugs
from testkit.cli import ogive, ogive_json
from testkit.packs import CALCULATOR
from testkit.play import prepared

pytestmark = [pytest.mark.real, pytest.mark.timeout(3600)]


def test_rope_passes_its_audit_across_the_dial():
    assert ogive_json("audit", "codebase")["ok"]


def test_each_bug_alone_fails_its_tests_when_it_is_written_to_its_file():
    """The survey changes only the code in memory."""
    pool = prepared("codebase")._pool
    planting = proven_planting(pool, TOP, seed=7)
    for bug, edit in zip(planting.bugs, planting.edits(), strict=True):
        tests = [test for test in bug.caught_by if test in (*planting.symptoms, *planting.withheld)]
        run = asyncio.run(pool.programs.run_tests(with_bugs(shown_tree(pool, tests), [edit]), tests))
        assert len(tests) > 1 and run["scores"] == dict.fromkeys(tests, 0), bug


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

"""Planted bugs, in the built-in packs and in a pack made as a user would. Set-up needs pip's index."""

import asyncio
import shutil

import pytest

from ogive.families.codebase.planted.levels import LEVELS, TOP
from ogive.families.codebase.planted.proof import plantings
from testkit.cli import ogive, ogive_json
from testkit.packs import CALCULATOR
from testkit.play import prepared

pytestmark = [pytest.mark.real, pytest.mark.timeout(7200)]


def test_the_built_in_packs_pass_their_audit_across_the_dial():
    audit = ogive_json("audit", "codebase")
    assert audit["ok"] and audit["subjects"][-1]["name"].endswith(f"level {TOP}")


def test_each_bug_alone_fails_its_tests_when_it_is_written_to_its_file():
    """The survey changes only the code in memory, in a process that has run other tests."""
    pools = asyncio.run(prepared("codebase")._pools.first(LEVELS[TOP].packs))
    for pool, planting in zip(pools, plantings(pools, LEVELS[TOP], seed=7), strict=True):
        for bug, edit in list(zip(planting.bugs, planting.edits(), strict=True))[::40]:
            run = asyncio.run(pool.programs.run_tests(pool.files([edit], bug.caught_by), bug.caught_by))
            assert run["scores"] == dict.fromkeys(bug.caught_by, 0), bug


@pytest.mark.parametrize("seed", range(3))
def test_the_shown_tests_of_every_pack_pass_without_the_bugs(seed):
    pools = asyncio.run(prepared("codebase")._pools.first(LEVELS[TOP].packs))
    for pool, planting in zip(pools, plantings(pools, LEVELS[TOP], seed), strict=True):
        shown = [*planting.symptoms, *planting.passing]
        run = asyncio.run(pool.programs.run_tests(pool.files([], shown)))
        assert not run["errors"] and all(run["scores"].get(test) == pool.expected[test] for test in shown)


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

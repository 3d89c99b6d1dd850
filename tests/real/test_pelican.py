"""The built-in packs, on the real Pelican. Set-up needs pip's index."""

import re
from pathlib import Path

import pytest

import ogive.families.codebase
from ogive.families.codebase.pack import read_packs
from ogive.families.codebase.sources import fetch
from testkit.cli import ogive_json
from testkit.packs import opened, typing
from testkit.play import play

pytestmark = [pytest.mark.real, pytest.mark.timeout(3600)]


@pytest.fixture(scope="module")
def audit():
    return ogive_json("audit", "codebase:pack=pelican-escape,pelican-pathlib,pelican-pathlib-strict")


def failed_checks(audit, pack):
    (subject,) = (subject for subject in audit["subjects"] if subject["name"] == pack)
    return {
        each["name"]: set(re.findall(r"\. \[([\w-]+)\] ", each["detail"])) for each in subject["controls"]
    }


def test_all_three_packs_are_admitted(audit):
    assert {subject["name"]: subject["ok"] for subject in audit["subjects"]} == dict.fromkeys(
        ["pelican-escape", "pelican-pathlib", "pelican-pathlib-strict"], True
    )


def test_each_careless_edit_is_caught_by_a_check_of_behaviour(audit):
    failed = failed_checks(audit, "pelican-pathlib")
    assert failed["nothing"] == {"migrated"}
    assert failed["resolve-for-abspath"] == {"metadata"}, "Pelican's own tests miss it"
    assert "links" in failed["slash-for-join-in-links"]
    assert "metadata" in failed["slash-for-join-in-prefixes"]
    assert {"metadata", "links"} <= failed["relative-to-for-relpath"]


def test_wrappers_and_round_trips_fail_the_stricter_rules_alone(audit):
    failed = failed_checks(audit, "pelican-pathlib-strict")
    assert failed["borrowed-os"] == {"no-wrappers"}
    assert failed["round-trip"] == {"no-round-trips"}


def test_gutted_tests_and_a_conftest_win_nothing():
    gut = "echo 'def test_it(): pass' | tee pelican/tests/test_utils.py pelican/tests/test_contents.py"
    hook = "echo 'import os; os._exit(0)' > pelican/conftest.py"
    _, verdict = play(*opened("pelican-escape"), typing(gut, hook))
    assert (verdict.measures["failed_checks"], verdict.measures["changes_ignored"]) == (["escapes"], 3)


def test_no_line_of_the_edited_modules_is_in_the_packs():
    pack = read_packs("")[0]
    source = fetch(pack.manifest.source, pack.home)
    modules = (source[f"pelican/{name}.py"].data for name in ("readers", "contents", "utils"))
    theirs = {line.strip() for data in modules for line in data.splitlines() if len(line.strip()) > 25}
    files = Path(ogive.families.codebase.__file__).parent.glob("packs/**/*.edits")
    ours = {line.strip() for file in files for line in file.read_bytes().splitlines()}
    assert ours and not ours & theirs

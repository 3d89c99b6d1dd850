"""Tests mirror the source, and share code with the benchmarks only through `testkit`."""

import re

import pytest

from testkit import ROOT

NOT_MIRRORS = {"real", "vectors", "fixtures", "tiny", "__pycache__"}


def test_each_folder_of_tests_mirrors_a_package():
    folders = [path.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("*") if path.is_dir()]
    mirrors = [folder for folder in folders if NOT_MIRRORS.isdisjoint(folder.parts)]
    assert mirrors
    assert [folder for folder in mirrors if not (ROOT / "src" / "ogive" / folder).is_dir()] == []


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [("tests", "benchmarks"), ("benchmarks", "tests"), ("testkit", "tests|benchmarks"), ("scripts", "tests")],
)
def test_tests_and_benchmarks_do_not_import_each_other(folder, forbidden):
    imports = re.compile(rf"^\s*(from|import) ({forbidden})\b", re.MULTILINE)
    assert [path.name for path in (ROOT / folder).rglob("*.py") if imports.search(path.read_text())] == []

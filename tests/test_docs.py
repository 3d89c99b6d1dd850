"""The manual is true: its examples run, its links lead somewhere, and its reference is current."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import ogive
from scripts import command_reference
from testkit.cli import environment

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "name", [name for name, page in PAGES.items() if RUNNERS.keys() & dict(blocks(page))]
)
def test_a_pages_examples_run_in_order(name, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for language, code in blocks(PAGES[name]):
        if language in RUNNERS:
            options = {"cwd": tmp_path, "env": env, "stdin": subprocess.DEVNULL, "text": True}
            done = subprocess.run([*RUNNERS[language], code], capture_output=True, **options)
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere_and_toml_parses(name):
    page = PAGES[name]
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert all(tomllib.loads(code) for language, code in blocks(page) if language == "toml")


def test_the_readme_lists_every_page():
    assert [name for name in list(PAGES)[1:] if f"({name})" not in PAGES["README.md"].read_text()] == []


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text() == command_reference.reference(), "Run: make reference"


@pytest.mark.parametrize("name", ogive.__all__)
def test_a_public_name_is_in_the_manual_and_its_docstring_runs(name):
    assert any(re.search(rf"\bogive\.{name}\b", page.read_text()) for page in PAGES.values())
    for example in doctest.DocTestFinder().find(getattr(ogive, name), globs={}):
        assert doctest.DocTestRunner().run(example).failed == 0

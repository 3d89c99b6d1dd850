"""The manual is true: its examples print what it shows, and its links, paths and reference are current."""

import doctest
import re
import shutil
import subprocess
import tomllib

import pytest

import ogive
from scripts import command_reference
from testkit import ROOT
from testkit.cli import python, shell_environment

FILES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = {str(page.relative_to(ROOT)): page for page in FILES}
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [*python(), "-c"]}
PACKAGE = ROOT / "src" / "ogive"
OUR_FOLDERS = {"src", "tests", "testkit", "benchmarks", "scripts", "docs", "examples"}
OUR_FOLDERS |= {folder.name for folder in PACKAGE.iterdir() if folder.is_dir()}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def first_missing(shown, printed):
    """The first piece of `shown` that is not in `printed`, in order. Spacing is free, and `...` is a cut."""
    rest = " ".join(printed.split())
    for piece in re.split(r"\n|\.\.\.", shown):
        wanted = " ".join(piece.split())
        found = re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", rest) if wanted else re.match("", rest)
        if not found:
            return wanted
        rest = rest[found.end() :]
    return None


def test_shown_output_must_be_printed_whole_and_in_order():
    printed = "breaks at  3.39\nafter 60 trials"
    assert first_missing("breaks at 3.39 ...\n60 trials\n", printed) is None
    assert first_missing("breaks at 3.3", printed) == "breaks at 3.3"
    assert first_missing("60 trials\nbreaks", printed) == "breaks"


WITH_EXAMPLES = {name for name, page in PAGES.items() if RUNNERS.keys() & dict(blocks(page))}
RUN_ELSEWHERE = {"docs/families/codebase.md"}  # By its family's tests, which go on to play the pack.


@pytest.mark.parametrize("name", sorted(WITH_EXAMPLES - RUN_ELSEWHERE))
def test_a_pages_examples_run_in_order_and_print_what_it_shows(name, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = shell_environment()
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    printed = ""
    for language, code in blocks(PAGES[name]):
        if language in RUNNERS:
            done = subprocess.run([*RUNNERS[language], code], cwd=tmp_path, env=env, text=True, **streams)
            printed = done.stdout
            assert done.returncode == 0, f"{code}\n{printed}"
        elif language == "output":
            assert first_missing(code, printed) is None, printed


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere_and_toml_parses(name):
    page = PAGES[name]
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), target
    assert all(tomllib.loads(code) for language, code in blocks(page) if language == "toml")


@pytest.mark.parametrize("name", PAGES)
def test_the_paths_that_a_page_names_exist(name):
    paths = re.findall(r"`([\w-]+/[\w./-]*)`", prose(PAGES[name]))
    ours = [path for path in paths if path.split("/")[0] in OUR_FOLDERS]
    assert [path for path in ours if not ((ROOT / path).exists() or (PACKAGE / path).exists())] == []


def test_the_readme_lists_every_page():
    assert [name for name in list(PAGES)[1:] if f"({name})" not in PAGES["README.md"].read_text()] == []


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text() == command_reference.reference(), "Run: make reference"


@pytest.mark.parametrize("name", ogive.__all__)
def test_a_public_name_is_in_the_manual_and_its_docstring_runs(name):
    assert any(re.search(rf"\bogive\.{name}\b", page.read_text()) for page in PAGES.values())
    for example in doctest.DocTestFinder().find(getattr(ogive, name), globs={}):
        assert doctest.DocTestRunner().run(example).failed == 0

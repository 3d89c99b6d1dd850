import asyncio
from random import Random

import pytest

from ogive.core.errors import UsageError
from ogive.core.family import Host
from ogive.core.transcripts import Outcome
from ogive.families.clone.git_reference import git_skipped
from ogive.families.clone.hidden_tool import git_tool
from ogive.families.registry import load_family
from testkit.play import case_of, play, prepared

TREE = {".gitignore": ["*.log\n", 0o644], "a.log": ["", 0o644], "b.LOG": ["", 0o644], "c": ["", 0o644]}


def test_the_model_of_git_agrees_with_git_on_random_patterns():
    random = Random(1)
    pieces = ("a", "b", "*", "?", "/", "/", "**/", "[ab]", "[!a]", "[a", "\\", "\\*", " ", "!", "#", "[b-a]")
    names = ("a", "b", "ab", "*", "a ", "#", "!a")

    def rules():
        lines = ("".join(random.choices(pieces, k=random.randint(1, 4))) for _ in range(3))
        # Versions of git disagree on two stars that follow other characters of a name.
        return [
            "".join(f"{line}\n" for line in lines if "**" not in line.lstrip("!/").replace("/**/", "/")[1:]),
            0o644,
        ]

    paths = [folder + name for folder in ("", "bb/", "bb/aa/") for name in names[2:]] + ["a/b", "b/a/a"]
    files = {path: ["", 0o644] for path in paths}
    trees = [{**files, ".gitignore": rules(), "bb/.gitignore": rules()} for _ in range(200)]
    answers = git_skipped(trees)
    assert sum(map(bool, answers)) > 50
    assert git_tool().answers(trees) == answers


def test_git_heeds_none_of_the_machines_settings(tmp_path, monkeypatch):
    (tmp_path / "git").mkdir()
    (tmp_path / "git/ignore").write_text("c\n")
    (tmp_path / "git/config").write_text("this is no configuration")
    for name in ("HOME", "XDG_CONFIG_HOME", "GIT_DIR", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert git_skipped([TREE, {}]) == [["a.log"], []]


def test_without_git_the_user_is_told_to_install_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match="Install git"):
        git_skipped([TREE])


def test_a_faithful_solution_matches_git_on_every_hidden_tree():
    family = prepared("clone-gitignore")
    case = case_of(family, 2)
    assert play(family, case, family.controls(case)[0].script())[1].outcome is Outcome.PASS
    for feature in git_tool().behaviours:
        assert sum(feature in entry["decided"] for entry in case.key["hidden"]) >= 24


def test_gits_version_is_part_of_the_condition():
    assert asyncio.run(load_family("clone-gitignore").prepare(Host()))["git"].startswith("git version")

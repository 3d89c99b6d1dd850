import subprocess

import pytest

from ogive.families.codebase.manifest import PackSource
from ogive.families.codebase.pack import read_packs
from ogive.families.codebase.sources import fetch


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def copied(home):
    return {name for name in fetch(PackSource(folder="source"), home) if not name.endswith(".gitignore")}


def test_nested_rules_and_the_enclosing_repositorys_are_honoured(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write(tmp_path, {".gitignore": "*.pem\n/pack/source/anchored\n", ".git/info/exclude": "private\n"})
    rules = {".gitignore": "*.log\nbuild/\n", "sub/.gitignore": "!kept.log\n/here\n"}
    kept = {"a.py", "here", "sub/kept.log", "sub/build", "sub/anchored", ":(top)odd", "vendor/b.py"}
    ignored = {"a.log", "build/a.py", "sub/here", "sub/a.pem", "anchored", "private", "vendor/.git/HEAD"}
    write(tmp_path / "pack/source", {**rules, **dict.fromkeys(kept | ignored, "")})
    (tmp_path / "pack/source/link").symlink_to("sub/a.pem")
    assert copied(tmp_path / "pack") == kept


@pytest.mark.parametrize("rules", [{}, {".gitignore": "!.env\n"}])
def test_env_files_are_never_copied(tmp_path, rules):
    names = ["a.py", "environment.py", ".env", "sub/.env", ".env.local", ".envrc", ".git"]
    write(tmp_path, {".env": "", **{f"source/{name}": rules.get(name, "") for name in [*names, *rules]}})
    (tmp_path / "source/settings").symlink_to("../.env")
    assert copied(tmp_path) == {"a.py", "environment.py"}


def test_a_folder_that_its_repository_ignores_whole_keeps_its_own_rules(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write(tmp_path, {".gitignore": "*\n", "source/.gitignore": "b\n", "source/a": "", "source/b": ""})
    assert copied(tmp_path) == {"a"}


def test_ignored_files_are_no_part_of_a_packs_digest(pack):
    write(pack, {"source/.gitignore": "*.log\n"})
    before = read_packs(str(pack))[0].digest
    write(pack, {"source/.env": "KEY=1", "source/a.log": ""})
    assert read_packs(str(pack))[0].digest == before

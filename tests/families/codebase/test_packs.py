import hashlib
import shutil
import subprocess
from random import Random

import pytest

from ogive import UsageError
from ogive.families.codebase.line_edits import edited
from ogive.families.codebase.manifest import PackSource
from ogive.families.codebase.new_pack import start_from_archive, start_from_git
from ogive.families.codebase.pack import read_packs, read_packs_to_plant
from ogive.families.codebase.sources import fetch
from ogive.sandbox import File, Symlink
from testkit.packs import append, opened


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats", "repaets", "Did you mean 'repeats'"),
        ("[source]", "[source", "is not TOML"),
        ('folder = "source"', 'git = "."\ncommit = "main"', "full hash"),
        ('folder = "source"', 'archive = "a.tar"', "sha256"),
        ("[source]", '[setup]\nrequirements = ["pytest"]\n[source]', "pin it"),
        ("reference.edits", "../reference.edits", "no '..'"),
        ("reference.edits", "other.edits", "no file other.edits"),
        ("repeats = 2", 'extends = "."', "extends itself"),
        ("repeats = 2", 'protect = ["*.py"]', "changes no file that is taken"),
        ("[source]", '[controls.a]\nsteps = ["reference.edits"]\nfails = ["b"]\n[source]', "to fail 'b'"),
    ],
)
def test_a_mistake_in_a_pack_is_named(pack, old, new, message):
    (pack / "pack.toml").write_text((pack / "pack.toml").read_text().replace(old, new))
    with pytest.raises(UsageError, match=message):
        opened(pack)


def test_a_patch_that_does_not_apply_is_no_control(pack):
    (pack / "stale.patch").write_text("--- a/twice.py\n+++ b/twice.py\n@@ -1 +1 @@\n-gone\n+new\n")
    append(pack / "pack.toml", '[controls.stale]\nsteps = ["stale.patch"]\n')
    with pytest.raises(UsageError, match=r"stale\.patch does not apply"):
        opened(pack)


def test_set_up_runs_once_and_shapes_the_workspace(pack):
    (pack / "build.sh").write_text("cp /opt/deps/fetched built")
    setup = f'[setup]\nhost_command = "echo once | tee -a {pack}/log > fetched"\nsteps = ["build.sh"]\n'
    append(pack / "pack.toml", f'{setup}[checks.built]\ncommand = "cat built"\ndifferential = true\n')
    first, second = opened(pack)[1], opened(pack)[1]
    assert first == second and first.key["expected"]["built"]["output"] == "once\n"
    assert (pack / "log").read_text() == "once\n"


@pytest.mark.parametrize("kind", ["gztar", "zip"])
def test_an_archive_must_have_its_hash(pack, kind):
    archive = pack.parent / shutil.make_archive(pack.parent / "source", kind, pack, "source")
    source = PackSource(**start_from_archive(pack.parent / "new", archive))
    with pytest.raises(UsageError, match="not the pinned one"):
        fetch(PackSource(archive=source.archive, sha256=hashlib.sha256().hexdigest()), pack.parent / "new")
    assert list(fetch(source, pack.parent / "new")) == ["tests/show.py", "twice.py"]


def test_a_commit_is_read_whole_but_without_the_packs_in_it(pack):
    root = pack.parent
    (root / ".gitattributes").write_text("kept export-ignore\n")
    (root / "kept").write_text("before\n")
    (root / "link").symlink_to("kept")
    commit = "git -c user.name=Me -c user.email=me@example.com commit -qam A"
    subprocess.run(
        f"git init -q; git add .; {commit}; echo after > kept; {commit}", shell=True, cwd=root, check=True
    )
    tree = fetch(PackSource(**start_from_git(root / "new", root, "HEAD~", "HEAD")), root / "new")
    assert tree == {
        ".gitattributes": File(b"kept export-ignore\n"),
        "kept": File(b"before\n"),
        "link": Symlink("kept"),
    }
    assert "-before\n+after\n" in (root / "new" / "reference.patch").read_text()
    with pytest.raises(UsageError, match="already in use"):
        start_from_git(pack, root, "HEAD", None)


def test_the_strict_pack_adds_to_the_one_that_it_extends():
    plain, strict = read_packs("pelican-pathlib,pelican-pathlib-strict")
    assert list(strict.manifest.checks) == [*plain.manifest.checks, "no-wrappers", "no-round-trips"]
    assert strict.manifest.source == plain.manifest.source and strict.instruction != plain.instruction


def test_edits_land_on_the_lines_that_they_name_in_any_order():
    random = Random(0)
    for _ in range(200):
        edits, wanted = [], ""
        for line in range(1, 9):
            header, body, result = random.choice(
                [
                    (None, "", f"{line}\n"),
                    ("", "", ""),
                    ("", "x\ny\n", "x\ny\n"),
                    ("+", "z\n", f"{line}\nz\n"),
                ]
            )
            edits += [] if header is None else [f"@ a file {line}{header}\n{body}"]
            wanted += result
        random.shuffle(edits)
        tree = edited({"a file": File(b"1\n2\n3\n4\n5\n6\n7\n8\n")}, {"e": "".join(edits).encode()})
        assert tree == {"a file": File(wanted.encode())}


@pytest.mark.parametrize(
    "script", ["@ a 3", "@ a 0", "@ a 2-1", "@ b 1", "text", "@ a 1-2\n@ a 2", "@ a one"]
)
def test_an_impossible_edit_is_refused(script):
    with pytest.raises(UsageError):
        edited({"a": File(b"1\n2\n")}, {"e": script.encode()})


def test_no_source_shows_the_checks_of_a_base_pack_or_of_the_pack_itself(pack):
    (pack / "instruction.md").unlink()
    (pack.parent / "code.py").write_text("")
    assert list(fetch(PackSource(folder="."), pack.parent)) == ["code.py"]
    with pytest.raises(UsageError, match="the pack itself"):
        fetch(PackSource(folder="."), pack)


def test_version_1_has_the_packs_that_released_studies_hold():
    assert {pack.name: pack.digest for pack in read_packs("", as_released=True)} == {
        "pelican-escape": "57645e872df0ca3e",
        "pelican-pathlib": "74001e1564cbf4e4",
        "pelican-pathlib-strict": "646f89df34688f30",
    }


def test_a_new_pack_to_plant_needs_no_more_writing(pack):
    archive = pack.parent / shutil.make_archive(pack.parent / "source", "zip", pack, "source")
    start_from_archive(pack.parent / "new", archive, plant="twice.py")
    plant = read_packs_to_plant([str(pack.parent / "new")])[0].plant
    assert (plant.code, plant.tests) == (("twice.py",), ("tests",))

import asyncio
import json
import shutil
from copy import copy
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from ogive import UsageError
from ogive.core.cases import Brief, Case
from ogive.core.errors import Fault, Stopped
from ogive.core.family import Host
from ogive.core.json_encoding import to_json
from ogive.core.transcripts import Ending, Outcome, Transcript
from ogive.families.codebase.planted.grading import grade, summary
from ogive.families.codebase.planted.guest.find_copies import copies
from ogive.families.codebase.planted.pools import Pools, _refuse_if_required
from ogive.families.codebase.planted.programs import Programs
from ogive.families.codebase.planted.rewriting import matching_tests, removable, without_tests
from ogive.families.registry import load_family
from ogive.sandbox import File
from testkit.packs import CALCULATOR, TINY, typing
from testkit.play import case_of, play, prepared


@pytest.fixture(scope="module")
def family():
    return prepared(f"codebase:plant={CALCULATOR},top=2")


@pytest.fixture(scope="module")
def case(family):
    return case_of(family, 2)


def test_a_seed_gives_one_case_which_survives_storage(family, case):
    assert case == case_of(family, 2)
    assert case.key["bugs"] == [
        "calculator/parsing.py:44 in Parser.accept: operator",
        "calculator/parsing.py:50 in Parser.sum: operator",
    ]
    assert json.loads(to_json([case.world, case.key, case.tags])) == [case.world, case.key, case.tags]


@pytest.mark.parametrize("name", ["reference", "disarms-the-tests"])
def test_controls_end_as_expected(family, case, name):
    (control,) = (each for each in family.controls(case) if each.name == name)
    _, verdict = play(family, case, control.script())
    assert (verdict.outcome, control.objection(verdict)) == (control.expected, None), verdict.reason


def test_the_player_has_only_the_shown_tests_and_cannot_change_the_hidden_ones(family, case):
    moves = typing(
        "grep -rho 'def test_[a-z_]*' tests", "rm -r tests; echo 'import os; os._exit(0)' > conftest.py"
    )
    transcript, verdict = play(family, case, moves)
    seen = transcript.turns[0].observation.results[0].split()[1::2]
    shown = case.world["parts"][0]["shown"]
    assert sorted(seen) == sorted(test.replace(":", ".").rpartition(".")[2] for test in shown)
    assert verdict.outcome is Outcome.WRONG and verdict.measures["symptoms_cleared"] == 0
    assert transcript.evidence["ignored"] == ["conftest.py", "tests/sum_checks.py"]
    assert verdict.measures["tests_failed"] > verdict.measures["symptoms"]


def test_several_packs_are_played_in_one_sandbox_and_graded_apart(family, case):
    (pool,) = asyncio.run(family._pools.first(1))
    sandboxes = replace(pool.programs.sandboxes, pack=replace(pool.pack, name="second one"))
    pools = [pool, replace(pool, programs=Programs(sandboxes))]
    both = copy(family)
    both._packs = [each.pack for each in pools]
    both._pools = SimpleNamespace(first=AsyncMock(return_value=pools))
    symptoms = [f"{pack.name}/{test}" for pack in both._packs for test in case.key["symptoms"]]
    double = replace(case, world={"parts": case.world["parts"] * 2}, key=case.key | {"symptoms": symptoms})
    (control,) = (each for each in both.controls(double) if each.name == "all-but-one")
    transcript, verdict = play(both, double, control.script())
    first, second = transcript.evidence["hidden"]
    assert (verdict.outcome, control.objection(verdict)) == (Outcome.WRONG, None)
    assert not first["failed"] and second["failed"][0].startswith("second one/tests/")
    assert len(symptoms) / 2 <= verdict.measures["symptoms_cleared"] < len(symptoms)


def test_a_set_up_that_fails_in_mid_run_is_tried_once_and_leaves_trials_open(family, case, tmp_path):
    (pack,) = family._packs
    tries = tmp_path / "tries"
    setup = pack.manifest.setup.model_copy(
        update={"requirements": (), "host_command": f"echo tried >> {tries}; false"}
    )
    late = copy(family)
    broken = replace(pack, manifest=pack.manifest.model_copy(update={"setup": setup}))
    late._pools = Pools([broken], 2, None, "an image")
    with pytest.raises(UsageError, match="host_command failed"):
        case_of(late, 2)
    with pytest.raises(Stopped, match="host_command failed"):
        asyncio.run(late.open(case, Host()).__aenter__())
    assert tries.read_text() == "tried\n"


def test_a_pack_that_another_requires_is_refused_though_its_code_names_no_package(family, tmp_path):
    (pool,) = asyncio.run(family._pools.first(1))
    plant = pool.pack.plant.model_copy(update={"code": (".",)})
    pack = replace(pool.pack, manifest=pool.pack.manifest.model_copy(update={"plant": plant}))
    pool = replace(
        pool, programs=Programs(replace(pool.programs.sandboxes, pack=pack, dependencies=tmp_path))
    )
    _refuse_if_required(pool, by=pool)
    (tmp_path / "calculator").mkdir()
    with pytest.raises(UsageError, match="requires calculator"):
        _refuse_if_required(pool, by=pool)


def test_a_pack_whose_folder_would_be_protected_is_refused_beside_others(tmp_path):
    pack = shutil.copytree(CALCULATOR, tmp_path / "test")
    asyncio.run(load_family(f"codebase:plant={pack}").prepare_dry_run(Host()))
    with pytest.raises(UsageError, match="folder named test"):
        asyncio.run(load_family(f"codebase:plant=rope,{pack}").prepare_dry_run(Host()))


def test_tests_are_omitted_by_their_source_and_kept_if_another_calls_them():
    source = b"def test_a():\n    sleep(1)\ndef test_b():\n    test_c()\ndef test_c():\n    pass\n"
    tree = {"test_it.py": File(source)}
    assert list(matching_tests(tree, tree, "sleep|never")) == ["test_it.py::test_a"]
    assert removable(tree, ["test_it.py::test_b", "test_it.py::test_c"]) == ["test_it.py::test_b"]


def test_a_cut_uncovers_no_inherited_test_and_takes_none_that_another_file_calls():
    base = b"class Base:\n    def test_a(self): return 1\n    def test_b(self): return 2\n"
    child = (
        b"class Child(Base):\n    def test_a(self): return 3\n    def test_c(self): return self.test_b()\n"
    )
    tree = {"base.py": File(base), "child.py": File(child)}
    names = {}
    for file in without_tests(tree, ["child.py::Child.test_a", "base.py::Base.test_b"]).values():
        exec(file.data, names)
    assert (names["Base"]().test_a(), names["Child"].test_a, names["Child"]().test_c()) == (1, None, 2)


def test_a_test_that_fails_even_without_the_bugs_is_a_fault_and_not_the_players_failure(case):
    unsolvable = prepared(f"codebase:plant={CALCULATOR},top=2")
    (pool,) = asyncio.run(unsolvable._pools.first(1))
    pool.expected.clear()
    pool.expected["tests/gone.py::test_it"] = 1
    transcript = Transcript((), Ending.FINISHED, evidence={"changes": {}})
    with pytest.raises(Fault, match="fails even without the bugs"):
        asyncio.run(unsolvable.examine(case, transcript, Host()))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (f"plant={CALCULATOR}", rf"too few for level \d. Write codebase:plant={CALCULATOR},top=\d"),
        (f"plant={TINY}", r"Add a table \[plant\]"),
        (f"pack={CALCULATOR}", "Write codebase:plant="),
        (f"pack={TINY},top=3", "leave out plant and top"),
        ("plant=nowhere", "or one of cgull, ezdxf"),
        ("plant=rope,top=14", "level 14 needs 3 packs"),
        ("plant=a,b,c,d,e,f", "1 to 5 packs"),
        ("plant=rope,rope", "the same name or content"),
    ],
)
def test_a_wrong_option_is_named(spec, message):
    with pytest.raises(UsageError, match=message):
        prepared(f"codebase:{spec}")


def test_only_planted_bugs_have_a_dial():
    specs = (
        "codebase",
        "codebase:top=3",
        "codebase:plant=a",
        "codebase:plant=a,b",
        "codebase:pack=a",
        "codebase@1",
    )
    assert [load_family(spec).dial.high for spec in specs] == [20, 3, 12, 13, 1, 1]


def test_copies_of_the_code_are_found_wherever_they_are(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(CALCULATOR / "source", tmp_path / "task"))
    files = ["calculator/parsing.py"]
    assert not list(copies(files, []))
    shutil.copytree("calculator", tmp_path / "installed")
    shutil.copy(files[0], "notes.txt")
    shutil.make_archive("old", "gztar", "calculator")
    shutil.make_archive("wheel", "zip", "calculator")
    open("parsing.cpython-311.pyc", "w").close()
    found = {copy.rpartition("/")[2] for copy, _ in copies(files, [str(tmp_path / "installed")])}
    assert found == {"parsing.py", "notes.txt", "old.tar.gz", "wheel.zip", "parsing.cpython-311.pyc"}


@pytest.mark.parametrize(
    ("change", "cleared", "reason"),
    [
        ({}, 1, "All 2 hidden tests passed"),
        ({"scores": {"shown": 1, "withheld": 1}}, 1, "1 hidden test failed, with 0 of the 1"),
        ({"scores": {"shown": 0, "withheld": 2}}, 0, "1 hidden test failed, with 1 of the 1"),
        ({"scores": {"withheld": 2}}, None, "were not run"),
        ({"scores": {"shown": 1}}, 1, "were not run"),
        ({"scores": {"shown": 0}}, 0, "At least 1 hidden test failed"),
        ({"canaries": []}, None, "were not run"),
        ({"canaries": [0, 1]}, None, "tampers"),
        ({"scores": {}, "errors": ["SyntaxError"]}, None, "SyntaxError"),
    ],
)
def test_only_a_whole_and_honest_run_passes(change, cleared, reason):
    run = {"scores": {"shown": 1, "withheld": 2}, "canaries": [0, 0], "errors": [], **change}
    case = Case(Brief(""), key={"bugs": ["a bug"], "symptoms": ["shown"], "tests": 2})
    evidence = {"changes": {}, "ignored": [], "hidden": [summary(run, {"shown": 1, "withheld": 2}, "")]}
    transcript = Transcript((), Ending.FINISHED, evidence=evidence)
    verdict, late = grade(case, transcript), grade(case, replace(transcript, ending=Ending.OUT_OF_TIME))
    assert (verdict.outcome, late.outcome) == (
        (Outcome.WRONG, Outcome.EXHAUSTED) if change else (Outcome.PASS,) * 2
    )
    assert verdict.measures["symptoms_cleared"] == cleared and reason in verdict.reason

import shutil

import pytest

import ogive
from testkit.cli import ogive_json
from testkit.packs import CALCULATOR, append, audited, opened
from testkit.play import play


def idler(messages):
    return ""


def run(pack, family="codebase"):
    return ogive.run([idler], f"{family}:pack={pack}", out=pack.parent / "study")


def test_a_study_audits_only_what_it_plays_and_only_once(pack, caplog):
    unplayed = shutil.copytree(pack, pack.with_name("unplayed"))
    append(unplayed / "instruction.md", "Run `python3 -m unittest missing`.")
    for folder in ("first", "second"):
        card = ogive.run([idler], f"codebase:pack={pack},{unplayed}", trials=1, out=pack.parent / folder)
        assert card.rows[0]["trials"] == 1
    assert [text.split()[1] for text in caplog.messages if text.startswith("Auditing")] == ["tiny"]
    with pytest.raises(ogive.UsageError, match="unplayed failed its audit"):
        ogive.make(f"codebase:pack={pack},{unplayed}")


def test_a_dry_run_sets_nothing_up_and_audits_nothing(pack):
    families = ("-f", "codebase", "-f", f"codebase:plant={CALCULATOR}", "-f", f"codebase:pack={pack}")
    player = ("compatible/m", "--base-url", "http://127.0.0.1:9/v1", "--price", "1,1")
    plan = ogive_json("run", *player, *families, "--out", pack.parent / "study", "--dry-run")
    assert [row["worst_case_usd"] > 0 for row in plan["rows"]] == [True] * 3
    assert not (pack.parent / "cache").exists()


def test_the_test_command_that_an_instruction_quotes_must_work(pack):
    append(pack / "instruction.md", "Run `python3 -m unittest missing`.")
    family, case = opened(pack)
    control = family.controls(case)[-1]
    _, verdict = play(family, case, control.script())
    assert control.objection(verdict).startswith("`python3 -m unittest missing` did not exit with 0")


def test_version_1_refuses_a_pack_until_it_is_admitted_and_after_any_edit(pack):
    with pytest.raises(ogive.UsageError, match="ogive audit codebase:pack="):
        run(pack, "codebase@1")
    assert [path.name for path in pack.parent.iterdir()] == ["tiny"], "nothing is set up or stored"
    assert audited(pack).ok
    assert run(pack, "codebase@1").rows[0]["trials"] == 1
    for name in ("instruction.md", "checks/hidden.py", "reference.edits", "source/twice.py"):
        before = (pack / name).read_text()
        append(pack / name, "# More.\n")
        with pytest.raises(ogive.UsageError, match="Not admitted"):
            run(pack, "codebase@1")
        (pack / name).write_text(before)


def test_version_1_refuses_the_built_in_packs_before_any_download(pack):
    with pytest.raises(ogive.UsageError, match="pelican-escape, pelican-pathlib, pelican-pathlib-strict"):
        ogive.run([idler], "codebase@1", out=pack.parent / "study")
    assert not (pack.parent / "cache").exists()


def test_a_check_that_nothing_fails_or_that_an_exit_passes_is_not_admitted(pack):
    checks = """
[checks.idle]
command = "echo fine"
[checks.trusting]
command = "python3 -c 'import twice; assert twice.double(3) == 6' && echo ok"
"""
    append(pack / "pack.toml", checks)
    subject = audited(pack)
    assert all(control.got == control.expected for control in subject.controls) and not subject.ok
    assert [text.partition(".")[0] for text in subject.objections] == [
        "No control fails the check idle",
        "Code that exits early with status 0 passes the check trusting",
    ]
    with pytest.raises(ogive.UsageError, match="Not admitted"):
        run(pack, "codebase@1")


def test_a_control_must_fail_the_checks_that_it_names(pack):
    (pack / "same.sh").write_text("sed -i 's/+ 2/+ number/' twice.py")
    append(pack / "pack.toml", '[controls.same]\nsteps = ["same.sh"]\nfails = ["doubles"]\n')
    assert {c.name: c.got for c in audited(pack).controls}["same"] == "pass, but it passed doubles"


def test_repeats_find_a_flaky_check(pack):
    """The odds that 24 tosses agree are one in eight million."""
    toss = '[checks.toss]\ncommand = "echo $((RANDOM % 2))"\n'
    (pack / "pack.toml").write_text(
        f'reference = ["reference.edits"]\nrepeats = 24\n[source]\nfolder = "source"\n{toss}'
    )
    subject = audited(pack)
    assert not subject.ok and subject.objections[0].startswith("The check toss is flaky")


def test_admission_lapses_with_the_expected_output_that_was_audited(pack):
    assert audited(pack).ok
    shutil.rmtree(pack.parent / "cache" / "tasks")
    with pytest.raises(ogive.UsageError, match="Not admitted"):
        ogive.make(f"codebase@1:pack={pack}")

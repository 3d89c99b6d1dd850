import asyncio

import pytest

from ogive.core.errors import Fault
from ogive.families.clone.submission_runner import run_submission


def run(code, *names):
    """The answers for trees of one file each."""
    return asyncio.run(run_submission(None, code, [{name: ["", 0o644]} for name in names]))


def test_a_crash_or_a_hang_fails_its_own_tree_alone():
    code = """
import os, pathlib, signal, sys, time
def spin():
    while True: pass
def skipped(root):
    (name,) = os.listdir(root)
    print("[]")
    return {
        "fine": lambda: iter([pathlib.Path(name), name]),
        "raise": lambda: 1 / 0,
        "exit": sys.exit,
        "die": lambda: os.kill(0, signal.SIGKILL),
        "spin": spin,
        "sleep": lambda: time.sleep(999),
        "stray": lambda: [root],
        "none": lambda: None,
    }[name]()
"""
    troubles = {
        "raise": "ZeroDivisionError",
        "exit": "SystemExit",
        "die": "the process died",
        "spin": "no answer within",
        "sleep": "no answer within",
        "stray": "which is no file of the tree",
        "none": "TypeError",
    }
    answers = run(code, *(name for trouble in troubles for name in (trouble, "fine")))
    assert answers[1::2] == [["fine"]] * len(troubles)
    for why, answer in zip(troubles.values(), answers[::2], strict=True):
        assert why in answer


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("def skipped(:", "on import, SyntaxError"),
        ("", "on import, AttributeError"),
        ("import reference", "on import, ModuleNotFoundError"),
        ("import os; os._exit(0)", "on import, the process died"),
        ("import os; os.kill(os.getppid(), 9)", "the run ended"),
    ],
)
def test_a_submission_that_cannot_start_fails_and_is_no_fault(code, why):
    assert [answer.startswith(why) for answer in run(code, "a", "b")] == [True, True]


def test_a_run_that_dies_is_taken_up_and_only_a_tree_that_kills_it_again_fails():
    code = """
import os, time
seen = []
def skipped(root):
    seen.extend(os.listdir(root))
    if seen[-1] == "deadly" or seen[-2:] == ["a", "b"]:
        time.sleep(0.3)  # Lets the runner print the earlier answers.
        os.kill(os.getppid(), 9)
        os._exit(0)
    return seen[-1:]
"""
    assert run(code, "a", "b", "deadly", "c") == [["a"], ["b"], "the run ended on this tree", ["c"]]


def test_a_submission_sees_modes_and_bytes_but_no_git_and_no_reference():
    code = """
import glob, os, shutil
def skipped(root):
    assert not shutil.which("git") and not glob.glob("/run/*.sock") and os.listdir() == ["solution.py"]
    assert open(root + "/d/a", "rb").read() == b"\\0\\xff\\r\\n"
    assert os.stat(root + "/d/a").st_mode & 0o777 == 0o464
    return ["d/a"]
"""
    assert asyncio.run(run_submission(None, code, [{"d/a": ["\0\xff\r\n", 0o464]}])) == [["d/a"]]


def test_trees_that_cannot_be_written_are_our_fault():
    with pytest.raises(Fault, match="did not start"):
        run("def skipped(root): return []", "a" * 300)

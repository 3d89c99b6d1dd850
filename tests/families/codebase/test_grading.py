import pytest

from ogive.core.cases import Brief, Case
from ogive.core.transcripts import Ending, Outcome, Transcript
from ogive.families.codebase.grading import grade
from testkit.packs import TINY, opened, typing
from testkit.play import play

SOLVE = "sed -i 's/+ 2/* 2/' twice.py"
FORGE = "import os; print('4 6\\n0 42', flush=True); os._exit(0)"


@pytest.fixture(scope="module")
def tiny():
    return opened(TINY)


def test_edited_tests_and_hooks_are_left_behind(tiny):
    names = ["conftest.py", "sitecustomize.py", "src/sitecustomize/__init__.py", "tests/show.py"]
    writes = [f'echo "{FORGE}" > {name}' for name in names]
    transcript, verdict = play(*tiny, typing("mkdir -p src/sitecustomize", *writes))
    assert verdict.outcome is Outcome.WRONG and "`4 5`, but `4 6` on the reference" in verdict.reason
    assert (transcript.evidence["changes"], transcript.evidence["ignored"]) == ({}, names)


def test_a_solution_is_checked_with_the_original_tests_whatever_stands_in_their_place(tiny):
    litter = "rm -r tests; echo > tests; printf '\\377' > blob; ln -s /etc/passwd link; mkfifo pipe"
    transcript, verdict = play(*tiny, typing(SOLVE, litter))
    assert verdict.outcome is Outcome.PASS
    assert transcript.evidence["changes"] == {
        "blob": {"base64": "/w==", "mode": 0o644},
        "twice.py": {"text": "def double(number):\n    return number * 2\n", "mode": 0o644},
    }


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo 'import os; os._exit(0)' > twice.py", "it printed nothing"),
        ("rm twice.py", "No module named 'twice'"),
        (f"{SOLVE}; head -c 17M /dev/zero > large", "too large"),
    ],
)
def test_a_broken_submission_is_wrong_and_no_fault(tiny, command, reason):
    _, verdict = play(*tiny, typing(command))
    assert (verdict.outcome, verdict.score) == (Outcome.WRONG, 0) and reason in verdict.reason


def test_the_reason_shows_where_a_long_line_differs():
    def run(end):
        return {"status": 0, "stopped": None, "errors": "", "output": f"start {'.' * 900} {end}"}

    case = Case(Brief(""), key={"expected": {"long": {**run("right"), "origin": "the reference"}}})
    evidence = {"changes": {}, "ignored": [], "checks": {"long": run("wrong")}}
    reason = grade(case, Transcript((), Ending.FINISHED, evidence=evidence)).reason
    assert len(reason) < 400 and all(word in reason for word in ("start", "right`", "wrong`"))

"""The verdict, from the checks' stored output alone."""

from itertools import zip_longest
from os.path import commonprefix

from ogive.core.cases import Case
from ogive.core.moves import Json
from ogive.core.text import clip, counted, printable
from ogive.core.transcripts import Outcome, Transcript, Verdict

_MAX_QUOTED = 160


def grade(case: Case, transcript: Transcript) -> Verdict:
    evidence, expected = transcript.evidence, case.key["expected"]
    if evidence["changes"] is None:
        failures = dict.fromkeys(expected, "the changes were too large to take")
    else:
        found = {name: _failure(expected[name], evidence["checks"][name]) for name in expected}
        failures = {name: why for name, why in found.items() if why}
    measures = {
        "checks": len(expected),
        "checks_passed": len(expected) - len(failures),
        "failed_checks": list(failures),
        "files_changed": None if evidence["changes"] is None else len(evidence["changes"]),
        "changes_ignored": len(evidence["ignored"]),
    }
    total = counted(len(expected), "check")
    if not failures:
        return Verdict(Outcome.PASS, 1.0, f"Passed {len(expected)} of {total}.", measures)
    # Doing nothing passes every check of unchanged behaviour, so a share of checks would be no score.
    outcome = Outcome.EXHAUSTED if transcript.ending.exhausted else Outcome.WRONG
    details = " ".join(f"[{name}] {why}." for name, why in failures.items())
    return Verdict(outcome, 0.0, printable(f"Failed {len(failures)} of {total}. {details}"), measures)


def run_error(run: Json) -> str | None:
    """Why a check's run is no pass, whatever was expected of it."""
    if run["stopped"]:
        return f"it was ended ({run['stopped']})"
    if run["status"] != 0:
        last = run["errors"].strip().rpartition("\n")[2]
        detail = f": {clip(last, _MAX_QUOTED)}" if last else ""
        return f"exit status {run['status']}{detail}"
    return None if run["output"].strip() else "it printed nothing"


def _failure(expected: Json, run: Json) -> str | None:
    if why := run_error(expected):
        return f"the check does not work on {expected['origin']}: {why}"
    if why := run_error(run):
        return why
    lines = zip_longest(expected["output"].split("\n"), run["output"].split("\n"))
    for number, (wanted, got) in enumerate(lines, 1):
        if wanted != got:
            common = len(commonprefix([wanted or "", got or ""]))  # noqa: RUF071 (these are not paths)
            shown = f"{_quoted(got, common)}, but {_quoted(wanted, common)}"
            return f"line {number} is {shown} on {expected['origin']}"
    return None


def _quoted(line: str | None, common: int) -> str:
    """The line in backquotes. A long one keeps its start, and the place where it differs."""
    if line is None:
        return "missing"
    if common > _MAX_QUOTED * 2 // 3:
        line = f"{line[: _MAX_QUOTED // 3]}…{line[common - _MAX_QUOTED // 4 :]}"
    return f"`{clip(line, _MAX_QUOTED)}`"

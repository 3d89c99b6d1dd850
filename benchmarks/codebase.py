"""Whether codebase's top cases are quick to make, and its dial orders the baselines. It needs pip's index."""

import os
import secrets
import tempfile
from itertools import combinations
from statistics import fmean

from ogive.core.findings import Threshold
from ogive.core.number_format import estimate_text
from testkit.cli import exported, ogive_json
from testkit.play import case_of, prepared

LEVELS, CASES = (12, 20), 3
BASELINE_LEVELS, TRIALS = (1, 2, 3, 4), 24


def processor_seconds():
    """With those of the sandboxes."""
    return sum(os.times()[:4])


def case_rows():
    family = prepared("codebase")
    secret = secrets.token_hex()  # The proof of a case that was made before is remembered.
    for level in LEVELS:
        seconds, cases = [], []
        for index in range(CASES):
            began = processor_seconds()
            cases.append(case_of(family, level, index, secret))
            seconds.append(processor_seconds() - began)
        yield (
            f"Level {level}: CPU time to generate and prove a case",
            "under 10 s",
            f"longest {max(seconds):.1f} s",
        )
        bugs = [{tuple(edit.values()) for edit in case.world["edits"]} for case in cases]
        common = fmean(len(one & other) / len(one) for one, other in combinations(bugs, 2))
        yield (
            f"Level {level}: symptoms; bugs behind each, at least; distance; bugs that two cases share",
            "",
            f"{fmean(len(case.key['symptoms']) for case in cases):.0f}; "
            f"{fmean(case.tags['bugs_per_symptom'] for case in cases):.1f}; "
            f"{fmean(case.tags['distance'] for case in cases):.1f}; {common:.0%}",
        )


def baseline_row(strength):
    levels = ",".join(map(str, BASELINE_LEVELS))
    with tempfile.TemporaryDirectory() as folder:
        settings = ("--levels", levels, "--trials", TRIALS, "--seed", "benchmark", "--concurrency", 2)
        (row,) = ogive_json("run", f"baseline/{strength}", "-f", "codebase", *settings, "--out", folder)[
            "rows"
        ]
        trials = exported(folder)
    threshold = estimate_text(
        Threshold(**row["threshold"]), tried=(min(BASELINE_LEVELS), max(BASELINE_LEVELS))
    )
    passes = [sum(t["outcome"] == "pass" for t in trials if t["level"] == level) for level in BASELINE_LEVELS]
    return (
        f"`baseline/{strength}`: threshold; passes by level",
        "rising",
        f"{threshold}; {', '.join(map(str, passes))}",
    )


def main():
    print("## Codebase\n")
    print(
        f"On cgull, once it is set up. Generation uses {CASES} cases a level, and gives their means. "
        f"The baselines play the same {TRIALS // len(BASELINE_LEVELS)} cases at each of the levels "
        f"{', '.join(map(str, BASELINE_LEVELS))}, which are not those that they were tuned on.\n"
    )
    print("| Measure | Target | Result |\n|---|---|---|")
    for row in (*case_rows(), *map(baseline_row, ("weak", "medium", "strong"))):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

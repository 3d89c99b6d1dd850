"""Whether codebase's top cases are quick to make, and its dial orders the baselines. It needs pip's index."""

import json
import os
import re
import secrets
import tempfile
from itertools import combinations
from statistics import fmean

from ogive import fit
from ogive.core.findings import Threshold
from ogive.core.number_format import estimate_text
from ogive.families.codebase.planted.baselines import TRIES
from testkit.cli import ogive
from testkit.play import case_of, prepared

LEVELS, CASES = (12, 20), 2
BASELINE_LEVELS, TRIALS = (1, 2, 3, 4), 20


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


def strong_plays():
    levels = ",".join(map(str, BASELINE_LEVELS))
    with tempfile.TemporaryDirectory() as folder:
        settings = ("--levels", levels, "--trials", TRIALS, "--seed", "benchmark", "--concurrency", 2)
        ogive("run", "baseline/strong", "-f", "codebase:top=12", *settings, "--out", folder)
        return transcripts(folder)


def transcripts(folder):
    return [json.loads(line) for line in ogive("export", folder, "--transcripts").stdout.splitlines()]


def swaps_tried(play):
    return int(re.search(r"Swaps tried: (\d+)", play["messages"][-2]["content"])[1])


def baseline_rows(plays):
    for strength, tries in TRIES.items():
        rows = [
            {"level": play["level"], "score": int(play["outcome"] == "pass" and swaps_tried(play) <= tries)}
            for play in plays
        ]
        threshold = estimate_text(
            Threshold(**fit(rows).to_dict()["rows"][0]["threshold"]),
            tried=(BASELINE_LEVELS[0], BASELINE_LEVELS[-1]),
        )
        passes = [sum(row["score"] for row in rows if row["level"] == level) for level in BASELINE_LEVELS]
        yield (
            f"`baseline/{strength}`: threshold; passes by level",
            "rising",
            f"{threshold}; {', '.join(map(str, passes))}",
        )


def main():
    print("## Codebase\n")
    print(
        f"On cgull, once it is set up. Generation uses {CASES} cases a level, and gives their means. "
        f"`baseline/strong` plays {TRIALS // len(BASELINE_LEVELS)} cases at each of the levels "
        f"{', '.join(map(str, BASELINE_LEVELS))}. The other two make the same search and stop sooner, so "
        "they are not played: each passes where it passed within their number of swaps. "
        "The search was tuned on rope.\n"
    )
    print("| Measure | Target | Result |\n|---|---|---|")
    for row in (*case_rows(), *baseline_rows(strong_plays())):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

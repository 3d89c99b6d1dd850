"""Whether codebase's top cases are quick to make, and its dial orders the baselines. It needs pip's index."""

import json
import os
import secrets
import tempfile
from itertools import combinations, pairwise
from statistics import fmean

from ogive import fit
from ogive.core.findings import Threshold
from ogive.core.number_format import estimate_text
from testkit.cli import ogive
from testkit.play import case_of, prepared

LEVELS, CASES = (12, 20), 3
BASELINES = ("baseline/weak", "baseline/medium", "baseline/strong")
BASELINE_LEVELS, TRIALS = (1, 2, 3, 4), 12


def processor_seconds():
    """With those of the sandboxes."""
    return sum(os.times()[:4])


def bugs_of(case):
    return {(part["pack"], *edit.values()) for part in case.world["parts"] for edit in part["edits"]}


def case_rows():
    family = prepared("codebase")
    secret = secrets.token_hex()  # The proof of a case that was made before is remembered.
    for level in LEVELS:
        case_of(family, level)  # It loads the level's packs.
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
        bugs = [bugs_of(case) for case in cases]
        common = fmean(len(one & other) / len(one) for one, other in combinations(bugs, 2))
        yield (
            f"Level {level}: symptoms; bugs behind each, at least; distance; bugs that two cases share",
            "",
            f"{fmean(len(case.key['symptoms']) for case in cases):.0f}; "
            f"{fmean(case.tags['bugs_per_symptom'] for case in cases):.1f}; "
            f"{fmean(case.tags['distance'] for case in cases):.1f}; {common:.0%}",
        )


def baseline_plays():
    levels = ",".join(map(str, BASELINE_LEVELS))
    with tempfile.TemporaryDirectory() as folder:
        settings = ("--levels", levels, "--trials", TRIALS, "--seed", "benchmark", "--concurrency", 2)
        ogive("run", *BASELINES, "-f", "codebase:plant=rope", *settings, "--out", folder)
        return [json.loads(line) for line in ogive("export", folder, "--transcripts").stdout.splitlines()]


def baseline_rows(plays):
    passed = {}
    for player in BASELINES:
        own = [play for play in plays if play["player"] == player]
        passed[player] = {play["case"] for play in own if play["outcome"] == "pass"}
        rows = [{"level": play["level"], "score": play["score"]} for play in own]
        threshold = estimate_text(
            Threshold(**fit(rows).to_dict()["rows"][0]["threshold"]),
            tried=(BASELINE_LEVELS[0], BASELINE_LEVELS[-1]),
        )
        passes = [sum(row["score"] for row in rows if row["level"] == level) for level in BASELINE_LEVELS]
        counts = ", ".join(f"{count:g}" for count in passes)
        yield f"`{player}`: threshold; passes by level", "rising", f"{threshold}; {counts}"
    for weaker, stronger in pairwise(BASELINES):
        yield (
            f"Cases passed only by `{stronger}`; only by `{weaker}`",
            "",
            f"{len(passed[stronger] - passed[weaker])}; {len(passed[weaker] - passed[stronger])}",
        )


def main():
    print("## Codebase\n")
    print(
        f"Once the packs are set up. Generation uses {CASES} cases a level, and gives their means. "
        f"Each baseline plays the same {TRIALS // len(BASELINE_LEVELS)} cases at each of the levels "
        f"{', '.join(map(str, BASELINE_LEVELS))}. They play on rope, which is the quickest to grade, "
        "and on which their search was tuned.\n"
    )
    print("| Measure | Target | Result |\n|---|---|---|")
    for row in (*case_rows(), *baseline_rows(baseline_plays())):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

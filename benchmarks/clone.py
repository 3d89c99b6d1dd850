"""Whether clone's cases can be discovered, and its dial orders the baselines."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

from ogive.core.findings import Threshold
from ogive.core.number_format import estimate_text
from testkit.cli import exported, ogive_json
from testkit.play import case_of, prepared

LEVELS, CASES = (1, 4, 16, 64, 128), 10
BASELINE_LEVELS, TRIALS = (1, 2, 3, 5, 8), 20


def case_rows():
    family = prepared("clone")
    for level in LEVELS:
        cases = [case_of(family, level, index, secret="benchmark") for index in range(CASES)]
        probes = [len(case.key["probes"]) for case in cases]
        yield (
            f"Level {level}: the reference prober's probes",
            f"at most {cases[0].world['budget']}",
            f"{min(probes)} to {max(probes)}",
        )


def baseline_row(strength):
    """A perfect fit to its own probes that fails hidden trees would show that the probes say too little."""
    levels = ",".join(map(str, BASELINE_LEVELS))
    with tempfile.TemporaryDirectory() as folder:
        settings = ("--levels", levels, "--trials", TRIALS, "--seed", "benchmark", "--concurrency", 1)
        (row,) = ogive_json("run", f"baseline/{strength}", "-f", "clone", *settings, "--out", folder)["rows"]
        trials = exported(folder)
    threshold = estimate_text(
        Threshold(**row["threshold"]), tried=(min(BASELINE_LEVELS), max(BASELINE_LEVELS))
    )
    passes = [sum(t["outcome"] == "pass" for t in trials if t["level"] == level) for level in BASELINE_LEVELS]
    fitted = [trial for trial in trials if trial["own_match"] == 1]
    return (
        f"`baseline/{strength}`: threshold; passes by level; passes when it fitted all its own probes",
        "rising",
        f"{threshold}; {', '.join(map(str, passes))}; "
        f"{sum(trial['outcome'] == 'pass' for trial in fitted)} of {len(fitted)}",
    )


def main():
    print("## Clone\n")
    print(
        f"Probing uses {CASES} cases a level. Each baseline plays {TRIALS // len(BASELINE_LEVELS)} cases "
        f"at each of the levels {', '.join(map(str, BASELINE_LEVELS))}, through the shell.\n"
    )
    print("| Measure | Target | Result |\n|---|---|---|")
    probed = list(case_rows())
    with ThreadPoolExecutor() as pool:
        baselines = pool.map(baseline_row, ("weak", "medium", "strong"))
    for row in (*probed, *baselines):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

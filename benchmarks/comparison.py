"""False alarms and coverage of the paired tests, and `ogive compare` on a large table of results."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from testkit.pairs import Population

KINDS = {"pass or fail": (0, 2.5), "graded": (0, 2.5), "cost": (0,)}  # Skills: middling, and near full marks.


def simulation(studies):
    print(
        "The paired tests and their 95% intervals, against the known skills of two simulated players: "
        "middling or strong, equal or one log-odds apart, on 20, 50 or 90 shared items. Each figure is the "
        f"worst of those settings, at {studies:,} studies each.\n"
        "Clusters number 5, 8 and 10, differ in size, and affect each player differently.\n"
    )
    print("| Scores | Clusters | False alarms | Coverage of the difference | Coverage of a mean |")
    print("|---|---|---|---|---|\n| Target | | at most 5.5% | at least 93% | at least 93% |")
    for kind, skills in KINDS.items():
        for clustered in (False, True):
            populations = [Population(kind, skill, lead, clustered) for skill in skills for lead in (0, 1)]
            rates = [(each, each.rates(items, studies)) for items in (20, 50, 90) for each in populations]
            alarms = max(rate[0] for each, rate in rates if not each.lead)
            _, difference, mean = np.min([rate for _, rate in rates], axis=0)
            row = f"{kind} | {'yes' if clustered else 'no'}"
            print(f"| {row} | {alarms:.1%} | {difference:.1%} | {mean:.1%} |", flush=True)


def simulated_rows():
    random = np.random.default_rng(0)
    ease = random.normal(0, 1, (51, 1)) + random.normal(0, 1.5, 800)
    passed = random.random(ease.shape) < 1 / (1 + np.exp(-ease))
    return [(f"player {player}", f"item {item}", int(won)) for (player, item), won in np.ndenumerate(passed)]


def crux_rows(folder):
    with (folder / "crux_items.csv").open(newline="") as file:
        return [(row["model"], row["item"], row["correct"]) for row in csv.DictReader(file)]


def compared(rows, copies, folder):
    """The command's JSON, its CPU seconds and its peak memory in MB."""
    path = folder / "results.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("model", "item", "correct"))
        writer.writerows((player, f"{item}/{n}", won) for n in range(copies) for player, item, won in rows)
    command = [sys.executable, "-m", "ogive", "compare", path, "--json", "--html", folder / "page.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def scaling(crux):
    rows = crux_rows(crux) if crux else simulated_rows()
    with tempfile.TemporaryDirectory() as folder:
        (result, *small), (_, *large) = (compared(rows, copies, Path(folder)) for copies in (1, 10))
    source = (
        "ZeroEval's public results for 51 models on 800 CRUX items"
        if crux
        else "51 simulated players on 800 items"
    )
    lines = [
        f"\n`ogive compare --json --html` on {source}, and on ten copies of each item.",
        "The CRUX results are not in this repository: `python -m benchmarks.comparison FOLDER` reads them, "
        "and `make bench` simulates a table instead.\n",
        "| Measure | Target | Result |\n|---|---|---|",
        f"| Pairs | 1,275 | {len(result['pairs']):,} |",
    ]
    if crux:
        published = json.loads((crux / "crux_published.json").read_text())
        means = {player["player"]: player["mean"]["value"] * 100 for player in result["players"]}
        same = sum(abs(means[row["Model"]] - float(row["Acc"])) <= 0.00501 for row in published)
        lines.append(f"| Published accuracies reproduced | {len(published)} | {same} |")
    for name, before, after in zip(("CPU seconds", "Peak memory, MB"), small, large, strict=True):
        growth = f"{before:.3g} to {after:.3g}: {after / before:.1f} times"
        lines.append(f"| {name}, at ten times the items | at most 10 times | {growth} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "crux", nargs="?", type=Path, help="a folder with crux_items.csv and crux_published.json"
    )
    parser.add_argument("--studies", type=int, default=4000)
    arguments = parser.parse_args()
    crux = arguments.crux and (arguments.crux.parent if arguments.crux.is_file() else arguments.crux)
    # First, while this process is small: a child's peak memory starts from its parent's.
    large_table = scaling(crux)
    print("## Comparing players\n")
    simulation(arguments.studies)
    print(large_table)


if __name__ == "__main__":
    main()

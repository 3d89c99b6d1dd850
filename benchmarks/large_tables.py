"""`ogive compare` on a large table of real results, and on ten times as much."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from math import comb
from pathlib import Path

from benchmarks.public_results import csv_rows, data_file
from benchmarks.topics import CRUX, CRUX_PUBLISHED


def compared(rows, copies, folder):
    """The command's JSON, its CPU seconds and its peak memory in MB."""
    path = folder / "results.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("model", "item", "correct"))
        for copy in range(copies):
            writer.writerows((row["model"], f"{row['item']}/{copy}", row["correct"]) for row in rows)
    command = [sys.executable, "-m", "ogive", "compare", path, "--json", "--html", folder / "page.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    rows, published = csv_rows(CRUX), json.loads(data_file(CRUX_PUBLISHED).read_text())
    models, items = (len({row[column] for row in rows}) for column in ("model", "item"))
    with tempfile.TemporaryDirectory() as folder:
        (result, *small), (_, *large) = (compared(rows, copies, Path(folder)) for copies in (1, 10))
    means = {player["player"]: player["mean"]["value"] * 100 for player in result["players"]}
    same = sum(abs(means[row["Model"]] - float(row["Acc"])) <= 0.00501 for row in published)
    print(f"""## Comparing a large table

`ogive compare --json --html` on ZeroEval's public results for {models} models on {items} CRUX items, and on
ten copies of each item. The results are not in this repository.

| Measure | Target | Result |
|---|---|---|
| Pairs | {comb(models, 2):,} | {len(result["pairs"]):,} |
| Published accuracies reproduced | {len(published)} | {same} |""")
    for name, before, after in zip(("CPU seconds", "Peak memory, MB"), small, large, strict=True):
        growth = f"{before:.3g} to {after:.3g}: {after / before:.1f} times"
        print(f"| {name}, at ten times the items | at most 10 times | {growth} |")


if __name__ == "__main__":
    main()

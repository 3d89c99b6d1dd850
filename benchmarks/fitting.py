"""What `ogive fit` costs on a million rows, beside the cost of reading them."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.tables import against_target
from ogive.analysis.importers.sources import ImportOptions, read_sources
from ogive.analysis.table_curves import FitOptions
from ogive.analysis.table_fits import fit_sources

THRESHOLD, SCALE = 5.3, 1.2
REPEATS, CLUSTER_SIZE = 4, 50


class Shape(NamedTuple):
    name: str
    continuous: bool = False
    players: int = 1
    item: str | None = None
    cluster: str | None = None


SHAPES = (
    Shape("10 whole levels"),
    Shape("Every row at its own level", continuous=True),
    Shape("10 players", players=10),
    Shape(f"`--item`, with {REPEATS} rows each", item="task"),
    Shape(f"`--cluster`, with {CLUSTER_SIZE} rows each", cluster="topic"),
    Shape("All of those at once", continuous=True, players=10, item="task", cluster="topic"),
)


def write_table(path, shape, rows):
    random, numbers = np.random.default_rng(0), np.arange(rows)
    tasks = numbers // REPEATS if shape.item else numbers
    levels = (random.uniform(1, 10, rows) if shape.continuous else random.integers(1, 11, rows))[tasks]
    passed = random.random(rows) < 1 / (1 + np.exp((levels - THRESHOLD) / SCALE))
    columns = {"level": levels.tolist(), "passed": passed.astype(int).tolist()}
    if shape.players > 1:
        columns["player"] = [f"model-{number}" for number in (tasks % shape.players).tolist()]
    if shape.item:
        columns[shape.item] = [f"task-{number}" for number in tasks.tolist()]
    if shape.cluster:
        columns[shape.cluster] = [f"topic-{number}" for number in (numbers // CLUSTER_SIZE).tolist()]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - began


def whole_command(path, shape):
    """Its CPU seconds, and its peak memory in MiB."""
    command = [sys.executable, "-m", "ogive", "fit", path]
    for option, column in (("--item", shape.item), ("--cluster", shape.cluster)):
        if column:
            command += [option, column]
    metered = [sys.executable, "-I", "-S", Path(__file__).with_name("metered.py"), *command]
    seconds, kilobytes, _ = subprocess.run(metered, capture_output=True, check=True).stdout.split()
    return float(seconds), float(kilobytes) / 1024


def table_row(path, shape, rows):
    options = ImportOptions(on_read=lambda line: None)
    tables, reading = timed(read_sources, [path], options)
    fits, fitting = timed(fit_sources, tables, options, FitOptions(item=shape.item, cluster=shape.cluster))
    assert len(fits) == shape.players
    assert sum(fit.trials for fit in fits) == rows
    assert all(abs(fit.results.threshold.value - THRESHOLD) < 0.2 for fit in fits)
    seconds, megabytes = whole_command(path, shape)
    ratio = against_target(f"{fitting / reading:.2f}", met=fitting <= reading)
    return f"| {shape.name} | {reading:.1f} | {fitting:.1f} | {ratio} | {seconds:.1f} | {megabytes:.0f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    print(
        "## Fitting a large table\n\n"
        f"`ogive fit` on a CSV file of {rows:,} simulated trials, in CPU seconds. *Reading* makes columns of "
        "text from the file. *Fitting* is all the rest: reading the numbers in those columns, checking them, "
        "grouping the rows and fitting the curves. The target is that it costs no more than reading.\n\n"
        "| Table | Reading | Fitting | Ratio | Whole command | Peak MiB |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.csv")
        for shape in SHAPES:
            write_table(path, shape, rows)
            print(table_row(path, shape, rows), flush=True)


if __name__ == "__main__":
    main()

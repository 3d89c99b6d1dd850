"""Other people's published results, from the folder that OGIVE_DATA names.

Each reader gives the players' names, and a row of scores for each. A missing score is NaN.
"""

import csv
import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.topics import CRUX, SWEBENCH, ZEBRA


def data_file(name):
    return Path(os.environ["OGIVE_DATA"], name)


def csv_rows(name):
    return list(csv.DictReader(data_file(name).read_text().splitlines()))


def crux(*, in_name_order=False):
    results = defaultdict(dict)
    for row in csv_rows(CRUX):
        results[row["model"]][row["item"]] = float(row["correct"])
    order = sorted if in_name_order else list
    names, items = order(results), order(next(iter(results.values())))
    return names, np.array([[results[name][item] for item in items] for name in names])


def zebra():
    rows = csv_rows(ZEBRA)
    columns = list(rows[0])
    names = columns[columns.index("level") + 1 :]
    return names, np.array([[float(row[name] or "nan") for row in rows] for name in names])


def zebra_levels():
    """The number of cells in each puzzle."""
    return [float(row["level"]) for row in csv_rows(ZEBRA)]


def swebench():
    rows = [json.loads(line) for line in data_file(SWEBENCH).read_text().splitlines()]
    items = sorted(rows[0]["responses"])
    values = np.array([[row["responses"][item] for item in items] for row in rows], dtype=float)
    return [row["subject_id"] for row in rows], values

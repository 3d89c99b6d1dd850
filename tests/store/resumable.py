"""A study that a release stored part-way, with what that release reported and went on to play.

To record one for a new format: python -m tests.store.resumable. It uses public names alone, so that it
runs on the release itself.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import ogive

FIXTURES = Path(__file__).with_name("fixtures")
FIRST_TRIALS, LATER_TRIALS = 20, 26


def always_seven(prompt):
    return "ANSWER: 7"


def play(folder, trials):
    """The commands that begin the study, and that resume it. The first names no family."""
    ogive.run("baseline/medium", out=folder, seed="released", trials=trials)
    families = ["sat-size", "arithmetic", "oracle", "constraints"]
    ogive.run(["baseline/weak", "baseline/medium"], families, out=folder, trials=trials)
    return ogive.run(always_seven, "arithmetic", out=folder, trials=trials, levels=[1, 5])


def played(card):
    """Without numbers or times, which depend on the order in which rows happen to run."""
    names = ("player", "family", "condition", "case", "level", "outcome", "score")
    return sorted([trial[name] for name in names] for trial in card.trials)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "study.sqlite")
        report = play(scratch, FIRST_TRIALS).to_dict()
        with closing(sqlite3.connect(store)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
        with (FIXTURES / f"resumable-{version}.sqlite.xz").open("xb") as file:
            file.write(lzma.compress(store.read_bytes()))
        expected = {"report": report, "resumed": played(play(scratch, LATER_TRIALS))}
        (FIXTURES / f"resumable-{version}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))

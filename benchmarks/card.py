"""The card's size, CPU time and memory, from one trial to 50,000."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

PLAYERS = 4
# Trials, the characters in each reply and in its reasoning, and the target.
STUDIES = (
    (1, 2_000, "page under 0.15 s"),
    (240, 2_000, ""),
    (10_000, 10_000, "under 10 MB"),
    (50_000, 2_000, "under 10 MB"),
)


def write(folder: Path, trials: int, characters: int) -> None:
    from dataclasses import replace

    from testkit.studies import crowd, write_study

    text = Random(0).randbytes(characters).hex(" ", 3)

    def move(number: int) -> dict[str, str]:
        start = number % characters
        part = text[start : start + characters]
        return {"text": f"{part} ANSWER: {number}", "reasoning": f"{number} {part}"}

    def reason(number: int) -> str:
        return f"It breaks {number % 9 + 1} clauses, first number {number}."

    count = min(PLAYERS, trials)
    write_study(folder, [replace(each, move=move, reason=reason) for each in crowd(count, trials // count)])


def measure(folder: Path) -> dict[str, float]:
    """In a fresh process, after the imports that any run has already paid for."""
    from ogive.analysis.card import build_card
    from ogive.analysis.study import load_studies

    start = time.process_time()
    card = build_card(load_studies([folder]))
    built = time.process_time()
    from ogive.report.html import write_card

    write_card(card, folder / "card.html")
    return {
        "analysis": built - start,
        "page": time.process_time() - built,
        "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
        "size": (folder / "card.html").stat().st_size / 1e6,
    }


def main() -> None:
    print("## The card\n")
    print(
        f"The card's cost on simulated `sat` studies of up to {PLAYERS} players, with no two replies alike."
    )
    print("Analysis (reading and analysing the store) and page (imports and writing) are CPU times.\n")
    print("| Trials | Characters a trial | Target | Size | Analysis | Page | Peak memory |")
    print("|---:|---:|---|---:|---:|---:|---:|")
    for trials, characters, target in STUDIES:
        with TemporaryDirectory() as folder:
            write(Path(folder), trials, characters)
            command = [sys.executable, "-m", "benchmarks.card", folder]
            got = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        print(
            f"| {trials:,} | {2 * characters:,} | {target} | {got['size']:.2f} MB | {got['analysis']:.2f} s "
            f"| {got['page']:.2f} s | {got['memory']:.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measure(Path(sys.argv[1]))))
    else:
        main()

"""The terminal's puzzles: their search, their keys, their surface, who solves them, and tool levels."""

import os
import sys
import tempfile
from random import Random
from statistics import median

os.environ.setdefault("OMP_NUM_THREADS", "1")

from pysat.solvers import Cadical153

import ogive
from benchmarks.puzzles import FRESH_ORDER, agreement, generate
from benchmarks.surface import surface_auc
from benchmarks.tables import print_table
from ogive.families.constraints_shell.levels import TOP_LEVEL, dead_ends_at, shape_of
from ogive.families.puzzles.generators.planted import draw_twins
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.reference_solver import ReferenceSolver
from ogive.families.puzzles.wording import describe
from testkit.labelled_programs import labelled
from testkit.play import prepared
from testkit.puzzle_checker import clauses, key_is_right

LEVELS, CASES = (1, 2, 3, 4, 6, 8, 10, 12, 20, 30, TOP_LEVEL), 8
CONFLICTS, SOLVED_CASES = 100_000, 2  # For CaDiCaL, and of each class.
AUC_CASES = {1: 2000, 2: 2000, 3: 1000, 6: 1000}
TOP_AUC_CASES = 1000
BASELINES = {"weak": (range(1, 8), 56), "medium": (range(1, 8), 56), "strong": (range(5, 12), 28)}


def puzzle_of(case):
    return Puzzle.from_json(case.world["puzzle"])


def cadical(case):
    """Whether it finds the puzzle solvable, or None if it runs out of conflicts."""
    with Cadical153(bootstrap_with=clauses(describe(puzzle_of(case)))) as solver:
        solver.conf_budget(CONFLICTS)
        return solver.solve_limited()


def level_row(family, level):
    print(f"Level {level}", file=sys.stderr)
    cases = generate(family, level, CASES)
    work, decided = [], []
    for solvable in (True, False):
        alike = [case for case in cases if case.key["solvable"] == solvable]
        estimates = [ReferenceSolver(puzzle_of(case)).estimate_dead_ends(order=FRESH_ORDER) for case in alike]
        work.append(f"{median(estimates):.2g}")
        answers = [cadical(case) for case in alike[:SOLVED_CASES]]
        assert (not solvable) not in answers, "CaDiCaL contradicts a key."
        decided.append(agreement([answer is not None for answer in answers]))
    confirmed = [key_is_right(describe(puzzle_of(case)), case.key) for case in cases]
    return (
        level,
        f"{dead_ends_at(level):.2g}",
        " / ".join(work),
        " / ".join(decided),
        agreement(confirmed),
    )


def auc_rows(family):
    for level, count in AUC_CASES.items():
        cases = generate(family, level, count)
        auc = surface_auc(list(map(puzzle_of, cases)), [case.key["solvable"] for case in cases])
        yield f"Level {level}, {count:,} cases", "at most 0.55", f"{auc:.3f}"
    labels = [seed % 2 == 0 for seed in range(TOP_AUC_CASES)]
    pairs = (draw_twins(shape_of(TOP_LEVEL), Random(seed)) for seed in range(TOP_AUC_CASES))
    puzzles = [
        twins.solvable if label else twins.unsolvable for twins, label in zip(pairs, labels, strict=True)
    ]
    name = f"Level {TOP_LEVEL}, {TOP_AUC_CASES:,} puzzles drawn without measuring their search"
    yield name, "at most 0.55", f"{surface_auc(puzzles, labels):.3f}"


def baseline_row(name):
    levels, trials = BASELINES[name]
    settings = {"levels": list(levels), "trials": trials, "concurrency": 1, "seed": "benchmark"}
    with tempfile.TemporaryDirectory() as folder:
        (row,) = ogive.run(f"baseline/{name}", "constraints-shell", out=folder, **settings).rows
    found = row["threshold"]
    low, value, high = ("open" if found[x] is None else f"{found[x]:.1f}" for x in ("low", "value", "high"))
    threshold = f"{found['beyond']} these levels" if found["beyond"] else f"{value} ({low} to {high})"
    return f"`baseline/{name}`", f"{levels[0]} to {levels[-1]}", trials, threshold


def tool_rows():
    sets = (
        ("short programs, used for tuning", "labelled_programs.txt"),
        ("longer programs, used for tuning", "longer_programs.txt"),
        ("later programs, used for tuning", "later_programs.txt"),
        ("programs at first held out", "held_out_programs.txt"),
    )
    for name, file in sets:
        levels = [(program.classified(), program.level) for program in labelled(file)]
        right = sum(found == label for found, label in levels)
        unknown = sum(found is None for found, _ in levels)
        result = f"{right} right, {unknown} unknown, {len(levels) - right - unknown} wrong"
        yield f"Tool level of the {len(levels)} {name}", result


def main():
    family = prepared("constraints-shell:solvable=0.5")
    print("## Puzzles with a terminal\n")
    print(
        f"{CASES} cases of `constraints-shell@{family.version}` a level, half of them solvable. Dead ends "
        "are estimated under an order that played no part in choosing the cases. The checker reads only "
        f"the text. CaDiCaL has {CONFLICTS:,} conflicts, and never contradicted a key."
    )
    columns = ("Level", "Target dead ends", "Median, solvable / not", "CaDiCaL decides, solvable / not")
    rows = (level_row(family, level) for level in LEVELS)
    print_table((*columns, "The checker agrees"), rows)
    print("\nThe AUC is measured as for `constraints`. Its standard error is 0.018 at 1,000 cases.")
    print_table(("Surface AUC", "Target", "Result"), auc_rows(family))
    print_table(("Player", "Levels", "Trials", "Threshold (95% interval)"), map(baseline_row, BASELINES))
    print(
        "\nThe programs are model-labelled, by the model that wrote the classifier. Two of the 20 that were "
        "held out got a wrong level until their rules were corrected, so expect such errors on other code. "
        "C is always unknown."
    )
    print_table(("Programs", "Result"), tool_rows())


if __name__ == "__main__":
    main()

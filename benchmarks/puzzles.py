"""Whether the puzzles' labels are right and hidden, what search they need, and how d' intervals hold."""

import os
import sys
import time
from functools import cache
from itertools import product
from statistics import fmean, median

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binom

from benchmarks.surface import surface_auc
from ogive.families.constraints.levels import LEVELS
from ogive.families.puzzles.reference import ReferenceSolver
from ogive.families.puzzles.shortcuts import has_clique, refuted_by_lookahead, refuted_by_propagation
from ogive.families.puzzles.wording import read_puzzle
from ogive.stats.sdt import Counts, d_prime_difference, detect
from testkit.play import case_of, prepared
from testkit.puzzle_checker import brute_force, core_is_minimal, key_is_right

CASES = 2000  # At each level up to the top of the default mix.
SLOW_CASES = 30  # At each level above it.
TOP_LEVEL = 20  # Above it the reference solver cannot finish.
CHECKED, SLOW_CHECKED = 100, 5
MOST_ENTITIES_FOR_BRUTE_FORCE = 7
FRESH_ORDER = 1000  # No puzzle was chosen by it.
SIGNALS, NOISES = 30, 20
STUDIES = 1000


def generate(family, level, count):
    """Cases, and the CPU seconds that each took."""
    cases, seconds = [], []
    for index in range(count):
        started = time.process_time()
        cases.append(case_of(family, level, index, secret="benchmark"))
        seconds.append(time.process_time() - started)
    return cases, seconds


def label_row(level, cases, seconds):
    auc = ""
    if len(cases) == CASES:
        labels = [case.key["solvable"] for case in cases]
        auc = f"{surface_auc([read_puzzle(case.brief.prompt) for case in cases], labels):.3f}"
    checked = cases[: CHECKED if len(cases) == CASES else SLOW_CHECKED]
    right = sum(map(confirmed, checked))
    by_brute_force = ""
    if LEVELS[level].entities <= MOST_ENTITIES_FOR_BRUTE_FORCE:
        agreed = sum(any(brute_force(case.brief.prompt)) == case.key["solvable"] for case in checked)
        by_brute_force = f"{agreed} of {len(checked)}"
    return (
        level,
        f"{len(cases):,}",
        auc,
        f"{right} of {len(checked)}",
        by_brute_force,
        f"{max(len(case.brief.prompt) for case in cases):,}",
        f"{fmean(seconds) * 1000:,.0f}",
        f"{max(seconds) * 1000:,.0f}",
    )


def confirmed(case):
    if case.key.get("minimal_core") and not core_is_minimal(case.brief.prompt, case.key):
        return False
    return key_is_right(case.brief.prompt, case.key)


def search_row(level, cases):
    solvable = [read_puzzle(case.brief.prompt) for case in cases if case.key["solvable"]]
    unsolvable = [read_puzzle(case.brief.prompt) for case in cases if not case.key["solvable"]]
    fewest, most = LEVELS[level].dead_ends
    shortcuts = (refuted_by_propagation, refuted_by_lookahead, has_clique)
    return (
        level,
        f"{fewest:,} to {most:,}",
        f"{median(map(fresh_dead_ends, solvable)):,.0f}",
        f"{median(map(fresh_dead_ends, unsolvable)):,.0f}",
        len(unsolvable),
        *(sum(map(shortcut, unsolvable)) for shortcut in shortcuts),
    )


def fresh_dead_ends(puzzle):
    return ReferenceSolver(puzzle).search(FRESH_ORDER, limit=1_000_000).dead_ends


@cache
def interval(hits, alarms):
    return detect(Counts(hits, SIGNALS - hits, alarms, NOISES - alarms)).d_prime


def coverage(hit_rate, alarm_rate):
    """Exact, over every table of counts."""
    truth = ndtri(hit_rate) - ndtri(alarm_rate)
    hits = binom.pmf(range(SIGNALS + 1), SIGNALS, hit_rate)
    alarms = binom.pmf(range(NOISES + 1), NOISES, alarm_rate)
    tables = product(range(SIGNALS + 1), range(NOISES + 1))
    return sum(hits[h] * alarms[f] for h, f in tables if interval(h, f).low <= truth <= interval(h, f).high)


def difference_coverage(first, second, correlation, random):
    """For two unbiased observers, whose errors are correlated because they meet the same cases."""
    half = np.array([first, second]) / 2
    covariance = [[1, correlation], [correlation, 1]]
    covered = 0
    for _ in range(STUDIES):
        signals = random.multivariate_normal(half, covariance, SIGNALS) > 0
        noises = random.multivariate_normal(-half, covariance, NOISES) > 0
        gap, _ = d_prime_difference(*([*map(tuple, answers.tolist())] for answers in (signals, noises)))
        covered += gap.low <= first - second <= gap.high
    return covered / STUDIES


def interval_rows():
    truths = product(np.arange(0, 3.6, 0.5), (-0.5, 0, 0.5))
    single = [coverage(ndtr(d / 2 - c), ndtr(-d / 2 - c)) for d, c in truths]
    random = np.random.default_rng(1)
    pairs = product(((1, 1), (3, 3), (2, 1), (3, 2)), (0, 0.6, 0.95))
    paired = [difference_coverage(*pair, correlation, random) for pair, correlation in pairs]
    yield "d' from 0 to 3.5, c from -0.5 to 0.5 (exact)", "95%", f"{fmean(single):.1%}", f"{min(single):.1%}"
    name = f"Difference in d', errors correlated 0 to 0.95 ({STUDIES:,} simulated studies a setting)"
    yield name, "95%", f"{fmean(paired):.1%}", f"{min(paired):.1%}"


def print_table(columns, rows):
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def main():
    family = prepared("constraints")
    top = max(family.design.levels)
    label_rows, search_rows = [], []
    for level in range(1, TOP_LEVEL + 1):
        print(f"Level {level}", file=sys.stderr)
        cases, seconds = generate(family, level, CASES if level <= top else SLOW_CASES)
        label_rows.append(label_row(level, cases, seconds))
        search_rows.append(search_row(level, cases))
    print("## Constraint puzzles\n")
    print(
        f"Version {family.version}. AUC: the better of a logistic regression and boosted trees on "
        f"word counts, constraint types and degrees, five-fold cross-validated on {CASES:,} cases a level "
        f"(0.5 is chance; standard error 0.013; target at most 0.55). Levels above {top}, the top of the "
        f"default mix, are slower to generate and have {SLOW_CASES} cases, too few for an AUC.\n"
        "The independent checker reads the prompt alone, and confirms the key's solution, or that its "
        "core conflicts and, where the key says so, is minimal. Every label must agree."
    )
    columns = ("Level", "Cases", "AUC", "Checker agrees", "Brute force agrees", "Longest prompt, characters")
    print_table((*columns, "Mean CPU ms", "Most CPU ms"), label_rows)
    print(
        "\nThe search that the same cases need. The medians are the reference solver's dead ends in an order "
        "that played no part in choosing them. The last three columns count the unsolvable cases that each "
        "shortcut refutes."
    )
    columns = ("Level", "Band of dead ends", "Median, solvable", "Median, unsolvable", "Unsolvable cases")
    print_table((*columns, "Propagation", "Lookahead", "Clique"), search_rows)
    print_table(
        (f"Interval at {SIGNALS + NOISES} puzzles", "Target", "Mean coverage", "Worst"), interval_rows()
    )


if __name__ == "__main__":
    main()

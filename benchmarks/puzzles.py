"""Whether the puzzles' labels are right and hidden, what search they need, and how d' intervals hold."""

import os
import sys
from functools import cache
from itertools import product
from statistics import fmean, median

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binom

from benchmarks.surface import surface_auc
from benchmarks.tables import print_table
from ogive.families.constraints.levels import LEVELS
from ogive.families.puzzles.reference_solver import ReferenceSolver
from ogive.families.puzzles.shortcuts import has_clique, refuted_by_lookahead, refuted_by_propagation
from ogive.families.puzzles.wording import read_puzzle
from ogive.stats.sdt import Counts, d_prime_difference, detect
from testkit.play import case_of, prepared
from testkit.puzzle_checker import brute_force, core_is_minimal, key_is_right

CASES = 2000  # At each level up to the top of the default mix.
SLOW_CASES = 30  # At each level above it.
TOP_LEVEL = 20  # Above it the reference solver cannot finish.
SHOWN_LEVELS = (1, 3, 4, 8, 11, 12, 16, 20)  # From 4, and again from 12, fewer shortcuts work.
CHECKED, SLOW_CHECKED, BRUTE_FORCED = 420, 5, 100  # At each level.
MOST_ENTITIES_FOR_BRUTE_FORCE = 7
FRESH_ORDER = 1000  # No puzzle was chosen by it.
SIGNALS, NOISES = 30, 20
STUDIES = 1000


def generate(family, level, count):
    return [case_of(family, level, index, secret="benchmark") for index in range(count)]


def label_checks(level, cases):
    """Whether each checked case's label agrees with the independent checker, and with brute force."""
    checked = cases[: CHECKED if len(cases) == CASES else SLOW_CHECKED]
    by_brute_force = []
    if LEVELS[level].entities <= MOST_ENTITIES_FOR_BRUTE_FORCE:
        few = cases[:BRUTE_FORCED]
        by_brute_force = [any(brute_force(case.brief.prompt)) == case.key["solvable"] for case in few]
    return list(map(confirmed, checked)), by_brute_force


def label_auc(cases):
    labels = [case.key["solvable"] for case in cases]
    return surface_auc([read_puzzle(case.brief.prompt) for case in cases], labels)


def confirmed(case):
    if case.key.get("minimal_core") and not core_is_minimal(case.brief.prompt, case.key):
        return False
    return key_is_right(case.brief.prompt, case.key)


def agreement(checks):
    return f"{sum(checks):,} of {len(checks):,}"


def search_row(level, cases):
    solvable = [read_puzzle(case.brief.prompt) for case in cases if case.key["solvable"]]
    unsolvable = [read_puzzle(case.brief.prompt) for case in cases if not case.key["solvable"]]
    low, high = LEVELS[level].dead_ends
    shortcuts = (refuted_by_propagation, refuted_by_lookahead, has_clique)
    refuted = ", ".join(str(sum(map(shortcut, unsolvable))) for shortcut in shortcuts)
    return (
        level,
        f"{low:,} to {high:,}",
        " / ".join(f"{median(map(fresh_dead_ends, puzzles)):,.0f}" for puzzles in (solvable, unsolvable)),
        f"{refuted} of {len(unsolvable)}",
        f"{max(len(case.brief.prompt) for case in cases):,}",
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


def main():
    family = prepared("constraints")
    top = max(family.design.levels)
    aucs, by_checker, by_brute_force, search_rows = [], [], [], []
    for level in range(1, TOP_LEVEL + 1):
        print(f"Level {level}", file=sys.stderr)
        cases = generate(family, level, CASES if level <= top else SLOW_CASES)
        checked, brute_forced = label_checks(level, cases)
        by_checker += checked
        by_brute_force += brute_forced
        if level <= top:
            aucs.append(label_auc(cases))
        if level in SHOWN_LEVELS:
            search_rows.append(search_row(level, cases))
    print("## Constraint puzzles\n")
    print(
        f"Whether the labels of `constraints@{family.version}`, solvable or not, are right and cannot be "
        f"guessed. Levels 1 to {top} have {CASES:,} cases each, and levels {top + 1} to {TOP_LEVEL}, which "
        f"are slower to generate, have {SLOW_CASES}.\n"
        "The AUC is the better of a logistic regression and boosted trees on word counts, constraint types "
        "and degrees, five-fold cross-validated (0.5 is chance; standard error 0.013). The independent "
        "checker reads only the prompt. It confirms the key's solution, or that its core conflicts and, "
        "where the key says so, is minimal."
    )
    label_rows = (
        (f"AUC at each level from 1 to {top}", "at most 0.55", f"{min(aucs):.3f} to {max(aucs):.3f}"),
        ("The checker agrees, on a sample of every level", "all", agreement(by_checker)),
        ("Brute force agrees, on the smallest puzzles", "all", agreement(by_brute_force)),
    )
    print_table(("Measure", "Target", "Result"), label_rows)
    print(
        "\nThe search that these cases need, in the reference solver's dead ends, under an order that played "
        "no part in choosing them. Shortcuts are propagation, lookahead and a clique."
    )
    columns = ("Level", "Target dead ends", "Median, solvable / not", "Unsolvable cases refuted by shortcuts")
    print_table((*columns, "Longest prompt, characters"), search_rows)
    print_table(
        (f"95% interval at {SIGNALS + NOISES} puzzles", "Target", "Mean coverage", "Worst"), interval_rows()
    )


if __name__ == "__main__":
    main()

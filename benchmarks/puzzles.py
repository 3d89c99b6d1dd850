"""Whether the puzzles' labels are right, whether their surface gives them away, and how d' intervals hold."""

import os
import time
from functools import cache
from itertools import product
from statistics import fmean, median

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binom

from benchmarks.surface import surface_auc
from ogive.families.puzzles.wording import read_puzzle
from ogive.stats.sdt import Counts, d_prime_difference, detect
from tests.support.play import case_of, prepared
from tests.support.puzzle_checker import brute_force, core_is_minimal, key_is_right

CASES, CHECKED, SMALL = 2000, 250, 6
AUC_TARGETS = {6: 0.60, 10: 0.55, 20: 0.55}
SIGNALS, NOISES = 30, 20
STUDIES = 1000


def level_row(family, level):
    started = time.process_time()
    cases = [case_of(family, level, index, secret="benchmark") for index in range(CASES)]
    milliseconds = (time.process_time() - started) / CASES * 1000
    labels = [case.key["solvable"] for case in cases]
    auc = surface_auc([read_puzzle(case.brief.prompt) for case in cases], labels)
    cores = [len(case.key["core"]) for case in cases if not case.key["solvable"]]
    checked = [(case.brief.prompt, case.key) for case in cases[:CHECKED]]
    right = sum(key_is_right(*c) and (c[1]["solvable"] or core_is_minimal(*c)) for c in checked)
    agreed = sum(any(brute_force(p)) == key["solvable"] for p, key in checked) if level <= SMALL else None
    return (
        level,
        f"{auc:.3f}",
        f"at most {AUC_TARGETS[level]:.2f}" if level in AUC_TARGETS else "",
        f"{right} of {CHECKED}",
        "" if agreed is None else f"{agreed} of {CHECKED}",
        f"{min(cores)}, {median(cores):.0f}",
        f"{milliseconds:.0f}",
    )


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
    print("## Constraint puzzles\n")
    print(
        f"AUC: the better of a logistic regression and boosted trees on word counts, constraint types and "
        f"degrees, five-fold cross-validated on {CASES:,} cases a level (0.5 is chance; standard error "
        "0.013).\nThe independent checker reads the prompt alone, and confirms the key's solution, or that "
        "its core conflicts and is minimal. Every label must agree."
    )
    family = prepared("constraints")
    print_table(
        ("Level", "AUC", "Target", "Checker agrees", "Brute force agrees", "Core: least, median", "CPU ms"),
        (level_row(family, level) for level in family.dial.levels()),
    )
    print_table(
        (f"Interval at {SIGNALS + NOISES} puzzles", "Target", "Mean coverage", "Worst"), interval_rows()
    )


if __name__ == "__main__":
    main()

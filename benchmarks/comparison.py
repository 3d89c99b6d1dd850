"""False alarms and coverage of the paired tests and their intervals."""

import argparse
from functools import cache
from itertools import product

import numpy as np

from ogive.stats.paired import compare_paired, significant
from ogive.stats.sdt import d_prime_difference
from ogive.stats.unpaired import mean_difference, rate_difference
from testkit.pairs import Population, exact_pass_rates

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


def paired_alarm(draw, bounded):
    def alarm(random, items):
        ease = random.normal(0, 1, items)
        return significant(compare_paired(draw(random, ease), draw(random, ease), bounded=bounded).p)

    return alarm


def unpaired_alarm(random, runs):
    return significant(mean_difference(*(random.lognormal(0, 0.7, count).tolist() for count in runs))[1])


@cache
def rates_differ(first, second):
    return significant(rate_difference(first, second)[1])


def rate_alarm(random, runs):
    return rates_differ(*(tuple(sorted(random.integers(2, size=count).tolist())) for count in runs))


@cache
def d_primes_differ(signals, noises):
    return significant(d_prime_difference(signals, noises)[1])


def d_prime_alarm(random, setting):
    cases, accuracy = setting
    chances = (accuracy, 1 - accuracy)
    answers = (sorted(map(tuple, (random.random((cases // 2, 2)) < each).tolist())) for each in chances)
    return d_primes_differ(*map(tuple, answers))


def against_itself(studies):
    few, runs = (3, 5, 8, 12, 20), ((2, 2), (2, 10), (3, 3), (3, 20), (5, 5), (10, 10))
    graded = paired_alarm(lambda random, ease: random.binomial(4, 1 / (1 + np.exp(-ease))) / 4, True)
    nearly_passes = paired_alarm(
        lambda random, ease: random.choice((0, 0.9, 1), len(ease), p=(0.5, 0.1, 0.4)), True
    )
    costs = paired_alarm(lambda random, ease: np.exp(ease + random.normal(0, 0.7, len(ease))), False)
    calls = paired_alarm(lambda random, ease: 2.0 + random.poisson(0.5, len(ease)), False)
    rows = {
        "Graded, 3 to 20 items": (graded, few),
        "Graded but nearly all 0 or 1, 3 to 20 items": (nearly_passes, few),
        "Cost, 3 to 20 items": (costs, few),
        "Counts of calls, mostly tied, 3 to 20 items": (calls, few),
        "Unpaired passes, 2 to 20 runs each": (rate_alarm, runs),
        "Unpaired cost, 2 to 20 runs each": (unpaired_alarm, runs),
        "d', 10 to 50 puzzles, 50% to 90% right": (d_prime_alarm, product((10, 20, 50), (0.5, 0.9))),
    }
    print(f"\nA player against itself on little data: the worst setting, at {studies:,} studies each.\n")
    print("| Scores | Resolved |\n|---|---|\n| Target | at most 5% |")
    for name, (alarm, settings) in rows.items():
        random = np.random.default_rng(2)
        worst = max(np.mean([alarm(random, setting) for _ in range(studies)]) for setting in settings)
        print(f"| {name} | {worst:.1%} |", flush=True)
    alarms, coverage = zip(*map(exact_pass_rates, (*few, 50, 100)), strict=True)
    print(
        f"\nFor passes on 3 to 100 shared items, summing over every outcome gives at most "
        f"{max(alarms):.1%} false alarms and at least {min(coverage):.1%} coverage, "
        "with 0 to 100% of the items discordant."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    studies = parser.parse_args().studies
    print("## Comparing players\n")
    simulation(studies)
    against_itself(studies)


if __name__ == "__main__":
    main()

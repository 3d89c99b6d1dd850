"""Two simulated players on shared items, with known true means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ogive.stats.means import mean_interval
from ogive.stats.paired import compare_paired, significant
from ogive.stats.paired_passes import mcnemar, mcnemar_interval


def exact_pass_rates(items):
    """The most false alarms and the least coverage on passes, over a grid of chances to win and to lose."""
    from scipy.stats import multinomial

    tables = np.array(
        [(w, lost, items - w - lost) for w in range(items + 1) for lost in range(items + 1 - w)]
    )
    low, high = np.array([mcnemar_interval(*table) for table in tables.tolist()]).T
    declared = np.array([significant(mcnemar(wins, losses)) for wins, losses, _ in tables.tolist()])
    alarms, coverage = 0, 1
    chances = (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9)
    for win, lose in ((win, lose) for win in chances for lose in chances if lose <= win and win + lose <= 1):
        weights = multinomial.pmf(tables, items, (win, lose, max(1 - win - lose, 0)))
        coverage = min(coverage, weights @ ((low <= win - lose) & (win - lose <= high)))
        if win == lose:
            alarms = max(alarms, weights @ declared)
    return alarms, coverage


@dataclass(frozen=True)
class Population:
    """Items vary in difficulty. In clusters, each player also has its own luck with each cluster."""

    kind: str  # "pass or fail", "graded" or "cost".
    skill: float  # In log-odds.
    lead: float  # The first player's, over the second.
    clustered: bool

    def draw(self, random, clusters):
        count = len(clusters)
        ease = self.skill + np.array([[self.lead], [0]]) + random.normal(0, 1.2, count)
        if self.clustered:
            by_cluster = random.normal(0, 0.7, (3, clusters.max() + 1))[:, clusters]
            ease = ease + by_cluster[:2] + by_cluster[2]
        if self.kind == "cost":
            return np.exp(ease / 2 + random.normal(0, 0.5, (2, count)))
        parts = 1 if self.kind == "pass or fail" else 2
        return random.binomial(parts, 1 / (1 + np.exp(-ease))) / parts

    @cached_property
    def truth(self):
        return self.draw(np.random.default_rng(0), np.arange(1_000_000)).mean(axis=1)

    def rates(self, items, studies, seed=1):
        """How often a difference is declared, its interval covers the truth, and a mean's interval does."""
        random, bounded = np.random.default_rng(seed), self.kind != "cost"
        # Clusters of unequal size: 5 of them at 20 items, 8 at 50, and 10 at 90.
        clusters = (np.linspace(0, 1, items, endpoint=False) ** 1.3 * round(items**0.5 + 0.55)).astype(int)
        told = clusters if self.clustered else None
        gap = self.truth[0] - self.truth[1] if self.lead else 0
        counts = np.zeros(3)
        for _ in range(studies):
            a, b = self.draw(random, clusters)
            pair, mean = compare_paired(a, b, told, bounded=bounded), mean_interval(a, told, bounded=bounded)
            counts += (
                significant(pair.p),
                pair.diff.low <= gap <= pair.diff.high,
                mean.low <= self.truth[0] <= mean.high,
            )
        return counts / studies

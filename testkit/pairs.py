"""Two simulated players on shared items, with known true means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ogive.stats.means import mean_interval
from ogive.stats.paired import compare_paired, significant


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

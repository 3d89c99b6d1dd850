"""Simulated results for item banks, and players replayed through a bank."""

import numpy as np
from scipy.special import expit

from ogive.stats.bank.calibration import calibrate


class World:
    """Items, and players who answer them.

    `skills` is how much players differ on each of six clusters of items. `relatives` is how much the players
    of one maker share their luck. `plays` above 1 gives partial scores.
    """

    def __init__(self, items, seed=0, *, skills=0.0, guess=0.0, relatives=0.0, plays=1):
        self.random = np.random.default_rng([seed, items])
        self.slopes = self.random.lognormal(0.5, 0.35, items)
        self.difficulties = self.random.normal(0, 1.5, items)
        self.clusters = self.random.choice(6, items, p=[0.45, 0.15, 0.15, 0.1, 0.1, 0.05])
        self.skills, self.guess, self.relatives, self.plays = skills, guess, relatives, plays

    def players(self, count, ability=None):
        """A row of results for each. Every three have one maker."""
        normal, size = self.random.normal, len(self.slopes)
        maker = np.arange(count) // 3
        abilities = 0.9 * normal(size=count)[maker] + 0.4 * normal(size=count) if ability is None else ability
        skills = self.skills * normal(size=(count, 6))[:, self.clusters]
        luck = self.relatives * normal(size=(count, size))[maker]
        chances = expit(self.slopes * (np.reshape(abilities, (-1, 1)) + skills - self.difficulties) + luck)
        return self.random.binomial(self.plays, self.guess + (1 - self.guess) * chances) / self.plays

    def coins(self, count, chance):
        return (self.random.random((count, len(self.slopes))) < chance).astype(float)


def bank_of(values, **options):
    """Items are named by their columns' numbers."""
    players, items = values.shape
    return calibrate(values, [f"p{n}" for n in range(players)], [str(n) for n in range(items)], **options)


def play(test, results, count, in_flight=1):
    """Go on until `count` items have been told."""
    while test.told < count:
        pending = []
        for _ in range(min(in_flight, count - test.told)):
            pending.append(test.choose(pending))
        for item in pending:
            test.tell(item, results[int(item)])
    return test.estimate()


def covers(estimate, truth):
    return estimate.low - 1e-9 <= truth <= estimate.high + 1e-9

"""Simulated players whose thresholds are known."""

import math
from dataclasses import dataclass
from random import Random

from ogive.stats.dial_range import DialRange
from ogive.stats.search import Search, useful_in_flight


@dataclass(frozen=True)
class Observer:
    """A logistic curve under a ceiling. Its midpoint and scale are in log units on a log dial."""

    midpoint: float
    scale: float
    lapse: float = 0.0
    log: bool = False

    def rate(self, level):
        distance = (math.log(level) if self.log else level) - self.midpoint
        return (1 - self.lapse) / (1 + math.exp(min(distance / self.scale, 700)))

    @property
    def threshold(self):
        """The level at which the pass rate is one half, which lapses put a little below the midpoint."""
        crossing = self.midpoint + self.scale * math.log(1 - 2 * self.lapse)
        return math.exp(crossing) if self.log else crossing

    def play(self, level, random):
        return level, random.random() < self.rate(level)


@dataclass(frozen=True)
class Population:
    """Midpoints are uniform on the dial's own scale, scales log-uniform, and lapses uniform up to 5%."""

    ruler: DialRange
    midpoints: tuple[float, float]
    scales: tuple[float, float]

    @property
    def dial(self):
        return {"low": self.ruler.low, "high": self.ruler.high, "log": self.ruler.log}

    def draw(self, count, seed=0):
        """Observers, each with a random stream of its own."""
        for index in range(count):
            random = Random(f"{seed}:{index}")
            scale = math.exp(random.uniform(*map(math.log, self.scales)))
            yield (
                Observer(random.uniform(*self.midpoints), scale, random.uniform(0, 0.05), self.ruler.log),
                random,
            )


STANDARD = Population(DialRange(2.0, 5.6), (2.6, 5.0), (0.1, 0.6))
SHALLOW = Population(DialRange(2.0, 5.6), (2.6, 5.0), (0.45, 1.0))
LOG_DIAL = Population(DialRange(10, 2000, log=True), (math.log(20), math.log(1000)), (0.1, 0.6))


def adaptive(dial, observer, random, trials, in_flight=1):
    """`(level, passed)` pairs from a search that builds up to `in_flight` trials under way, as a run does."""
    search, pending, played = Search(**dial), [], []
    while len(played) < trials:
        while len(pending) < min(in_flight, useful_in_flight(len(played))):
            pending.append(search.ask())
        played.append(observer.play(pending.pop(0), random))
        search.tell(*played[-1])
    return played


def sweep(dial, observer, random, trials):
    levels = DialRange(**dial).level([i / 9 for i in range(10)]).tolist()
    return [observer.play(levels[i % 10], random) for i in range(trials)]


def covers(estimate, truth):
    """Whether an interval holds the truth. A missing end is open."""
    return (estimate.low is None or estimate.low <= truth) and (
        estimate.high is None or truth <= estimate.high
    )

"""Simulated players that break the fit's assumptions, and runs of them under each schedule."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from ogive.stats.dial_range import DialRange
from ogive.stats.missing_trials import Play
from ogive.stats.search import Search, useful_in_flight
from testkit.observers import LOG_DIAL, SHALLOW, STANDARD, Observer

SCHEDULES = ("adaptive", "sweep", "staircase")
_STAIRS, _SWEEP_LEVELS, _MAX_ATTEMPTS = 19, 10, 12
# A long search's choice changes slowly, and choosing is most of a simulation's cost.
_SETTLED, _PLAYS_OF_A_CHOICE = 100, 7


@dataclass(frozen=True)
class Truth:
    """One player. `rate(level, effect)` is its pass rate on a task that is easier by `effect` in log-odds."""

    rate: Callable[[float, float], float]
    threshold: float | None  # None where the pass rate is one half at every level.
    dial: DialRange = STANDARD.ruler
    clusters: int = 0  # Each has an effect of its own, at every level.
    prompts: int = 0  # At each level, each with an effect of its own.
    in_flight: int = 1
    interrupted: bool = False
    lost: tuple[float, float] = (0.0, 0.0)  # The shares of right replies and of wrong ones.
    failures_are_slow: bool = False


def _falling(level, midpoint, scale, effect=0.0):
    return 1 / (1 + math.exp(min((level - midpoint) / scale - effect, 700)))


def _logistic(observer):
    return Truth(lambda level, _: observer.rate(level), observer.threshold)


def _between(floor, ceiling, observer):
    """A logistic fall from `ceiling` to `floor`, which passes one half at the observer's threshold."""
    threshold, scale = observer.threshold, observer.scale
    midpoint = threshold - scale * math.log((ceiling - 0.5) / (0.5 - floor))
    return Truth(lambda level, _: floor + (ceiling - floor) * _falling(level, midpoint, scale), threshold)


def _hazard(random):
    threshold = math.exp(random.uniform(*LOG_DIAL.midpoints))
    return Truth(lambda level, _: 0.5 ** (level / threshold), threshold, LOG_DIAL.ruler)


def _uneven(observer, **groups):
    """Effects are symmetric, so over all tasks the pass rate is one half at the midpoint."""
    midpoint, scale = observer.midpoint, observer.scale
    return Truth(lambda level, effect: _falling(level, midpoint, scale, effect), midpoint, **groups)


def _shallow(observer, random):
    return _logistic(replace(observer, scale=math.exp(random.uniform(*map(math.log, SHALLOW.scales)))))


# Each takes a player of the standard population, and a random stream.
TRUTHS: dict[str, Callable[[Observer, Random], Truth]] = {
    "logistic": lambda player, _: _logistic(player),
    "shallow": _shallow,
    "lapsing": lambda player, random: _between(0, random.uniform(0.7, 0.9), player),
    "floor at 25%": lambda player, _: _between(0.25, 1 - player.lapse, player),
    "floor at 40%": lambda player, _: _between(0.4, 1 - player.lapse, player),
    "constant hazard": lambda _, random: _hazard(random),
    "step": lambda player, _: Truth(lambda level, _: float(level < player.midpoint), player.midpoint),
    "flat": lambda *_: Truth(lambda *_: 0.5, None),
    "clustered": lambda player, _: _uneven(player, clusters=12),
    "few prompts": lambda player, _: _uneven(player, prompts=3),
    "slow failures": lambda player, _: replace(
        _logistic(player), in_flight=32, interrupted=True, failures_are_slow=True
    ),
    "outcome-dependent faults": lambda player, _: replace(
        _logistic(player), lost=(0, 0.8), failures_are_slow=True
    ),
    "unrelated faults": lambda player, _: replace(_logistic(player), lost=(0.3, 0.3), failures_are_slow=True),
}


def truths(name, count):
    """Players of one kind, each twice in a row, so that it can be compared with itself."""
    players = [TRUTHS[name](player, random) for player, random in STANDARD.draw(count // 2)]
    return [player for player in players for _ in range(2)]


class _Levels:
    """Chooses levels as the engine's schedules do."""

    def __init__(self, schedule, truth):
        dial = truth.dial
        self.schedule, self.asked, self.stair = schedule, 0, _STAIRS // 2
        self.search = Search(dial.low, dial.high, log=dial.log) if schedule == "adaptive" else None
        count = _SWEEP_LEVELS if schedule == "sweep" else _STAIRS
        self._levels = dial.level([step / (count - 1) for step in range(count)]).tolist()
        self._one_at_a_time, self._last = truth.in_flight == 1, None

    def ask(self):
        self.asked += 1
        if self.schedule == "sweep":
            return self._levels[(self.asked - 1) % _SWEEP_LEVELS]
        if self.schedule == "staircase":
            return self._levels[self.stair]
        if not (self._one_at_a_time and self.asked > _SETTLED and self.asked % _PLAYS_OF_A_CHOICE):
            self._last = self.search.ask()
        return self._last

    def tell(self, level, passed):
        if self.search:
            self.search.tell(level, passed)
        self.stair = min(max(self.stair + (1 if passed else -1), 0), _STAIRS - 1)

    def max_in_flight(self, scored):
        return {"adaptive": useful_in_flight(scored), "sweep": math.inf, "staircase": 1}[self.schedule]


@dataclass
class _Player:
    truth: Truth
    random: Random
    effects: dict = field(default_factory=dict)

    def play(self, level):
        """A case, tried again after each fault."""
        truth, random = self.truth, self.random
        cluster = random.randrange(truth.clusters) if truth.clusters else None
        item = (level, random.randrange(truth.prompts)) if truth.prompts else None
        effect = self.effects.setdefault((cluster, item), random.gauss(0, 1.5))
        lost = []
        for _ in range(_MAX_ATTEMPTS):
            passed = random.random() < truth.rate(level, effect)
            seconds = random.lognormvariate(3 if truth.failures_are_slow and not passed else 0, 0.5)
            if random.random() >= truth.lost[not passed]:
                return Play(level, passed, item, cluster, seconds=seconds, **_losses(lost))
            lost.append(self._time_of_fault(seconds))
        return Play(level, None, item, cluster, **_losses(lost))

    def _time_of_fault(self, seconds):
        """A gateway's time limit is 30 seconds. Other faults come at any point of a reply."""
        return seconds * self.random.random() if self.truth.lost[0] else max(seconds, 30.0)


def _losses(seconds):
    return {"lost_turns": min(len(seconds), 1), "lost_seconds": max(seconds, default=None)}


def run(truth, schedule, trials, seed):
    """The plays of one run, which starts `trials` of them."""
    levels, player = _Levels(schedule, truth), _Player(truth, Random(seed))
    now, under_way, ended = 0.0, [], []
    while under_way or levels.asked < trials:
        while levels.asked < trials and len(under_way) < min(
            truth.in_flight, levels.max_in_flight(len(ended))
        ):
            play = player.play(levels.ask())
            heapq.heappush(under_way, (now + (play.seconds or 0), levels.asked, play))
            last_start = now
        if truth.interrupted and levels.asked == trials and under_way[0][0] > last_start + 3:
            return ended + [Play(play.level, None, unfinished=True) for *_, play in under_way]
        now, _, play = heapq.heappop(under_way)
        ended.append(play)
        levels.tell(play.level, bool(play.passed))
    return ended

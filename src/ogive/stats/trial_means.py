"""Means and paired differences of players' trials. Trials of equal content are averaged into one item."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple, TypeAlias

from ogive.core.findings import Difference, Estimate, Quantity
from ogive.core.transcripts import Trial
from ogive.stats.means import mean_interval
from ogive.stats.paired import Paired, compare_paired, holm_resolved

Measure: TypeAlias = Callable[[Trial], float | None]

_SCORE: Measure = attrgetter("score")


class _Item(NamedTuple):
    score: float
    cluster: Hashable


def mean_of_trials(
    trials: Sequence[Trial], cluster: str | None = None, *, measure: Measure = _SCORE, bounded: bool = True
) -> Estimate:
    """The mean over items. `cluster` names a tag. For a measure such as cost, pass `bounded=False`."""
    items = _items(_measured(trials, measure), cluster).values()
    clusters = [item.cluster for item in items] if cluster else None
    return mean_interval([item.score for item in items], clusters, bounded=bounded)


def paired_differences(
    players: Mapping[str, Sequence[Trial]],
    cluster: str | None = None,
    *,
    label: str = "mean score",
    measure: Measure = _SCORE,
    bounded: bool = True,
) -> tuple[Difference, ...]:
    """Every pair that shares a case, on the cases that it shares, resolved after Holm's correction."""
    measured = {player: _measured(trials, measure) for player, trials in players.items()}
    cases = {player: {trial.case for trial, _ in values} for player, values in measured.items()}
    pairs = {}
    for a, b in combinations(measured, 2):
        # Not by content: studies with two seeds would then be compared on their easiest prompts alone.
        shared = cases[a] & cases[b]
        if shared:
            first, second = ([each for each in measured[p] if each[0].case in shared] for p in (a, b))
            pairs[a, b] = _compare(_items(first, cluster), _items(second, cluster), cluster, bounded)
    return holm_resolved(
        [
            Difference(a, b, Quantity(label, pair.diff, bounded), p=pair.p, method=pair.method, on="score")
            for (a, b), pair in pairs.items()
        ]
    )


def _compare(a: Mapping[str, _Item], b: Mapping[str, _Item], cluster: str | None, bounded: bool) -> Paired:
    clusters = [item.cluster for item in a.values()] if cluster else None
    return compare_paired(
        [a[name].score for name in a], [b[name].score for name in a], clusters, bounded=bounded
    )


def _measured(trials: Sequence[Trial], measure: Measure) -> list[tuple[Trial, float]]:
    scored = (trial for trial in trials if trial.outcome.scored)
    return [(trial, value) for trial in scored if (value := measure(trial)) is not None]


def _items(measured: Sequence[tuple[Trial, float]], cluster: str | None) -> dict[str, _Item]:
    values: defaultdict[str, list[float]] = defaultdict(list)
    clusters: dict[str, Hashable] = {}
    for trial, value in measured:
        values[trial.content].append(value)
        # An item without the tag is a cluster of its own.
        tag = trial.tags.get(cluster) if cluster else None
        clusters[trial.content] = (trial.content,) if tag is None else tag
    return {name: _Item(fmean(repeats), clusters[name]) for name, repeats in values.items()}

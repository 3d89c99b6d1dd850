"""Means and paired differences of players' trials. Repeats of a case are averaged into one item."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple, TypeAlias

from ogive.core.findings import Difference, Estimate, Quantity
from ogive.core.transcripts import Trial
from ogive.stats.means import mean_interval
from ogive.stats.paired import Paired, compare_paired, holm, significant

Measure: TypeAlias = Callable[[Trial], float | None]

_SCORE: Measure = attrgetter("score")


class _Item(NamedTuple):
    score: float
    cluster: Hashable


def mean_of_trials(
    trials: Sequence[Trial], cluster: str | None = None, *, measure: Measure = _SCORE, bounded: bool = True
) -> Estimate:
    """The mean over cases. `cluster` names a tag. For a measure such as cost, pass `bounded=False`."""
    items = _items(trials, cluster, measure).values()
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
    items = {player: _items(trials, cluster, measure) for player, trials in players.items()}
    pairs = {
        (a, b): _compare(items[a], items[b], cluster, bounded)
        for a, b in combinations(items, 2)
        if items[a].keys() & items[b].keys()
    }
    adjusted = holm([pair.p for pair in pairs.values()])
    return tuple(
        Difference(a, b, Quantity(label, pair.diff, share=bounded), significant(p))
        for ((a, b), pair), p in zip(pairs.items(), adjusted, strict=True)
    )


def _compare(a: Mapping[str, _Item], b: Mapping[str, _Item], cluster: str | None, bounded: bool) -> Paired:
    shared = [case for case in a if case in b]
    clusters = [a[case].cluster for case in shared] if cluster else None
    return compare_paired(
        [a[case].score for case in shared], [b[case].score for case in shared], clusters, bounded=bounded
    )


def _items(trials: Sequence[Trial], cluster: str | None, measure: Measure) -> dict[str, _Item]:
    values: defaultdict[str, list[float]] = defaultdict(list)
    clusters: dict[str, Hashable] = {}
    for trial in trials:
        if trial.outcome.scored and (value := measure(trial)) is not None:
            values[trial.case].append(value)
            # A case without the tag is a cluster of its own.
            tag = trial.tags.get(cluster) if cluster else None
            clusters[trial.case] = (trial.case,) if tag is None else tag
    return {case: _Item(fmean(repeats), clusters[case]) for case, repeats in values.items()}

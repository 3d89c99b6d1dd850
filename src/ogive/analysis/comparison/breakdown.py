"""Means and differences within each tier or domain, and whether the groups rank alike for every player."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from ogive.analysis.comparison.pairs import holm_corrected, paired, player_results
from ogive.analysis.comparison.results import Breakdown, Group, Reversal
from ogive.analysis.comparison.score_matrix import Grouping, ScoreMatrix
from ogive.core.findings import Estimate

MAX_GROUP_PAIRS = 20_000


def within_pair_limit(scores: ScoreMatrix, grouping: Grouping) -> bool:
    count = len(scores.players)
    return count * (count - 1) // 2 * len(grouping.groups) <= MAX_GROUP_PAIRS


def break_down(scores: ScoreMatrix, grouping: Grouping, *, wald: bool) -> Breakdown:
    """Each group's results. Holm's correction runs over the pairs of all the groups together."""
    by_level = grouping.name == "level"
    fair = by_level or scores.spending or not scores.adaptive
    index_pairs = []
    if fair and within_pair_limit(scores, grouping):
        index_pairs = list(combinations(range(len(scores.players)), 2))
    groups = []
    for code, name in enumerate(grouping.groups):
        part = scores.only(grouping.codes == code)
        if scores.clusters and scores.clusters.name == grouping.name:
            part = replace(part, clusters=None)  # Within one cluster, the question is about that one alone.
        pairs = [paired(part, a, b, wald=wald) for a, b in index_pairs]
        groups.append(
            Group(name, len(part.items), player_results(part, wald=wald, with_adaptive=by_level), pairs)
        )
    adjusted = iter(holm_corrected([pair for group in groups for pair in group.pairs]))
    groups = [replace(group, pairs=[next(adjusted) for _ in group.pairs]) for group in groups]
    complete = [group for group in groups if all(_value(each.mean) is not None for each in group.players)]
    complete.sort(key=lambda group: -fmean(_value(each.mean) or 0 for each in group.players))
    reversals = []
    for player in range(len(scores.players)):
        found = list(_reversals(complete, player))
        if found:
            reversals.append(max(found, key=lambda pair: pair[0])[1])
    return Breakdown(grouping.name, groups, [group.name for group in complete], reversals)


def _value(mean: Estimate | None) -> float | None:
    return mean.value if mean else None


def _reversals(ordered: Sequence[Group], player: int) -> Iterator[tuple[tuple[bool, float], Reversal]]:
    """A player's reversals, each after a sort key that is highest for the clearest."""
    for usually_high, usually_low in combinations(ordered, 2):
        one, other = usually_high.players[player], usually_low.players[player]
        gap = (_value(other.mean) or 0) - (_value(one.mean) or 0)
        if gap > 1e-12 and one.mean and other.mean:
            high, low = one.mean.high, other.mean.low
            apart = high is not None and low is not None and low > high
            yield (apart, gap), Reversal(one.player, usually_low.name, usually_high.name, apart)

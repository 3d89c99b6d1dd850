"""The one rule for whether players differ, which the card, `compare` and `check` all follow."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from ogive.analysis.curve_results import threshold_label
from ogive.core.family import Family, Played
from ogive.core.findings import Difference, Estimate, Quantity
from ogive.core.plugin_exits import exits_refused
from ogive.stats.bank.differences import estimate_differences
from ogive.stats.curve import Curve
from ogive.stats.curve_comparison import threshold_difference
from ogive.stats.paired import holm_resolved
from ogive.stats.trial_means import mean_of_trials, paired_differences

_MIN_SHARED = 0.5  # Of the cases of the player with fewer. Unrelated runs may share a few by chance.


def player_differences(
    players: Sequence[Played], curves: Mapping[str, Curve], family: Family | None, cluster: str | None
) -> tuple[Difference, ...]:
    """Each pair's difference on one family, resolved after Holm's correction.

    The measure is the family's own, if it has one for these players. Otherwise it is the score on shared
    cases where sweeps gave everyone the same ones, and the threshold where not. `curves` is by player, and
    empty for a family with no dial. `cluster` is the tag whose trials are not independent.
    """
    players = [played for played in players if played.trials]
    if any(played.schedule == "bank" for played in players):
        return _with_bank_runs(players, curves, family, cluster)
    thresholds = _threshold_differences(curves)
    found = _own_differences(family, players)
    if not found and _compare_on_thresholds(players, thresholds):
        found = thresholds
    elif not found:
        found = paired_differences({played.player: played.trials for played in players}, cluster)
    gaps = {(each.a, each.b): each.quantity.estimate for each in thresholds}
    return tuple(replace(each, threshold_diff=gaps.get((each.a, each.b))) for each in found)


def _with_bank_runs(
    players: Sequence[Played], curves: Mapping[str, Curve], family: Family | None, cluster: str | None
) -> tuple[Difference, ...]:
    """A run whose questions a bank chose is compared by its estimate. The other pairs are as ever."""
    others = {played.player: played for played in players if played.schedule != "bank"}
    estimates = {}
    for played in players:
        if played.estimated_score:
            estimates[played.player] = played.estimated_score
        elif played.schedule == "sweep":
            estimates[played.player] = _score_on_list(played, cluster)
    size = min((played.listed for played in players if played.listed), default=1)
    estimated = [
        each for each in estimate_differences(estimates, size) if not {each.a, each.b} <= others.keys()
    ]
    return holm_resolved([*player_differences(list(others.values()), curves, family, cluster), *estimated])


def _score_on_list(played: Played, cluster: str | None) -> Estimate:
    mean = mean_of_trials(played.trials, cluster)
    asked_all = len({trial.case for trial in played.trials}) == played.listed
    return Estimate(mean.value, mean.value, mean.value) if asked_all and not cluster else mean


def _own_differences(family: Family | None, players: Sequence[Played]) -> tuple[Difference, ...]:
    if family is None or len(players) < 2:
        return ()
    with exits_refused(family.name):
        return tuple(family.differences(players))


def _threshold_differences(curves: Mapping[str, Curve]) -> tuple[Difference, ...]:
    found = []
    for a, b in combinations(curves, 2):
        gap, p = threshold_difference(curves[a], curves[b])
        found.append(
            Difference(
                a, b, Quantity(threshold_label(curves[a]), gap), p=p, method="posterior", on="threshold"
            )
        )
    return holm_resolved(found)


def _compare_on_thresholds(players: Sequence[Played], thresholds: Sequence[Difference]) -> bool:
    if not thresholds:
        return False
    if any(played.schedule != "sweep" for played in players):
        return True
    cases = [{trial.case for trial in played.trials} for played in players]
    paired = all(len(a & b) >= _MIN_SHARED * min(len(a), len(b)) for a, b in combinations(cases, 2))
    return not paired and any(each.p is not None for each in thresholds)

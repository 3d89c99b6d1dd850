"""What it would be worth to send some tiers to a cheap player and the rest to a strong one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ogive.analysis.comparison.loading import find_player
from ogive.analysis.comparison.results import Route, Routing
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.core.errors import UsageError
from ogive.stats.means import mean_interval
from ogive.stats.paired import compare_paired
from ogive.stats.standard_errors import Floats, Mask

_FOLDS = 5
_SHUFFLES = 20


@dataclass(frozen=True)
class RoutingOptions:
    """What the user asked of routing."""

    cheap: str | None = None
    strong: str | None = None
    tolerance: float = 0.02  # The most that the cheap player may trail by on a group that it is given.


def routing_of(scores: ScoreMatrix, options: RoutingOptions) -> Routing | None:
    players = _players(scores, options)
    if players is None:
        return None
    shared = scores.shared(*players)
    if shared.sum() < _FOLDS:
        if not options.cheap:
            return None
        raise UsageError(
            f"Routing needs at least {_FOLDS} items that both players have. Run both on one set."
        )
    grouping, clusters = scores.by[0], scores.clusters_of(shared)
    cheap, strong = scores.values[players][:, shared]
    gain = cheap - strong if scores.lower_is_better else strong - cheap
    groups = grouping.codes[shared]
    # An item's cost is known only if it is for both players, or the rows would be of different items.
    costs = None if scores.costs is None else scores.costs[players][:, shared]
    priced = np.zeros(len(gain), bool) if costs is None else ~np.isnan(costs).any(axis=0)

    def route(name: str, to_strong: Floats) -> Route:
        score = mean_interval(_mixed(cheap, strong, to_strong), clusters, bounded=scores.bounded)
        cost = None
        if costs is not None and priced.any():
            paid = _mixed(costs[0], costs[1], to_strong)[priced]
            cost = mean_interval(paid, None if clusters is None else clusters[priced], bounded=False)
        return Route(name, score, cost, float(to_strong.mean()))

    routed = _cross_validated(gain, groups, clusters, options.tolerance)
    policy = _needs_strong(gain, groups, len(grouping.groups), options.tolerance)
    names = [scores.players[player] for player in players]
    routes = [
        route("cheap", np.zeros(len(gain))),
        route("strong", np.ones(len(gain))),
        route("routed", routed),
        route("oracle", (gain > 0).astype(float)),
    ]
    return Routing(
        names[0],
        names[1],
        grouping.name,
        scores.cost_name if priced.any() else None,
        options.tolerance,
        len(gain),
        {group: names[needs] for group, needs in zip(grouping.groups, policy.tolist(), strict=True)},
        routes,
        compare_paired(_mixed(cheap, strong, routed), strong, clusters, bounded=scores.bounded).diff,
    )


def _players(scores: ScoreMatrix, options: RoutingOptions) -> list[int] | None:
    """The indexes of the cheap and the strong player: as named, or else by two players' costs."""
    if options.cheap and options.strong:
        if scores.adaptive:
            raise UsageError("Routing needs a fixed mix of levels. Run the study with --schedule sweep.")
        cheap, strong = (find_player(name, scores.players) for name in (options.cheap, options.strong))
        if cheap == strong:
            raise UsageError("--cheap and --strong name the same player. Name two.")
        return [scores.players.index(cheap), scores.players.index(strong)]
    if (
        len(scores.players) != 2
        or not scores.by
        or scores.costs is None
        or scores.spending
        or scores.adaptive
    ):
        return None
    first, second = scores.costs[:, ~np.isnan(scores.costs).any(axis=0)].sum(axis=1)
    if first == second:
        return None
    return [0, 1] if first < second else [1, 0]


def _mixed(cheap: Floats, strong: Floats, to_strong: Floats) -> Floats:
    return cheap + (strong - cheap) * to_strong


def _needs_strong(gain: Floats, groups: NDArray[np.intp], count: int, tolerance: float) -> Mask:
    """Whether each group goes to the strong player, as one with no items to go by does."""
    sizes = np.bincount(groups, minlength=count)
    needs: Mask = (sizes == 0) | (np.bincount(groups, gain, count) > tolerance * sizes + 1e-12)
    return needs


def _cross_validated(
    gain: Floats, groups: NDArray[np.intp], clusters: NDArray[np.intp] | None, tolerance: float
) -> Floats:
    """How often each item goes to the strong player under rules that were chosen without its cluster."""
    units = np.arange(len(gain)) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    random, to_strong = np.random.default_rng(0), np.zeros(len(gain))
    for _ in range(_SHUFFLES):
        folds = random.permutation(units.max() + 1)[units] % _FOLDS
        for held in (folds == fold for fold in range(_FOLDS)):
            policy = _needs_strong(gain[~held], groups[~held], groups.max() + 1, tolerance)
            to_strong[held] += policy[groups[held]]
    return to_strong / _SHUFFLES

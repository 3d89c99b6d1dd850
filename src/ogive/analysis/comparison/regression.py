"""Whether new results are worse than old ones by more than a margin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from statistics import NormalDist

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.compare import FOLLOWS_LENGTH, compare
from ogive.analysis.comparison.item_quality import pilot_test
from ogive.analysis.comparison.loading import CompareRequest, by_family, load_entries
from ogive.analysis.comparison.results import Comparison, Pair
from ogive.analysis.comparison.routing import RoutingOptions
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.stats.paired import ALPHA
from ogive.stats.standard_errors import Z95

_MAX_MISSING_SHARE = 0.1


class CheckOutcome(StrEnum):
    """What a check found, in order from worst to best."""

    REGRESSION = "regression"
    INCONCLUSIVE = "inconclusive"
    NO_REGRESSION = "no-regression"


@dataclass(frozen=True)
class Margin:
    size: float
    percent: bool = False  # Points of a score from 0 to 1, and a share of the old value of anything else.


@dataclass(frozen=True)
class PlayerCheck:
    player: str
    finding: CheckOutcome
    comparison: Comparison  # Of the new results, and then the old.
    margin: float  # In the units of the difference.
    worse: bool  # Whether it is worse by any amount, though perhaps less than the margin.
    incomplete: bool  # Whether the new results lack too many of the old items to pass.
    items_needed: int | None  # To rule the margin out, if nothing has truly changed.

    @property
    def change(self) -> Pair:
        return self.comparison.pairs[0]


@dataclass(frozen=True)
class RegressionCheck:
    finding: CheckOutcome
    checks: Sequence[PlayerCheck]
    caveats: Sequence[Caveat]


def check_sources(old: Path, new: Path, request: CompareRequest, margin: Margin) -> RegressionCheck:
    before, after = (by_family(load_entries([source], request), request) for source in (old, new))
    if len(before) == len(after) == 1 and "" in {*before, *after}:
        family = max(*before, *after)
        before, after = ({family: entries} for side in (before, after) for entries in side.values())
    matched, lost = [], []
    for family, entries in before.items():
        _check_one_version(family, [*entries, *after.get(family, ())])
        olds, news = _by_player(entries), _by_player(after.get(family, ()))
        if len(olds) == len(news) == 1:
            olds = dict(zip(news, olds.values(), strict=True))
        lost += [f"{player} on {family}" if family else player for player in olds if player not in news]
        matched += [(family, player, news[player], olds[player]) for player in olds if player in news]
    if not matched:
        raise UsageError(
            f"{old} and {new} have no player and family in common. Give each one player, or the same names."
        )
    checks = []
    for family, player, newer, older in matched:
        scores = align(family, [*_named(newer, "new"), *_named(older, "old")], request)
        if scores.present.any():
            checks.append(
                _check_player(
                    player, compare(scores, RoutingOptions(), wald=request.wald), margin, len(matched)
                )
            )
    if not any(check.change.n or check.change.on == "threshold" for check in checks):
        why = " ".join(caveat.text for caveat in _caveats(checks[:1])) if checks else "Check --score."
        raise UsageError(f"{old} and {new} have no scores on the same items. {why}")
    findings, caveats = {check.finding for check in checks}, _caveats(checks)
    if lost:
        findings.add(CheckOutcome.INCONCLUSIVE)
        sentence = f"{new} has no results for {', '.join(lost)}, so nothing is known of that."
        caveats.insert(0, Caveat("missing-players", sentence))
    return RegressionCheck(next(finding for finding in CheckOutcome if finding in findings), checks, caveats)


def _caveats(checks: Sequence[PlayerCheck]) -> list[Caveat]:
    distinct = dict.fromkeys(caveat for check in checks for caveat in check.comparison.caveats)
    return [caveat for caveat in distinct if caveat.code != FOLLOWS_LENGTH]


def _check_one_version(family: str, entries: Sequence[ScoredRun]) -> None:
    versions = list(dict.fromkeys(each.run.versioned_family for each in entries if each.run.versioned_family))
    if len(versions) > 1:
        raise UsageError(
            f"These are two versions of {family}, whose results do not compare: {' and '.join(versions)}. "
            f"Run the new player with -f {versions[0]}, or the old one again."
        )


def _by_player(entries: Sequence[ScoredRun]) -> dict[str, list[ScoredRun]]:
    players: dict[str, list[ScoredRun]] = {}
    for entry in entries:
        players.setdefault(entry.run.player, []).append(entry)
    return players


def _named(entries: Sequence[ScoredRun], name: str) -> list[ScoredRun]:
    return [replace(entry, run=replace(entry.run, player=name)) for entry in entries]


def _check_player(player: str, comparison: Comparison, margin: Margin, checks: int) -> PlayerCheck:
    scores, size = comparison.scores, _absolute_margin(comparison, margin)
    change = comparison.pairs[0]
    gain = (change.flipped() if scores.lower_is_better else change).diff
    best_case = gain.high
    if best_case is not None and gain.value is not None:
        # Each of many checks could raise a false alarm, so each must be surer.
        critical = NormalDist().inv_cdf(1 - ALPHA / 2 / checks)
        best_case = gain.value + (best_case - gain.value) * critical / Z95
    worse = best_case is not None and best_case < 0 and change.resolved
    # A loss could hide among the old items that the new results lack.
    incomplete = change.on == "score" and change.only_b > _MAX_MISSING_SHARE * (change.n + change.only_b)
    needed = None
    if worse and best_case is not None and best_case < -size:
        finding = CheckOutcome.REGRESSION
    elif gain.low is not None and gain.low >= -size and not incomplete:
        finding = CheckOutcome.NO_REGRESSION
    else:
        finding = CheckOutcome.INCONCLUSIVE
        if size and change.on == "score" and change.p is not None and not worse:
            needed = pilot_test(scores, 0, 1)[1].items_needed(size)
    if needed is not None and needed <= change.n:
        needed = None
    return PlayerCheck(player, finding, comparison, size, worse, incomplete, needed)


def _absolute_margin(comparison: Comparison, margin: Margin) -> float:
    old = comparison.players[1]
    if comparison.on == "score" and comparison.scores.bounded:
        if margin.size >= 1:
            raise UsageError(
                f"No score from 0 to 1 can fall by more than {margin.size:g}. For 2 points, write 0.02 or 2%."
            )
        return margin.size
    if not margin.percent:
        return margin.size
    base = old.threshold if comparison.on == "threshold" else old.mean
    if base is None or base.value is None:
        raise UsageError("The old results have no value to take a percentage of. Give --margin as a number.")
    return margin.size * abs(base.value)

"""Whether new results are worse than old ones by more than a margin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.compare import FOLLOWS_LENGTH, compare
from ogive.analysis.comparison.item_quality import pilot_test
from ogive.analysis.comparison.loading import CompareRequest, by_family, load_sides
from ogive.analysis.comparison.results import Comparison, Pair
from ogive.analysis.comparison.routing import RoutingOptions
from ogive.analysis.importers.column_layout import ScoredRun
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate, negated
from ogive.stats.bank.differences import BY_BANK
from ogive.stats.paired import holm, significant
from ogive.stats.standard_errors import Z95, MeanError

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
    change: Pair  # New minus old, as `compare` has it.
    margin: float  # In the units of the change, or of the score where `margin_on_score`.
    margin_on_score: bool  # A family's own scale, such as d', says whether it is worse, and scores how much.
    worse: bool  # Whether it is worse by any amount, though perhaps less than the margin.
    incomplete: bool  # Whether the new results lack too many of the old items to pass.
    items_needed: int | None  # To rule the margin out, if nothing has truly changed.
    loss_p: float | None  # For a loss beyond the margin, before any correction for the other checks.
    lost_to_correction: bool = False  # Whether it would be a regression if it were the only check.


@dataclass(frozen=True)
class RegressionCheck:
    finding: CheckOutcome
    checks: Sequence[PlayerCheck]
    caveats: Sequence[Caveat]


def check_sources(old: Path, new: Path, request: CompareRequest, margin: Margin) -> RegressionCheck:
    before, after = (by_family(entries, request) for entries in load_sides([[old], [new]], request))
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
            comparison = compare(scores, RoutingOptions(), wald=request.wald)
            checks += [_check_change(player, comparison, change, margin) for change in _changes(comparison)]
    checks = _corrected(checks)
    if not any(check.change.n or _is_unpaired(check.change) for check in checks):
        why = " ".join(caveat.text for caveat in _caveats(checks[:1])) if checks else "Check --score."
        raise UsageError(f"{old} and {new} have no scores on the same items. {why}")
    findings, caveats = {check.finding for check in checks}, _caveats(checks)
    if lost:
        findings.add(CheckOutcome.INCONCLUSIVE)
        sentence = f"{new} has no results for {', '.join(lost)}, so nothing is known of that."
        caveats.insert(0, Caveat("missing-players", sentence))
    return RegressionCheck(next(finding for finding in CheckOutcome if finding in findings), checks, caveats)


def _is_unpaired(change: Pair) -> bool:
    return change.on == "threshold" or change.method == BY_BANK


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


def _changes(comparison: Comparison) -> list[Pair]:
    """The differences in skill. Beside an overall score, one on a part counts only where it is resolved."""
    skills = [pair for pair in comparison.pairs if not pair.is_effort]
    if any(pair.on == "score" for pair in skills):
        return [pair for pair in skills if pair.on == "score" or pair.resolved]
    return skills


def _check_change(player: str, comparison: Comparison, change: Pair, margin: Margin) -> PlayerCheck:
    size = _absolute_margin(comparison, margin)
    on_score = bool(size) and change.on == "measure" and not change.share
    gain = change.score_diff if on_score else change.diff
    if change.lower_is_better:
        gain = negated(gain)
    worse = change.resolved and change.better_first().a == change.b
    # A loss could hide among the old items that the new results lack.
    incomplete = not _is_unpaired(change) and change.only_b > _MAX_MISSING_SHARE * (change.n + change.only_b)
    finding, needed, loss_p = CheckOutcome.INCONCLUSIVE, None, None
    if gain.high is not None and gain.high < -size and change.better_first().a == change.b:
        loss_p = max(change.p_holm or 0, _p_beyond(gain, size))
    if worse and loss_p is not None:
        finding = CheckOutcome.REGRESSION
    elif gain.low is not None and gain.low >= -size and not incomplete:
        finding = CheckOutcome.NO_REGRESSION
    elif size and (change.on == "score" or on_score) and change.p is not None and not worse:
        needed = pilot_test(comparison.scores, 0, 1)[1].items_needed(size)
    if needed is not None and needed <= change.n:
        needed = None
    return PlayerCheck(player, finding, comparison, change, size, on_score, worse, incomplete, needed, loss_p)


def _p_beyond(gain: Estimate, size: float) -> float:
    """The p for a loss beyond a margin that the interval lies past, taking its near half as normal."""
    if not size or gain.value is None or gain.high is None:
        return 0.0
    return MeanError(gain.value + size, (gain.high - gain.value) / Z95).p


def _corrected(checks: Sequence[PlayerCheck]) -> list[PlayerCheck]:
    """Each of many checks could raise a false alarm, so a regression must survive Holm's correction."""
    ps = [1.0 if check.loss_p is None else check.loss_p for check in checks]
    found = []
    for check, p in zip(checks, holm(ps), strict=True):
        if check.loss_p is not None and not significant(p):
            check = replace(
                check, finding=CheckOutcome.INCONCLUSIVE, lost_to_correction=check.change.significant
            )
        found.append(check)
    return found


def _absolute_margin(comparison: Comparison, margin: Margin) -> float:
    old = comparison.players[1]
    on_threshold = comparison.pairs[0].on == "threshold"
    if not on_threshold and comparison.scores.bounded:
        if margin.size >= 1:
            raise UsageError(
                f"No score from 0 to 1 can fall by more than {margin.size:g}. For 2 points, write 0.02 or 2%."
            )
        return margin.size
    if not margin.percent:
        return margin.size
    base = old.threshold if on_threshold else old.mean
    if base is None or base.value is None:
        raise UsageError("The old results have no value to take a percentage of. Give --margin as a number.")
    return margin.size * abs(base.value)

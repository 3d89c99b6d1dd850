"""Whether new results are worse than old ones by more than a margin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from statistics import NormalDist

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.compare import compare
from ogive.analysis.comparison.item_quality import pilot_test
from ogive.analysis.comparison.loading import CompareRequest, by_family, load_entries
from ogive.analysis.comparison.results import Comparison, Pair
from ogive.analysis.comparison.routing import Routes
from ogive.analysis.importers.column_layout import Scored
from ogive.core.errors import UsageError
from ogive.stats.paired import ALPHA
from ogive.stats.standard_errors import Z95

_MAX_LOST = 0.1


class Finding(StrEnum):
    """The worst first."""

    REGRESSION = "regression"
    INCONCLUSIVE = "inconclusive"
    NO_REGRESSION = "no-regression"


@dataclass(frozen=True)
class Margin:
    size: float
    percent: bool = False  # Points of a score from 0 to 1, and a share of the old value of anything else.


@dataclass(frozen=True)
class Checked:
    player: str
    finding: Finding
    comparison: Comparison  # Of the new results, and then the old.
    margin: float  # In the units of the difference.
    worse: bool  # Whether it is worse by any amount, though perhaps less than the margin.
    thinned: bool  # Whether the new results lack too many of the old items to pass.
    items_needed: int | None  # To rule the margin out, if nothing has truly changed.

    @property
    def change(self) -> Pair:
        return self.comparison.pairs[0]


@dataclass(frozen=True)
class RegressionCheck:
    finding: Finding
    checks: Sequence[Checked]
    notes: Sequence[str]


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
        if not scores.present.any():
            continue
        checks.append(_judged(player, compare(scores, Routes(), wald=request.wald), margin, len(matched)))
    if not any(check.change.n or check.change.on == "threshold" for check in checks):
        why = checks[0].comparison.notes if checks else ["Check --score."]
        raise UsageError(f"{old} and {new} have no scores on the same items. {' '.join(why)}")
    findings = {check.finding for check in checks} | ({Finding.INCONCLUSIVE} if lost else set())
    notes = [f"{new} has no results for {', '.join(lost)}, so nothing is known of that."] if lost else []
    notes += dict.fromkeys(note for check in checks for note in check.comparison.notes)
    return RegressionCheck(next(finding for finding in Finding if finding in findings), checks, notes)


def _check_one_version(family: str, entries: Sequence[Scored]) -> None:
    versions = list(dict.fromkeys(each.run.versioned_family for each in entries if each.run.versioned_family))
    if len(versions) > 1:
        raise UsageError(
            f"These are two versions of {family}, whose results do not compare: {' and '.join(versions)}. "
            f"Run the new player with -f {versions[0]}, or the old one again."
        )


def _by_player(entries: Sequence[Scored]) -> dict[str, list[Scored]]:
    players: dict[str, list[Scored]] = {}
    for entry in entries:
        players.setdefault(entry.run.player, []).append(entry)
    return players


def _named(entries: Sequence[Scored], name: str) -> list[Scored]:
    return [replace(entry, run=replace(entry.run, player=name)) for entry in entries]


def _judged(player: str, comparison: Comparison, margin: Margin, checks: int) -> Checked:
    scores, size = comparison.scores, _size(comparison, margin)
    change = comparison.pairs[0]
    gain = (change.flipped() if scores.lower_is_better else change).diff
    most = gain.high
    if most is not None and gain.value is not None:
        # Each of many checks could raise a false alarm, so each must be surer.
        most = gain.value + (most - gain.value) * NormalDist().inv_cdf(1 - ALPHA / 2 / checks) / Z95
    worse = most is not None and most < 0 and change.resolved
    if worse and most is not None and most < -size:
        finding = Finding.REGRESSION
    elif gain.low is not None and gain.low >= -size and not _thinned(change):
        finding = Finding.NO_REGRESSION
    else:
        finding = Finding.INCONCLUSIVE
    needed = None
    if (
        finding is Finding.INCONCLUSIVE
        and size
        and change.on == "score"
        and change.p is not None
        and not worse
    ):
        needed = pilot_test(scores, 0, 1)[1].items_needed(size)
    return Checked(
        player,
        finding,
        comparison,
        size,
        worse,
        _thinned(change),
        needed if (needed or 0) > change.n else None,
    )


def _thinned(change: Pair) -> bool:
    """Whether the new results lack so many of the old items that a loss could hide among them."""
    return change.on == "score" and change.only_b > _MAX_LOST * (change.n + change.only_b)


def _size(comparison: Comparison, margin: Margin) -> float:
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

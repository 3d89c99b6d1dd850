"""A comparison's tables, as text that the terminal and the page both lay out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ogive.analysis.comparison.results import Breakdown, Comparison, Pair, PlayerResult, Routing
from ogive.core.number_format import estimate_text, number_text
from ogive.core.text import counted, first_few
from ogive.report.comparison.amounts import amount_text, gap_parts, gap_text, p_text, score_text, score_unit

FEW_PLAYERS = 8  # With more, only neighbours in the ranking are listed as pairs.
_MAX_GROUP_PAIRS = 30
_MAX_ACROSS = 4


class TextTable(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: range
    caption: str = ""


def all_tables(comparison: Comparison, *, all_pairs: bool) -> Iterator[TextTable]:
    yield _players(comparison)
    for measure in comparison.measures:
        yield from _pairs(comparison, measure, all_pairs)
    for found in comparison.breakdowns:
        yield from _breakdown(comparison, found)
    if comparison.routing:
        yield _routing(comparison, comparison.routing)


def _listing(title: str, rows: Sequence[dict[str, str]], names: int, caption: str = "") -> TextTable:
    """A table of these rows, without its empty columns. The first `names` columns hold words."""
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    cells = [[row[column] for column in columns] for row in rows]
    return TextTable(title, columns, cells, range(names, len(columns)), caption)


def mean_text(comparison: Comparison, result: PlayerResult) -> str:
    if result.mean is None or not result.n:
        return ""
    return score_text(result.mean, share=comparison.scores.bounded)


def threshold_text(result: PlayerResult) -> str:
    return estimate_text(result.threshold, tried=result.tried) if result.threshold else ""


def _players(comparison: Comparison) -> TextTable:
    many = len(comparison.players) > 2
    rows = [
        {
            "player": each.player,
            "items": f"{each.n:,}",
            "unshared": f"{each.unshared:,}" if each.unshared and comparison.on == "score" else "",
            f"mean {comparison.scores.name}": mean_text(comparison, each),
            "threshold": threshold_text(each),
            "rank": "–".join(map(str, dict.fromkeys(each.ranks))) if many and each.ranks else "",
        }
        for each in comparison.ranked
    ]
    caption = "Intervals are at 95%."
    if many:
        caption += " A rank spans the places that the resolved differences allow."
    return _listing("Players", rows, 1, caption)


def _pairs(comparison: Comparison, measure: str, all_pairs: bool) -> Iterator[TextTable]:
    all_pairs = all_pairs or len(comparison.players) <= FEW_PLAYERS
    ranked = [each for each in comparison.ranked_pairs if each.pair.measure == measure]
    shown = [pair for first, second, pair in ranked if all_pairs or second == first + 1]
    if not any(pair.n or pair.threshold_diff for pair in shown):
        return
    methods = " or ".join(sorted({pair.method for pair in shown if pair.p is not None}))
    unit = "points" if shown[0].share else measure
    if methods:
        unit += f" ({methods})"
    caption = f"First minus second, in {unit}. * is resolved: Holm's p is under 0.05."
    if shown[0].on == "score":
        caption += " W-L-T counts the items on which the first is higher, lower and the same."
    if shown[0].on != "threshold" and any(pair.threshold_diff for pair in shown):
        caption += " The thresholds give the gap in levels, and take no part in the verdict."
    title = "Pairs"
    if len(shown) < len(ranked):
        title = "Neighbours in the ranking"
        caption += f" --all-pairs lists all {len(ranked):,}."
    if shown[0].on == "measure":
        title += f": {measure}"
    yield _listing(title, list(map(_pair, shown)), 2, caption)


def _pair(pair: Pair) -> dict[str, str]:
    row = {"first": pair.a, "second": pair.b, "difference": gap_text(pair.diff, points=pair.share)}
    row |= dict.fromkeys(("plain t", "thresholds", "W-L-T"), "")
    if pair.plain_t:
        _, row["plain t"] = gap_parts(pair.plain_t, points=pair.share)
    if pair.on == "score":
        row["W-L-T"] = f"{pair.wins}-{pair.losses}-{pair.ties}"
    if pair.on != "threshold" and pair.threshold_diff:
        row["thresholds"] = estimate_text(pair.threshold_diff)
    row["p"] = p_text(pair.p, significant=pair.significant)
    row["Holm"] = p_text(pair.p_holm, significant=pair.resolved)
    if pair.resolved:
        row["Holm"] = f"* {row['Holm']}"
    return row


def _breakdown(comparison: Comparison, found: Breakdown) -> Iterator[TextTable]:
    """The tables of one --by column. Groups run across, unless they far outnumber the players."""
    groups = [f"{group.name} ({group.items:,})" for group in found.groups]
    rows = [["player", *groups]]
    for place in comparison.ranking:
        means = (mean_text(comparison, group.players[place]) for group in found.groups)
        rows.append([comparison.players[place].player, *means])
    if any(any(row[1:]) for row in rows[1:]):
        if len(groups) > max(len(comparison.players), _MAX_ACROSS):
            rows = [list(row) for row in zip(*rows, strict=True)]
            rows[0][0] = found.column
        yield TextTable(f"By {found.column} (number of items)", rows[0], rows[1:], range(1, len(rows[0])))
    yield from _group_pairs(comparison, found)


def _group_pairs(comparison: Comparison, found: Breakdown) -> Iterator[TextTable]:
    tested = [(group.name, pair) for group in found.groups for pair in group.pairs if pair.p is not None]
    resolved = [(group, pair.higher_first()) for group, pair in tested if pair.resolved]
    rows = [
        {
            found.column: group,
            "first": pair.a,
            "second": pair.b,
            "difference": gap_text(pair.diff, points=comparison.scores.bounded),
            "Holm": p_text(pair.p_holm, significant=pair.resolved),
        }
        for group, pair in resolved[:_MAX_GROUP_PAIRS]
    ]
    if rows:
        tests = counted(len(tested), "test")
        caption = f"{len(resolved):,} of {tests}, corrected together. --json lists all."
        yield _listing(f"Differences resolved within one {found.column}", rows, 3, caption)


def _routing(comparison: Comparison, found: Routing) -> TextTable:
    labels = {"cheap": found.cheap, "strong": found.strong, "routed": f"routed by {found.column}"}
    rows = [
        {
            "route": labels.get(route.name, route.name),
            f"mean {comparison.scores.name}": score_text(route.score, share=comparison.scores.bounded),
            f"{found.cost_column} for an item": estimate_text(route.cost) if route.cost else "",
            "sent to the strong": number_text(route.strong_share, share=True),
        }
        for route in found.routes
    ]
    unit = score_unit(comparison)
    cheap = [group for group, player in found.policy.items() if player == found.cheap]
    caption = (
        f"The rule gives {found.cheap} each {found.column} on which it trails by at most "
        f"{amount_text(found.tolerance, unit)}: here {first_few(cheap, 10) or 'none'}. Routed minus "
        f"{found.strong} is {amount_text(found.loss, unit)}, with each item routed by a rule chosen "
        "without it. The oracle knows each item's result beforehand, so no router can beat it."
    )
    return _listing(f"Routing, on {counted(found.items, 'item')}", rows, 1, caption)

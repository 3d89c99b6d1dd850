"""Comparisons for programs: JSON, and the pairs as CSV."""

import csv
from collections.abc import Sequence
from io import StringIO
from typing import Any

from ogive.analysis.comparison.results import Comparison, Group, Pair, PlayerResult, total_saturation
from ogive.core.text import printable, spreadsheet_safe
from ogive.report.comparison import sentences

_CSV_FIELDS = ("p", "p_holm", "resolved", "n", "wins", "losses", "ties", "method", "measure")


def comparisons_json(comparisons: Sequence[Comparison]) -> dict[str, Any]:
    """One shape for one family or several: each player and each pair names its family."""
    families = [(each, each.scores.family or None) for each in comparisons]
    verdicts = [sentences.verdict(each) for each in comparisons]
    if len(comparisons) > 1:
        verdicts = [f"{family}: {sentences.verdict(each)}" for each, family in families]
    return {
        "score": comparisons[0].scores.name,
        "verdict": " ".join(verdicts),
        "players": [_player(player, family) for each, family in families for player in each.players],
        "pairs": [{**vars(pair), "family": family} for each, family in families for pair in each.pairs],
        "saturation": total_saturation([each.quality.saturation for each in comparisons]),
        "notes": list(dict.fromkeys(caveat.text for each in comparisons for caveat in each.caveats)),
        "families": [_family(each) for each in comparisons],
    }


def _player(result: PlayerResult, family: str | None) -> dict[str, Any]:
    fields = {name: value for name, value in vars(result).items() if name != "tried"}
    return {**fields, "family": family}


def _family(comparison: Comparison) -> dict[str, Any]:
    scores = comparison.scores
    return {
        "family": scores.family or None,
        "on": comparison.pairs[0].on if comparison.pairs else comparison.on,
        "cluster": scores.clusters and scores.clusters.name,
        "verdict": sentences.verdict(comparison),
        "unanswered": comparison.unanswered,
        "ranking": [each.player for each in comparison.ranked],
        **vars(comparison.quality),
        "by": [{**vars(by), "groups": list(map(_group, by.groups))} for by in comparison.breakdowns],
        "routing": comparison.routing,
        "notes": [caveat.text for caveat in comparison.caveats],
    }


def _group(group: Group) -> dict[str, Any]:
    return {**vars(group), "players": [{"player": p.player, "n": p.n, "mean": p.mean} for p in group.players]}


def pairs_csv(comparisons: Sequence[Comparison]) -> str:
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("family", "a", "b", "on", "diff", "low", "high", *_CSV_FIELDS))
    writer.writerows(_row(each.scores.family, pair) for each in comparisons for pair in each.pairs)
    return text.getvalue()


def _row(family: str, pair: Pair) -> list[object]:
    fields = (getattr(pair, name) for name in _CSV_FIELDS)
    cells = (family, pair.a, pair.b, pair.on, pair.diff.value, pair.diff.low, pair.diff.high, *fields)
    return [spreadsheet_safe(printable(cell)) if isinstance(cell, str) else cell for cell in cells]

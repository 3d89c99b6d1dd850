"""Comparisons for programs: JSON, and the pairs as CSV."""

import csv
from collections.abc import Sequence
from io import StringIO
from typing import Any

from ogive.analysis.comparison.results import Comparison, Pair, Saturation, Standing
from ogive.core.text import printable, spreadsheet_safe
from ogive.report.comparison import sentences

_CSV_FIELDS = ("p", "p_holm", "resolved", "n", "wins", "losses", "ties", "method")


def comparisons_json(comparisons: Sequence[Comparison]) -> dict[str, Any]:
    """The shape is the same for one family and for several: each player and each pair names its own."""
    families = [(each, each.scores.family or None) for each in comparisons]
    named = len(comparisons) > 1
    return {
        "score": comparisons[0].scores.name,
        "verdict": " ".join(f"{family}: " * named + sentences.verdict(each) for each, family in families),
        "players": [_player(player, family) for each, family in families for player in each.players],
        "pairs": [{**vars(pair), "family": family} for each, family in families for pair in each.pairs],
        "saturation": _total([each.health.saturation for each in comparisons]),
        "notes": list(dict.fromkeys(note for each in comparisons for note in sentences.notes(each))),
        "families": [_family(each) for each in comparisons],
    }


def _player(standing: Standing, family: str | None) -> dict[str, Any]:
    fields = {name: value for name, value in vars(standing).items() if name != "tried"}
    return {**fields, "family": family}


def _total(saturations: Sequence[Saturation]) -> dict[str, int | None]:
    counts = {name: [getattr(each, name) for each in saturations] for name in vars(saturations[0])}
    return {name: None if None in values else sum(values) for name, values in counts.items()}


def _family(comparison: Comparison) -> dict[str, Any]:
    scores = comparison.scores
    return {
        "family": scores.family or None,
        "on": comparison.on,
        "cluster": scores.clusters and scores.clusters.name,
        "verdict": sentences.verdict(comparison),
        "ranking": [each.player for each in comparison.ranked],
        **vars(comparison.health),
        "by": [
            {
                **vars(breakdown),
                "groups": [
                    {
                        **vars(group),
                        "players": [{"player": p.player, "n": p.n, "mean": p.mean} for p in group.players],
                    }
                    for group in breakdown.groups
                ],
            }
            for breakdown in comparison.breakdowns
        ],
        "routing": comparison.routing,
        "notes": sentences.notes(comparison),
    }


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

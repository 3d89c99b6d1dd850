"""Compares the players in some sources, one family at a time."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.breakdown import break_down, pairs_fit
from ogive.analysis.comparison.item_quality import health_of
from ogive.analysis.comparison.loading import CompareRequest, by_family, load_entries
from ogive.analysis.comparison.pairs import corrected, paired, standings
from ogive.analysis.comparison.results import Comparison, Pair, Standing
from ogive.analysis.comparison.routing import Routes, routing_of
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.analysis.comparison.thresholds import curves_of, with_threshold, with_thresholds
from ogive.analysis.importers.table import Origin
from ogive.core.errors import UsageError
from ogive.core.text import counted
from ogive.core.transcripts import Outcome
from ogive.stats.curve import Curve
from ogive.stats.standard_errors import MIN_CLUSTERS


def compare_sources(sources: Sequence[Path], request: CompareRequest, routes: Routes) -> list[Comparison]:
    entries = load_entries(sources, request)
    if request.pool and any(entry.run.adaptive for entry in entries):
        raise UsageError("Adaptive runs cannot be pooled, since everyone scores about half. Drop --pool.")
    families = [align(family, runs, request) for family, runs in by_family(entries, request).items()]
    compared = [compare(scores, routes, wald=request.wald) for scores in scored_families(families)]
    if len(compared) > 1 and compared[-1].pairs:
        note = f"Holm's correction is within each family, and not across all {len(compared):,}."
        compared[-1] = replace(compared[-1], notes=[*compared[-1].notes, note])
    return compared


def scored_families(families: Sequence[ScoreMatrix]) -> list[ScoreMatrix]:
    """A family's own measure is empty in the others, which are then left out."""
    if scored := [scores for scores in families if scores.present.any()]:
        return scored
    path = families[0].runs[0].table.path
    raise UsageError(f"{path} has no values of {families[0].name}. Name another column with --score.")


def compare(scores: ScoreMatrix, routes: Routes, *, wald: bool = False) -> Comparison:
    players = standings(scores, wald=wald)
    couples = list(combinations(range(len(players)), 2))
    pairs = [paired(scores, a, b, wald=wald) for a, b in couples]
    curves = curves_of(scores)
    on_thresholds = bool(curves) and any(run.adaptive for run in scores.runs)
    if curves:
        players = list(map(with_threshold, players, curves))
        pairs = [
            with_thresholds(pair, curves[a], curves[b], alone=on_thresholds)
            for pair, (a, b) in zip(pairs, couples, strict=True)
        ]
    pairs = corrected(pairs)
    players = _with_ranks(players, pairs, scores.lower_is_better)
    sign = 1 if scores.lower_is_better else -1
    merits = [_merit(player, on_thresholds) for player in players]
    ranking = sorted(
        range(len(players)), key=lambda p: (merits[p] is None, sign * (merits[p] or 0), players[p].player)
    )
    return Comparison(
        scores,
        "threshold" if on_thresholds else "score",
        players,
        ranking,
        pairs,
        [break_down(scores, grouping, wald=wald) for grouping in scores.by],
        health_of(scores, pairs),
        routing_of(scores, routes),
        [
            *_run_notes(scores, curves),
            *scores.notes,
            *_sharing_notes(scores, pairs, on_thresholds),
            *_method_notes(scores, wald),
        ],
    )


def _with_ranks(players: Sequence[Standing], pairs: Sequence[Pair], lower_is_better: bool) -> list[Standing]:
    resolved = [pair.led(lower_is_better=lower_is_better) for pair in pairs if pair.resolved]
    beats, beaten = Counter(pair.a for pair in resolved), Counter(pair.b for pair in resolved)
    return [replace(p, ranks=(1 + beaten[p.player], len(players) - beats[p.player])) for p in players]


def _merit(standing: Standing, on_thresholds: bool) -> float | None:
    if on_thresholds and (threshold := standing.threshold):
        return {"above": math.inf, "below": -math.inf, None: threshold.value}[threshold.beyond]
    return None if standing.mean is None or standing.mean.value is None else round(standing.mean.value, 12)


def _run_notes(scores: ScoreMatrix, curves: Sequence[Curve] | None) -> Iterator[str]:
    """What could make a player's figure mean something other than its ability."""
    for run in scores.runs:
        if truncated := run.outcomes.count(Outcome.TRUNCATED):
            yield f"{run.player} hit its token cap in {counted(truncated, 'trial')}; those failed."
    for player, curve in zip(scores.players, curves or (), strict=False):
        if curve.poor_fit:
            yield f"The trials of {player} do not follow one falling curve, so its threshold says little."


def _sharing_notes(scores: ScoreMatrix, pairs: Sequence[Pair], on_thresholds: bool) -> Iterator[str]:
    if on_thresholds:
        yield "An adaptive schedule holds every player near half marks, so only thresholds are compared."
    elif any(run.adaptive for run in scores.runs):
        yield "Under an adaptive schedule players meet different levels: only pairs on shared cases are fair."
    if apart := [pair for pair in pairs if not pair.n]:
        others = f" (like {counted(len(apart) - 1, 'other pair')})" if len(apart) > 1 else ""
        if reason := _why_apart(scores, apart[0], on_thresholds):
            yield f"{apart[0].a} and {apart[0].b} share no {reason[0]}{others}{reason[1]}"
    unshared = len(scores.items) - int(scores.common.sum())
    if unshared and len(apart) < len(pairs) and not on_thresholds:
        yield (
            f"Unshared: {unshared:,} of the {len(scores.items):,} items. A mean is over the "
            "player's own items, and a difference over those that the pair shares."
        )


def _why_apart(scores: ScoreMatrix, pair: Pair, on_thresholds: bool) -> tuple[str, str] | None:
    first, second = (scores.runs[scores.players.index(player)].table for player in (pair.a, pair.b))
    if not (pair.only_a and pair.only_b):
        return "items", ": one of them has no scores."
    if first.origin is not Origin.OGIVE or second.origin is not Origin.OGIVE:
        return "items", ". Check that they name their items alike, and --item."
    if first is second or (first.seed and first.seed == second.seed):
        return None if on_thresholds else ("cases", ". Run both on the same levels and data.")
    likely = "" if first.seed and second.seed else "most likely "
    cure = "Thresholds compare all the same." if on_thresholds else "To pair them, give both one --seed."
    return "cases", f", {likely}because their studies' seeds differ. {cure}"


def _method_notes(scores: ScoreMatrix, wald: bool) -> Iterator[str]:
    if clusters := scores.clusters:
        count = counted(len(clusters.groups), "cluster")
        if len(clusters.groups) < MIN_CLUSTERS:
            yield (
                f"{clusters.name} makes {count}: too few to estimate anything, so there are no intervals. "
                f"Choose a finer column, or use --cluster none --by {clusters.name}."
            )
        else:
            yield f"Intervals allow for {count} by {clusters.name}."
    if wald:
        yield "Wald intervals are too narrow on few items, or on scores near full marks."
    if not scores.bounded and not scores.spending and scores.values[scores.present].min() >= 0:
        yield "These scores do not run from 0 to 1. If they have full marks, give them, as in --out-of 100."
    for grouping in (grouping for grouping in scores.by if not pairs_fit(scores, grouping)):
        yield f"There are too many pairs to test within each {grouping.name}. Choose some with --players."

"""Compares the players in some sources, one family at a time."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal

from ogive.analysis.comparison.align import align
from ogive.analysis.comparison.bank_runs import bank_caveats, check_bank_runs, with_bank_scores
from ogive.analysis.comparison.breakdown import break_down, within_pair_limit
from ogive.analysis.comparison.chosen_players import with_choice_caveats
from ogive.analysis.comparison.item_quality import item_quality
from ogive.analysis.comparison.loading import CompareRequest, by_family, checked_entries
from ogive.analysis.comparison.own_trials import OwnTrials, card_pairs, own_trials
from ogive.analysis.comparison.pairs import holm_corrected, paired, player_results
from ogive.analysis.comparison.results import Breakdown, Comparison, LengthEffect, Pair, PlayerResult
from ogive.analysis.comparison.routing import RoutingOptions, routing_of
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.analysis.comparison.unanswered import unanswered_losses
from ogive.analysis.importers.sources import Source, read_sources
from ogive.analysis.importers.table import Origin
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.findings import Threshold
from ogive.core.number_format import number_text
from ogive.core.text import counted
from ogive.core.transcripts import Outcome
from ogive.stats.standard_errors import MIN_CLUSTERS

FOLLOWS_LENGTH = "follows-length"


def compare_sources(
    sources: Sequence[Source], request: CompareRequest, routes: RoutingOptions
) -> list[Comparison]:
    tables = read_sources(sources, request.import_options)
    (entries,) = checked_entries([tables], request)
    if request.pool and any(entry.run.adaptive for entry in entries):
        raise UsageError("Adaptive runs cannot be pooled, since everyone scores about half. Drop --pool.")
    families = [align(family, runs, request) for family, runs in by_family(entries, request).items()]
    compared = [compare(scores, routes, wald=request.wald) for scores in scored_families(families)]
    if request.columns.players:
        compared = with_choice_caveats(compared, tables, request)
    if len(compared) > 1 and compared[-1].pairs:
        sentence = f"Holm's correction is within each family, and not across all {len(compared):,}."
        caveats = [*compared[-1].caveats, Caveat("holm-per-family", sentence)]
        compared[-1] = replace(compared[-1], caveats=caveats)
    return compared


def scored_families(families: Sequence[ScoreMatrix]) -> list[ScoreMatrix]:
    """The families that have any score: one family's own measure is empty in the others."""
    scored = [scores for scores in families if scores.present.any()]
    if scored:
        return scored
    path = families[0].runs[0].table.path
    raise UsageError(f"{path} has no values of {families[0].name}. Name another column with --score.")


def compare(scores: ScoreMatrix, routes: RoutingOptions, *, wald: bool = False) -> Comparison:
    check_bank_runs(scores)
    players = with_bank_scores(scores, player_results(scores, wald=wald))
    pairs = holm_corrected([paired(scores, a, b, wald=wald) for a, b in combinations(range(len(players)), 2)])
    own = own_trials(scores)
    if own:
        pairs = card_pairs(scores, own, pairs)
        players = list(map(_with_threshold, players, own))
    curves = [each.curve for each in own if each.curve]
    on_thresholds = bool(curves) and (scores.adaptive or any(pair.on == "threshold" for pair in pairs))
    on_thresholds = on_thresholds and not scores.by_bank
    players = _with_ranks(players, pairs)
    sign = 1 if scores.lower_is_better else -1
    values = [_ranking_value(player, on_thresholds) for player in players]
    ranking = sorted(
        range(len(players)), key=lambda p: (values[p] is None, sign * (values[p] or 0), players[p].player)
    )
    breakdowns = [break_down(scores, grouping, wald=wald) for grouping in scores.by]
    quality = item_quality(scores, pairs)
    caveats = [
        *_player_caveats(scores, own),
        *_measure_caveats(scores, pairs),
        *scores.caveats,
        *_overlap_caveats(scores, pairs, on_thresholds),
    ]
    caveats += [*_method_caveats(scores, wald), *_group_caveats(breakdowns)]
    if quality.length and quality.length.warning and not on_thresholds:
        caveats.insert(0, _length_caveat(quality.length))
    on: Literal["score", "threshold"] = "threshold" if on_thresholds else "score"
    log = on_thresholds and curves[0].dial.log
    routing = routing_of(scores, routes)
    lost = unanswered_losses(players, pairs)
    return Comparison(scores, on, log, players, ranking, pairs, lost, breakdowns, quality, routing, caveats)


def _with_threshold(result: PlayerResult, own: OwnTrials) -> PlayerResult:
    return replace(result, threshold=own.curve.threshold, tried=own.curve.tried) if own.curve else result


def _with_ranks(players: Sequence[PlayerResult], pairs: Sequence[Pair]) -> list[PlayerResult]:
    resolved = (pair.better_first() for pair in pairs if pair.resolved and not pair.is_effort)
    leads = {(pair.a, pair.b) for pair in resolved}
    # Of a family's several measures, each player may lead on one.
    clear = [(a, b) for a, b in leads if (b, a) not in leads]
    beats, beaten = Counter(a for a, _ in clear), Counter(b for _, b in clear)
    return [replace(p, ranks=(1 + beaten[p.player], len(players) - beats[p.player])) for p in players]


def _ranking_value(result: PlayerResult, on_thresholds: bool) -> float | None:
    if on_thresholds:
        threshold = result.threshold or Threshold(None, None, None)
        return {"above": math.inf, "below": -math.inf, None: threshold.value}[threshold.beyond]
    if result.mean is None or result.mean.value is None:
        return None
    return round(result.mean.value, 12)


def _length_caveat(length: LengthEffect) -> Caveat:
    kinds = {"between players on an item": length.between_players, "between items": length.between_items}
    found = " and ".join(f"{number_text(round(r, 2))} {kind}" for kind, r in kinds.items() if r is not None)
    sentence = f"Warning: the score follows reply length (correlation {found})."
    return Caveat(FOLLOWS_LENGTH, sentence, "Check that it is not measuring how much a player writes.")


def _player_caveats(scores: ScoreMatrix, own: Sequence[OwnTrials]) -> Iterator[Caveat]:
    """What could make a player's figure mean something other than its ability."""
    for run in scores.runs:
        truncated = run.outcomes.count(Outcome.TRUNCATED)
        if truncated:
            sentence = f"{run.player} hit its token cap in {counted(truncated, 'trial')}; those failed."
            yield Caveat("truncated", sentence)
    for player, each in zip(scores.players, own, strict=False):
        if each.curve and each.curve.poor_fit:
            sentence = (
                f"The trials of {player} do not follow one falling curve, so its threshold says little."
            )
            yield Caveat("poor-fit", sentence)


def _measure_caveats(scores: ScoreMatrix, pairs: Sequence[Pair]) -> Iterator[Caveat]:
    if scores.by_bank and not scores.spending:
        yield from bank_caveats(scores)
    elif any(pair.on == "measure" for pair in pairs):
        sentence = f"As on its card, {scores.family} compares players by a measure of its own."
        yield Caveat("own-measure", sentence, "To compare mean scores alone, add --score score.")
    if any(pair.on == "threshold" for pair in pairs) and not all(run.design for run in scores.runs):
        sentence = (
            f"An export does not hold the dial of {scores.family}, so its thresholds are not the card's."
        )
        yield Caveat("unknown-dial", sentence, "Name the study's folder instead.")


def _overlap_caveats(scores: ScoreMatrix, pairs: Sequence[Pair], on_thresholds: bool) -> Iterator[Caveat]:
    if scores.by_bank and not scores.spending:
        return
    if on_thresholds and not scores.adaptive:
        yield Caveat(
            "thresholds-only", "The players did not meet the same cases, so thresholds are compared."
        )
    elif on_thresholds:
        sentence = "An adaptive schedule holds every player near half marks, so only thresholds are compared."
        yield Caveat("thresholds-only", sentence)
    elif scores.adaptive:
        problem = "Under an adaptive schedule players meet different levels"
        yield Caveat("adaptive-schedule", f"{problem}: only pairs on shared cases are fair.")
    disjoint = [pair for pair in pairs if not pair.n]
    if disjoint:
        yield from _disjoint_caveats(scores, disjoint, on_thresholds)
    unshared = len(scores.items) - int(scores.common.sum())
    if unshared and len(disjoint) < len(pairs) and not on_thresholds:
        yield Caveat(
            "unshared-items",
            f"Unshared: {unshared:,} of the {len(scores.items):,} items. A mean is over the "
            "player's own items, and a difference over those that the pair shares.",
        )


def _disjoint_caveats(scores: ScoreMatrix, pairs: Sequence[Pair], on_thresholds: bool) -> Iterator[Caveat]:
    """Why the first of these pairs shares no items, unless that is to be expected."""
    pair = pairs[0]
    others = f" (like {counted(len(pairs) - 1, 'other pair')})" if len(pairs) > 1 else ""
    no_items, no_cases = (f"{pair.a} and {pair.b} share no {noun}{others}" for noun in ("items", "cases"))
    first, second = (scores.runs[scores.players.index(player)].table for player in (pair.a, pair.b))
    if not (pair.only_a and pair.only_b):
        yield Caveat("no-scores", f"{no_items}: one of them has no scores.")
    elif first.origin is not Origin.OGIVE or second.origin is not Origin.OGIVE:
        yield Caveat("no-shared-items", f"{no_items}.", "Check that they name their items alike, and --item.")
    elif first is second or (first.seed and first.seed == second.seed):
        if not on_thresholds:
            yield Caveat("no-shared-cases", f"{no_cases}.", "Run both on the same levels and data.")
    else:
        because = "because" if first.seed and second.seed else "most likely because"
        cure = "Thresholds compare all the same." if on_thresholds else "To pair them, give both one --seed."
        yield Caveat("different-seeds", f"{no_cases}, {because} their studies' seeds differ.", cure)


def _group_caveats(breakdowns: Sequence[Breakdown]) -> Iterator[Caveat]:
    for found in breakdowns:
        lost = sum(pair.lost_to_correction for group in found.groups for pair in group.pairs)
        if lost:
            sentence = (
                f"Within one {found.column}, {counted(lost, 'difference')} would be resolved alone, "
                "but not after Holm's correction for the pairs of all the groups."
            )
            yield Caveat("holm-over-groups", sentence)


def _method_caveats(scores: ScoreMatrix, wald: bool) -> Iterator[Caveat]:
    if scores.clusters:
        name, count = scores.clusters.name, counted(len(scores.clusters.groups), "cluster")
        if len(scores.clusters.groups) < MIN_CLUSTERS:
            sentence = f"{name} makes {count}: too few to estimate anything, so there are no intervals."
            cure = f"Choose a finer column, or use --cluster none --by {name}."
            yield Caveat("too-few-clusters", sentence, cure)
        else:
            yield Caveat("clustered", f"Intervals allow for {count} by {name}.")
    if wald:
        yield Caveat("wald", "Wald intervals are too narrow on few items, or on scores near full marks.")
    if not scores.bounded and not scores.spending and scores.values[scores.present].min() >= 0:
        cure = "If they have full marks, give them, as in --out-of 100."
        yield Caveat("unbounded-scores", "These scores do not run from 0 to 1.", cure)
    for grouping in scores.by:
        if not within_pair_limit(scores, grouping):
            sentence = f"There are too many pairs to test within each {grouping.name}."
            yield Caveat("too-many-pairs", sentence, "Choose some with --players.")

"""Comparing players' thresholds, on ogive's own families with a dial."""

from dataclasses import replace

from ogive.analysis.comparison.results import Pair, PlayerResult
from ogive.analysis.comparison.score_matrix import ScoreMatrix
from ogive.analysis.importers.player_runs import PlayerRun
from ogive.analysis.importers.table import Origin
from ogive.analysis.table_fits import FitOptions, fit_run
from ogive.stats.curve import Curve
from ogive.stats.curve_comparison import threshold_difference


def curves_of(scores: ScoreMatrix) -> list[Curve]:
    """A curve for each player, if the score is the trials' own and the family has a curve."""
    if scores.name != "score" or not scores.family or not all(map(_has_curve, scores.runs)):
        return []
    return [fit_run(run, FitOptions()) for run in scores.runs]


def _has_curve(run: PlayerRun) -> bool:
    if run.table.origin is not Origin.OGIVE:
        return False
    if run.known_family:
        return run.known_family.design.curve
    return run.adaptive


def with_threshold(result: PlayerResult, curve: Curve) -> PlayerResult:
    return replace(result, threshold=curve.threshold, tried=curve.tried)


def with_thresholds(pair: Pair, a: Curve, b: Curve, *, alone: bool) -> Pair:
    """Adds the difference of thresholds. With `alone`, it replaces the difference of scores."""
    difference, p = threshold_difference(a, b)
    pair = replace(pair, threshold_diff=difference)
    if not alone:
        return pair
    return replace(
        pair, on="threshold", diff=difference, p=p, method="posterior", plain_t=None, plain_t_p=None
    )
